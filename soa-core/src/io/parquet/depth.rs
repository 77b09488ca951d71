//! How deep the schema of a Parquet file is nested.
//!
//! The `parquet` crate builds the schema's tree by recursion without a limit, and a stack overflow
//! cannot be caught. In the footer the schema is a flat list, so its depth is found from that first.

use std::io::Read;

use thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};

/// The ids of `FileMetaData.schema` and `SchemaElement.num_children` in `parquet.thrift`.
const SCHEMA: i16 = 2;
const NUM_CHILDREN: i16 = 5;

/// The groups around the innermost column of the file with this `footer`, apart from the root.
pub(super) fn depth(footer: impl Read) -> thrift::Result<usize> {
    let mut input = TCompactInputProtocol::new(footer);
    input.read_struct_begin()?;
    if !find_field(&mut input, SCHEMA)? {
        return Ok(0);
    }
    // For each group around the next element, how many of its children are yet to begin.
    let (mut groups, mut most) = (Vec::<i32>::new(), 0);
    for _ in 0..input.read_list_begin()?.size {
        input.read_struct_begin()?;
        let mut children = 0;
        while find_field(&mut input, NUM_CHILDREN)? {
            children = input.read_i32()?;
        }
        input.read_struct_end()?;

        while groups.pop_if(|left| *left <= 0).is_some() {}
        most = most.max(groups.len());
        if let Some(left) = groups.last_mut() {
            *left -= 1;
        }
        groups.push(children);
    }
    Ok(most.saturating_sub(1))
}

/// Skips to the value of the field `id`. False if the struct ends first.
fn find_field(input: &mut impl TInputProtocol, id: i16) -> thrift::Result<bool> {
    loop {
        match input.read_field_begin()? {
            field if field.field_type == TType::Stop => return Ok(false),
            field if field.id == Some(id) => return Ok(true),
            field => input.skip(field.field_type)?,
        }
    }
}
