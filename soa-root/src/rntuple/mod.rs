//! RNTuple, ROOT's column store. A [`File`](crate::File) reads it, and a [`Writer`] writes it.
//!
//! An RNTuple is a tree of *fields*, whose numbers and list offsets are in *physical columns*. In
//! each *cluster* of entries, such a column is a row of compressed *pages*. Checksummed *envelopes*
//! describe all this, and the *anchor* in the file's directory leads to them.

mod anchor;
mod clusters;
mod decode;
mod elements;
mod encoding;
mod frames;
mod leaves;
mod pages;
mod reader;
mod schema;
mod write;

use std::sync::Arc;

use self::anchor::Anchor;
use self::frames::{Envelope, Kind};
use self::pages::Pages;
use self::reader::Ntuple;
use self::schema::Schema;
pub use self::write::{Field, Options, Page, Values, Writer};
use crate::dataset::Dataset;
use crate::error::Result;
use crate::key::Key;
use crate::source::Source;

/// Opens the RNTuple whose anchor is `key.object(source)`.
pub(crate) fn open(source: &Arc<Source>, key: &Key) -> Result<Dataset> {
    let Anchor { header, footer, blobs } = Anchor::read(source, key)?;
    let mut schema = Schema::default();

    let header = Envelope::read(&blobs, header, Kind::Header)?;
    let frame = &mut header.payload();
    frame.check_features()?;
    let _name_description_and_writer = (frame.string()?, frame.string()?, frame.string()?);
    schema.extend(frame)?;

    let footer = Envelope::read(&blobs, footer, Kind::Footer)?;
    let frame = &mut footer.payload();
    frame.check_features()?;
    frame.check_belongs_to(&header)?;
    let mut extension = frame.record()?;
    if !extension.is_empty() {
        schema.extend(&mut extension)?;
    }
    schema.link()?;
    let clusters = clusters::read(frame, &blobs, &header)?;

    let entries = clusters.last().map_or(0, |cluster| cluster.entries.end);
    let starts = clusters.iter().map(|cluster| cluster.entries.start).collect();
    let (columns, leaves) = leaves::list(&schema);
    let ntuple = Ntuple { pages: Pages::new(blobs), schema, clusters, leaves };
    Ok(Dataset::new(entries, starts, columns, Arc::new(ntuple)))
}
