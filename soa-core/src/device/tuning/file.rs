//! A [`Tuning`] as a JSON file, one for each kind of device. `docs/tuning.md` has the format.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Case, Tuning};
use crate::backend::folders;
use crate::compiler::LaunchShape;
use crate::draft::Draft;
use crate::error::{bad_file, unreadable, unwritable};
use crate::{DeviceInfo, Error};

/// Version 1 lacks `simd`, and is otherwise the same.
const FORMAT_VERSION: u64 = 2;

#[derive(Deserialize)]
struct Header {
    format_version: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    format_version: u64,
    device: String,
    shapes: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    kernel: String,
    layout: String,
    math: String,
    rows: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    block: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows_per_thread: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min_blocks: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chunk: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    simd: Option<bool>,
}

impl Tuning {
    /// The shapes that are stored for devices like `device`, which may be none. Needs the feature `tuning`.
    ///
    /// Without a `folder`, it is `SOA_TUNING_DIR`, or else `soa-core/tuning` in the user's data folder.
    ///
    /// # Errors
    ///
    /// [`Error::File`] if the device's file is there, but cannot be read or understood.
    pub fn load(device: &DeviceInfo, folder: Option<&Path>) -> Result<Self, Error> {
        let empty = Self::new(device);
        match folder.map(Path::to_owned).or_else(folders::tuning) {
            Some(folder) => empty.stored(&folder.join(empty.file_name())),
            None => Ok(empty),
        }
    }

    /// Adds the shapes to those that are stored for the device, and gives the file's path. Needs the feature `tuning`.
    ///
    /// The file is replaced in one step, and processes that store at once lose none of each other's
    /// shapes. `folder` is as for [`load`](Self::load).
    ///
    /// # Errors
    ///
    /// [`Error::File`] if the file cannot be written, or one that is there is not understood. It is
    /// then left as it was. [`Error::Usage`] if there is no `folder`, and the user has no home folder.
    pub fn store(&self, folder: Option<&Path>) -> Result<PathBuf, Error> {
        let folder = folder.map(Path::to_owned).or_else(folders::tuning).ok_or_else(|| {
            let reason = "the user has no home folder for tuning files; set SOA_TUNING_DIR".into();
            Error::Usage { reason }
        })?;
        let path = folder.join(self.file_name());
        fs::create_dir_all(&folder).map_err(unwritable(&path))?;
        let turn = File::create(folder.join(".lock")).map_err(unwritable(&path))?;
        // Some network file systems have no locks. The file is whole even so.
        let _ = turn.lock();

        let mut all = self.stored(&path)?;
        self.entries.iter().cloned().for_each(|(case, shape)| all.insert(case, shape));
        let shapes = all.entries.iter().map(Entry::new).collect();
        let contents = Contents { format_version: FORMAT_VERSION, device: all.device, shapes };
        let write =
            || Draft::with(&path, serde_json::to_string_pretty(&contents)? + "\n")?.replace();
        write().map_err(unwritable(&path))?;
        Ok(path)
    }

    fn file_name(&self) -> String {
        let words = self.device.split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        words.join("-").to_ascii_lowercase() + ".json"
    }

    /// What `path` holds for the same device.
    fn stored(&self, path: &Path) -> Result<Self, Error> {
        let mut stored = Self { device: self.device.clone(), entries: Vec::new() };
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(stored),
            read => read.map_err(unreadable(path))?,
        };
        let damaged = |cause: String| {
            bad_file(
                path,
                format!("is no tuning file ({cause}); mend or delete it, and tune again"),
            )
        };
        let Header { format_version } =
            serde_json::from_slice(&bytes).map_err(|error| damaged(error.to_string()))?;
        if !(1..=FORMAT_VERSION).contains(&format_version) {
            let reason = format!(
                "has format version {format_version}, and this program reads versions 1 to \
                 {FORMAT_VERSION}; use a newer program, or another folder"
            );
            return Err(bad_file(path, reason));
        }
        let Contents { device, shapes, .. } =
            serde_json::from_slice(&bytes).map_err(|error| damaged(error.to_string()))?;
        if device != self.device {
            let reason = format!("is for \"{device}\", not \"{}\"; move it away", self.device);
            return Err(bad_file(path, reason));
        }
        for entry in shapes {
            let (case, shape) = entry.parse().map_err(damaged)?;
            stored.insert(case, shape);
        }
        Ok(stored)
    }
}

impl Entry {
    fn new((Case { kernel, layout, math, rows }, shape): &(Case, LaunchShape)) -> Self {
        let LaunchShape { block, rows_per_thread, min_blocks, chunk, simd } = *shape;
        let (kernel, layout, math) = (kernel.clone(), layout.to_string(), math.to_string());
        Self { kernel, layout, math, rows: *rows, block, rows_per_thread, min_blocks, chunk, simd }
    }

    fn parse(self) -> Result<(Case, LaunchShape), String> {
        let Self { kernel, layout, math, rows, block, rows_per_thread, min_blocks, chunk, simd } =
            self;
        let shape = LaunchShape { block, rows_per_thread, min_blocks, chunk, simd };
        shape.check()?;
        let layout = layout.parse().map_err(|error: Error| error.to_string())?;
        let math = math.parse().map_err(|error: Error| error.to_string())?;
        Ok((Case { kernel, layout, math, rows }, shape))
    }
}
