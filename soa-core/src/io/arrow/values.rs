//! One column of a batch, as the bits of a leaf.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Float16Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type,
    UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{Array, ArrowPrimitiveType, OffsetSizeTrait};
use arrow_buffer::Buffer;
use arrow_schema::DataType;

use super::columns::{Bound, Step};
use crate::io::numbers::{Number, convert, pack};
use crate::io::value;
use crate::record::Leaf;
use crate::scalar::ScalarType;

/// What is wrong with a column.
pub(super) struct BadValue {
    /// The row of the batch, if the fault is one row's.
    pub row: Option<usize>,
    pub reason: String,
}

/// What to do about a null list, and about any other null.
pub(super) const FILL_IN: &str = "fill it in";
pub(super) const FILL_IN_OR_OPTION: &str = "fill it in, or make the field an `Option`";

impl BadValue {
    pub(super) fn null(row: usize, hint: &str) -> Self {
        Self::at(row, format!("the value is null; {hint}"))
    }

    pub(super) fn of_length(row: usize, found: usize, len: usize) -> Self {
        Self::at(row, format!("the list has {found} values, and the array that it fills has {len}"))
    }

    fn at(row: usize, reason: String) -> Self {
        Self { row: Some(row), reason }
    }
}

#[derive(Default)]
pub(super) struct Values {
    /// Side by side, in the width of the leaf.
    pub bits: Buffer,
    /// If `bits` are items, how many of them each row has.
    pub lengths: Option<Vec<usize>>,
    /// The items of the lists that a [`Bound`] was taken of.
    pub items_passed: usize,
    /// For each value, if any is null.
    pub is_null: Option<Vec<bool>>,
}

impl Values {
    /// If there are lengths, an error has the number of an item, and is given that item's row.
    pub(super) fn with_bits(self, bits: Result<Buffer, BadValue>) -> Result<Self, BadValue> {
        match (bits, &self.lengths) {
            (Ok(bits), _) => Ok(Self { bits, ..self }),
            (Err(BadValue { row: Some(item), reason }), Some(lengths)) => {
                Err(BadValue::at(row_of_item(item, lengths), reason))
            }
            (Err(bad), _) => Err(bad),
        }
    }
}

/// The one of the lists with these `lengths` that holds `item`.
pub(super) fn row_of_item(item: usize, lengths: &[usize]) -> usize {
    let ends = lengths.iter().scan(0, |end, len| {
        *end += len;
        Some(*end)
    });
    ends.take_while(|&end| end <= item).count()
}

/// Evenly spaced places in an array.
#[derive(Clone, Copy)]
struct Places {
    first: usize,
    step: usize,
    count: usize,
    /// How many of the `step` elements of its row come before each.
    in_row: usize,
}

impl Places {
    fn consecutive(first: usize, count: usize) -> Self {
        Self { first, step: 1, count, in_row: 0 }
    }

    /// The row of any element from the first place on, also of one between the places.
    fn row_of(self, element: usize) -> usize {
        (element - self.first + self.in_row) / self.step
    }

    fn iter(self) -> impl ExactSizeIterator<Item = usize> + Clone {
        (0..self.count).map(move |nth| self.first + nth * self.step)
    }
}

/// Follows `steps` from `root`. `items_before` are those of earlier batches and files, for a [`Bound`].
pub(super) fn values(
    root: &dyn Array,
    steps: &[Step],
    items_before: usize,
    leaf: &Leaf,
) -> Result<Values, BadValue> {
    let mut found = Values::default();
    let outcome = follow(root, steps, items_before, leaf, &mut found);
    found.with_bits(outcome)
}

/// Once `found` has lengths, a bad value's row is the number of an item.
fn follow(
    mut array: &dyn Array,
    steps: &[Step],
    items_before: usize,
    leaf: &Leaf,
    found: &mut Values,
) -> Result<Buffer, BadValue> {
    let mut places = Places::consecutive(0, array.len());
    for (done, step) in steps.iter().enumerate() {
        let is_list = steps[done..].iter().any(|step| matches!(step, Step::Items | Step::Bound(_)));
        refuse_nulls(array, places, if is_list { FILL_IN } else { FILL_IN_OR_OPTION })?;
        if places.count == 0 {
            return Ok(Buffer::default());
        }
        if let Step::Field(name) = step {
            array = array.as_struct().column_by_name(name).expect("the schema has it");
            continue;
        }
        let (items, range) = list(array);
        let (start, lengths) =
            (range(places.first).start, places.iter().map(|place| range(place).len()));
        match *step {
            Step::Element { index, len } => {
                // The lists between the places are other elements' own, and must have this length too.
                let all = places.first..=places.first + (places.count - 1) * places.step;
                if let Some(odd) = all.into_iter().find(|&place| range(place).len() != len) {
                    return Err(BadValue::of_length(places.row_of(odd), range(odd).len(), len));
                }
                let (step, in_row) = (places.step * len, places.in_row * len + index);
                places = Places { first: start + index, step, in_row, ..places };
            }
            Step::Bound(bound) => {
                found.items_passed = lengths.sum();
                let numbers = places.iter().map(|place| match bound {
                    Bound::Start => items_before + range(place).start - start,
                    Bound::End => items_before + range(place).end - start,
                    Bound::Count => range(place).len(),
                });
                return numbers_of(numbers.map(|number| number as u64), leaf);
            }
            _ => {
                let lengths = consecutive_lengths(array, places);
                places = Places::consecutive(start, lengths.iter().sum());
                found.lengths = Some(lengths);
            }
        }
        array = items;
    }
    refuse_nulls(array, places, FILL_IN_OR_OPTION).map_err(|mut bad| {
        if leaf.ty().is_float() {
            bad.reason +=
                ". pandas saves NaN as null; `pyarrow.array(values, from_pandas=False)` keeps it";
        }
        bad
    })?;
    match array.as_any_dictionary_opt() {
        Some(dictionary) if places.count > 0 => {
            let keys = dictionary.normalized_keys();
            scalars(dictionary.values(), places.iter().map(|place| keys[place]), leaf)
        }
        Some(_) => Ok(Buffer::default()),
        None if places.step == 1
            && (is_stored_as(leaf, array.data_type()) || are_bools(leaf, array, places)) =>
        {
            let (data, size) = (array.to_data(), leaf.ty().size());
            let first = data.offset() + places.first;
            Ok(data.buffers()[0].slice_with_length(first * size, places.count * size))
        }
        None => scalars(array, places.iter(), leaf),
    }
}

/// Of the lists at `places`. Those of items are consecutive, since no array is around them.
fn consecutive_lengths(array: &dyn Array, places: Places) -> Vec<usize> {
    fn of<O: OffsetSizeTrait>(offsets: &[O], places: Places) -> Vec<usize> {
        let offsets = &offsets[places.first..][..=places.count];
        offsets.iter().zip(&offsets[1..]).map(|(&start, &end)| (end - start).as_usize()).collect()
    }
    match array.as_list_opt::<i32>() {
        Some(short) => of(short.value_offsets(), places),
        None => of(array.as_list::<i64>().value_offsets(), places),
    }
}

/// Whether any value of `ty` is, bit for bit, one of `leaf`.
pub(super) fn is_stored_as(leaf: &Leaf, ty: &DataType) -> bool {
    let same = matches!(
        (leaf.ty(), ty),
        (ScalarType::F32, DataType::Float32)
            | (ScalarType::F64, DataType::Float64)
            | (ScalarType::F16, DataType::Float16)
            | (ScalarType::I8, DataType::Int8)
            | (ScalarType::I16, DataType::Int16)
            | (ScalarType::I32, DataType::Int32)
            | (ScalarType::I64, DataType::Int64)
            | (ScalarType::U8, DataType::UInt8)
            | (ScalarType::U16, DataType::UInt16)
            | (ScalarType::U32, DataType::UInt32)
            | (ScalarType::U64, DataType::UInt64)
    );
    same && !leaf.is_restricted() && (leaf.restriction.is_none() || leaf.ty().is_float())
}

/// Whether `leaf` is a `bool`, and consecutive `places` hold bytes that are one, as ROOT's do.
fn are_bools(leaf: &Leaf, array: &dyn Array, places: Places) -> bool {
    let is_plain = leaf.ty() == ScalarType::Bool && leaf.restriction.is_none();
    array.as_primitive_opt::<UInt8Type>().filter(|_| is_plain).is_some_and(|bytes| {
        bytes.values()[places.first..][..places.count].iter().fold(0, |all, byte| all | byte) <= 1
    })
}

/// The items of any kind of list, and where those of each list are. There are none past the end.
pub(in crate::io) fn list(
    array: &dyn Array,
) -> (&dyn Array, impl Fn(usize) -> Range<usize> + Copy) {
    let (short, long, fixed) =
        (array.as_list_opt::<i32>(), array.as_list_opt::<i64>(), array.as_fixed_size_list_opt());
    let items = (short.map(|list| list.values()).or(long.map(|list| list.values())))
        .or(fixed.map(|list| list.values()))
        .expect("the schema says that it is a list");
    let offset = move |place: usize| match (short, long) {
        (Some(list), _) => list.value_offsets()[place] as usize,
        (_, Some(list)) => list.value_offsets()[place] as usize,
        _ => place * fixed.map_or(0, |list| list.value_length() as usize),
    };
    (items, move |place| offset(place)..offset(array.len().min(place + 1)))
}

fn refuse_nulls(array: &dyn Array, places: Places, hint: &str) -> Result<(), BadValue> {
    let nulls = array.logical_nulls().filter(|nulls| nulls.null_count() > 0);
    let first = nulls.and_then(|nulls| places.iter().position(|place| nulls.is_null(place)));
    first.map_or(Ok(()), |nth| Err(BadValue::null(nth, hint)))
}

pub(super) fn scalars(
    array: &dyn Array,
    places: impl ExactSizeIterator<Item = usize> + Clone,
    leaf: &Leaf,
) -> Result<Buffer, BadValue> {
    fn primitives<T: ArrowPrimitiveType<Native: Number>>(
        array: &dyn Array,
        places: impl ExactSizeIterator<Item = usize> + Clone,
        leaf: &Leaf,
    ) -> Result<Buffer, BadValue> {
        let values = &array.as_primitive::<T>().values()[..];
        numbers_of(places.map(|place| values[place]), leaf)
    }
    match array.data_type() {
        DataType::Float32 => primitives::<Float32Type>(array, places, leaf),
        DataType::Float64 => primitives::<Float64Type>(array, places, leaf),
        DataType::Int8 => primitives::<Int8Type>(array, places, leaf),
        DataType::Int16 => primitives::<Int16Type>(array, places, leaf),
        DataType::Int32 => primitives::<Int32Type>(array, places, leaf),
        DataType::Int64 => primitives::<Int64Type>(array, places, leaf),
        DataType::UInt8 => primitives::<UInt8Type>(array, places, leaf),
        DataType::UInt16 => primitives::<UInt16Type>(array, places, leaf),
        DataType::UInt32 => primitives::<UInt32Type>(array, places, leaf),
        DataType::UInt64 => primitives::<UInt64Type>(array, places, leaf),
        DataType::Float16 => numbers_of(
            places.map(|at| array.as_primitive::<Float16Type>().value(at).to_f32()),
            leaf,
        ),
        DataType::Boolean => {
            numbers_of(places.map(|at| u8::from(array.as_boolean().value(at))), leaf)
        }
        DataType::Utf8 => texts(places.map(|at| array.as_string::<i32>().value(at)), leaf),
        DataType::LargeUtf8 => texts(places.map(|at| array.as_string::<i64>().value(at)), leaf),
        DataType::Utf8View => texts(places.map(|at| array.as_string_view().value(at)), leaf),
        _ if places.len() == 0 => Ok(Buffer::default()),
        other => {
            let ty = leaf.ty();
            let reason =
                format!("its type is {other}, and the field is {ty}; convert it to a number");
            Err(BadValue { row: None, reason })
        }
    }
}

pub(super) fn numbers_of<N: Number>(
    numbers: impl ExactSizeIterator<Item = N> + Clone,
    leaf: &Leaf,
) -> Result<Buffer, BadValue> {
    convert(numbers, leaf).map(Buffer::from_vec).map_err(|(nth, reason)| BadValue::at(nth, reason))
}

/// As cells of a CSV file, so that an enum can be given by name.
fn texts<'a>(texts: impl Iterator<Item = &'a str>, leaf: &Leaf) -> Result<Buffer, BadValue> {
    let parse = |(nth, text)| {
        value::parse(text, leaf).map_err(|refusal| BadValue::at(nth, refusal.explain(text, leaf)))
    };
    let bits: Vec<u64> = texts.enumerate().map(parse).collect::<Result<_, _>>()?;
    Ok(Buffer::from_vec(pack(&bits, leaf.ty())))
}
