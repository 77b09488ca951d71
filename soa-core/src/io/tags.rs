//! Rows with missing values as `None`s and variants, whatever format they come from.

use rayon::prelude::*;

use super::Destination;
use super::optional::{Source, sources};
use super::problem::Problem;
use super::select::Binding;
use super::sink::Sink;
use crate::record::Leaf;
use crate::scalar::with_bits;

/// The values that one thread completes at a time.
const TASK_VALUES: usize = 1 << 13;

/// Gives the flags of a row their values, and makes its absent leaves blank.
pub(super) struct Tags {
    /// The leaves of a completed row: those that have a column, and then other dependents.
    pub bindings: Vec<Binding>,
    /// Each tag comes before the leaves that depend on it.
    dependents: Vec<Dependent>,
}

/// A tag, or a leaf that has one.
struct Dependent {
    /// Among the bindings.
    place: usize,
    leaf: &'static Leaf,
    source: Source,
    /// The place of its tag, and that tag's bits if it is present.
    present_if: Option<(usize, u64)>,
}

/// What is known of one leaf of a row.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    is_null: bool,
    /// Its own cell has a value, or that of a leaf which depends on it.
    has_value: bool,
    is_absent: bool,
}

/// A value that is missing although its leaf is present.
pub(super) struct Gap {
    /// Among the bindings.
    pub place: usize,
    pub reason: String,
}

impl Tags {
    /// For a file that has a column for each of `bindings`.
    pub(super) fn new(destinations: &[Destination<'_>], bindings: &[Binding]) -> Self {
        let mut tags = Self { bindings: bindings.to_vec(), dependents: Vec::new() };
        for (destination, Destination { table, needs, .. }) in destinations.iter().enumerate() {
            let (schema, mut places) = (table.schema(), vec![None; needs.len()]);
            for (place, binding) in bindings.iter().enumerate() {
                if binding.destination == destination {
                    places[binding.index] = Some(place);
                }
            }
            let sources =
                sources(schema, needs, &Vec::from_iter(places.iter().map(Option::is_some)));
            let mut is_dependent = vec![false; needs.len()];
            for (index, leaf) in schema.leaves().iter().enumerate() {
                if let Some((tag, _)) = leaf.present_if.filter(|t| sources[t.0] != Source::Caller) {
                    (is_dependent[tag], is_dependent[index]) =
                        (true, sources[index] != Source::Caller);
                }
            }
            for (index, leaf) in schema.leaves().iter().enumerate().filter(|l| is_dependent[l.0]) {
                let place = *places[index].get_or_insert_with(|| {
                    let (column, may_be_null) = (usize::MAX, false);
                    tags.bindings.push(Binding { column, destination, index, leaf, may_be_null });
                    tags.bindings.len() - 1
                });
                let present_if = leaf.present_if.and_then(|(tag, bits)| Some((places[tag]?, bits)));
                tags.dependents.push(Dependent { place, leaf, source: sources[index], present_if });
            }
        }
        tags
    }

    /// Whether every row is complete as the file has it.
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.dependents.is_empty()
    }

    /// Completes a `row`, which has a place for each binding. The file has no value for the places
    /// in `nulls`. `marks` is scratch.
    pub(super) fn complete(
        &self,
        row: &mut [u64],
        nulls: impl IntoIterator<Item = usize>,
        marks: &mut Vec<Mark>,
    ) -> Result<(), Gap> {
        marks.clear();
        marks.resize(row.len(), Mark::default());
        nulls.into_iter().for_each(|place| marks[place].is_null = true);
        for &Dependent { place, source, present_if, .. } in self.dependents.iter().rev() {
            marks[place].has_value |= source == Source::Column && !marks[place].is_null;
            if let Some((tag, _)) = present_if {
                marks[tag].has_value |= marks[place].has_value;
            }
        }
        for &Dependent { place, leaf, source, present_if } in &self.dependents {
            let is_absent =
                present_if.is_some_and(|(tag, bits)| marks[tag].is_absent | (row[tag] != bits));
            if marks[place].is_null & !is_absent {
                return Err(self.gap(place, present_if));
            }
            let bits = match source {
                Source::Column => row[place],
                Source::Cells => marks[place].has_value.into(),
                Source::Initial | Source::Caller => leaf.initial(),
            };
            row[place] = if is_absent { leaf.blank } else { bits };
            marks[place].is_absent = is_absent;
        }
        Ok(())
    }

    #[cold]
    fn gap(&self, place: usize, present_if: Option<(usize, u64)>) -> Gap {
        let (tag, bits) = present_if.expect("only a leaf that has a tag may be null");
        let tag = self.dependents.iter().find(|other| other.place == tag).expect("it comes first");
        let path = tag.leaf.path();
        let field = |path: &str| match path {
            "" => "the row".to_owned(),
            path => format!("`{path}`"),
        };
        let option = field(path.rsplit_once('.').map_or("", |(option, _)| option));
        let reason = match tag.leaf.variants.iter().find(|&&(_, own)| own == bits) {
            Some((variant, _)) => format!("{} is {variant}; fill it in", field(path)),
            None if tag.source == Source::Cells => format!(
                "other parts of {option} have values; fill it in, or leave them all out for `None`"
            ),
            None => format!("`{path}` is true; fill it in"),
        };
        Gap { place, reason: format!("the value is missing, but {reason}") }
    }

    /// Completes and appends `rows` rows, which `columns` have as for [`Sink::append_columns`].
    /// `nulls` has the place of each column that has any, and whether each of its values is one.
    /// `refuse` is given the first row with a gap.
    pub(super) fn append_columns(
        &self,
        sink: &mut Sink<'_, '_>,
        rows: usize,
        columns: &[impl std::ops::Deref<Target = [u8]> + Sync],
        nulls: &[(usize, Vec<bool>)],
        refuse: impl FnOnce(usize, Gap) -> Problem,
    ) -> Result<(), Problem> {
        if self.is_empty() {
            return sink.append_columns(&self.bindings, rows, columns);
        }
        let (width, step) = (self.bindings.len(), TASK_VALUES.div_ceil(self.bindings.len()));
        let task = |first: usize| {
            let (mut bits, mut marks) = (vec![0; width * step.min(rows - first)], Vec::new());
            for (place, (column, binding)) in columns.iter().zip(&self.bindings).enumerate() {
                let size = binding.leaf.ty().size();
                let (from, to) = (&column[first * size..], bits[place..].iter_mut().step_by(width));
                with_bits!(size, W => widen::<{ size_of::<W>() }>(from, to));
            }
            for (row, bits) in (first..).zip(bits.chunks_exact_mut(width)) {
                let nulls = nulls.iter().filter(|(_, is_null)| is_null[row]).map(|null| null.0);
                self.complete(bits, nulls, &mut marks).map_err(|gap| (row, gap))?;
            }
            Ok(bits)
        };
        let parts: Vec<_> = (0..rows).into_par_iter().step_by(step).map(task).collect();
        // rayon would give any one of several errors, and not the first.
        let parts = parts.into_iter().collect::<Result<Vec<_>, _>>();
        let parts = parts.map_err(|(row, gap)| refuse(row, gap))?;
        let parts = Vec::from_iter(parts.iter().map(|bits| (bits.len() / width, &bits[..])));
        sink.append(&self.bindings, &parts)
    }
}

/// Values of `SIZE` bytes, extended with zeros.
fn widen<'a, const SIZE: usize>(from: &[u8], to: impl Iterator<Item = &'a mut u64>) {
    for (bits, bytes) in to.zip(from.as_chunks::<SIZE>().0) {
        let mut wide = [0; 8];
        wide[..SIZE].copy_from_slice(bytes);
        *bits = u64::from_le_bytes(wide);
    }
}
