//! `--input`, `--map` and `--set`: where a kernel's arguments come from.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use soa_core::raw::Input;
use soa_core::raw::files::{MemoryLimit, SkipLog};
use soa_core::raw::host::{visible, visible_path};
use soa_core::workload::Workload;
use soa_core::{Error, ReadOptions};

use super::numbers::parse_bytes;
use crate::failure::warn;
use crate::input::{Indices, Sources, with_values};
use crate::measure::HostMemory;
use crate::show::count;

#[derive(clap::Args)]
pub(super) struct Source {
    /// A CSV, Parquet, Arrow or ROOT file (FILE:TREE, or FILE:DF_*/TREE for a tree from each folder) for all per-row tables, by column name, or for the kernel's parameter NAME; - is standard input
    #[arg(long, value_name = "[NAME=]FILE")]
    input: Vec<PathBuf>,

    /// Give a uniform its value, or a field one value in all rows
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting)]
    set: Vec<(String, String)>,

    /// Read a field from a column of another name
    #[arg(long, value_name = "[NAME.]FIELD=COLUMN", value_parser = parse_mapping, requires = "input")]
    map: Vec<(String, String)>,

    /// Let a compressed file decode to this much [default: 256MiB plus 200 times its size]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes, requires = "input")]
    max_decoded: Option<u64>,

    /// Where indices into a table of several files count from: per-file, or across-files [default: the only way that the data allow]
    #[arg(long, value_name = "HOW", value_parser = parse_indices, requires = "input")]
    indices: Option<Indices>,

    #[arg(skip)]
    skip_log: SkipLog,
}

impl Source {
    pub(super) fn has_files(&self) -> bool {
        !self.input.is_empty()
    }

    /// Each file, and the parameter that it is for if it names one.
    pub(super) fn files(&self, workload: &Workload) -> Vec<(Option<&str>, &Path)> {
        // Paths may hold `=` too, as in `year=2024/tracks.csv`.
        let is_parameter =
            |name: &str| workload.parameters().iter().any(|known| known.name == name);
        (self.input.iter())
            .map(|input| match input.to_str().and_then(|text| text.split_once('=')) {
                Some((name, file)) if is_parameter(name) => (Some(name), Path::new(file)),
                _ => (None, input.as_path()),
            })
            .map(|(name, file)| {
                (name, if file.as_os_str() == "-" { Path::new("/dev/stdin") } else { file })
            })
            .collect()
    }

    pub(super) fn read<'a>(&self, workload: &'a Workload) -> Result<Input<'a>, Error> {
        self.resolve(workload, HostMemory::now().room(workload))?.input()
    }

    /// Where each field comes from. No table may take more than `room`.
    pub(super) fn resolve<'a>(
        &self,
        workload: &'a Workload,
        room: MemoryLimit,
    ) -> Result<Sources<'a, '_>, Error> {
        let (files, options) = (self.files(workload), self.options().within(room));
        Sources::new(workload, &files, &self.values(), options)?.with_indices(self.indices)
    }

    /// Says how many lines of each file that has been read gave no row.
    pub(super) fn tell_skipped(&self, err: &mut dyn Write) {
        for (file, skipped) in self.skip_log.take() {
            let kinds =
                [(skipped.empty, "empty row"), (skipped.commented_out, "commented-out row")];
            for (rows, kind) in kinds.into_iter().filter(|&(rows, _)| rows > 0) {
                warn(err, &format!("{}: skipped {}", visible_path(&file), count(rows, kind)));
            }
        }
    }

    fn options(&self) -> ReadOptions {
        let options = ReadOptions::new().skip_log(self.skip_log.clone());
        let options = self.max_decoded.into_iter().fold(options, ReadOptions::max_decoded);
        self.map.iter().fold(options, |options, (field, column)| options.map(field, column))
    }

    /// Built-in data, changed as `--set` says.
    pub(super) fn generate<'a>(
        &self,
        workload: &'a Workload,
        rows: usize,
        seed: u64,
    ) -> Result<Input<'a>, Error> {
        with_values(workload, workload.generate(rows, seed)?, &self.values())
    }

    /// The names of the files, without their folders, and each `--set`.
    pub(super) fn describe(&self) -> String {
        let files =
            self.input.iter().filter_map(|path| Some(path.file_name()?.display().to_string()));
        visible(&Vec::from_iter(files.chain(self.settings())).join(", ")).into_owned()
    }

    /// The last value of each name, sorted, so that their order makes no other work.
    pub(super) fn settings(&self) -> Vec<String> {
        let last = BTreeMap::from_iter(self.values());
        last.iter().map(|(name, value)| format!("{name}={}", value.trim())).collect()
    }

    fn values(&self) -> Vec<(&str, &str)> {
        self.set.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect()
    }
}

fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, such as bz=5")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn parse_indices(text: &str) -> Result<Indices, &'static str> {
    match text {
        "per-file" => Ok(Indices::PerFile),
        "across-files" => Ok(Indices::AcrossFiles),
        _ => Err("write per-file or across-files"),
    }
}

fn parse_mapping(text: &str) -> Result<(String, String), &'static str> {
    parse_setting(text).map_err(|_| "write FIELD=COLUMN, such as q2pt=q/pt")
}
