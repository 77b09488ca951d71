//! Writes the header, the page lists and the footer.

use std::io::{self, Seek, Write};

use twox_hash::XxHash3_64;

use super::buffer::Written;
use super::container::{COMPRESSION, Container, compress};
use super::layout::Layout;
use crate::rntuple::anchor::Link;
use crate::rntuple::frames::Kind;

/// A group of clusters ends when its page list is this long, so that the list does not pile up.
const PAGE_LIST_BYTES: usize = 1 << 20;

const NO_FEATURES: u64 = 0;

/// Little-endian numbers in frames.
#[derive(Default)]
struct Out(Vec<u8>);

macro_rules! numbers {
    ($($number:ident)*) => {$(
        fn $number(&mut self, number: $number) -> &mut Self {
            self.bytes(&number.to_le_bytes())
        }
    )*};
}

impl Out {
    numbers!(u16 u32 u64 i32);

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn string(&mut self, text: &str) -> &mut Self {
        self.u32(text.len() as u32).bytes(text.as_bytes())
    }

    fn record(&mut self, fill: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.frame(1, fill)
    }

    fn list(&mut self, count: usize, fill: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.frame(-1, |out| fill(out.u32(count as u32)))
    }

    fn empty_list(&mut self) -> &mut Self {
        self.list(0, |out| out)
    }

    fn frame(&mut self, sign: i64, fill: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let start = self.0.len();
        fill(self.u64(0));
        let size = sign * (self.0.len() - start) as i64;
        self.0[start..start + 8].copy_from_slice(&size.to_le_bytes());
        self
    }

    /// Writes this as the payload of an envelope, and gives that one's place and checksum.
    fn seal(&self, kind: Kind, file: &mut Container<impl Write + Seek>) -> io::Result<(Link, u64)> {
        let len = self.0.len() as u64 + 16;
        if len > kind.longest() {
            return Err(io::Error::other("there are too many columns or pages for one RNTuple"));
        }
        let mut envelope = Self::default();
        let checksum = XxHash3_64::oneshot(&envelope.u64(len << 16 | kind as u64).bytes(&self.0).0);
        envelope.u64(checksum);
        let stored = compress(envelope.0)?;
        let start = file.add_blob(&stored, len)?;
        Ok((Link { start, stored_len: stored.len() as u64, len }, checksum))
    }
}

/// The clusters since the last page list.
#[derive(Default)]
struct Group {
    clusters: usize,
    entries: u64,
    summaries: Out,
    pages: Out,
}

pub(super) struct Envelopes {
    header: Link,
    header_checksum: u64,
    /// Of all clusters so far: the entries, and the elements of each physical column.
    entries: u64,
    elements: Vec<u64>,
    group: Group,
    /// The number and the records of the groups that have ended.
    groups: (usize, Out),
}

impl Envelopes {
    /// Writes the header.
    pub(super) fn start(
        file: &mut Container<impl Write + Seek>,
        name: &str,
        layout: &Layout,
    ) -> io::Result<Self> {
        let mut out = Out::default();
        out.u64(NO_FEATURES).string(name).string("").string("soa-root");
        out.list(layout.fields.len(), |out| {
            layout.fields.iter().fold(out, |out, field| {
                out.record(|out| {
                    // Both versions, the flags, the type's alias and the description stay blank.
                    out.u32(0).u32(0).u32(field.parent as u32).u16(field.role).u16(0);
                    out.string(&field.name).string(&field.type_name).string("").string("")
                })
            })
        });
        out.list(layout.columns.len(), |out| {
            layout.columns.iter().fold(out, |out, column| {
                let encoding = layout.buffers[column.buffer].encoding;
                let code = encoding.code().expect("the format has a type for each number");
                // There are no flags, and this is the first representation.
                out.record(|out| {
                    out.u16(code).u16(encoding.bits() as u16).u32(column.field as u32).u16(0).u16(0)
                })
            })
        });
        // There are no alias columns, and no further facts about types.
        let (header, header_checksum) = out.empty_list().empty_list().seal(Kind::Header, file)?;
        let (elements, (group, groups)) = (vec![0; layout.columns.len()], Default::default());
        Ok(Self { header, header_checksum, entries: 0, elements, group, groups })
    }

    /// `columns` has the pages of each physical column.
    pub(super) fn add_cluster<'a>(
        &mut self,
        file: &mut Container<impl Write + Seek>,
        entries: u64,
        columns: impl Iterator<Item = &'a [Written]>,
    ) -> io::Result<()> {
        self.group.summaries.record(|out| out.u64(self.entries).u64(entries));
        self.group.pages.list(self.elements.len(), |out| {
            columns.zip(&mut self.elements).fold(out, |out, (pages, elements)| {
                out.list(pages.len(), |out| {
                    let first = *elements;
                    for page in pages {
                        // The sign says that the page has a checksum.
                        out.i32(-(page.count as i32)).u32(page.stored_len).u64(page.start);
                        *elements += u64::from(page.count);
                    }
                    out.u64(first).u32(COMPRESSION)
                })
            })
        });
        self.entries += entries;
        self.group.entries += entries;
        self.group.clusters += 1;
        if self.group.pages.0.len() >= PAGE_LIST_BYTES {
            self.end_group(file)?;
        }
        Ok(())
    }

    fn end_group(&mut self, file: &mut Container<impl Write + Seek>) -> io::Result<()> {
        let Group { clusters, entries, summaries, pages } = std::mem::take(&mut self.group);
        if clusters == 0 {
            return Ok(());
        }
        let mut out = Out::default();
        out.u64(self.header_checksum);
        out.list(clusters, |out| out.bytes(&summaries.0)).list(clusters, |out| out.bytes(&pages.0));
        let (link, _) = out.seal(Kind::PageList, file)?;
        self.groups.0 += 1;
        self.groups.1.record(|out| {
            out.u64(self.entries - entries).u64(entries).u32(clusters as u32);
            out.u64(link.len).u32(link.stored_len as u32).u64(link.start)
        });
        Ok(())
    }

    /// Writes the rest, and gives the places of the header and the footer.
    pub(super) fn finish(
        mut self,
        file: &mut Container<impl Write + Seek>,
    ) -> io::Result<(Link, Link)> {
        self.end_group(file)?;
        let mut out = Out::default();
        out.u64(NO_FEATURES).u64(self.header_checksum);
        // Nothing was added to the schema.
        out.record(|out| out.empty_list().empty_list().empty_list().empty_list());
        out.list(self.groups.0, |out| out.bytes(&self.groups.1.0));
        Ok((self.header, out.seal(Kind::Footer, file)?.0))
    }
}
