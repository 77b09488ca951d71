//! Why the program stops early, and with which exit status.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use soa_core::raw::host::visible_path;
use soa_core::{Backend, Error};

use crate::errors::NotInBatches;
use crate::show::count;

#[derive(Debug)]
pub(crate) enum Failure {
    /// Bad usage, bad input or no such device.
    Usage(String),
    /// A kernel that cannot run on that device, or in batches.
    Unsupported(String),
    /// A wrong result, a kernel's fault, or a device that failed.
    Kernel(String),
    /// Whoever read the output has seen enough, as `head` does.
    ClosedPipe,
}

impl Failure {
    /// Fails if there are any `bad` results, which have been printed.
    pub(crate) fn unless_none(bad: usize) -> Result<(), Self> {
        match bad {
            0 => Ok(()),
            _ => Err(Self::Kernel(format!("{} wrong or failed", count(bad, "result")))),
        }
    }

    /// A device is lost, and `left` comparisons on it are not finished.
    pub(crate) fn lost_device(left: usize, way_out: &str) -> Self {
        let left = count(left, "comparison");
        Self::Kernel(format!("a device is lost, which leaves {left} unfinished; {way_out}"))
    }

    pub(crate) fn writing(path: &Path, error: &io::Error) -> Self {
        Self::Usage(format!("{}: cannot be written: {error}", visible_path(path)))
    }

    /// Adds a way out to a message of bad usage or of a file.
    pub(crate) fn advising(self, advice: &str) -> Self {
        match self {
            Self::Usage(message) => Self::Usage(format!("{message}; {advice}")),
            other => other,
        }
    }

    /// Prints the message and gives the exit status.
    pub(crate) fn report(self, err: &mut dyn Write) -> ExitCode {
        let (status, message) = match self {
            Self::ClosedPipe => return ExitCode::SUCCESS,
            Self::Kernel(message) => (1, message),
            Self::Usage(message) | Self::Unsupported(message) => (2, message),
        };
        tell(err, "error", &message);
        ExitCode::from(status)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match if let Error::Batch { cause, .. } = &error { cause } else { &error } {
            Error::Fault { .. } | Error::Wrong { .. } | Error::Device { .. } => {
                Self::Kernel(error.to_string())
            }
            Error::Unsupported { .. } => Self::Unsupported(error.to_string()),
            Error::Other(own) if own.is::<NotInBatches>() => Self::Unsupported(error.to_string()),
            _ => Self::Usage(with_flags(&error.to_string())),
        }
    }
}

/// A message of the library, with flags in the place of the settings and features that it names.
pub(crate) fn with_flags(message: &str) -> String {
    let message = message.replace("`ReadOptions::max_decoded`", "--max-decoded");
    Backend::GPUS.iter().fold(message, |message, backend| {
        let way_out = format!("built without it; build with `--features {backend}`");
        message.replace(&format!("built without the feature `{backend}`"), &way_out)
    })
}

/// For errors of the output stream. Those of a file go through [`Failure::writing`].
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Usage(format!("cannot write to standard output: {error}")),
        }
    }
}

pub(crate) fn warn(err: &mut dyn Write, message: &str) {
    tell(err, "warning", message);
}

/// Says that the `left` comparisons of a command that only prints are not made.
pub(crate) fn warn_of_early_end(err: &mut dyn Write, left: usize) {
    if left > 0 {
        let left = count(left, "comparison");
        warn(err, &format!("standard output takes no more, so this ends with {left} to go"));
    }
}

/// If `err` fails, there is nowhere left to say so.
fn tell(err: &mut dyn Write, level: &str, message: &str) {
    let _ = writeln!(err, "{level}: {message}");
}
