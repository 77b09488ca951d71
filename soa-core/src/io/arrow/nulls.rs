//! One column of a batch, for a leaf that may be absent. A null struct or array is null throughout.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_buffer::Buffer;
use arrow_schema::DataType;

use super::columns::Step;
use super::values::{
    BadValue, FILL_IN, FILL_IN_OR_OPTION, Values, is_stored_as, list, numbers_of, scalars,
};
use crate::io::select::Binding;
use crate::io::value;
use crate::record::Leaf;
use crate::scalar::with_bits;

/// A value that no null has hidden so far.
#[derive(Clone, Copy)]
struct Place {
    /// The row, or the item, that it is for.
    nth: usize,
    /// In the array that has been reached.
    at: usize,
}

/// As [`values`](super::values::values), for `steps` without a [`Step::Bound`]. They may end in
/// [`Step::IsValid`].
pub(super) fn values(
    root: &dyn Array,
    steps: &[Step],
    binding: &Binding,
) -> Result<Values, BadValue> {
    let mut found = Values::default();
    let outcome = follow(root, steps, binding, &mut found);
    found.with_bits(outcome)
}

fn follow(
    mut array: &dyn Array,
    steps: &[Step],
    &Binding { leaf, may_be_null, .. }: &Binding,
    found: &mut Values,
) -> Result<Buffer, BadValue> {
    let mut count = array.len();
    let mut places = Vec::from_iter((0..count).map(|nth| Place { nth, at: nth }));
    for (done, step) in steps.iter().enumerate().filter(|(_, step)| **step != Step::IsValid) {
        // A null list has no items that could be `None`.
        let refusal = match steps[done..].contains(&Step::Items) {
            true => Some(FILL_IN),
            false => (!may_be_null).then_some(FILL_IN_OR_OPTION),
        };
        drop_nulls(array, &mut places, refusal)?;
        if let Step::Field(name) = step {
            array = array.as_struct().column_by_name(name).expect("the schema has it");
            continue;
        }
        let (items, range) = list(array);
        if let Step::Element { index, len } = *step {
            for place in &mut places {
                let own = range(place.at);
                if own.len() != len {
                    return Err(BadValue::of_length(place.nth, own.len(), len));
                }
                place.at = own.start + index;
            }
        } else {
            found.lengths = Some(places.iter().map(|place| range(place.at).len()).collect());
            let all = places.iter().flat_map(|place| range(place.at));
            places = all.enumerate().map(|(nth, at)| Place { nth, at }).collect();
            count = places.len();
        }
        array = items;
    }

    let bits = if steps.last() == Some(&Step::IsValid) {
        numbers_of(places.iter().map(|place| u8::from(array.is_valid(place.at))), leaf)
    } else {
        drop_nulls(array, &mut places, None)?;
        if let Some(dictionary) = array.as_any_dictionary_opt().filter(|_| !places.is_empty()) {
            let keys = dictionary.normalized_keys();
            places.iter_mut().for_each(|place| place.at = keys[place.at]);
            array = dictionary.values();
        }
        drop_missing_texts(array, &mut places, leaf);
        convert(array, &places, leaf)
    };
    let bits = bits.map_err(|bad| BadValue { row: bad.row.map(|nth| places[nth].nth), ..bad })?;
    if places.len() == count {
        return Ok(bits);
    }
    let mut is_null = vec![true; count];
    places.iter().for_each(|place| is_null[place.nth] = false);
    found.is_null = Some(is_null);
    let moves = places.iter().enumerate().map(|(from, place)| (from, place.nth));
    Ok(moved(&bits, moves, count, leaf))
}

/// With a `refusal`, which says what to do, a null is an error.
fn drop_nulls(
    array: &dyn Array,
    places: &mut Vec<Place>,
    refusal: Option<&str>,
) -> Result<(), BadValue> {
    let Some(nulls) = array.logical_nulls().filter(|nulls| nulls.null_count() > 0) else {
        return Ok(());
    };
    if let Some((hint, null)) = refusal.zip(places.iter().find(|place| nulls.is_null(place.at))) {
        return Err(BadValue::null(null.nth, hint));
    }
    places.retain(|place| nulls.is_valid(place.at));
    Ok(())
}

/// Strings are read as the cells of a CSV file.
fn drop_missing_texts(array: &dyn Array, places: &mut Vec<Place>, leaf: &Leaf) {
    let text: fn(&dyn Array, usize) -> &str = match array.data_type() {
        DataType::Utf8 => |array, at| array.as_string::<i32>().value(at),
        DataType::LargeUtf8 => |array, at| array.as_string::<i64>().value(at),
        DataType::Utf8View => |array, at| array.as_string_view().value(at),
        _ => return,
    };
    places.retain(|place| {
        let text = text(array, place.at);
        !value::is_missing(text) || value::parse(text, leaf).is_ok()
    });
}

/// The values at `places`, side by side.
fn convert(array: &dyn Array, places: &[Place], leaf: &Leaf) -> Result<Buffer, BadValue> {
    let at = places.iter().map(|place| place.at);
    if !is_stored_as(leaf, array.data_type()) {
        return scalars(array, at, leaf);
    }
    let data = array.to_data();
    let moves = at.enumerate().map(|(nth, at)| (data.offset() + at, nth));
    Ok(moved(&data.buffers()[0], moves, places.len(), leaf))
}

/// `count` values of `leaf`, which are zero unless one of `moves` leads there from a value in `bytes`.
fn moved(
    bytes: &[u8],
    moves: impl Iterator<Item = (usize, usize)>,
    count: usize,
    leaf: &Leaf,
) -> Buffer {
    with_bits!(leaf.ty().size(), W => {
        const SIZE: usize = size_of::<W>();
        let (source, mut target) = (bytes.as_chunks::<SIZE>().0, vec![[0; SIZE]; count]);
        moves.for_each(|(from, to)| target[to] = source[from]);
        Buffer::from_vec(target.into_flattened())
    })
}
