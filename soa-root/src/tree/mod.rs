//! TTree, whose branches store their entries in compressed baskets.
//!
//! Opening a tree reads its record (`record`, `object`) as the file describes it (`streamers`), and
//! finds each column's `layout` (`columns`, `leaves`, `members`) and baskets (`branch`). A `decoder`
//! then loads one `basket` at a time, and takes the numbers (`encoding`) out of its `entries`.

mod basket;
mod branch;
mod columns;
mod decoder;
mod encoding;
mod entries;
mod layout;
mod leaves;
mod members;
mod object;
mod record;
mod storage;
mod streamers;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use self::columns::Columns;
use self::decoder::BranchDecoder;
use self::object::Objects;
use self::record::Record;
use self::storage::Tree;
use self::streamers::Streamers;
use crate::dataset::{Dataset, Decoder, Size, Storage};
use crate::error::Result;
use crate::key::Key;
use crate::source::Source;

/// What the trees of one file share.
pub(crate) struct Trees {
    /// The position and length of the streamer information, which is read with the first tree.
    place: (u64, u32),
    streamers: OnceLock<Streamers>,
}

impl Trees {
    pub(crate) fn new(place: (u64, u32)) -> Self {
        Self { place, streamers: OnceLock::new() }
    }

    fn streamers(&self, source: &Source) -> Result<&Streamers> {
        if let Some(streamers) = self.streamers.get() {
            return Ok(streamers);
        }
        let streamers = Streamers::read(source, self.place)
            .map_err(|error| error.within("the streamer information"))?;
        Ok(self.streamers.get_or_init(|| streamers))
    }

    pub(crate) fn open(&self, source: &Arc<Source>, key: &Key) -> Result<Dataset> {
        let bytes = key.object(source)?;
        let record = Record::new(&bytes, key.key_len);
        let objects = &Objects { record, streamers: self.streamers(source)? };
        let object = objects.read(&key.class, objects.record.at(0)?)?;
        let tree = Tree { source: source.clone(), columns: Vec::new(), indices: HashMap::new() };
        let mut found = Columns { objects, columns: Vec::new(), tree };
        found.add_all(&object)?;
        let entries = found.settle_entries(object.count("fEntries")?);
        Ok(Dataset::new(entries, found.tree.common_starts(), found.columns, Arc::new(found.tree)))
    }
}

impl Storage for Tree {
    fn size(&self, column: usize, entries: Range<u64>) -> Size {
        self.column(column).map_or(Size::default(), |(branch, _)| branch.size(entries))
    }

    fn decoder(self: Arc<Self>, column: usize) -> Result<Box<dyn Decoder>> {
        Ok(Box::new(BranchDecoder::new(self, column, false)?))
    }
}
