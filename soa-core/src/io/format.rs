//! What kind of file this is: by its first bytes when reading, and by its name when writing.

use std::path::Path;

use super::problem::Problem;

#[derive(Clone, Copy)]
pub(super) enum Format {
    /// The separator is for writing. A reader finds it out.
    Csv {
        separator: u8,
        is_gzipped: bool,
    },
    Parquet,
    Arrow {
        is_stream: bool,
    },
    Root,
    /// Known, but neither read nor written.
    Other(&'static Unsupported),
}

/// A format that is recognised so that it can be refused by name.
pub(super) struct Unsupported {
    name: &'static str,
    signatures: &'static [&'static [u8]],
    extensions: &'static [&'static str],
    /// How to get a table out of it.
    remedy: &'static str,
}

const UNSUPPORTED: &[Unsupported] = &[
    Unsupported {
        name: "a Feather file of version 1",
        signatures: &[b"FEA1\0"],
        extensions: &[],
        remedy: "save it again with `pandas.read_feather(FILE).to_feather(OUT)`",
    },
    Unsupported {
        name: "a zstd, xz or bzip2 file",
        signatures: &[b"\x28\xb5\x2f\xfd", b"\xfd7zXZ\0", b"BZh91AY&SY"],
        extensions: &["zst", "xz", "bz2"],
        remedy: "unpack it first",
    },
    Unsupported {
        name: "UTF-32 text",
        signatures: &[b"\xff\xfe\0\0", b"\0\0\xfe\xff"],
        extensions: &[],
        remedy: "save it as UTF-8",
    },
    Unsupported {
        name: "a spreadsheet or a zip archive",
        signatures: &[b"PK\x03\x04", b"\xd0\xcf\x11\xe0"],
        extensions: &["xlsx", "xls", "ods", "zip", "npz"],
        remedy: "save the sheet as CSV, or unpack the archive",
    },
    Unsupported {
        name: "an HDF5 or NumPy file",
        signatures: &[b"\x89HDF", b"\x93NUMPY"],
        extensions: &["h5", "hdf5", "npy"],
        remedy: "save the table as CSV",
    },
];

impl Format {
    /// Each signature is long enough that no header starts so, as `PAR1,PAR2` or `root_id` might.
    pub(super) fn starting_with(start: &[u8]) -> Self {
        let unsupported =
            UNSUPPORTED.iter().find(|f| f.signatures.iter().any(|s| start.starts_with(s)));
        match start {
            [b'P', b'A', b'R', b'1', 0x15, ..] => Self::Parquet,
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, 0, ..] => Self::Arrow { is_stream: false },
            [0xff, 0xff, 0xff, 0xff, ..] => Self::Arrow { is_stream: true },
            [b'r', b'o', b'o', b't', 0, ..] => Self::Root,
            _ => unsupported.map_or(
                Self::Csv { separator: b',', is_gzipped: start.starts_with(b"\x1f\x8b") },
                Self::Other,
            ),
        }
    }

    /// The format that a file's name asks for.
    pub(super) fn named(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match &*extension {
            "parquet" | "pq" => Self::Parquet,
            "arrow" | "feather" | "ipc" => Self::Arrow { is_stream: false },
            "arrows" => Self::Arrow { is_stream: true },
            "root" => Self::Root,
            "tsv" | "tab" => Self::Csv { separator: b'\t', is_gzipped: false },
            "gz" => match Self::named(&path.with_extension("")) {
                Self::Csv { separator, .. } => Self::Csv { separator, is_gzipped: true },
                _ => Self::Other(&Unsupported {
                    name: "a gzipped file that is not CSV",
                    signatures: &[],
                    extensions: &[],
                    remedy: "",
                }),
            },
            other => {
                let unsupported =
                    UNSUPPORTED.iter().find(|format| format.extensions.contains(&other));
                unsupported.map_or(Self::Csv { separator: b',', is_gzipped: false }, Self::Other)
            }
        }
    }

    /// What it is called, and the feature that reads it.
    pub(super) fn name(self) -> (&'static str, &'static str) {
        match self {
            Self::Csv { .. } => ("a CSV file", "csv"),
            Self::Parquet => ("a Parquet file", "parquet"),
            Self::Arrow { is_stream } => {
                (if is_stream { "an Arrow stream" } else { "an Arrow file" }, "arrow")
            }
            Self::Root => ("a ROOT file", "root"),
            Self::Other(unsupported) => (unsupported.name, ""),
        }
    }

    pub(super) fn cannot_read(self) -> Problem {
        let (name, feature) = self.name();
        Problem::new(match self {
            Self::Other(unsupported) => {
                format!("is {name}, which is not read; {}", unsupported.remedy)
            }
            _ => format!("is {name}; to read that, build with the feature `{feature}`"),
        })
    }

    pub(super) fn cannot_write(self) -> Problem {
        let (name, feature) = self.name();
        Problem::new(match self {
            Self::Other(_) => format!(
                "is the name of {name}, which is not written; use .csv, .csv.gz, .parquet, .arrow \
                 or .root"
            ),
            _ => {
                format!("is the name of {name}; to write that, build with the feature `{feature}`")
            }
        })
    }
}
