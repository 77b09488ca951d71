//! Constants that have exactly their type and their bits in C.

use crate::scalar::PrimitiveType;

/// The value of type `ty` that is stored as `bits`.
pub(super) fn literal(ty: PrimitiveType, bits: u64) -> String {
    let text = match ty {
        PrimitiveType::Bool => (bits != 0).to_string(),
        PrimitiveType::U8 | PrimitiveType::U16 => format!("{ty}({bits})"),
        PrimitiveType::I8 => format!("i8({})", bits as i8),
        PrimitiveType::I16 => format!("i16({})", bits as i16),
        PrimitiveType::U32 => format!("{bits}u"),
        PrimitiveType::U64 => format!("{bits}ull"),
        // C has no negative literals, and the negation of a least value does not fit its type.
        PrimitiveType::I32 if bits as i32 == i32::MIN => format!("-{} - 1", i32::MAX),
        PrimitiveType::I64 if bits as i64 == i64::MIN => format!("-{}ll - 1", i64::MAX),
        PrimitiveType::I32 => (bits as i32).to_string(),
        PrimitiveType::I64 => format!("{}ll", bits as i64),
        PrimitiveType::F32 => single(f32::from_bits(bits as u32)),
        PrimitiveType::F64 => double(f64::from_bits(bits)),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}

/// Whether `text` is what [`literal`] gives for a normal float.
pub(super) fn is_nonzero_float(text: &str) -> bool {
    text.trim_matches(['(', ')', 'f']).parse::<f64>().is_ok_and(f64::is_normal)
}

fn single(value: f32) -> String {
    let digits = format!("{value:?}");
    // A compiler may read the digits as a double first, and so round twice.
    let is_safe = digits.parse::<f64>().is_ok_and(|wide| wide as f32 == value);
    if is_safe && (value.is_normal() || value == 0.0) {
        format!("{digits}f")
    } else {
        format!("__uint_as_float({:#x}u)", value.to_bits())
    }
}

fn double(value: f64) -> String {
    if value.is_normal() || value == 0.0 {
        format!("{value:?}")
    } else {
        format!("__longlong_as_double(i64({:#x}ull))", value.to_bits())
    }
}
