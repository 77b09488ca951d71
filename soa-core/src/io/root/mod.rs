//! Flat branches of ROOT's TTrees, through oxyroot, which panics on what it does not understand.

mod baskets;
mod branch;
mod checksum;
mod remedy;
mod tree;

use oxyroot::Branch;

use self::baskets::Baskets;
use self::branch::{Entries, Shape};
use self::remedy::unread;
use super::guard::{attempt, guarded};
use super::input::Input;
use super::limits::{MAX_COLUMNS, too_many_columns};
use super::problem::Problem;
use super::select::row_bytes;
use super::sink::{BATCH_ROWS, Sink};
use super::tags::Tags;

/// One of the values in each entry of a branch.
struct Column {
    name: String,
    branch: usize,
    element: usize,
}

pub(super) fn read(input: Input, sink: &mut Sink<'_, '_>) -> Result<(), Problem> {
    sink.refuse_lists("a ROOT file")?;
    let (tree, remedy) = tree::open(&input)?;
    let unread = |cause: String| unread("zstd or baskets of over 16 MiB", &cause, &remedy);

    let branches = Vec::from_iter(
        tree.branches_r().into_iter().filter(|branch| branch.branches().next().is_none()),
    );
    let shapes = Vec::from_iter(branches.iter().map(|branch| Shape::of(branch)));
    let columns = columns(&branches, &shapes)?;
    let names = Vec::from_iter(columns.iter().map(|column| column.name.clone()));
    let bindings = sink.wanted().bind(&names)?;
    let tags = Tags::new(sink.destinations(), &bindings);

    let rows = usize::try_from(tree.entries()).map_err(|error| unread(error.to_string()))?;
    sink.max_decoded.check(row_bytes(&bindings).saturating_mul(rows as u64), input.size)?;
    sink.admit(rows)?;
    sink.expect(rows);

    let mut readers = Vec::new();
    for bound in bindings.chunk_by(|a, b| columns[a.column].branch == columns[b.column].branch) {
        let Column { name, branch, .. } = &columns[bound[0].column];
        let not_flat = |what: &str| {
            Problem::new(format!(
                "the branch {what}, and only numbers and arrays of them are read; {remedy}"
            ))
            .in_column(name)
        };
        let shape = shapes[*branch].as_ref().map_err(|ty| not_flat(&format!("holds {ty}")))?;
        if branches[*branch].entries() != tree.entries() {
            return Err(not_flat("has another number of entries than its tree"));
        }
        let baskets = Baskets::of(branches[*branch])
            .ok_or_else(|| unread("its baskets cannot be found".into()).in_column(name))?;
        checksum::verify_baskets(&input.path, &baskets.places)
            .map_err(|fault| fault.explain("the basket", unread).in_column(name))?;
        let entries = guarded(|| Entries::new(branches[*branch], shape, baskets.has_embedded))
            .map_err(unread)?;
        readers.push((entries, shape, name, bound));
    }
    for first in (0..rows).step_by(BATCH_ROWS) {
        let (len, mut converted) = (BATCH_ROWS.min(rows - first), Vec::new());
        for (entries, shape, name, bound) in &mut readers {
            let bytes =
                attempt(|| entries.take(len)).map_err(|cause| unread(cause).in_column(name))?;
            for binding in *bound {
                let Column { name, element, .. } = &columns[binding.column];
                let refuse =
                    |(row, reason)| Problem::new(reason).in_column(name).at_row(first + row);
                converted.push(shape.convert(&bytes, *element, binding.leaf).map_err(refuse)?);
            }
        }
        tags.append_columns(sink, len, &converted, &[], |_, _| {
            unreachable!("a branch has no nulls")
        })?;
    }
    Ok(())
}

/// A branch without a shape has one column too, so that a field that needs it is told why it is not read.
fn columns(branches: &[&Branch], shapes: &[Result<Shape, String>]) -> Result<Vec<Column>, Problem> {
    let mut columns = Vec::new();
    for (branch, shape) in shapes.iter().enumerate() {
        let name = branches[branch].name();
        let name = name.split_once('[').map_or(name, |(name, _)| name);
        let len = shape.as_ref().ok().and_then(|shape| shape.array);
        if columns.len().saturating_add(len.unwrap_or(1)) > MAX_COLUMNS {
            return Err(too_many_columns());
        }
        columns.extend((0..len.unwrap_or(1)).map(|element| {
            let name = if len.is_some() { format!("{name}[{element}]") } else { name.to_owned() };
            Column { name, branch, element }
        }));
    }
    Ok(columns)
}
