//! The pages whose blocks read and write files: files, streaming and interop.

use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use soa_core::ReadOptions;
use soa_core::interop::Accessors;
use soa_core::prelude::*;
use soa_core::stream::*;
use soa_kernels::{Cluster, Fit, Track, fit};

use crate::{Hit, Module, Outcome, hits_at, shift};

/// Runs `test` in an empty folder, since the blocks name their files by relative paths.
fn in_empty_folder(test: impl FnOnce() -> Outcome) -> Outcome {
    static WORKING_FOLDER: Mutex<()> = Mutex::new(());
    let _turn = WORKING_FOLDER.lock().unwrap_or_else(PoisonError::into_inner);
    let folder = tempfile::tempdir()?;
    env::set_current_dir(&folder)?;
    let outcome = test();
    env::set_current_dir(env!("CARGO_MANIFEST_DIR"))?;
    outcome
}

#[test]
fn a_file_is_copied_to_another_format() -> Outcome {
    in_empty_folder(|| {
        hits_at(&[1.0, 2.0]).write_file("hits.parquet")?;
        block!("docs/files.md#files");
        assert_eq!(Table::<Hit>::read_file("copy.csv.gz")?, hits_at(&[1.0, 2.0]));
        Ok(())
    })
}

#[test]
fn batches_go_through_two_kernels_to_the_sink() -> Outcome {
    use crate::shift as align;
    in_empty_folder(|| {
        hits_at(&[1.0, 2.0]).write_file("hits.parquet")?;
        let (device, mut stored) = (Device::open("cpu")?, Vec::new());
        let mut store = |hits| stored.push(hits);
        block!("docs/streaming.md#batches");
        assert_eq!(stored, [hits_at(&[2.5, 3.5])]);
        Ok(())
    })
}

type Frame = (Table<Track>, Table<Fit>);

/// Not run, since its cache takes gigabytes.
fn row_cache(
    device: Device,
    options: ReadOptions,
    frames: Vec<Result<Frame, soa_core::Error>>,
    sink: fn(Result<Frame, TooLarge<Frame>>) -> Result<(), soa_core::Error>,
) -> Outcome {
    block!("docs/streaming.md#the-row-cache");
    Ok(())
}

#[test]
fn a_second_start_resumes_from_the_checkpoint() -> Outcome {
    let start = |dx, step| -> Result<_, soa_core::Error> {
        let (rank, ranks) = (0, 1);
        let (mut modules, mut done) = (Table::from([Module { dx }]), 0);
        block!("docs/streaming.md#checkpoints");
        Ok((modules.read(0).dx, done))
    };
    in_empty_folder(|| {
        assert_eq!(start(0.5, 7)?, (0.5, 0));
        assert_eq!(start(0.0, 8)?, (0.5, 7));
        Ok(())
    })
}

#[test]
fn accessors_are_written_to_a_header() -> Outcome {
    const MY_SHADER: &str = "";
    in_empty_folder(|| {
        block!("docs/interop.md#your-own-c-cuda-hip-and-wgsl");
        assert!(fs::read_to_string("hits.h")?.contains("get_module"));
        Ok(())
    })
}

/// Not run, since it needs a CUDA device.
fn cuda_segments(
    mut hits: DeviceTable<Hit>,
    launch_my_kernel: fn(usize, u64, usize, usize),
) -> Outcome {
    block!("docs/interop.md#on-a-device", needs "cuda");
    Ok(())
}
