//! Compiled kernels on disk, shared by any number of processes. Whatever goes wrong here only
//! costs the time to compile.
//!
//! An entry is the checksum of its key and its image, and then the image.

#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use crate::backend::folders;
use crate::draft::Draft;

/// It ends the folder's name, so that another format would get another folder.
const FORMAT: u32 = 1;
const ENTRY_SUFFIX: &str = ".kernel";

/// Room for some thousands of kernels.
const MOST_BYTES: u64 = 256 << 20;

type Hash = [u8; 32];

pub(crate) struct Cache {
    folder: PathBuf,
    most_bytes: u64,
}

impl Cache {
    /// `None` if the user has no folder for it.
    pub(crate) fn of_user(backend: &str) -> Option<Self> {
        let folder = folders::cache()?.join(format!("{backend}-{FORMAT}"));
        Some(Self { folder, most_bytes: MOST_BYTES })
    }

    /// The image that `compile` makes, or once made. `inputs` are all that it depends on.
    pub(crate) fn get<E>(
        &self,
        inputs: &[&[u8]],
        compile: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let key = hash(inputs);
        self.read(&key).or_else(|_| compile().inspect(|image| _ = self.write(&key, image)))
    }

    fn path(&self, key: &Hash) -> PathBuf {
        let name: String = key.iter().map(|byte| format!("{byte:02x}")).collect();
        self.folder.join(name + ENTRY_SUFFIX)
    }

    fn read(&self, key: &Hash) -> io::Result<Vec<u8>> {
        let (file, mut bytes) = (File::open(self.path(key))?, Vec::new());
        (&file).take(self.most_bytes).read_to_end(&mut bytes)?;
        let entry = bytes.split_first_chunk().filter(|(sum, image)| **sum == hash(&[key, image]));
        let (_, image) = entry.ok_or(io::ErrorKind::InvalidData)?;
        // What was used last is dropped last.
        let _ = file.set_modified(SystemTime::now());
        Ok(image.to_vec())
    }

    /// There is no `fsync`, since the checksum catches what a crash of the machine leaves.
    fn write(&self, key: &Hash, image: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let draft = Draft::with(&self.path(key), [&hash(&[key, image]), image].concat());
        let kept = draft.and_then(Draft::replace_unsynced);
        self.trim().and(kept)
    }

    /// Deletes the entries that were used longest ago until the rest fit.
    fn trim(&self) -> io::Result<()> {
        // Other processes delete files too, so any step on one may fail.
        let files = self.folder.read_dir()?.flatten().filter_map(|file| {
            let (path, metadata) = (file.path(), file.metadata().ok()?);
            let is_own = has_suffix(&path, ENTRY_SUFFIX);
            is_own.then_some((metadata.modified().ok()?, metadata.len(), path))
        });
        let (mut files, mut bytes) = (Vec::from_iter(files), 0);
        files.sort();
        for (_, len, path) in files.into_iter().rev() {
            if bytes + len > self.most_bytes {
                let _ = fs::remove_file(path);
            } else {
                bytes += len;
            }
        }
        Ok(())
    }
}

fn has_suffix(path: &Path, suffix: &str) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(suffix.as_bytes())
}

/// Each part counts with its length, so that no two lists of parts run together alike.
fn hash(parts: &[&[u8]]) -> Hash {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}
