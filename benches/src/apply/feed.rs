//! The input files as one rank's batches.

use std::ops::Range;

use crc32fast::Hasher;
use soa_core::Error;
use soa_core::raw::Layouts;
use soa_core::raw::{RawTable, Rechunk};

use super::share::Share;
use super::spool::Position;
use crate::errors::usage;
use crate::input::Sources;

type Pieces<'a> = Box<dyn Iterator<Item = Result<Vec<RawTable>, Error>> + Send + 'a>;

pub(super) struct Feed<'a> {
    sources: &'a Sources<'a, 'a>,
    share: Share,
    /// The parameters that have the same files, and their rows.
    groups: Vec<(&'a [usize], Rechunk<Pieces<'a>>)>,
    /// For each parameter, of all that has been read for it.
    checksums: Vec<Checksum>,
    /// Whether the rows go into those, which takes longer than a simple kernel does.
    sums_rows: bool,
    /// The rows that have been read, and this rank's among them.
    rows: u64,
    pub own_rows: u64,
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

impl<'a> Feed<'a> {
    /// `checksums` are those of the parameters that are not passed row by row.
    pub(super) fn open(
        sources: &'a Sources<'a, 'a>,
        share: Share,
        checksums: Vec<Checksum>,
        sums_rows: bool,
    ) -> Result<Self, Error> {
        let mut groups = Vec::new();
        for (filled, _) in &sources.groups {
            if sources.workload.parameters()[filled[0]].role.is_per_row() {
                let pieces = sources.pieces(filled[0])?.map(|piece| Ok(piece?.tables));
                groups.push((&filled[..], Rechunk::new(Box::new(pieces) as Pieces<'a>)));
            }
        }
        Ok(Self { sources, share, groups, checksums, sums_rows, rows: 0, own_rows: 0 })
    }

    pub(super) fn position(&self) -> Position {
        let mut all = Hasher::new();
        self.checksums.iter().for_each(|one| all.update(&one.0.clone().finalize().to_le_bytes()));
        Position { rows: self.rows, checksum: all.finalize().into() }
    }

    /// A table for each parameter. Those that are passed row by row have this rank's rows up to the
    /// next multiple of `step`. Nothing if there are no more rows for any rank.
    pub(super) fn next(
        &mut self,
        step: u64,
        layouts: &Layouts,
    ) -> Result<Option<Vec<RawTable>>, Error> {
        let (parameters, (start, own_start)) =
            (self.sources.workload.parameters(), (self.rows, self.own_rows));
        let tables = parameters.iter().map(|p| {
            let rows = if p.role.is_per_row() { step / self.share.ranks } else { 0 };
            RawTable::with_capacity(p.schema, layouts.of(p.name).clone(), rows as usize)
        });
        let mut tables: Vec<_> = tables.collect::<Result<_, _>>()?;
        self.advance((start / step + 1) * step, Some(&mut tables))?;
        for (index, table) in tables.iter_mut().enumerate() {
            if parameters[index].role.is_per_row() && !self.sources.has_file(index) {
                table.push_defaults((self.own_rows - own_start) as usize)?;
            }
            self.sources.settle(index, table);
        }
        Ok((self.rows > start).then_some(tables))
    }

    /// Reads up to the row `end`, or to the last, and appends this rank's rows to any `tables`.
    pub(super) fn advance(
        &mut self,
        end: u64,
        mut tables: Option<&mut [RawTable]>,
    ) -> Result<(), Error> {
        while self.rows < end {
            let (owner, run) = self.share.owner(self.rows);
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
                counts.push((count, self.sources.workload.parameters()[filled[0]].name));
            }
            counts.sort_unstable();
            let (Some(&(count, short)), Some(&(most, long))) = (counts.first(), counts.last())
            else {
                break;
            };
            self.rows += count as u64;
            self.own_rows += if is_own { count as u64 } else { 0 };
            if count < most {
                let reason = format!(
                    "`{short}` has {} rows and `{long}` has more; tables that are passed row by row must have one length",
                    self.rows
                );
                return Err(usage(self.sources.workload, reason));
            } else if count < wanted {
                break;
            }
        }
        Ok(())
    }
}
