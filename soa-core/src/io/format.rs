//! What kind of file this is: by its first bytes when reading, and by its name when writing.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::problem::Problem;

#[derive(Clone, Copy)]
pub(super) enum Format {
    Csv,
    Tsv,
    /// Known, but neither read nor written.
    Other(&'static Foreign),
}

/// A format that is recognised so that it can be refused by name.
pub(super) struct Foreign {
    pub name: &'static str,
    /// Each is long enough that no header starts so, as `PAR1,PAR2` or `root_id` might.
    signatures: &'static [&'static [u8]],
    extensions: &'static [&'static str],
    /// How to get CSV out of it.
    remedy: &'static str,
}

const ROOT: Foreign = Foreign {
    name: "a ROOT file",
    signatures: &[b"root\0"],
    extensions: &["root"],
    remedy: "convert it with `uproot.open(FILE)[TREE].arrays(library=\"pd\").to_csv(OUT)`",
};

const FOREIGN: &[Foreign] = &[
    ROOT,
    Foreign {
        name: "a Parquet file",
        signatures: &[b"PAR1\x15"],
        extensions: &["parquet", "pq"],
        remedy: "convert it with `pandas.read_parquet(FILE).to_csv(OUT)`",
    },
    Foreign {
        name: "an Arrow file",
        signatures: &[b"ARROW1\0\0"],
        extensions: &["arrow", "feather", "ipc"],
        remedy: "convert it with `pandas.read_feather(FILE).to_csv(OUT)`",
    },
    Foreign {
        name: "an Arrow stream",
        signatures: &[b"\xff\xff\xff\xff"],
        extensions: &["arrows"],
        remedy: "convert it with `pyarrow.ipc.open_stream(FILE).read_pandas().to_csv(OUT)`",
    },
    Foreign {
        name: "a gzip file",
        signatures: &[b"\x1f\x8b"],
        extensions: &["gz"],
        remedy: "unpack it with `gunzip -k`",
    },
    Foreign {
        name: "a zstd, xz or bzip2 file",
        signatures: &[b"\x28\xb5\x2f\xfd", b"\xfd7zXZ\0", b"BZh91AY&SY"],
        extensions: &["zst", "xz", "bz2"],
        remedy: "unpack it first",
    },
    Foreign {
        name: "a spreadsheet or a zip archive",
        signatures: &[b"PK\x03\x04", b"\xd0\xcf\x11\xe0"],
        extensions: &["xlsx", "xls", "ods", "zip", "npz"],
        remedy: "save the sheet as CSV, or unpack the archive",
    },
    Foreign {
        name: "an HDF5 or NumPy file",
        signatures: &[b"\x89HDF", b"\x93NUMPY"],
        extensions: &["h5", "hdf5", "npy"],
        remedy: "save the table as CSV",
    },
];

impl Format {
    /// The format that a file's name asks for.
    pub(super) fn named(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match FOREIGN.iter().find(|format| format.extensions.contains(&&*extension)) {
            Some(format) => Self::Other(format),
            None if extension == "tsv" || extension == "tab" => Self::Tsv,
            None => Self::Csv,
        }
    }
}

/// An open file, which may be a pipe.
pub(super) struct Input {
    pub format: Format,
    /// The bytes that were taken from `rest` to tell the format.
    pub start: Vec<u8>,
    pub rest: File,
    /// In bytes, or 0 if unknown.
    pub size: u64,
}

pub(super) fn open(path: &Path) -> Result<Input, Problem> {
    if path.is_dir() {
        return Err(Problem::new("is a folder; give the name of a file"));
    }
    let rest =
        File::open(path).map_err(|error| match path.to_string_lossy().rsplit_once(".root:") {
            Some((stem, _)) if Path::new(&format!("{stem}.root")).is_file() => cannot_read(&ROOT),
            _ => Problem::unreadable(error),
        })?;
    let mut start = Vec::new();
    (&rest).take(16).read_to_end(&mut start).map_err(Problem::unreadable)?;
    let foreign = FOREIGN.iter().find(|f| f.signatures.iter().any(|s| start.starts_with(s)));
    let size = rest.metadata().map_or(0, |metadata| metadata.len());
    Ok(Input { format: foreign.map_or(Format::Csv, Format::Other), start, rest, size })
}

pub(super) fn cannot_read(format: &Foreign) -> Problem {
    Problem::new(format!("is {}, and only plain CSV is read; {}", format.name, format.remedy))
}

pub(super) fn cannot_write(format: &Foreign) -> Problem {
    let name = format.name;
    Problem::new(format!("is the name of {name}, and only plain CSV is written; use .csv or .tsv"))
}
