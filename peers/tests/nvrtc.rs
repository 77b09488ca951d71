//! The generated CUDA is as lean as the hand-written, and that computes the same.

use std::path::Path;
use std::process::Command;

use libloading::Library;
use soa_core::Record;
use soa_core::raw::cuda::CudaCompiler;
use soa_kernels::{Track, propagate, update};
use soa_peers::gpu::{before_and_after, cuda, transposed, words};

#[test]
fn generated_cuda_spills_nothing_and_takes_at_most_a_tenth_more_than_hand_written() {
    let Some(path) = soa_testing::real_nvrtc() else { return };
    let all = cuda::compare(&CudaCompiler::load(&path).unwrap()).unwrap();
    let missed = all.iter().filter(|one| one.ours as f64 > one.theirs as f64 * one.factor);
    let missed: Vec<_> = missed.collect();
    assert!(missed.is_empty(), "{missed:#?}");

    // Six for the 96 bytes of a track, and two for the step, whose 12 bytes allow no wide load.
    let wide = all.iter().find(|one| (one.peer, one.unit) == ("propagate_padded", "loads"));
    assert_eq!(wide.unwrap().ours, 8);
}

/// `tracks.cu`, compiled for the host.
struct Host(Library);

/// An array that is passed by value, as `Columns<N>` is.
#[derive(Clone, Copy)]
#[repr(C)]
struct Columns<const N: usize>([*mut u32; N]);

impl Host {
    fn compile() -> Option<Self> {
        let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tracks-on-the-host.so");
        let compiled = Command::new("g++")
            .args(["-std=c++17", "-shared", "-fPIC", "-ffp-contract=off", "-o"])
            .args([&library, Path::new("src/gpu/host.cpp")])
            .status();
        let status = compiled.inspect_err(|_| soa_testing::skip("needs g++")).ok()?;
        assert!(status.success());
        // SAFETY: it has no initialisers.
        Some(Self(unsafe { Library::new(library) }.unwrap()))
    }

    /// Has `call` call the kernel `name` for each row, and for a few threads beyond them.
    ///
    /// # Safety
    ///
    /// `F` is the kernel's type.
    unsafe fn launch<F: Copy>(&self, name: &str, rows: usize, mut call: impl FnMut(F, u32)) {
        // SAFETY: the caller's promise, and the signature in `host.cpp`.
        let (kernel, set_row) = unsafe {
            (*self.0.get::<F>(name).unwrap(), *self.0.get::<extern "C" fn(u32)>("set_row").unwrap())
        };
        for row in 0..rows as u32 + 3 {
            set_row(row);
            call(kernel, rows as u32);
        }
    }

    /// The words of the tracks, which have `length` each, and of the jobs after the kernel `name`.
    fn on_structs(
        &self,
        name: &str,
        [tracks, mut jobs]: [Vec<u32>; 2],
        length: usize,
    ) -> [Vec<u32>; 2] {
        type Kernel = extern "C" fn(u32, *mut u32, *mut u32);
        let rows = tracks.len() / TRACK;
        let mut memory = vec![0; rows * length + 3];
        let start = memory.as_ptr().align_offset(16);
        let padded = &mut memory[start..][..rows * length];
        for (to, from) in padded.chunks_mut(length).zip(tracks.chunks(TRACK)) {
            to[..TRACK].copy_from_slice(from);
        }
        let call = |kernel: Kernel, rows| kernel(rows, padded.as_mut_ptr(), jobs.as_mut_ptr());
        // SAFETY: the signature in `tracks.cu`.
        unsafe { self.launch(name, rows, call) };
        [padded.chunks(length).flat_map(|row| &row[..TRACK]).copied().collect(), jobs]
    }

    /// The same for columns. A job has `N` floats, and `ok` is its word `flag`.
    fn on_columns<const N: usize>(
        &self,
        name: &str,
        [tracks, jobs]: [Vec<u32>; 2],
        flag: usize,
    ) -> [Vec<u32>; 2] {
        type Pitched = extern "C" fn(u32, *mut u32, *mut u32, *mut bool, u32);
        type Pointers<const N: usize> = extern "C" fn(u32, Columns<22>, Columns<N>, *mut bool);
        // Those of `propagate` take the charges last.
        type ChargedPitched = extern "C" fn(u32, *mut u32, *mut u32, *mut bool, u32, *const u8);
        type ChargedPointers<const N: usize> =
            extern "C" fn(u32, Columns<22>, Columns<N>, *mut bool, *const u8);
        let rows = tracks.len() / TRACK;
        let charges: Vec<u8> = tracks.chunks(TRACK).map(|track| track[TRACK - 1] as u8).collect();
        let (mut tracks, mut jobs) = (transposed(&tracks, TRACK), transposed(&jobs, N + 1));
        let mut ok: Vec<_> = jobs.drain(flag * rows..(flag + 1) * rows).map(|ok| ok != 0).collect();
        let (a, b, flags) = (tracks.as_mut_ptr(), jobs.as_mut_ptr(), ok.as_mut_ptr());
        let of_a = Columns(std::array::from_fn(|field| a.wrapping_add(field * rows)));
        let of_b = Columns(std::array::from_fn(|field| b.wrapping_add(field * rows)));
        // SAFETY: the signatures in `tracks.cu`.
        unsafe {
            match name {
                "propagate_pitched" => self.launch(name, rows, |kernel: ChargedPitched, rows| {
                    kernel(rows, a, b, flags, rows, charges.as_ptr())
                }),
                "propagate_pointers" => {
                    self.launch(name, rows, |kernel: ChargedPointers<N>, rows| {
                        kernel(rows, of_a, of_b, flags, charges.as_ptr())
                    })
                }
                "update_pitched" => {
                    self.launch(name, rows, |kernel: Pitched, rows| kernel(rows, a, b, flags, rows))
                }
                _ => self.launch(name, rows, |kernel: Pointers<N>, rows| {
                    kernel(rows, of_a, of_b, flags)
                }),
            }
        }
        jobs.splice(flag * rows..flag * rows, ok.into_iter().map(u32::from));
        [tracks, jobs].map(|words| transposed(&words, rows))
    }
}

/// The words of a track.
const TRACK: usize = size_of::<Track>() / 4;

fn as_words<X: Record>((tracks, jobs): (Vec<Track>, Vec<X>)) -> [Vec<u32>; 2] {
    [words(&tracks), words(&jobs)]
}

#[test]
fn the_hand_written_cuda_gives_the_kernels_bits() {
    let Some(host) = Host::compile() else { return };
    let [before, after] = before_and_after("propagate", propagate::run).map(as_words);
    for (name, length) in [("propagate_structs", TRACK), ("propagate_padded", TRACK + 1)] {
        assert!(host.on_structs(name, before.clone(), length) == after, "{name}");
    }
    for name in ["propagate_pitched", "propagate_pointers"] {
        assert!(host.on_columns::<2>(name, before.clone(), 2) == after, "{name}");
    }
    let [before, after] = before_and_after("update", update::run).map(as_words);
    assert!(host.on_structs("update_structs", before.clone(), TRACK) == after);
    for name in ["update_pitched", "update_pointers"] {
        assert!(host.on_columns::<6>(name, before.clone(), 5) == after, "{name}");
    }
}
