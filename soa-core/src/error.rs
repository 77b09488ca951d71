//! The one error type of the crate.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::visible::{visible, visible_lines, visible_path};

/// What went wrong. The message names the thing, the cause and, where there is one, the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A row of a kernel did something that would panic in plain Rust, or found a list full.
    ///
    /// After [`Fault::ListFull`], all but the full lists are complete. After any other fault, the
    /// tables that the kernel writes hold valid but unspecified values.
    #[error("{}kernel `{kernel}`, row {row}: {}", around("step `", *step, "`, "), cause(*fault, overflows))]
    #[non_exhaustive]
    Fault {
        /// The name that [`Device::step`](crate::Device::step) gave the launch.
        step: Option<&'static str>,
        /// The kernel's name.
        kernel: &'static str,
        /// The lowest row that faulted.
        row: usize,
        /// What that row did.
        fault: Fault,
        /// For [`Fault::ListFull`], each list that was full, starting with that row's. Otherwise empty.
        overflows: Vec<Overflow>,
    },

    /// The arguments of a launch do not go together, such as per-row tables of unequal length.
    #[error("kernel `{kernel}`: {reason}")]
    #[non_exhaustive]
    Arguments {
        /// The kernel's name.
        kernel: &'static str,
        /// Which arguments, and what is wrong with them.
        reason: String,
    },

    /// A workload's check found a wrong value in a kernel's result. Needs the feature `workload`.
    #[cfg(feature = "workload")]
    #[error("kernel `{kernel}` gave a wrong result: {mismatch}")]
    #[non_exhaustive]
    Wrong {
        /// The workload's name.
        kernel: String,
        /// The first wrong value.
        mismatch: crate::mismatch::Mismatch,
    },

    /// The device that was asked for is unknown or absent.
    #[error("no device `{}`: {}", visible(name), visible_lines(reason))]
    #[non_exhaustive]
    NoDevice {
        /// The name given to [`Device::open`](crate::Device::open).
        name: String,
        /// Why it is not there.
        reason: String,
    },

    /// The device lacks something that a kernel or table needs. It stays usable.
    #[error("{reason}")]
    #[non_exhaustive]
    Unsupported {
        /// What is needed, by whom, and what to use instead.
        reason: String,
    },

    /// Memory could not be had, or the size asked for overflows.
    #[error("out of memory on {device}: {reason}")]
    #[non_exhaustive]
    OutOfMemory {
        /// The device's name, or `the host`.
        device: String,
        /// What was asked for.
        reason: String,
    },

    /// A driver or a GPU compiler reported a failure.
    #[error("{device}: {reason}")]
    #[non_exhaustive]
    Device {
        /// The device's name.
        device: String,
        /// What was being done, and the driver's answer.
        reason: String,
    },

    /// A file cannot be read or written, or what it holds does not fit the record.
    #[error("{}: {}", place(path, *line, *row, column.as_deref()), visible(reason))]
    #[non_exhaustive]
    File {
        /// The file, as it was given.
        path: PathBuf,
        /// The line at fault, counted from 1 as an editor does.
        line: Option<u64>,
        /// The row at fault, counted from 0, in a format that has no lines.
        row: Option<u64>,
        /// The column at fault, as the file names it.
        column: Option<String>,
        /// What is wrong there.
        reason: String,
    },

    /// A call was given something that it cannot take, such as an unknown name or a table of another length.
    #[error("{}", visible_lines(reason))]
    #[non_exhaustive]
    Usage {
        /// What was given, and what is accepted.
        reason: String,
    },

    /// One batch of a stream could not be run.
    #[error("batch {number}: {cause}")]
    #[non_exhaustive]
    Batch {
        /// Its place in the stream, from 0.
        number: u64,
        /// What went wrong. A fault's row is counted from the start of the batch.
        cause: Box<Error>,
    },

    /// An error of the caller's own code, from [`Error::other`].
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Wraps any error, or a message, for a closure that must return this type.
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(error.into())
    }

    pub(crate) fn out_of_host_memory(reason: String) -> Self {
        Self::OutOfMemory { device: "the host".into(), reason }
    }
}

/// An error of a whole file or folder.
pub(crate) fn bad_file(path: &Path, reason: impl Into<String>) -> Error {
    let (path, reason) = (path.to_owned(), reason.into());
    Error::File { path, line: None, row: None, column: None, reason }
}

pub(crate) fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| bad_file(path, format!("cannot be read: {error}"))
}

pub(crate) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| bad_file(path, format!("cannot be written: {error}"))
}

fn place(path: &Path, line: Option<u64>, row: Option<u64>, column: Option<&str>) -> String {
    let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
    let row = row.map(|row| format!(", row {row}")).unwrap_or_default();
    let column = column.map(|name| format!(", column {name:?}")).unwrap_or_default();
    format!("{}{line}{row}{column}", visible_path(path))
}

fn around(before: &str, step: Option<&str>, after: &str) -> String {
    step.map(|step| format!("{before}{step}{after}")).unwrap_or_default()
}

fn cause(fault: Fault, overflows: &[Overflow]) -> String {
    let lists = Vec::from_iter(overflows.iter().map(Overflow::to_string));
    match lists.len() {
        0 => fault.to_string(),
        1 => format!("{}; give the list more capacity", lists[0]),
        _ => format!("{}; give the lists more capacity", lists.join("; ")),
    }
}

/// A [`DeviceList`](crate::DeviceList) that had no room for all that was appended to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Overflow {
    /// The name that [`Device::step`](crate::Device::step) gave the first launch to find it full.
    pub step: Option<&'static str>,
    /// The kernel of that launch.
    pub kernel: &'static str,
    /// The name of the kernel's parameter. After a list's own `append` or `set_capacity`, that of its record.
    pub list: &'static str,
    /// The capacity that would have been enough, for the rows that the list already held and for all
    /// launches that were waited for. If those read another full list, they may need more once it is whole.
    pub needed: u64,
    /// The capacity that it has.
    pub capacity: usize,
    /// Tells the list from all others.
    pub(crate) id: u64,
}

impl fmt::Display for Overflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { list, needed, capacity, .. } = self;
        let step = around(" of step `", self.step, "`");
        write!(
            f,
            "the list `{list}`{step} is full: it needed room for {needed} rows and has {capacity}"
        )
    }
}

/// What a row of a kernel did wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// It indexed past the end of an array, a table or a histogram.
    IndexOutOfRange,
    /// It divided an integer by zero.
    DivisionByZero,
    /// It divided the least value of a signed integer type by −1.
    DivisionOverflow,
    /// It appended to a [`DeviceList`](crate::DeviceList) that had no room left. The row went on.
    ListFull,
    /// It read a row of a table behind a row cache that the lookups of its stream do not name.
    NotCached,
    /// It got to a call that panics: `clamp` with a NaN for a bound or its bounds in the wrong order, or a
    /// function whose arguments are all constants.
    Panic,
    /// Tables that go together row by row differ in length, which only the device could tell, since
    /// one is a [`DeviceList`](crate::DeviceList). No row ran, and the error's `row` is 0.
    LengthsDiffer,
    /// It was to be binned, and its key is negative, absent, or not below the number of bins.
    NoSuchBin,
    /// It is an index of a permutation that repeats an earlier one.
    RepeatedIndex,
}

impl Fault {
    /// Every fault, at the index `fault as usize`.
    pub(crate) const ALL: [Self; 9] = [
        Self::IndexOutOfRange,
        Self::DivisionByZero,
        Self::DivisionOverflow,
        Self::ListFull,
        Self::NotCached,
        Self::Panic,
        Self::LengthsDiffer,
        Self::NoSuchBin,
        Self::RepeatedIndex,
    ];
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::IndexOutOfRange => "index out of range",
            Self::DivisionByZero => "integer division by zero",
            Self::DivisionOverflow => "integer division overflows (MIN / -1)",
            Self::Panic => {
                "a call panics: `clamp` without `min <= max`, or a function of constants"
            }
            Self::NoSuchBin => "its key is not from 0 to one less than the number of bins",
            Self::RepeatedIndex => {
                "its index repeats an earlier one, but each row must be named once"
            }
            Self::ListFull => "the list that it appends to is full; give the list more capacity",
            Self::LengthsDiffer => {
                "the tables and lists that it takes row by row differ in length, so no row ran; \
                 make one from the other with `new_like`"
            }
            Self::NotCached => {
                "it reads a row that is not in the row cache; declare `Ids` that name every row \
                 that it reads"
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::{Path, PathBuf};

    fn sources(folder: &Path) -> Vec<PathBuf> {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
    }

    /// The library cannot know the command line of the program that it is in.
    #[test]
    fn no_message_names_a_command_line_flag() {
        let has_flag = |line: &str| {
            let mut starts = line.match_indices("--").map(|(at, _)| &line[at + 2..]);
            starts.any(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()))
        };
        let all = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
        assert!(all.iter().any(|path| path.ends_with("error.rs")));
        for path in all.iter().filter(|path| !path.ends_with("tests.rs")) {
            // These hand flags to a compiler, or name one of them in a comment of the CUDA C.
            let is_compiler = path.ends_with("rtc/nvrtc.rs") || path.ends_with("rtc/hiprtc.rs");
            let is_exempt = |line: &str| is_compiler || line.contains("fmad=");
            let text = fs::read_to_string(path).unwrap();
            let mut code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            assert_eq!(code.find(|line| has_flag(line) && !is_exempt(line)), None, "{path:?}");
        }
    }
}
