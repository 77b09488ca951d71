//! Indices into a table that comes from several files. They may count within each file or across
//! all, and the wrong guess would give a row another's data.

mod references;

use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::Arc;

use self::references::Reference;
use super::files::Sources;
use super::{Input, Workload};
use crate::compiler::ir::Form;
use crate::io::{self, Destination};
use crate::table::RawTable;
use crate::visible::visible_path;
use crate::{AnyLayout, Error, ReadOptions};

/// Where the indices into a table of several files count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indices {
    /// Those in the n-th file count from the start of the table's n-th file.
    PerFile,
    /// All count from the start of the table's first file.
    AcrossFiles,
}

/// Makes indices that count per file count across the files.
struct Shift {
    reference: Reference,
    /// The rows of the table that each of its files has.
    files: Vec<Range<i128>>,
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

impl Workload {
    /// As [`read_with`](Self::read_with), for files whose `indices` count as the user has said, or
    /// else in the only way that they can.
    #[doc(hidden)]
    pub fn read_indexed(
        &self,
        files: &[(Option<&str>, &Path)],
        values: &[(&str, &str)],
        options: &ReadOptions,
        indices: Option<Indices>,
    ) -> Result<Input<'_>, Error> {
        let sources = self.with_indices(self.sources(files, values, options)?, options, indices)?;
        Input::new(self, self.load(&sources, options, |_| true)?)
    }

    /// Has the indices in the files of `sources` count across those files, once they are read.
    pub(super) fn with_indices<'p>(
        &self,
        mut sources: Sources<'p>,
        options: &ReadOptions,
        asked: Option<Indices>,
    ) -> Result<Sources<'p>, Error> {
        let mut shifts = Vec::new();
        if asked != Some(Indices::AcrossFiles) {
            for reference in self.references(&sources)? {
                shifts.extend(self.shift(reference, &sources, options, asked.is_some())?);
            }
        }
        sources.adjust = Arc::new(move |parameter, file, target, start| {
            shifts.iter().try_for_each(|shift| shift.apply(parameter, file, target, start))
        });
        Ok(sources)
    }

    fn shift(
        &self,
        reference: Reference,
        sources: &Sources<'_>,
        options: &ReadOptions,
        is_per_file: bool,
    ) -> Result<Option<Shift>, Error> {
        let (holders, tables) = (sources.paths(reference.holder), sources.paths(reference.table));
        let is_one_table = tables.iter().all(|path| *path == tables[0]);
        if tables.len() < 2 || !is_per_file && (holders.len() < 2 || is_one_table) {
            return Ok(None);
        }
        let (field, table) = (&reference.name, self.chain.parameters[reference.table].name);
        let refuse = |problem: String, per_file: &str| {
            Err(self.usage(format!(
                "`{field}` is an index into `{table}`, which has {} files, and {problem}. If it \
                 counts within each file, {per_file}; if it counts on through them all, give \
                 --indices across-files",
                tables.len()
            )))
        };
        const ONE_BY_ONE: &str = "run once for each file";
        if let Some(pipe) = holders.iter().chain(&tables).find(|path| io::is_stream(path)) {
            let problem = format!("{} cannot be read twice to look into that", visible_path(pipe));
            return refuse(problem, ONE_BY_ONE);
        }
        if self.counts_on(&reference, sources, options)? {
            return Ok(None);
        }
        if reference.form == Form::Computed {
            return refuse("the kernel computes with it".into(), ONE_BY_ONE);
        }

        let mut lens = vec![0; tables.len()];
        self.scan(sources, reference.table, options, &mut |file, target| {
            lens[file] += target.table.len() as i128;
            ControlFlow::Continue(())
        })?;
        let is_paired = holders.len() == tables.len();
        let (all, longest) = (lens.iter().sum(), lens.iter().copied().max().unwrap_or(0));
        let starts = lens.iter().scan(0, |next, len| Some(std::mem::replace(next, *next + len)));
        let files = Vec::from_iter(starts.zip(&lens).map(|(start, len)| start..start + len));
        if is_per_file && is_paired {
            return Ok(Some(Shift { reference, files }));
        }

        let (mut counts_on, mut differs) = (false, !is_paired);
        let mut claims = vec![Claim::default(); holders.len()];
        self.scan(sources, reference.holder, options, &mut |file, target| {
            let own = if is_paired { files[file].clone() } else { 0..longest };
            counts_on |= target.counts_on(reference.first);
            for row in 0..target.table.len() {
                let Some(rows) = reference.rows(target.table, row, all) else { continue };
                differs |= own.start > 0;
                claims[file].add(rows, own.end - own.start);
            }
            ControlFlow::Continue(())
        })?;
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
    fn counts_on(
        &self,
        reference: &Reference,
        sources: &Sources<'_>,
        options: &ReadOptions,
    ) -> Result<bool, Error> {
        let mut counts_on = false;
        self.scan(sources, reference.holder, options, &mut |_, target| {
            counts_on = target.counts_on(reference.first);
            if target.table.len() > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(counts_on)
    }

    /// Shows `visit` the rows of `parameter` a piece at a time, each with the number of its file.
    fn scan(
        &self,
        sources: &Sources<'_>,
        parameter: usize,
        options: &ReadOptions,
        visit: &mut dyn FnMut(usize, &Destination<'_>) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        // The tables that share its files decide with it what their columns mean.
        let filled = sources.filled_with(parameter);
        let parameters = || filled.iter().map(|&index| (index, &self.chain.parameters[index]));
        let empty = parameters().map(|(_, p)| RawTable::with_capacity(p.schema, AnyLayout::Soa, 0));
        let mut tables: Vec<_> = empty.collect::<Result<_, _>>()?;
        let mut targets =
            Vec::from_iter((parameters().zip(&mut tables)).map(|((index, p), table)| {
                Destination::new(p.name, table, sources.needs[index].clone())
            }));
        let own = filled.partition_point(|&index| index < parameter);
        for (file, path) in sources.paths(parameter).into_iter().enumerate() {
            let mut has_stopped = false;
            let read = io::read_in_pieces(path, &mut targets, options, &mut |targets| {
                sources.settle(parameter, targets[own].table);
                has_stopped = visit(file, &targets[own]).is_break();
                targets.iter_mut().for_each(|target| target.table.truncate(0));
                if has_stopped { Err(Error::other("the rest is not needed")) } else { Ok(()) }
            });
            if has_stopped {
                break;
            }
            read?;
        }
        Ok(())
    }
}

impl Reference {
    /// The rows that `row` surely names, among `all` of the table. There are none for an index such as −1.
    fn rows(&self, holder: &RawTable, row: usize, all: i128) -> Option<Range<i128>> {
        let first = integer(holder, row, self.first);
        let end = match (self.count, &self.ends[..]) {
            (Some(count), _) => first + integer(holder, row, count),
            (None, [end]) => integer(holder, row, *end),
            (None, _) => first + 1,
        };
        // A range of unknown length may be empty, and then start at the end of its file.
        let may_be_empty =
            self.form == Form::Offset && self.count.is_none() && self.ends.len() != 1;
        (end > first && (0..all).contains(&first))
            .then_some(first..if may_be_empty { first } else { end })
    }
}

impl Shift {
    /// Shifts the rows from `start` on that `target` has got from the `file`-th file of `parameter`.
    fn apply(
        &self,
        parameter: usize,
        (file, path): (usize, &Path),
        target: &mut Destination<'_>,
        start: usize,
    ) -> Result<(), Error> {
        let Self { reference, files } = self;
        if parameter != reference.holder || target.counts_on(reference.first) {
            return Ok(());
        }
        let (own, all) = (&files[file], files.last().map_or(0, |last| last.end));
        let table = &mut *target.table;
        for row in start..table.len() {
            let (first, len) = (integer(table, row, reference.first), own.end - own.start);
            let refuse = |problem: &str| {
                let reason = format!("`{}` is {first}, {problem}", reference.name);
                Err(crate::error::bad_file(path, reason))
            };
            if reference.rows(table, row, all).is_some_and(|rows| rows.end > len) {
                return refuse(&format!(
                    "and so names rows beyond the {len} of the file that goes with this one; check \
                     the order of the files, or give --indices across-files"
                ));
            }
            // An index that names no row must go on naming none.
            if !(0..all).contains(&first) {
                continue;
            }
            for &leaf in [reference.first].iter().chain(&reference.ends) {
                let ty = table.schema().leaves()[leaf].ty();
                let shifted = integer(table, row, leaf) + own.start;
                let bits = shifted as u64 & (u64::MAX >> (64 - 8 * ty.size()));
                if io::integer(bits, ty) != shifted {
                    return refuse(&format!(
                        "and its {ty} cannot hold {shifted}; give fewer files"
                    ));
                }
                table.set_bits(row, leaf, bits);
            }
        }
        Ok(())
    }
}

fn integer(table: &RawTable, row: usize, leaf: usize) -> i128 {
    io::integer(table.bits(row, leaf), table.schema().leaves()[leaf].ty())
}
