//! The columns of a plain `TBranch`, which a leaf list such as `n/I:x[n][3]/F` describes.

use std::collections::HashMap;
use std::sync::Arc;

use super::encoding::Encoding;
use super::layout::{Extent, Found, Frame, Layout, OBJECTS, STRINGS, Step};
use super::object::{Object, Objects};
use super::record::Pointer;
use super::streamers::product;
use crate::error::Result;

pub(super) fn columns(objects: &Objects, branch: &Object) -> Result<Vec<Found>> {
    let pointers: Vec<_> = objects.array(branch, "fLeaves")?.into_iter().flatten().collect();
    let mut descriptions = branch.title.split(':');
    let mut found = Vec::with_capacity(pointers.len());
    for &pointer in &pointers {
        let leaf = objects.get(pointer)?;
        let (type_name, layout) = describe(&leaf, descriptions.next().unwrap_or(""))?;
        let suffix = (pointers.len() > 1).then(|| format!(".{}", leaf.name));
        found.push(Found { suffix, leaf: Some(pointer), type_name, layout });
    }
    if found.len() > 1 {
        frame(&mut found);
    }
    Ok(found)
}

/// The type and layout of a leaf, as if it were alone. `description` is its part of the leaf list.
fn describe(leaf: &Object, description: &str) -> Result<(String, Result<Layout, String>)> {
    let (signed, unsigned) = match leaf.class {
        "TLeafO" => ("bool", "bool"),
        "TLeafB" => ("int8_t", "uint8_t"),
        "TLeafS" => ("int16_t", "uint16_t"),
        "TLeafI" => ("int32_t", "uint32_t"),
        "TLeafL" | "TLeafG" => ("int64_t", "uint64_t"),
        "TLeafF" => ("float", "float"),
        "TLeafD" => ("double", "double"),
        "TLeafF16" => ("Float16_t", "Float16_t"),
        "TLeafD32" => ("Double32_t", "Double32_t"),
        "TLeafC" => return Ok(("char*".into(), Err(STRINGS.into()))),
        "TLeafObject" => return Ok((leaf.title.to_string(), Err(OBJECTS.into()))),
        other => return Ok((other.into(), Err("leaves of this class are not read".into()))),
    };
    let number = if leaf.integer("fIsUnsigned")? == 0 { signed } else { unsigned };
    let counter = leaf.pointer("fLeafCount")?;
    let len = usize::try_from(leaf.count("fLen")?).unwrap_or(usize::MAX);
    // The title of a packed leaf may have its range in place of its dimensions.
    let dimensions = [&*leaf.title, description]
        .map(fixed_dimensions)
        .into_iter()
        .find(|dimensions| product(dimensions) == Some(len))
        .unwrap_or_else(|| if len == 1 { Vec::new() } else { vec![len] });

    let mut type_name = String::from(number);
    type_name.extend(counter.map(|_| "[]"));
    type_name.extend(dimensions.iter().map(|len| format!("[{len}]")));
    let steps = counter.map(|_| Step::Rest).into_iter().collect();
    let layout = Encoding::of_name(number, &leaf.title)
        .ok_or_else(|| "this range is not read".into())
        .and_then(|encoding| Layout::new(encoding, steps, dimensions));
    Ok((type_name, layout.map(|layout| Layout { counter, ..layout })))
}

/// The numbers in brackets, as in `x[n][2][3]/F`.
fn fixed_dimensions(title: &str) -> Vec<usize> {
    let brackets = title.split('[').skip(1).filter_map(|rest| rest.split_once(']'));
    brackets.filter_map(|(inside, _)| inside.trim().parse().ok()).collect()
}

/// Tells each of several leaves where the others are.
fn frame(found: &mut [Found]) {
    let mut earlier: HashMap<Pointer, (usize, Encoding)> = HashMap::new();
    let extent = |(index, one): (usize, &Found)| {
        let layout = match &one.layout {
            Ok(layout) => layout,
            Err(reason) => return (reason == STRINGS).then_some(Extent::String),
        };
        let item = layout.item;
        let Some(counter) = layout.counter else {
            if layout.dimensions.is_empty() {
                earlier.insert(one.leaf?, (index, layout.encoding));
            }
            return Some(Extent::Fixed(item));
        };
        Some(match earlier.get(&counter) {
            Some(&(leaf, encoding)) => Extent::CountedWithin { item, leaf, encoding },
            None => Extent::CountedBy { item, counter },
        })
    };
    let Some(leaves) = found.iter().enumerate().map(extent).collect::<Option<Arc<[_]>>>() else {
        for one in found.iter_mut().filter(|one| one.layout.is_ok()) {
            one.layout = Err("another leaf of its branch has an unknown length".into());
        }
        return;
    };
    let stride = leaves.iter().try_fold(0usize, |sum, leaf| match leaf {
        Extent::Fixed(len) => sum.checked_add(*len),
        _ => None,
    });
    let mut start = 0usize;
    for (index, one) in found.iter_mut().enumerate() {
        if let Ok(layout) = &mut one.layout {
            layout.frame = match stride {
                Some(stride) => Frame::Fixed { start, stride },
                None => Frame::Varying { leaves: leaves.clone(), index },
            };
            start = start.saturating_add(layout.item);
        }
    }
}
