//! `propagate` and `update` as they are written by hand for a GPU.

pub mod cuda;
#[cfg(feature = "wgpu")]
pub mod wgsl;

use soa_core::prelude::*;
use soa_kernels::Track;

/// The 32-bit words of each row, as C lays the struct out. Padding is zero.
pub fn words<T: Record>(rows: &[T]) -> Vec<u32> {
    let table: Table<T, Aos> = rows.iter().copied().collect();
    let (words, _) = table.as_bytes()[..size_of_val(rows)].as_chunks();
    words.iter().copied().map(u32::from_le_bytes).collect()
}

/// The lines of `words`, which have this `length`, as columns.
pub fn transposed(words: &[u32], length: usize) -> Vec<u32> {
    (0..length).flat_map(|column| words[column..].iter().step_by(length)).copied().collect()
}

/// Generated rows of a kernel, before and after it has run on the CPU. Some are changed to what no
/// generated row is: neutral, with variances over their limits or that cancel, or not finite.
pub fn before_and_after<X: Record>(
    kernel: &str,
    run: impl Fn(&mut Table<Track>, &mut Table<X>) -> Result<(), soa_core::Error>,
) -> [(Vec<Track>, Vec<X>); 2] {
    let workloads = soa_kernels::workloads();
    let workload = workloads.iter().find(|workload| workload.name() == kernel);
    let input = workload.expect("a built-in kernel").generate(999, 1).expect("a little memory");
    let (mut tracks, jobs): (Vec<Track>, Vec<X>) = input.typed();
    tracks.iter_mut().step_by(7).for_each(|track| track.c = track.c.map(|c| c * 1e7));
    tracks.iter_mut().step_by(11).for_each(|track| track.abs_charge = 0);
    for track in tracks.iter_mut().step_by(13) {
        // All of the variance of `tgl` is that of z.
        (track.c[1], track.c[2], track.c[7], track.c[9]) = (0.0, 1e4, 1e2, 1.0);
    }
    for (field, track) in tracks.iter_mut().skip(1).step_by(17).enumerate() {
        let Track { x, y, z, snp, tgl, q2pt, c, .. } = track;
        let mut fields = [x, y, z, snp, tgl, q2pt].into_iter().chain(c);
        *fields.nth(field % 21).expect("a track has 21 of them") = f32::INFINITY;
    }
    let mut tables: (Table<Track>, Table<X>) = (tracks.clone().into(), jobs.clone().into());
    run(&mut tables.0, &mut tables.1).expect("one length, and nothing that can fault");
    [(tracks, jobs), (tables.0.to_vec(), tables.1.to_vec())]
}
