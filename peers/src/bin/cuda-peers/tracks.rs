//! `propagate` and `update` beside those of `tracks.cu`, on the very same tables.

use soa_core::prelude::*;
use soa_core::raw::cuda::{ForeignKernel, copy_on_cuda};
use soa_core::{AnyLayout, Error};
use soa_kernels::{Track, propagate, update};
use soa_peers::gpu::cuda::SOURCE;
use soa_peers::gpu::words;

use crate::estimate::Estimate;
use crate::turns::{Goal, is_real, print_line, race};

/// The threads of a block, as for generated kernels.
const BLOCK: u32 = 256;

const TRACK_FLOATS: u64 = 22;

type OnDevice<T> = DeviceTable<T, AnyLayout>;
type Outcome = Result<(), Error>;

/// A kernel on tracks, each with an `X` that says what to do with it.
struct Case<X: Record> {
    name: &'static str,
    /// The floats of an `X`, beside which it has `ok`.
    floats: u64,
    run: fn(&mut Table<Track>, &mut Table<X>) -> Outcome,
    launch: fn(&Device, &mut OnDevice<Track>, &mut OnDevice<X>) -> Outcome,
}

pub fn measure(device: &Device) -> Result<(), Error> {
    // 12 MB, which fit in the cache of an A100 or H100, and 300 to 360 MB.
    for rows in if is_real(device) { &[100_000, 3_000_000][..] } else { &[300] } {
        let (name, floats) = ("propagate", 2);
        Case { name, floats, run: propagate::run, launch: propagate::launch }
            .measure(device, *rows)?;
        let (name, floats) = ("update", 6);
        Case { name, floats, run: update::run, launch: update::launch }.measure(device, *rows)?;
    }
    Ok(())
}

impl<X: Record> Case<X> {
    fn measure(&self, device: &Device, rows: usize) -> Result<(), Error> {
        let workloads = soa_kernels::workloads();
        let workload = workloads.iter().find(|workload| workload.name() == self.name);
        let (tracks, jobs): (Vec<Track>, Vec<X>) =
            workload.expect("a built-in kernel").generate(rows, 1)?.typed();
        let before: (Table<Track>, Table<X>) = (tracks.into(), jobs.into());
        let mut after = before.clone();
        (self.run)(&mut after.0, &mut after.1)?;
        let expected = [words(&after.0.to_vec()), words(&after.1.to_vec())];

        let cases: [(_, _, &[_]); 2] = [
            (AnyLayout::Soa, "Soa", &["pitched", "pointers"]),
            (AnyLayout::Aos, "Aos", &["structs"]),
        ];
        for (layout, layout_name, styles) in cases {
            let names = Vec::from_iter(styles.iter().map(|style| format!("{}_{style}", self.name)));
            let peers = names.iter().map(|name| ForeignKernel::new(device, SOURCE, name));
            let peers: Vec<_> = peers.collect::<Result<_, _>>()?;
            let tracks = device.upload(&before.0)?.to_layout_with(layout.clone())?;
            let jobs = device.upload(&before.1)?.to_layout_with(layout.clone())?;
            let mut tables = (tracks.to_layout_with(layout.clone())?, jobs.to_layout_with(layout)?);

            let restore = |tables: &mut (OnDevice<Track>, OnDevice<X>)| {
                copy(&mut tables.0, &tracks).and_then(|()| copy(&mut tables.1, &jobs))
            };
            // The last contender is ours.
            let start = |device: &Device, tables: &mut (OnDevice<_>, OnDevice<_>), nth: usize| {
                let Some(peer) = peers.get(nth) else {
                    return (self.launch)(device, &mut tables.0, &mut tables.1);
                };
                let values = self.values(styles[nth], tables)?;
                // SAFETY: these are its parameters in `tracks.cu`, and it keeps to `rows` rows.
                unsafe { peer.launch(device, [(rows as u32).div_ceil(BLOCK), BLOCK], &values) }
            };
            for nth in 0..=peers.len() {
                restore(&mut tables)?;
                start(device, &mut tables, nth)?;
                let (tracks, jobs) = (tables.0.download()?, tables.1.download()?);
                if [words(&tracks.to_vec()), words(&jobs.to_vec())] != expected {
                    let name = names.get(nth).map_or(self.name, String::as_str);
                    let flaw = format!("`{name}` on {layout_name} does not give the CPU's bits");
                    return Err(Error::other(flaw));
                }
            }

            let mut times = race(device, &mut tables, peers.len() + 1, restore, start)?;
            let ours = times.pop().expect("ours is the last");
            let median = |nth: &usize| Estimate::of(&times[*nth]).median;
            let best = (0..times.len()).min_by(|a, b| median(a).total_cmp(&median(b))).unwrap_or(0);
            let (name, peer) =
                (format!("`{}` on `{layout_name}`", self.name), format!("`{}`", names[best]));
            print_line(device, rows, [(&name, &ours), (&peer, &times[best])], Goal::Time(1.05));
        }
        Ok(())
    }

    /// The bytes of each parameter of a peer in `style`. In `Soa`, wider columns come first,
    /// so a track's charge follows its floats and its one `u16`.
    fn values(
        &self,
        style: &str,
        (tracks, jobs): &mut (OnDevice<Track>, OnDevice<X>),
    ) -> Result<Vec<Vec<u64>>, Error> {
        let rows = tracks.len() as u64;
        let (tracks, jobs) = (&tracks.cuda_segments_mut()?[0], &jobs.cuda_segments_mut()?[0]);
        assert_eq!(tracks.column_len, jobs.column_len, "the peers have one pitch for both tables");
        let pitch = tracks.column_len as u64;
        let columns = |first: u64, floats| (0..floats).map(move |nth| first + 4 * pitch * nth);
        let ok = jobs.address + 4 * pitch * self.floats;
        let charges = tracks.address + pitch * (4 * TRACK_FLOATS + size_of::<u16>() as u64);
        let mut values = match style {
            "structs" => return Ok(vec![vec![rows], vec![tracks.address], vec![jobs.address]]),
            "pitched" => {
                [rows, tracks.address, jobs.address, ok, pitch].map(|one| vec![one]).into()
            }
            _ => vec![
                vec![rows],
                columns(tracks.address, TRACK_FLOATS).collect(),
                columns(jobs.address, self.floats).collect(),
                vec![ok],
            ],
        };
        values.extend((self.name == "propagate").then(|| vec![charges]));
        Ok(values)
    }
}

/// Between two tables of one layout and length.
fn copy<T: Record>(to: &mut OnDevice<T>, from: &OnDevice<T>) -> Result<(), Error> {
    let (source, target) = (&from.cuda_segments()?[0], &to.cuda_segments_mut()?[0]);
    assert_eq!(source.size, target.size);
    // SAFETY: both have that size, and dropping either waits for the copy.
    unsafe { copy_on_cuda(from.device(), target.address, source.address, source.size as usize) }
}
