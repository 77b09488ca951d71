//! Batches of Arrow arrays, on their way into the tables.

use arrow_array::ArrayRef;
use arrow_buffer::Buffer;
use arrow_schema::Fields;
use rayon::prelude::*;

use super::columns::{Column, Step, columns};
use super::nulls;
use super::values::{BadValue, Values, row_of_item, values};
use crate::Schema;
use crate::io::guard::{brief, guarded};
use crate::io::problem::{Problem, quoted};
use crate::io::select::{Binding, row_bytes};
use crate::io::sink::{BATCH_ROWS, Sink};
use crate::io::tags::Tags;

/// Which columns fill which leaves, and how far they have got.
///
/// If any of them holds lists, each item makes a row, in which the other columns repeat.
pub(in crate::io) struct BatchAppender {
    bindings: Vec<Binding>,
    /// The column of each binding.
    columns: Vec<Column>,
    tags: Tags,
    roots: Vec<usize>,
    rows_read: usize,
    /// The bytes that the tables have been given.
    decoded: u64,
}

impl BatchAppender {
    pub(in crate::io) fn new(fields: &Fields, sink: &Sink<'_, '_>) -> Result<Self, Problem> {
        let (wanted, collection) = (sink.wanted(), sink.lists.as_ref().map(|lists| lists.name));
        let (prefix, is_nameless) = (collection.unwrap_or_default(), wanted.is_nameless());
        let alias = |name: &str| within(name, prefix, is_nameless).unwrap_or_default();
        let all = columns(fields, &wanted, prefix, &alias)?;
        let names = Vec::from_iter(all.iter().map(|column| column.name.clone()));
        let bindings =
            wanted.bind_as(&names, &Vec::from_iter(names.iter().map(|name| alias(name))))?;
        wanted.check_one_source(&bindings, &names, |column| all[column].has_items())?;
        let columns = Vec::from_iter(bindings.iter().map(|binding| all[binding.column].clone()));
        if collection.is_some() && !columns.iter().any(Column::has_items) {
            return Err(Problem::new(
                "none of the fields' columns holds lists; read it as a `Table`",
            ));
        }
        let mut bound = columns.iter().zip(&bindings);
        if let Some((column, _)) =
            bound.find(|(c, binding)| c.has_places() && sink.had_rows(binding))
        {
            let reason = "would count from 0 again, in a table that has rows already; read it into \
                          a new table, and add the number of earlier items";
            return Err(Problem::new(reason).in_column(&column.name));
        }
        let mut roots = Vec::from_iter(columns.iter().map(|column| column.root));
        roots.dedup();
        let tags = Tags::new(sink.destinations(), &bindings);
        Ok(Self { bindings, columns, tags, roots, rows_read: 0, decoded: 0 })
    }

    /// The outermost fields that are needed, in order.
    pub(in crate::io) fn roots(&self) -> &[usize] {
        &self.roots
    }

    /// For each of the [`roots`](Self::roots), the innermost fields that are needed of it.
    pub(in crate::io) fn leaves_by_root(&self) -> Vec<Vec<usize>> {
        let by_root = self.columns.chunk_by(|a, b| a.root == b.root);
        by_root.map(|columns| columns.iter().map(|column| column.leaf).collect()).collect()
    }

    /// Each innermost field that is needed, in order, and whether more is than its lists' lengths.
    #[cfg(feature = "root")]
    pub(in crate::io) fn leaves(&self) -> std::collections::BTreeMap<usize, bool> {
        let mut leaves = std::collections::BTreeMap::new();
        for column in &self.columns {
            let is_bound = matches!(column.steps.last(), Some(Step::Bound(_)));
            *leaves.entry(column.leaf).or_default() |= !is_bound;
        }
        leaves
    }

    /// Has messages count the rows from 0 again, since another part of the file starts.
    #[cfg(feature = "root")]
    pub(in crate::io) fn count_rows_anew(&mut self) {
        self.rows_read = 0;
    }

    pub(in crate::io) fn has_lists(&self) -> bool {
        self.columns.iter().any(Column::has_items)
    }

    /// An innermost field whose items are the rows, if there are lists.
    pub(in crate::io) fn list_leaf(&self) -> Option<usize> {
        self.columns.iter().find(|column| column.has_items()).map(|column| column.leaf)
    }

    /// The bytes that the file gives each row.
    pub(in crate::io) fn row_bytes(&self) -> u64 {
        row_bytes(&self.bindings)
    }

    /// Appends a batch of `rows` rows, with an array for each of the [`roots`](Self::roots). The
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
        for first in (0..rows).step_by(BATCH_ROWS) {
            let len = BATCH_ROWS.min(rows - first);
            let slices = Vec::from_iter(arrays.iter().map(|array| array.slice(first, len)));
            let items_read = Vec::from_iter(self.bindings.iter().map(|b| *sink.items_read(b)));
            let all = self.convert(&slices, &items_read)?;
            self.append(all, len, stored, sink)?;
        }
        Ok(())
    }

    /// The innermost fields in whose lists the items must be counted, to [`pass`](Self::pass) over
    /// rows. Each comes after the index of its outermost field.
    pub(in crate::io) fn counted(&self) -> Vec<(usize, usize)> {
        let rows = self.columns.iter().find(|column| column.has_items());
        let places = self.columns.iter().filter(|column| column.has_places());
        let mut counted = Vec::from_iter(places.chain(rows).map(|one| (one.root, one.leaf)));
        counted.sort_unstable();
        counted.dedup();
        counted
    }

    /// Passes over `rows` rows of the file. `items` gives the items that they have in each innermost
    /// field that is [`counted`](Self::counted). Those of [`list_leaf`](Self::list_leaf) are the
    /// tables' rows, of which [`Sink::wanted_rows`] speaks.
    pub(in crate::io) fn pass(
        &mut self,
        rows: usize,
        items: impl Fn(usize) -> usize,
        sink: &mut Sink<'_, '_>,
    ) {
        for (binding, column) in self.bindings.iter().zip(&self.columns) {
            if column.has_places() {
                *sink.items_read(binding) += items(column.leaf);
            }
        }
        sink.pass(self.list_leaf().map_or(rows, items));
        self.rows_read += rows;
    }

    /// The values for each binding, or the bad value in the lowest row.
    fn convert(&self, arrays: &[ArrayRef], items_read: &[usize]) -> Result<Vec<Values>, Problem> {
        let convert = |(binding, column, &items): (&Binding, &Column, _)| {
            let array = &arrays[self.roots.partition_point(|&root| root < column.root)];
            let takes_nulls = match column.steps.last() {
                Some(Step::IsValid) => true,
                Some(Step::Bound(_)) => false,
                _ => binding.may_be_null,
            };
            let found = || match takes_nulls {
                true => nulls::values(array, &column.steps, binding),
                false => values(array, &column.steps, items, binding.leaf),
            };
            guarded(found).unwrap_or_else(|cause| {
                Err(BadValue { row: None, reason: format!("is damaged ({})", brief(cause)) })
            })
        };
        let all: Vec<_> =
            (&self.bindings, &self.columns, items_read).into_par_iter().map(convert).collect();
        let flaws = all.iter().zip(&self.columns);
        let flaws = flaws.filter_map(|(found, column)| Some((found.as_ref().err()?, column)));
        let Some((bad, column)) = flaws.min_by_key(|(bad, _)| bad.row) else {
            return Ok(all.into_iter().flatten().collect());
        };
        let problem = Problem::new(&bad.reason).in_column(&column.name);
        Err(match bad.row {
            Some(row) => problem.at_row(self.rows_read + row),
            None => problem,
        })
    }

    /// Appends the values of `len` rows of the file.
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
        sink.admit(rows)?;
        for (binding, found) in self.bindings.iter().zip(&all) {
            *sink.items_read(binding) += found.items_passed;
        }
        let (mut columns, mut nulls) = (Vec::new(), Vec::new());
        for (place, Values { mut bits, mut is_null, lengths: own, .. }) in
            all.into_iter().enumerate()
        {
            if let (Some(lengths), None) = (&lengths, own) {
                bits = Buffer::from_vec(repeated(&bits, lengths));
                is_null = is_null.map(|is_null| repeated(&is_null, lengths));
            }
            columns.push(bits);
            nulls.extend(is_null.map(|is_null| (place, is_null)));
        }
        self.tags.append_columns(sink, rows, &columns, &nulls, |row, gap| {
            let row = lengths.as_ref().map_or(row, |lengths| row_of_item(row, lengths));
            let problem = Problem::new(gap.reason).in_column(&self.columns[gap.place].name);
            problem.at_row(self.rows_read + row)
        })?;
        if let Some((lists, lengths)) = sink.lists.as_mut().zip(lengths) {
            lists.lengths.extend(lengths);
        }
        self.rows_read += len;
        Ok(())
    }

    /// The length of each row's lists, which all list columns must agree on.
    fn common_lengths<'v>(&self, all: &'v [Values]) -> Result<Option<&'v [usize]>, Problem> {
        let lists = all.iter().zip(&self.columns);
        let mut lists =
            lists.filter_map(|(found, column)| Some((found.lengths.as_deref()?, &column.name)));
        let Some((common, first)) = lists.next() else { return Ok(None) };
        for (lengths, name) in lists.filter(|&(lengths, _)| lengths != common) {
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

/// Each of the values in `bits`, once for each item of its row's lists.
fn repeated<T: Copy>(bits: &[T], lengths: &[usize]) -> Vec<T> {
    let values = bits.chunks_exact(bits.len() / lengths.len()).zip(lengths);
    let repeated = values.flat_map(|(value, &len)| std::iter::repeat_n(value, len));
    repeated.flatten().copied().collect()
}

/// `pt`, of `Muon_pt` or `Muon.pt` in the collection `Muon`. Every name is within the empty one.
/// If the items have no field names, the collection's name stands for an item.
fn within(name: &str, collection: &str, is_nameless: bool) -> Option<String> {
    if collection.is_empty() {
        return Some(name.to_owned());
    }
    let parts = name.trim().split_at_checked(collection.len());
    let (_, rest) = parts.filter(|(start, _)| start.eq_ignore_ascii_case(collection))?;
    if is_nameless {
        return Some(format!("{}{rest}", Schema::NAMELESS));
    }
    rest.strip_prefix(['_', '.']).map(str::to_owned)
}
