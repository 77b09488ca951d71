//! An open ROOT file, and the datasets that it lists.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

use crate::dataset::Dataset;
use crate::directory::Header;
use crate::error::{Error, Result};
use crate::key::Key;
use crate::source::Source;
use crate::{rntuple, tree};

/// The format of a dataset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A `TTree`, `TNtuple` or `TNtupleD`.
    Tree,
    /// An `RNTuple`.
    RNTuple,
}

impl Kind {
    fn of(key: &Key) -> Option<Self> {
        match &*key.class {
            "TTree" | "TNtuple" | "TNtupleD" => Some(Self::Tree),
            "ROOT::RNTuple" | "ROOT::Experimental::RNTuple" => Some(Self::RNTuple),
            _ => None,
        }
    }
}

/// A dataset as its folder lists it.
#[derive(Clone, Debug)]
pub struct Listing {
    /// Its folders and its name, as in `DF_1/O2track`.
    pub path: String,
    /// Its format.
    pub kind: Kind,
    /// Which saved state of the dataset this is. The highest is the newest.
    pub cycle: u16,
    key: Key,
}

/// An open ROOT file, which threads can share.
pub struct File {
    source: Arc<Source>,
    listings: Vec<Listing>,
    trees: tree::Trees,
}

impl File {
    /// Opens the file at `path`, and reads its folders.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(fs::File::open(path)?)
    }

    /// Reads the folders of an open file.
    pub fn new(file: fs::File) -> Result<Self> {
        Self::from_source(Source::of(file)?, None)
    }

    /// Reads only the folders on the `path` of one dataset. Those in other folders are not found.
    pub fn along(file: fs::File, path: &str) -> Result<Self> {
        Self::from_source(Source::of(file)?, Some(path.trim_start_matches('/')))
    }

    /// Reads the folders of a file that is in memory.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::from_source(Source::Memory(bytes), None)
    }

    fn from_source(source: Source, along: Option<&str>) -> Result<Self> {
        let header = Header::read(&source)?;
        let keys = header.keys(&source, along, |key| Kind::of(key).is_some())?;
        let listing = |(path, key): (String, Key)| {
            Some(Listing { path, kind: Kind::of(&key)?, cycle: key.cycle, key })
        };
        let listings = keys.into_iter().filter_map(listing).collect();
        Ok(Self { source: Arc::new(source), listings, trees: tree::Trees::new(header.streamers) })
    }

    /// Every cycle of every dataset, folder by folder in the file's order.
    pub fn datasets(&self) -> &[Listing] {
        &self.listings
    }

    /// Opens the newest cycle of the dataset at `path`, or with `path;2` its second.
    pub fn dataset(&self, path: &str) -> Result<Dataset> {
        let whole = path.trim_start_matches('/');
        let (name, cycle) = whole
            .rsplit_once(';')
            .and_then(|(name, cycle)| Some((name, Some(cycle.parse::<u16>().ok()?))))
            .unwrap_or((whole, None));
        let listing = (self.listings.iter())
            .filter(|listing| listing.path == name && cycle.is_none_or(|one| one == listing.cycle))
            .max_by_key(|listing| listing.cycle);
        self.open_listed(listing.ok_or_else(|| Error::NotFound(path.into()))?)
    }

    /// Opens one of this file's [`datasets`](Self::datasets).
    pub fn open_listed(&self, listing: &Listing) -> Result<Dataset> {
        let dataset = match listing.kind {
            Kind::Tree => self.trees.open(&self.source, &listing.key),
            Kind::RNTuple => rntuple::open(&self.source, &listing.key),
        };
        dataset.map_err(|error| error.within(format_args!("\"{}\"", listing.path)))
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("File").field("datasets", &self.listings).finish_non_exhaustive()
    }
}
