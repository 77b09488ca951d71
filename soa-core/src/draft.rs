//! Atomic writes: a new file gets its name once it is complete, and otherwise goes away.
//!
//! A draft is called `.soa-HOST-RANDOM.draft`, and its writer holds a lock on it. The system lets go
//! of that lock however the process ends, which tells a later one that the draft is abandoned.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::lock::lock;

const PREFIX: &str = ".soa-";
const SUFFIX: &str = ".draft";
const RANDOM_LEN: usize = 12;

/// A network file system may keep locks to each host, or have none. Where a lock thus proves
/// nothing, a draft is abandoned when nothing has been written to it for this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// The drafts of this process.
static OPEN: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
/// Listing a large folder is slow, so each is cleaned once in a process.
static CLEANED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A file that is written under a temporary name, and deleted unless it is given its final one.
///
/// Readers of the final name see the old file or all of the new one, however the writer ends.
pub struct Draft {
    file: NamedTempFile,
    /// The final name.
    path: PathBuf,
    /// Dropped after the file, so that a signal finds the draft for as long as it exists.
    _listed: Listed,
}

struct Listed(PathBuf);

impl Draft {
    /// An empty draft of `path`. It is in the same folder, from which abandoned drafts are first deleted.
    pub fn new(path: &Path) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        let (folder, own_prefix) = (path.with_file_name(""), format!("{PREFIX}{}-", host()));
        if lock(&CLEANED).insert(folder.clone()) {
            delete_abandoned(&folder, &own_prefix);
        }
        let mut open = lock(&OPEN);
        // `tempfile` would make the file private, and the user's umask should decide that.
        let file = (tempfile::Builder::new().prefix(&own_prefix).suffix(SUFFIX))
            .rand_bytes(RANDOM_LEN)
            .make_in(folder, create_locked)?;
        open.insert(file.path().to_owned());
        Ok(Self { _listed: Listed(file.path().to_owned()), file, path })
    }

    /// A draft of `path` that starts with `bytes`.
    pub fn with(path: &Path, bytes: impl AsRef<[u8]>) -> io::Result<Self> {
        let mut draft = Self::new(path)?;
        draft.file().write_all(bytes.as_ref()).map(|()| draft)
    }

    /// The file to write to.
    pub fn file(&mut self) -> &mut File {
        self.file.as_file_mut()
    }

    /// Gives the file its final name, in place of any other file. On return it is on the disk.
    pub fn replace(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist(&self.path)?;
        sync_folder(&self.path);
        Ok(())
    }

    /// As [`replace`](Self::replace), but fails with `AlreadyExists` if there is such a file.
    pub fn create(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist_noclobber(&self.path)?;
        sync_folder(&self.path);
        Ok(())
    }

    /// As [`replace`](Self::replace), without waiting for the disk. A crash of the machine may damage the file.
    pub(crate) fn replace_unsynced(self) -> io::Result<()> {
        Ok(self.file.persist(&self.path).map(drop)?)
    }

    /// Deletes all drafts of this process, and calls `end`, which is to end the process. Until then,
    /// a thread that begins or finishes a draft waits.
    pub fn abandon_all(end: impl FnOnce()) {
        let open = lock(&OPEN);
        open.iter().for_each(|path| drop(fs::remove_file(path)));
        end();
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        lock(&OPEN).remove(&self.0);
    }
}

/// Puts the name of `file` on the disk. Not every system can do that.
fn sync_folder(file: &Path) {
    let _ = File::open(file.with_file_name("")).and_then(|folder| folder.sync_all());
}

/// This host's name, as a part of a file's.
fn host() -> String {
    let name = gethostname::gethostname();
    let name = name.to_string_lossy();
    name.chars().filter(|c| c.is_ascii_alphanumeric() || "-.".contains(*c)).take(100).collect()
}

fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // Another process's clean-up may come before the lock. This error makes `tempfile` try another name.
    if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || !path.try_exists()? {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    Ok(file)
}

/// Deletes the abandoned drafts in `folder`. Those that cannot be deleted are in nobody's way.
fn delete_abandoned(folder: &Path, own_prefix: &str) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let stem = name.to_str().and_then(|name| name.strip_suffix(SUFFIX));
        let prefix = stem.and_then(|stem| stem.get(..stem.len().checked_sub(RANDOM_LEN)?));
        if let Some(prefix) = prefix.filter(|p| p.starts_with(PREFIX) && p.ends_with('-'))
            && entry.file_type().is_ok_and(|kind| kind.is_file())
        {
            let _ = remove_if_abandoned(&entry.path(), prefix == own_prefix);
        }
    }
}

fn remove_if_abandoned(path: &Path, is_of_this_host: bool) -> io::Result<()> {
    let file = File::open(path)?;
    // NFS grants only a shared lock on a file that is open for reading.
    let is_abandoned = match file.try_lock_shared() {
        Err(TryLockError::WouldBlock) => false,
        Ok(()) if is_of_this_host => true,
        _ => file.metadata()?.modified()?.elapsed().is_ok_and(|idle| idle > ABANDONED_AFTER),
    };
    if is_abandoned { fs::remove_file(path) } else { Ok(()) }
}
