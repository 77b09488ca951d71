//! Making indices that count within each file count across the files.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use soa_core::Error;
use soa_core::raw::files::Piece;
use soa_core::raw::{Form, RawTable};

use crate::errors::bad_file;

/// A leaf of the parameter `holder` that names rows of the parameter `table`.
#[derive(Clone, Debug)]
pub(super) struct Reference {
    pub table: usize,
    pub holder: usize,
    pub first: usize,
    /// Of `first`, for a message.
    pub name: String,
    /// The leaf that says how many rows are named, if that is known.
    pub count: Option<usize>,
    /// The leaves that count from the same row as `first`, and say where the named rows end.
    pub ends: Vec<usize>,
    pub form: Form,
}

#[derive(Debug)]
pub(super) struct Shift {
    pub reference: Reference,
    /// The rows of the table that each of its files has.
    pub files: Vec<Range<i128>>,
}

impl Reference {
    /// The rows that `row` surely names, among `all` of the table. There are none for an index such as −1
    /// or `None`.
    pub(super) fn rows(&self, holder: &RawTable, row: usize, all: i128) -> Option<Range<i128>> {
        let first = holder.integer(row, self.first);
        let end = match (self.count, &self.ends[..]) {
            (Some(count), _) => first + holder.integer(row, count),
            (None, [end]) => holder.integer(row, *end),
            (None, _) => first + 1,
        };
        // A range of unknown length may be empty, and then start at the end of its file.
        let may_be_empty =
            self.form == Form::Offset && self.count.is_none() && self.ends.len() != 1;
        (end > first && (0..all).contains(&first) && holder.is_present(row, self.first))
            .then_some(first..if may_be_empty { first } else { end })
    }
}

impl Shift {
    /// Shifts the indices in `piece`, which has the `filled` parameters from `paths`, if it has any.
    pub(super) fn apply(
        &self,
        (filled, paths): (&[usize], &[Cow<'_, Path>]),
        piece: &mut Piece,
    ) -> Result<(), Error> {
        let Some(own) = filled.iter().position(|&index| index == self.reference.holder) else {
            return Ok(());
        };
        let origins = piece.origins.iter();
        for origin in origins.filter(|one| !one.list_bounds.contains(&(own, self.reference.first)))
        {
            let shift = |row| self.shift_row(&mut piece.tables[own], row, &self.files[origin.file]);
            origin
                .rows
                .clone()
                .try_for_each(shift)
                .map_err(|why| bad_file(&paths[origin.file], why))?;
        }
        Ok(())
    }

    /// `own` are the rows of the indexed table's file that goes with that of `row`.
    fn shift_row(&self, table: &mut RawTable, row: usize, own: &Range<i128>) -> Result<(), String> {
        let (reference, all) = (&self.reference, self.files.last().map_or(0, |last| last.end));
        let (first, len) = (table.integer(row, reference.first), own.end - own.start);
        let refuse = |problem: String| Err(format!("`{}` is {first}, {problem}", reference.name));
        if reference.rows(table, row, all).is_some_and(|rows| rows.end > len) {
            return refuse(format!(
                "and so names rows beyond the {len} of the file that goes with this one; check \
                 the order of the files, or give --indices across-files"
            ));
        }
        // An index that names no row must go on naming none.
        if !(0..all).contains(&first) || !table.is_present(row, reference.first) {
            return Ok(());
        }
        for &leaf in [reference.first].iter().chain(&reference.ends) {
            let (ty, shifted) =
                (table.schema().leaves()[leaf].ty(), table.integer(row, leaf) + own.start);
            table.set_bits(row, leaf, shifted as u64 & (u64::MAX >> (64 - 8 * ty.size())));
            if table.integer(row, leaf) != shifted {
                return refuse(format!("and its {ty} cannot hold {shifted}; give fewer files"));
            }
        }
        Ok(())
    }
}
