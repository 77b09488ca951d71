//! The input files as one rank's batches.

use std::ops::Range;

use crc32fast::Hasher;
use soa_core::Error;
use soa_core::raw::Layouts;
use soa_core::raw::{RawTable, Rechunk};

use super::share::Share;
use super::spool::{Own, Position};
use super::survey::{Surveyed, common_length};
use crate::input::Sources;

type Pieces<'a> = Box<dyn Iterator<Item = Result<Vec<RawTable>, Error>> + Send + 'a>;

pub(super) struct Feed<'a> {
    sources: &'a Sources<'a, 'a>,
    share: Share,
    /// With it, only this rank's rows are read, and otherwise all.
    surveyed: Option<&'a Surveyed>,
    /// The parameters that have the same files, and their rows.
    groups: Vec<(&'a [usize], Rechunk<Pieces<'a>>)>,
    /// For each parameter, of all that has been read for it.
    checksums: Vec<Checksum>,
    /// Whether the rows go into those, which takes longer than a simple kernel does.
    sums_rows: bool,
    /// The rows that have been read, and this rank's among them.
    rows: u64,
    pub own_rows: u64,
    /// How many of those have been asked for, which may be more than there are.
    asked: u64,
}

#[derive(Clone, Default)]
pub(super) struct Checksum(Hasher);

impl Checksum {
    pub(super) fn add(&mut self, table: &RawTable, rows: Range<usize>) {
        const STEP: usize = 1024;
        let mut packed = Vec::new();
        for first in rows.clone().step_by(STEP) {
            packed.clear();
            table.pack(first..rows.end.min(first + STEP), &mut packed);
            self.0.update(&packed);
        }
    }
}

/// One checksum for those of all parameters.
pub(super) fn combined(checksums: &[Checksum]) -> u64 {
    let mut all = Hasher::new();
    checksums.iter().for_each(|one| all.update(&one.0.clone().finalize().to_le_bytes()));
    all.finalize().into()
}

impl<'a> Feed<'a> {
    /// Starts after the rows that are `resumed`, or gives nothing if those were of another input.
    /// `checksums` are those of the parameters that are not passed row by row.
    pub(super) fn open(
        sources: &'a Sources<'a, 'a>,
        (share, surveyed): (Share, Option<&'a Surveyed>),
        (checksums, sums_rows): (Vec<Checksum>, bool),
        resumed: Option<&Position>,
    ) -> Result<Option<Self>, Error> {
        let groups = Vec::new();
        let mut feed = Self {
            sources,
            share,
            surveyed,
            groups,
            checksums,
            sums_rows,
            rows: 0,
            own_rows: 0,
            asked: 0,
        };
        let own = resumed.and_then(|resumed| resumed.own.as_ref());
        // If the files are untouched, so are the rows. If not, only those tell.
        if let Some(own) =
            own.filter(|_| resumed.is_some_and(|one| one.checksum == feed.position().checksum))
        {
            (feed.rows, feed.own_rows) = (own.rows, own.rows);
            feed.checksums =
                own.checksums.iter().map(|&sum| Checksum(Hasher::new_with_initial(sum))).collect();
        }
        for (group, filled) in sources.per_row_groups().enumerate() {
            let pieces: Pieces<'a> = match surveyed {
                Some(surveyed) => {
                    let pieces = surveyed.groups[group].pieces(share.rows_from(feed.rows))?;
                    Box::new(pieces.map(|piece| Ok(sources.shifted(filled[0], piece?)?.tables)))
                }
                None => Box::new(sources.pieces(filled[0])?.map(|piece| Ok(piece?.tables))),
            };
            feed.groups.push((filled, Rechunk::new(pieces)));
        }
        let Some(resumed) = resumed else { return Ok(Some(feed)) };
        feed.advance(own.map_or(resumed.rows, |own| own.rows), None)?;
        feed.asked = feed.own_rows;
        let now = feed.position();
        Ok((if own.is_some() { now.own == resumed.own } else { now == *resumed }).then_some(feed))
    }

    pub(super) fn position(&self) -> Position {
        let Some(surveyed) = self.surveyed else {
            return Position { rows: self.rows, checksum: combined(&self.checksums), own: None };
        };
        let checksums = self.checksums.iter().map(|one| one.0.clone().finalize()).collect();
        Position {
            rows: self.share.counts(surveyed.rows).map(|count| count.min(self.asked)).sum(),
            checksum: surveyed.identity(self.share).into(),
            own: Some(Own { block: self.share.block, rows: self.own_rows, checksums }),
        }
    }

    /// A table for each parameter. Those that are passed row by row have this rank's rows up to the
    /// next multiple of `step` among them. Nothing if there are no more rows for any rank.
    pub(super) fn next(
        &mut self,
        step: u64,
        layouts: &Layouts,
    ) -> Result<Option<Vec<RawTable>>, Error> {
        let (parameters, (start, own_start)) =
            (self.sources.workload.parameters(), (self.rows, self.own_rows));
        let tables = parameters.iter().map(|p| {
            let rows = if p.role.is_per_row() { step } else { 0 };
            RawTable::with_capacity(p.schema, layouts.of(p.name).clone(), rows as usize)
        });
        let mut tables: Vec<_> = tables.collect::<Result<_, _>>()?;
        let next_multiple = |rows: u64, step: u64| (rows / step + 1) * step;
        let has_rows = if let Some(surveyed) = self.surveyed {
            // A rank that has run out of rows still takes the steps of the others.
            let has_rows = self.share.counts(surveyed.rows).any(|count| count > self.asked);
            self.asked = next_multiple(self.asked, step);
            self.advance(self.asked, Some(&mut tables))?;
            has_rows
        } else {
            self.advance(next_multiple(start, step * self.share.ranks), Some(&mut tables))?;
            self.rows > start
        };
        for (index, table) in tables.iter_mut().enumerate() {
            if parameters[index].role.is_per_row() && !self.sources.has_file(index) {
                table.push_defaults((self.own_rows - own_start) as usize)?;
            }
            self.sources.settle(index, table);
        }
        Ok(has_rows.then_some(tables))
    }

    /// Reads up to the row `end`, or to the last, and appends this rank's rows to any `tables`.
    fn advance(&mut self, end: u64, mut tables: Option<&mut [RawTable]>) -> Result<(), Error> {
        while self.rows < end {
            let (owner, run) = match self.surveyed {
                Some(_) => (self.share.rank, u64::MAX),
                None => self.share.owner(self.rows),
            };
            let (wanted, is_own) = (run.min(end - self.rows) as usize, owner == self.share.rank);
            let mut counts = Vec::new();
            for (filled, rows) in &mut self.groups {
                let count = rows.visit(wanted, |piece, rows| {
                    filled.iter().zip(piece).try_for_each(|(&index, table)| {
                        if self.sums_rows {
                            self.checksums[index].add(table, rows.clone());
                        }
                        let Some(tables) = tables.as_mut().filter(|_| is_own) else {
                            return Ok(());
                        };
                        tables[index].append_rows(table, rows.clone())
                    })
                })?;
                counts.push((count as u64, filled[0]));
            }
            let count = common_length(self.sources, self.rows, &counts)?;
            self.rows += count;
            self.own_rows += if is_own { count } else { 0 };
            if count < wanted as u64 {
                break;
            }
        }
        Ok(())
    }
}
