//! Indices into a table that comes from several files. They may count within each file or across
//! all, and the wrong guess would give a row another's data.

mod folders;
mod references;

use std::ops::Range;

use soa_core::Error;
use soa_core::raw::files::Piece;
use soa_core::raw::host::{is_stream, visible_path};
use soa_core::raw::{Form, RawTable};

use super::Sources;
use super::shift::{Reference, Shift};
use crate::errors::usage;

/// Where the indices into a table of several files count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Indices {
    /// Those in the n-th file count from the start of the table's n-th file.
    PerFile,
    /// All count from the start of the table's first file.
    AcrossFiles,
}

/// Rows of one table from one of its files.
struct Scanned {
    table: RawTable,
    file: usize,
    /// The leaves that are the start or the end of lists.
    list_bounds: Vec<usize>,
}

/// What the indices of one file name.
#[derive(Clone, Default)]
struct Claim {
    /// From the lowest row to the highest.
    rows: Option<Range<i128>>,
    /// Whether there are more than its own file of the table has.
    exceeds: bool,
}

impl Claim {
    fn add(&mut self, new: Range<i128>, own: i128) {
        self.exceeds |= new.end > own;
        let old = self.rows.take().unwrap_or(new.clone());
        self.rows = Some(old.start.min(new.start)..old.end.max(new.end));
    }

    /// Whether the files' indices can only count across them. One that exceeds its own file does not
    /// show that alone, since that file may be cut short or out of order.
    fn run_on(claims: &[Self]) -> bool {
        let rows = Vec::from_iter(claims.iter().filter_map(|claim| claim.rows.as_ref()));
        claims.iter().skip(1).any(|claim| claim.exceeds)
            && rows.windows(2).all(|pair| pair[0].end <= pair[1].start)
    }
}

impl Sources<'_, '_> {
    /// Has the indices in the files count across those files, once they are read. They count as the
    /// user has `asked`, or else in the only way that they can.
    pub(crate) fn with_indices(mut self, asked: Option<Indices>) -> Result<Self, Error> {
        let mut shifts = Vec::new();
        if asked != Some(Indices::AcrossFiles) {
            self.expand_patterns()?;
            for reference in self.references(asked.is_some())? {
                shifts.extend(self.shift(reference, asked.is_some())?);
            }
        }
        self.shifts = shifts;
        Ok(self)
    }

    fn shift(&self, reference: Reference, is_per_file: bool) -> Result<Option<Shift>, Error> {
        let (holders, tables) = (self.paths(reference.holder), self.paths(reference.table));
        self.check_folders(&reference)?;
        let is_one_table = tables.iter().all(|path| *path == tables[0]);
        if tables.len() < 2 || !is_per_file && (holders.len() < 2 || is_one_table) {
            return Ok(None);
        }
        let (field, table) = (&reference.name, self.workload.parameters()[reference.table].name);
        let refuse = |problem: String, per_file: &str| {
            let reason = format!(
                "`{field}` is an index into `{table}`, which has {} files, and {problem}. If it \
                 counts within each file, {per_file}; if it counts on through them all, give \
                 --indices across-files",
                tables.len()
            );
            Err(usage(self.workload, reason))
        };
        const ONE_BY_ONE: &str = "run once for each file";
        if let Some(pipe) = holders.iter().chain(tables).find(|path| is_stream(path)) {
            let problem = format!("{} cannot be read twice to look into that", visible_path(pipe));
            return refuse(problem, ONE_BY_ONE);
        }
        if self.counts_on(&reference)? {
            return Ok(None);
        }
        if reference.form == Form::Computed {
            return refuse("the kernel computes with it".into(), ONE_BY_ONE);
        }

        let mut lens = vec![0; tables.len()];
        for piece in self.scan(reference.table)? {
            let Scanned { table, file, .. } = piece?;
            lens[file] += table.len() as i128;
        }
        let is_paired = holders.len() == tables.len();
        let (all, longest) = (lens.iter().sum(), lens.iter().copied().max().unwrap_or(0));
        let starts = lens.iter().scan(0, |next, len| Some(std::mem::replace(next, *next + len)));
        let files = Vec::from_iter(starts.zip(&lens).map(|(start, len)| start..start + len));
        if is_per_file && is_paired {
            return Ok(Some(Shift { reference, files }));
        }

        let (mut counts_on, mut differs) = (false, !is_paired);
        let mut claims = vec![Claim::default(); holders.len()];
        for piece in self.scan(reference.holder)? {
            let Scanned { table, file, list_bounds } = piece?;
            let own = if is_paired { files[file].clone() } else { 0..longest };
            counts_on |= list_bounds.contains(&reference.first);
            for rows in (0..table.len()).filter_map(|row| reference.rows(&table, row, all)) {
                differs |= own.start > 0;
                claims[file].add(rows, own.end - own.start);
            }
        }
        let exceeds = claims.iter().any(|claim| claim.exceeds);
        let is_across = counts_on || if exceeds { Claim::run_on(&claims) } else { !differs };
        match (!is_per_file && is_across, is_paired) {
            (true, _) => Ok(None),
            (false, true) if exceeds => refuse(
                "its values neither fit their own files nor run on from one to the next".into(),
                "check that the files are whole and in the same order, and give --indices per-file",
            ),
            (false, true) => {
                refuse("its values could be meant either way".into(), "give --indices per-file")
            }
            (false, false) => refuse(
                format!("it comes from {}", holders.len()),
                "give as many of each, in the same order, and --indices per-file",
            ),
        }
    }

    /// Whether the index is where a list starts, which the reader counts on through the files.
    fn counts_on(&self, reference: &Reference) -> Result<bool, Error> {
        let mut pieces = self.scan(reference.holder)?;
        let first = pieces.find(|piece| !piece.as_ref().is_ok_and(|piece| piece.table.is_empty()));
        Ok(first.transpose()?.is_some_and(|piece| piece.list_bounds.contains(&reference.first)))
    }

    /// The rows of `parameter`, a piece at a time.
    fn scan(
        &self,
        parameter: usize,
    ) -> Result<impl Iterator<Item = Result<Scanned, Error>>, Error> {
        let own = self.group(parameter).0.partition_point(|&index| index < parameter);
        Ok(self.pieces(parameter)?.map(move |piece| {
            let Piece { mut tables, origins, .. } = piece?;
            self.settle(parameter, &mut tables[own]);
            let bounds = origins[0].list_bounds.iter().filter(|&&(table, _)| table == own);
            let list_bounds = bounds.map(|&(_, leaf)| leaf).collect();
            Ok(Scanned { table: tables.swap_remove(own), file: origins[0].file, list_bounds })
        }))
    }
}
