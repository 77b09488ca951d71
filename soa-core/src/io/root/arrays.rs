//! Decoded columns as Arrow arrays, which share their memory.

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, FixedSizeListArray, LargeListArray, NullArray, StructArray, make_array,
};
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow_data::ArrayData;
use arrow_schema::{Field, FieldRef};
use bytes::Bytes;
use soa_root::{Batch, Number};

use super::decoder::Leaf;
use super::schema::{Kind, Level, Node, number_type};
use crate::io::problem::{Problem, quoted};

/// The places of an array that is to be made.
#[derive(Clone)]
struct Slots {
    len: usize,
    /// ROOT stores nothing for these, and Arrow has a place for each.
    nulls: Option<NullBuffer>,
    /// How many levels with offsets are around them.
    lists: usize,
}

/// The array for `entries` entries of an outermost field. It has only the needed `leaves`.
pub(super) fn array(node: &Node, leaves: &[Leaf], entries: usize) -> Result<ArrayRef, Problem> {
    assemble(node, leaves, Slots { len: entries, nulls: None, lists: 0 })
}

/// Those of `leaves`, which are in order, that are in `node`.
pub(super) fn within<'l>(node: &Node, leaves: &'l [Leaf]) -> &'l [Leaf] {
    let place = |index: usize| leaves.partition_point(|leaf| leaf.index < index);
    &leaves[place(node.leaves.start)..place(node.leaves.end)]
}

fn assemble(node: &Node, leaves: &[Leaf], slots: Slots) -> Result<ArrayRef, Problem> {
    let (leaves, Slots { len, lists, .. }) = (within(node, leaves), slots.clone());
    let damaged = |error| Problem::new(format!("is damaged ({error})")).in_column(&leaves[0].name);
    Ok(match &node.kind {
        Kind::Number(number) if leaves[0].has_values => {
            numbers(&leaves[0].batch, *number, slots).map_err(damaged)?
        }
        Kind::Number(_) | Kind::Unread => Arc::new(NullArray::new(len)),
        Kind::Record(members) => {
            let (mut fields, mut arrays) = (Vec::new(), Vec::new());
            for (name, member) in members.iter().filter(|(_, own)| !within(own, leaves).is_empty())
            {
                let array = assemble(member, leaves, slots.clone())?;
                fields.push(Field::new(name, array.data_type().clone(), true));
                arrays.push(array);
            }
            Arc::new(StructArray::try_new(fields.into(), arrays, slots.nulls).map_err(damaged)?)
        }
        &Kind::Nested(Level::Array(size), ref item) => {
            let nulls = slots.nulls.as_ref().map(|nulls| nulls.expand(size));
            let items = assemble(item, leaves, Slots { len: len * size, nulls, lists })?;
            let array =
                FixedSizeListArray::try_new(field_of(&items), size as i32, items, slots.nulls);
            Arc::new(array.map_err(damaged)?)
        }
        Kind::Nested(Level::List, item) => {
            let offsets = offsets(leaves, &slots)?;
            let inner = Slots { len: offsets[len] as usize, nulls: None, lists: lists + 1 };
            let items = assemble(item, leaves, inner)?;
            let array = LargeListArray::try_new(field_of(&items), offsets, items, slots.nulls);
            Arc::new(array.map_err(damaged)?)
        }
        Kind::Nested(Level::Optional, item) => {
            let nulls = NullBuffer::from_iter(offsets(leaves, &slots)?.lengths().map(|n| n > 0));
            let nulls = (nulls.null_count() > 0).then_some(nulls);
            assemble(item, leaves, Slots { len, nulls, lists: lists + 1 })?
        }
    })
}

fn field_of(items: &ArrayRef) -> FieldRef {
    Field::new_list_field(items.data_type().clone(), true).into()
}

/// Those that all `leaves` have for the lists in `slots`. A null is an empty list.
fn offsets(leaves: &[Leaf], slots: &Slots) -> Result<OffsetBuffer<i64>, Problem> {
    let (first, list) = (&leaves[0], slots.lists);
    let stored = first.batch.offsets(list);
    if let Some(odd) = leaves[1..].iter().find(|leaf| leaf.batch.offsets(list) != stored) {
        let reason = format!("is damaged: its lists are not as long as in {}", quoted(&first.name));
        return Err(Problem::new(reason).in_column(&odd.name));
    }
    let Some(nulls) = &slots.nulls else {
        let buffer = lend(&first.batch, Some(list));
        return Ok(OffsetBuffer::new(ScalarBuffer::from(buffer)));
    };
    let mut lengths = stored.windows(2).map(|ends| (ends[1] - ends[0]) as usize);
    let length = |is_there: bool| if is_there { lengths.next().unwrap_or(0) } else { 0 };
    Ok(OffsetBuffer::from_lengths(nulls.iter().map(length)))
}

fn numbers(
    batch: &Arc<Batch>,
    number: Number,
    slots: Slots,
) -> Result<ArrayRef, arrow_schema::ArrowError> {
    let values = match &slots.nulls {
        None => lend(batch, None),
        Some(nulls) => {
            let (size, mut words) =
                (number.size(), vec![0u64; (slots.len * number.size()).div_ceil(8)]);
            let spread: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
            for (slot, value) in nulls.valid_indices().zip(batch.bytes().chunks_exact(size)) {
                spread[slot * size..][..size].copy_from_slice(value);
            }
            Buffer::from_vec(words)
        }
    };
    let data = ArrayData::builder(number_type(number)).len(slots.len).add_buffer(values);
    data.nulls(slots.nulls).build().map(make_array)
}

/// The offsets of one level of `batch`, or else its values.
fn lend(batch: &Arc<Batch>, list: Option<usize>) -> Buffer {
    struct Part(Arc<Batch>, Option<usize>);
    impl AsRef<[u8]> for Part {
        fn as_ref(&self) -> &[u8] {
            self.1.map_or(self.0.bytes(), |list| bytemuck::cast_slice(self.0.offsets(list)))
        }
    }
    Bytes::from_owner(Part(batch.clone(), list)).into()
}
