//! Flat branches of ROOT's TTrees, through oxyroot, which panics on what it does not understand.

mod branch;
mod tree;

use self::branch::{Entries, Shape};
use super::guard::{brief, guarded};
use super::input::Input;
use super::limits::{MAX_COLUMNS, too_many_columns};
use super::problem::Problem;
use super::sink::Sink;

const BATCH_ROWS: usize = 1 << 14;

pub(super) fn read(input: Input, sink: &mut Sink<'_, '_>) -> Result<(), Problem> {
    sink.refuse_lists("a ROOT file")?;
    let (tree, remedy) = tree::open(&input)?;
    let unread = |cause: String| {
        Problem::new(format!(
            "is a ROOT file that is damaged, or that uses what is not read, such as zstd or baskets of \
             over 16 MiB ({}); if it is sound, {remedy}",
            brief(cause)
        ))
    };

    // For each column, its branch and its place among the values of an entry.
    let branches = Vec::from_iter(
        tree.branches_r().into_iter().filter(|branch| branch.branches().next().is_none()),
    );
    let shapes = Vec::from_iter(branches.iter().map(|branch| Shape::of(branch)));
    let (mut names, mut places) = (Vec::new(), Vec::new());
    for (index, (branch, shape)) in branches.iter().zip(&shapes).enumerate() {
        let name = branch.name().split('[').next().unwrap_or_default();
        let len = shape.as_ref().ok().and_then(|shape| shape.array);
        if names.len().saturating_add(len.unwrap_or(1)) > MAX_COLUMNS {
            return Err(too_many_columns());
        }
        for element in 0..len.unwrap_or(1) {
            names.push(if len.is_some() { format!("{name}[{element}]") } else { name.to_owned() });
            places.push((index, element));
        }
    }
    let bindings = sink.wanted().bind(&names)?;

    let rows = u64::try_from(tree.entries()).map_err(|error| unread(error.to_string()))?;
    let row_bytes =
        bindings.iter().map(|binding| binding.leaf.ty().size() as u64).sum::<u64>().max(1);
    sink.max_decoded.check(rows.saturating_mul(row_bytes), input.size)?;
    sink.expect(rows as usize);

    let mut readers = Vec::new();
    for bound in bindings.chunk_by(|a, b| places[a.column].0 == places[b.column].0) {
        let (index, name) = (places[bound[0].column].0, &names[bound[0].column]);
        let not_flat = |what: &str| {
            Problem::new(format!(
                "the branch {what}, and only numbers and arrays of them are read; {remedy}"
            ))
            .in_column(name)
        };
        let shape = shapes[index].as_ref().map_err(|ty| not_flat(&format!("holds {ty}")))?;
        if branches[index].entries() != tree.entries() {
            return Err(not_flat("has another number of entries than its tree"));
        }
        readers.push((
            guarded(|| Entries::new(branches[index], shape)).map_err(unread)?,
            shape,
            bound,
        ));
    }
    for first in (0..rows as usize).step_by(BATCH_ROWS) {
        let (len, mut columns) = (BATCH_ROWS.min(rows as usize - first), Vec::new());
        for (entries, shape, bound) in &mut readers {
            let bytes = guarded(|| entries.take(len))
                .flatten()
                .map_err(|cause| unread(cause).in_column(&names[bound[0].column]))?;
            for binding in *bound {
                let bits = shape.convert(&bytes, places[binding.column].1, binding.leaf);
                columns.push(bits.map_err(|(row, reason)| {
                    Problem::new(reason).in_column(&names[binding.column]).at_row(first + row)
                })?);
            }
        }
        sink.append_columns(&bindings, len, &columns)?;
    }
    Ok(())
}
