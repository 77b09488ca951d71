//! Batches of Arrow arrays, on their way into the tables.

use arrow_array::ArrayRef;
use arrow_buffer::Buffer;
use arrow_schema::Fields;
use rayon::prelude::*;

use super::columns::{Column, Step, columns};
use super::values::{Values, values};
use crate::io::guard::{brief, guarded};
use crate::io::problem::{Problem, quoted};
use crate::io::select::Binding;
use crate::io::sink::Sink;

/// The rows that are converted at a time, whose bits then stay in the caches.
pub(in crate::io) const BATCH_ROWS: usize = 1 << 14;

/// Which columns fill which leaves, and how far they have got.
///
/// If any of them holds lists, each item makes a row, in which the other columns repeat.
pub(in crate::io) struct Feed {
    bindings: Vec<Binding>,
    /// The column of each binding, and the items that its lists have had.
    columns: Vec<(Column, usize)>,
    rows_read: usize,
    decoded: u64,
}

impl Feed {
    pub(in crate::io) fn new(fields: &Fields, sink: &Sink<'_, '_>) -> Result<Self, Problem> {
        let (wanted, collection) = (sink.wanted(), sink.lists.as_ref().map(|lists| lists.name));
        let alias = |name: &str| {
            within(name, collection.unwrap_or_default()).unwrap_or_default().to_owned()
        };
        let all = columns(fields, &wanted, &alias)?;
        let names = Vec::from_iter(all.iter().map(|column| column.name.clone()));
        let bindings =
            wanted.bind_as(&names, &Vec::from_iter(names.iter().map(|name| alias(name))))?;
        wanted.check_one_source(&bindings, &names, |column| {
            all[column].steps.contains(&Step::Items)
        })?;
        let columns =
            Vec::from_iter(bindings.iter().map(|binding| (all[binding.column].clone(), 0)));
        let feed = Self { bindings, columns, rows_read: 0, decoded: 0 };
        if collection.is_some() && !feed.has_lists() {
            return Err(Problem::new(
                "none of the fields' columns holds lists; read it as a `Table`",
            ));
        }
        Ok(feed)
    }

    pub(in crate::io) fn has_lists(&self) -> bool {
        self.columns.iter().any(|(column, _)| column.steps.contains(&Step::Items))
    }

    /// Each outermost field that is needed, in order, with the innermost ones that are needed of it.
    pub(in crate::io) fn needed(&self) -> Vec<(usize, Vec<usize>)> {
        let roots = self.columns.chunk_by(|(a, _), (b, _)| a.root == b.root);
        roots
            .map(|all| (all[0].0.root, all.iter().map(|(column, _)| column.leaf).collect()))
            .collect()
    }

    /// The bytes that the file gives each row.
    pub(in crate::io) fn row_bytes(&self) -> u64 {
        self.bindings.iter().map(|binding| binding.leaf.ty().size() as u64).sum::<u64>().max(1)
    }

    /// Appends a batch of `rows` rows, with an array for each of [`needed`](Self::needed). The
    /// file has taken `stored` bytes for them and for all before.
    pub(in crate::io) fn push(
        &mut self,
        arrays: &[ArrayRef],
        rows: usize,
        stored: u64,
        sink: &mut Sink<'_, '_>,
    ) -> Result<(), Problem> {
        if arrays.iter().any(|array| array.len() != rows) {
            return Err(Problem::new("is damaged: its columns differ in length"));
        }
        sink.max_decoded.check(
            self.decoded.saturating_add(self.row_bytes().saturating_mul(rows as u64)),
            stored,
        )?;
        let roots = Vec::from_iter(self.needed().into_iter().map(|(root, _)| root));
        for first in (0..rows).step_by(BATCH_ROWS) {
            let len = BATCH_ROWS.min(rows - first);
            let all =
                (self.bindings.par_iter().zip(&self.columns)).map(|(binding, (column, items))| {
                    let array =
                        arrays[roots.partition_point(|&root| root < column.root)].slice(first, len);
                    let found = guarded(|| values(&array, &column.steps, *items, binding.leaf));
                    found.unwrap_or_else(|cause| {
                        Err((None, format!("is damaged ({})", brief(cause))))
                    })
                });
            let all: Vec<_> = all.collect();
            let flaws = all
                .iter()
                .zip(&self.columns)
                .filter_map(|(found, (column, _))| Some((found.as_ref().err()?, &column.name)));
            if let Some(((row, reason), name)) = flaws.min_by_key(|((row, _), _)| *row) {
                let problem = Problem::new(reason).in_column(name);
                return Err(if let Some(row) = row {
                    problem.at_row(self.rows_read + row)
                } else {
                    problem
                });
            }
            self.append(all.into_iter().flatten().collect(), len, stored, sink)?;
        }
        Ok(())
    }

    fn append(
        &mut self,
        all: Vec<Values>,
        len: usize,
        stored: u64,
        sink: &mut Sink<'_, '_>,
    ) -> Result<(), Problem> {
        let lengths = self.common_lengths(&all)?.map(<[usize]>::to_vec);
        let rows = lengths.as_ref().map_or(len, |lengths| lengths.iter().sum());
        self.decoded += rows as u64 * self.row_bytes();
        sink.max_decoded.check(self.decoded, stored)?;
        self.columns
            .iter_mut()
            .zip(&all)
            .for_each(|((_, items), found)| *items += found.items_passed);
        let columns = all.into_iter().map(|found| match (&lengths, found.lengths) {
            (Some(lengths), None) => {
                let values = found.bits.chunks_exact(found.bits.len() / len).zip(lengths);
                let repeated = values.flat_map(|(value, &len)| std::iter::repeat_n(value, len));
                Buffer::from_vec(Vec::from_iter(repeated.flatten().copied()))
            }
            _ => found.bits,
        });
        sink.append_columns(&self.bindings, rows, &Vec::from_iter(columns))?;
        if let Some((lists, lengths)) = sink.lists.as_mut().zip(lengths) {
            lists.lengths.extend(lengths);
        }
        self.rows_read += len;
        Ok(())
    }

    /// The length of each row's lists, which all list columns must agree on.
    fn common_lengths<'v>(&self, all: &'v [Values]) -> Result<Option<&'v [usize]>, Problem> {
        let lists = all.iter().zip(&self.columns);
        let mut lists = lists
            .filter_map(|(found, (column, _))| Some((found.lengths.as_deref()?, &column.name)));
        let Some((common, first)) = lists.next() else { return Ok(None) };
        for (lengths, name) in lists {
            if let Some(row) = lengths.iter().zip(common).position(|(a, b)| a != b) {
                let reason = format!(
                    "the list has {} values, and that of {} has {}; the fields of a record come from lists of one length",
                    lengths[row],
                    quoted(first),
                    common[row]
                );
                return Err(Problem::new(reason).in_column(name).at_row(self.rows_read + row));
            }
        }
        Ok(Some(common))
    }
}

/// `pt`, of `Muon_pt` or `Muon.pt` in the collection `Muon`. Every name is within the nameless one.
fn within<'a>(name: &'a str, collection: &str) -> Option<&'a str> {
    if collection.is_empty() {
        return Some(name);
    }
    let (start, rest) = name.trim().split_at_checked(collection.len())?;
    rest.strip_prefix(['_', '.']).filter(|_| start.eq_ignore_ascii_case(collection))
}
