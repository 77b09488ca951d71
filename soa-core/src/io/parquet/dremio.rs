//! The footers that Dremio wrote before Parquet had `bloom_filter_length`.
//!
//! They have a list under the id that this number has since been given. Thrift's own readers skip a
//! field of another type, but the `parquet` crate takes it for the number and loses its place.

use thrift::protocol::{
    TCompactInputProtocol, TCompactOutputProtocol, TInputProtocol, TOutputProtocol, TType,
};

/// The ids of `row_groups`, `columns`, `meta_data` and `bloom_filter_length` in `parquet.thrift`.
const PATH: [i16; 4] = [4, 1, 3, 15];
/// No footer nests its structs and lists nearly so deep.
const MAX_NESTING: usize = 32;

/// `footer` without that field.
pub(super) fn mended(footer: &[u8]) -> thrift::Result<Vec<u8>> {
    let (mut input, mut bytes) = (TCompactInputProtocol::new(footer), Vec::new());
    copy(&mut input, &mut TCompactOutputProtocol::new(&mut bytes), TType::Struct, &PATH, 0)?;
    Ok(bytes)
}

/// Copies a value of the type `ty`, without the field that `path` leads to within it.
fn copy(
    from: &mut impl TInputProtocol,
    to: &mut impl TOutputProtocol,
    ty: TType,
    path: &[i16],
    nesting: usize,
) -> thrift::Result<()> {
    match ty {
        TType::Bool => to.write_bool(from.read_bool()?),
        TType::I08 => to.write_i8(from.read_i8()?),
        TType::I16 => to.write_i16(from.read_i16()?),
        TType::I32 => to.write_i32(from.read_i32()?),
        TType::I64 => to.write_i64(from.read_i64()?),
        TType::Double => to.write_double(from.read_double()?),
        TType::String => to.write_bytes(&from.read_bytes()?),
        TType::List if nesting < MAX_NESTING => {
            let list = from.read_list_begin()?;
            to.write_list_begin(&list)?;
            (0..list.size).try_for_each(|_| copy(from, to, list.element_type, path, nesting + 1))
        }
        TType::Struct if nesting < MAX_NESTING => {
            from.read_struct_begin()?;
            to.write_struct_begin(&thrift::protocol::TStructIdentifier::new(""))?;
            while let field = from.read_field_begin()?
                && let Some(id) = field.id
            {
                if path == [id] {
                    from.skip(field.field_type)?;
                    continue;
                }
                let rest = path.strip_prefix(&[id]).unwrap_or_default();
                to.write_field_begin(&field)?;
                copy(from, to, field.field_type, rest, nesting + 1)?;
                to.write_field_end()?;
            }
            from.read_struct_end()?;
            to.write_field_stop().and_then(|()| to.write_struct_end())
        }
        _ => Err("it is no Parquet footer".into()),
    }
}
