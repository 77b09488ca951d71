//! Two ways to tell that a file is the same as before: a quick one, and one that knows a copy.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crc32fast::Hasher;

use super::input::Input;
use super::problem::Problem;
use crate::Error;

/// A file as it was at one time.
#[derive(Clone, Debug)]
pub(crate) struct Fingerprint {
    path: PathBuf,
    tree: Option<String>,
    status: String,
    /// The bytes that its rows come from. If there are none, those are all.
    pub sources: Vec<Range<u64>>,
}

impl Fingerprint {
    /// `given` is no pipe.
    pub(crate) fn of(given: &Path) -> Result<Self, Error> {
        let taken = Input::open(given).and_then(|Input { path, tree, .. }| {
            let status = status(&fs::metadata(&path).map_err(Problem::unreadable)?);
            Ok(Self { path, tree, status, sources: Vec::new() })
        });
        taken.map_err(|problem| problem.in_file(given))
    }

    /// Refuses a file that has been written to or replaced since.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if fs::metadata(&self.path).is_ok_and(|now| status(&now) == self.status) {
            return Ok(());
        }
        Err(Problem::new("has changed while it was read; run the job again").in_file(&self.path))
    }

    /// Adds what the file system says of the file, which no other file or version of it shares.
    pub(crate) fn add_identity(&self, checksum: &mut Hasher) {
        checksum.update(format!("{} {:?}", self.status, self.tree).as_bytes());
    }

    /// Adds the bytes that its rows come from, as they are stored.
    pub(crate) fn add_content(&self, checksum: &mut Hasher) -> Result<(), Error> {
        checksum.update(format!("{:?}", self.tree).as_bytes());
        let mut read = || {
            let (mut file, mut buffer) = (File::open(&self.path)?, vec![0; 1 << 18]);
            let whole = self.sources.is_empty().then_some(0..u64::MAX);
            for bytes in self.sources.iter().chain(&whole) {
                file.seek(SeekFrom::Start(bytes.start))?;
                let mut part = (&file).take(bytes.end.saturating_sub(bytes.start));
                while let len @ 1.. = part.read(&mut buffer)? {
                    checksum.update(&buffer[..len]);
                }
            }
            io::Result::Ok(())
        };
        read().map_err(|error| Problem::unreadable(error).in_file(&self.path))?;
        self.check()
    }
}

/// A program can set back the time of modification, but not that of the last change of status.
fn status(file: &Metadata) -> String {
    #[cfg(unix)]
    let more = {
        use std::os::unix::fs::MetadataExt;
        // The device is left out, since each host has its own number for a shared file system.
        (file.ino(), file.ctime(), file.ctime_nsec())
    };
    #[cfg(not(unix))]
    let more = file.created().ok();
    format!("{} {:?} {more:?}", file.len(), file.modified().ok())
}
