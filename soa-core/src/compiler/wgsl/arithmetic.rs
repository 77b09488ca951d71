//! Literals, operators and casts.
//!
//! An 8- or 16-bit integer lives in 32 bits and is wrapped after each operation that can leave its
//! range. Floats come with their [barriers](crate::compiler::ir::Program::place_barriers) in place.
//! One on a literal also keeps naga from refusing a constant that overflows.

use super::library::Library;
use crate::scalar::{BinaryOp, CompareOp, PrimitiveType, UnaryOp};

fn width(ty: PrimitiveType) -> usize {
    8 * ty.size()
}

fn integer_literal(ty: PrimitiveType, value: i128) -> String {
    let (suffix, least) = match ty.register() {
        PrimitiveType::I32 => ("i", i32::MIN.into()),
        PrimitiveType::I64 => ("li", i64::MIN.into()),
        PrimitiveType::U64 => ("lu", 0),
        _ => ("u", 0),
    };
    match value {
        0.. => format!("{value}{suffix}"),
        // The minus is an operator, and the least value has no positive counterpart.
        _ if value == least => format!("({}{suffix} - 1{suffix})", value + 1),
        _ => format!("({value}{suffix})"),
    }
}

impl Library {
    pub(super) fn literal(&mut self, ty: PrimitiveType, bits: u64) -> String {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        match ty {
            PrimitiveType::Bool => (bits != 0).to_string(),
            PrimitiveType::F32 if single.is_normal() || bits == 0 => format!("({single:?}f)"),
            PrimitiveType::F64 if double.is_normal() || bits == 0 => format!("({double:?}lf)"),
            // WGSL has no spelling for NaN and infinity, and may lose −0 and subnormal numbers.
            PrimitiveType::F32 => self.float("from_bits", ty, &[&format!("{bits:#x}u")]),
            PrimitiveType::F64 => self.float("from_bits", ty, &[&format!("{bits:#x}lu")]),
            _ if ty.is_signed_integer() => {
                let spare = 128 - width(ty);
                integer_literal(ty, i128::from(bits) << spare >> spare)
            }
            _ => integer_literal(ty, bits.into()),
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, ty: PrimitiveType, a: &str) -> String {
        match op {
            UnaryOp::Neg if ty.is_float() => self.float("neg", ty, &[a]),
            UnaryOp::Abs if ty.is_float() => self.float("abs", ty, &[a]),
            UnaryOp::Not if ty == PrimitiveType::Bool => format!("(!{a})"),
            UnaryOp::Neg => self.wrap(ty, &format!("-{a}")),
            UnaryOp::Abs => self.wrap(ty, &format!("abs({a})")),
            UnaryOp::Not => self.wrap(ty, &format!("~{a}")),
            UnaryOp::Sqrt if self.is_rough => self.float("rough_root", ty, &[a]),
            UnaryOp::Sqrt => format!("sqrt({a})"),
            UnaryOp::Floor => self.whole("floor", ty, a),
            UnaryOp::Ceil => self.whole("ceil", ty, a),
            UnaryOp::Trunc => self.whole("trunc", ty, a),
            UnaryOp::RoundTiesEven => self.whole("round", ty, a),
        }
    }

    /// On a processor without AVX-512, Mesa 22 rounds the `f64` 1.5 to 1, and truncates −0 to +0.
    fn whole(&mut self, function: &str, ty: PrimitiveType, a: &str) -> String {
        match ty {
            PrimitiveType::F64 => self.float(function, ty, &[a]),
            _ => format!("{function}({a})"),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, ty: PrimitiveType, a: &str, b: &str) -> String {
        match op {
            BinaryOp::Add => self.wrap(ty, &format!("{a} + {b}")),
            BinaryOp::Mul => self.wrap(ty, &format!("{a} * {b}")),
            BinaryOp::Sub | BinaryOp::Div if ty.is_float() => {
                let sign = if op == BinaryOp::Sub { '-' } else { '/' };
                let b = if self.is_exact || a == b {
                    self.float("apart", ty, &[b])
                } else {
                    b.to_owned()
                };
                if op == BinaryOp::Div && self.is_rough {
                    return self.float("rough_quotient", ty, &[a, &b]);
                }
                format!("({a} {sign} {b})")
            }
            BinaryOp::Rem if ty.is_float() => self.float("rem", ty, &[a, b]),
            BinaryOp::Min if ty.is_float() => self.float("min", ty, &[a, b]),
            BinaryOp::Max if ty.is_float() => self.float("max", ty, &[a, b]),
            BinaryOp::Copysign => self.float("copysign", ty, &[a, b]),
            BinaryOp::Sub => self.wrap(ty, &format!("{a} - {b}")),
            BinaryOp::Div => self.divide("div", ty, "a / b", [a, b]),
            // Vulkan leaves `%` of a negative number undefined.
            BinaryOp::Rem if ty.is_signed_integer() => {
                self.divide("rem", ty, "a - a / b * b", [a, b])
            }
            BinaryOp::Rem => self.divide("rem", ty, "a % b", [a, b]),
            BinaryOp::And => format!("({a} & {b})"),
            BinaryOp::Or => format!("({a} | {b})"),
            BinaryOp::Xor if ty == PrimitiveType::Bool => format!("({a} != {b})"),
            BinaryOp::Xor => format!("({a} ^ {b})"),
            BinaryOp::Shl => {
                let count = self.shift_count(ty, b);
                self.wrap(ty, &format!("{a} << {count}"))
            }
            BinaryOp::Shr => format!("({a} >> {})", self.shift_count(ty, b)),
            BinaryOp::Min => format!("min({a}, {b})"),
            BinaryOp::Max => format!("max({a}, {b})"),
        }
    }

    pub(super) fn mul_add(&mut self, ty: PrimitiveType, operands: [&str; 3]) -> String {
        match self.is_exact {
            true => self.float("mul_add", ty, &operands),
            false => format!("fma({})", operands.join(", ")),
        }
    }

    pub(super) fn compare(&mut self, op: CompareOp, ty: PrimitiveType, a: &str, b: &str) -> String {
        let (name, sign) = match op {
            CompareOp::Eq => ("eq", "=="),
            CompareOp::Ne => ("ne", "!="),
            CompareOp::Lt => ("lt", "<"),
            CompareOp::Le => ("le", "<="),
            CompareOp::Gt => ("gt", ">"),
            CompareOp::Ge => ("ge", ">="),
        };
        match ty {
            PrimitiveType::F32 | PrimitiveType::F64 => self.float(name, ty, &[a, b]),
            PrimitiveType::Bool => format!("(u32({a}) {sign} u32({b}))"),
            _ => format!("({a} {sign} {b})"),
        }
    }

    pub(super) fn cast(&mut self, from: PrimitiveType, to: PrimitiveType, a: &str) -> String {
        if to.is_float() {
            format!("{to}({a})")
        } else if from.is_float() {
            self.saturate(from, to, a)
        } else if from.register() == PrimitiveType::I32 && to.size() == 8 {
            // Mesa 22 narrows a comparison of `i64(x)` with a constant to 32 bits, and gets it wrong.
            let result = format!("{to}(i64(u64(u32(x) ^ 0x80000000u)) - 0x80000000li)");
            self.define(&format!("i32_as_{to}"), &format!("(x: i32) -> {to}"), &result, &[a])
        } else if to.register() == to {
            convert(from, to, a)
        } else {
            self.wrap(to, &convert(from, to, a))
        }
    }

    /// `value`, of the type `ty.register()`, brought into the range of `ty`.
    pub(super) fn wrap(&mut self, ty: PrimitiveType, value: &str) -> String {
        let wide = ty.register();
        if wide == ty {
            return format!("({value})");
        }
        let result = format!("extractBits(x, 0u, {}u)", width(ty));
        self.define(&format!("wrap_{ty}"), &format!("(x: {wide}) -> {wide}"), &result, &[value])
    }

    /// A count must be a `u32`, and naga makes one of a 64-bit literal only at run time.
    fn shift_count(&mut self, ty: PrimitiveType, count: &str) -> String {
        if ty.size() < 8 {
            return convert(ty, PrimitiveType::U32, count);
        }
        self.define(&format!("{ty}_as_u32"), &format!("(x: {ty}) -> u32"), "u32(x)", &[count])
    }

    /// A function, because WGSL refuses a literal divisor of 0 even where it is never reached.
    fn divide(
        &mut self,
        stem: &str,
        ty: PrimitiveType,
        result: &str,
        operands: [&str; 2],
    ) -> String {
        let ty = ty.register();
        let signature = format!("(a: {ty}, b: {ty}) -> {ty}");
        self.define(&format!("{stem}_{ty}"), &signature, result, &operands)
    }

    /// WGSL's own cast stops at the last float below the maximum, and leaves NaN open.
    fn saturate(&mut self, from: PrimitiveType, to: PrimitiveType, a: &str) -> String {
        let end = 1i128 << (width(to) - usize::from(to.is_signed_integer()));
        let least = if to.is_signed_integer() { -end } else { 0 };
        let [zero, min, max] = [0, least, end - 1].map(|value| integer_literal(to, value));
        let (wide, is_nan) = (to.register(), self.float("is_nan", from, &["x"]));
        let above_min = format!("select({wide}(x), {min}, x <= {least}.0)");
        let result = format!("select(select({above_min}, {max}, x >= {end}.0), {zero}, {is_nan})");
        self.define(&format!("{from}_as_{to}"), &format!("(x: {from}) -> {wide}"), &result, &[a])
    }
}

/// An integer or `bool` in the register of the integer type `to`. It does not widen a signed one.
pub(super) fn convert(from: PrimitiveType, to: PrimitiveType, a: &str) -> String {
    match (from.register(), to.register()) {
        (from, to) if from == to => a.to_owned(),
        // In one step, naga would extend by the sign of the target and not of the source.
        (PrimitiveType::U32, PrimitiveType::I64) => format!("i64(u64({a}))"),
        (_, to) => format!("{to}({a})"),
    }
}
