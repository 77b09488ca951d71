//! Rust's arithmetic in C++.
//!
//! Every expression has exactly its type in C too, since the helpers' templates deduce from that.

use super::literal::{is_nonzero_float, literal};
use super::printer::Cpp;
use super::signature::Input;
use crate::Fault;
use crate::compiler::ir::{Array, AtomicOp, BitCount, Effect, LeafId, Position, Stmt};
use crate::compiler::print::{Dialect, indented, shared_name, without_parentheses};
use crate::scalar::{BinaryOp, CompareOp, Elementary, PrimitiveType, UnaryOp};

/// A call of the maths library's `name` for a float type.
fn maths(name: &str, ty: PrimitiveType, arguments: &[&str]) -> String {
    let suffix = if ty == PrimitiveType::F32 { "f" } else { "" };
    format!("{name}{suffix}({})", arguments.join(", "))
}

/// `expression` in parentheses, and converted back if C has promoted it to `int`.
fn unpromoted(ty: PrimitiveType, expression: String) -> String {
    if ty.is_integer() && ty.size() < 4 {
        format!("{ty}({expression})")
    } else {
        format!("({expression})")
    }
}

impl Dialect for Cpp<'_> {
    fn loop_head(&self) -> &'static str {
        "while (true)"
    }

    fn declare(&mut self, name: &str, ty: PrimitiveType, mutable: bool, value: &str) -> String {
        format!("{}{ty} {name} = {value};", if mutable { "" } else { "const " })
    }

    fn declare_array(
        &mut self,
        name: &str,
        &Array { ty, len, .. }: &Array,
        entries: Option<&str>,
    ) -> Option<String> {
        Some(match entries {
            Some(entries) => format!("static const {ty} {name}[{len}] = {{{entries}}};"),
            None => format!("{ty} {name}[{len}];"),
        })
    }

    fn store(
        &mut self,
        leaf: LeafId,
        ty: PrimitiveType,
        index: Option<&str>,
        value: &str,
    ) -> String {
        let place = self.place(leaf, index, Input::StoreLanes);
        self.store_at(place, leaf, ty, value)
    }

    fn store_in_branch(&mut self, leaf: LeafId, ty: PrimitiveType, value: &str) -> String {
        let place = self.place(leaf, None, Input::StoreSteps);
        self.store_at(place, leaf, ty, value)
    }

    fn atomic(
        &mut self,
        op: AtomicOp,
        old: Option<&str>,
        leaf: LeafId,
        [index, value]: [&str; 2],
    ) -> String {
        let (table, offset) = self.place(leaf, Some(index), Input::StoreLanes);
        let (word, old) =
            (self.call("word_at", &[&table, &offset]), old.map(|old| format!("{old} = ")));
        format!("{}atomic{op:?}({word}, {value});", old.unwrap_or_default())
    }

    fn effect(&mut self, effect: Effect, result: Option<&str>, operands: &[&str]) -> String {
        let result = result.map(|result| format!("{result} = ")).unwrap_or_default();
        format!("{result}{};", self.effect_expression(effect, operands))
    }

    fn copy(&mut self, [from, to]: [LeafId; 2], [from_row, to_row]: [&str; 2]) -> String {
        let ty = self.signature.compiled.leaf(from).ty().primitive().bits_type();
        let value = self.load(from, ty, Some(from_row));
        self.store(to, ty, Some(to_row), &value)
    }

    fn begin_row(&mut self, _: &[Stmt]) {
        self.rows_begun += 1;
        self.end_row = format!("goto after_row{};", self.rows_begun);
    }

    fn end_row(&mut self, [row, is_live]: [&str; 2], body: &[Stmt], text: &str) -> String {
        let loads = indented(&std::mem::take(&mut self.wide_loads).join("\n"));
        let can_fault = Stmt::any(body, |stmt| matches!(stmt, Stmt::Fault(_)));
        let label =
            if can_fault { format!("after_row{}:;", self.rows_begun) } else { String::new() };
        // The compiler warns of an unused variable, and a row whose leaves are loaded may need none.
        let text = loads + text;
        let mut words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let row = words.any(|word| word == "row").then(|| format!("    const u64 row = {row};\n"));
        format!("if ({is_live}) {{\n{}{text}}}\n{label}", row.unwrap_or_default())
    }

    fn fault(&mut self, fault: Fault) -> String {
        if !self.signature.compiled.reports_faults {
            return format!("{}  // {fault}", self.end_row);
        }
        let (report, word) = (self.signature.name(Input::Report), fault as usize);
        format!("atomicMax({report} + {word}, ~u32(row)); {}  // {fault}", self.end_row)
    }

    fn left_out(&mut self, word: usize) -> String {
        let report = self.signature.name(Input::Report);
        format!("{};", self.call("count_left_out", &[&format!("{report} + {word}"), "u32(row)"]))
    }

    fn literal(&mut self, ty: PrimitiveType, bits: u64) -> String {
        literal(ty, bits)
    }

    fn unary(&mut self, op: UnaryOp, ty: PrimitiveType, a: &str) -> String {
        match op {
            UnaryOp::Neg if ty.is_float() => format!("(-{a})"),
            UnaryOp::Neg => self.call("wrapping_neg", &[a]),
            UnaryOp::Not if ty == PrimitiveType::Bool => format!("(!{a})"),
            UnaryOp::Not => unpromoted(ty, format!("~{a}")),
            UnaryOp::Abs if ty.is_float() => maths("fabs", ty, &[a]),
            UnaryOp::Abs => self.call("wrapping_abs", &[a]),
            UnaryOp::Sqrt => maths("sqrt", ty, &[a]),
            UnaryOp::Floor => maths("floor", ty, &[a]),
            UnaryOp::Ceil => maths("ceil", ty, &[a]),
            UnaryOp::Trunc => maths("trunc", ty, &[a]),
            UnaryOp::RoundTiesEven => maths("rint", ty, &[a]),
        }
    }

    fn binary(&mut self, op: BinaryOp, ty: PrimitiveType, a: &str, b: &str) -> String {
        // Overflow is undefined for signed types, and narrow ones are promoted to a signed type.
        let may_overflow = ty.is_integer() && (ty.is_signed_integer() || ty.size() < 4);
        let is_bool = ty == PrimitiveType::Bool;
        let infix = |operator: &str| unpromoted(ty, format!("{a} {operator} {b}"));
        match op {
            BinaryOp::Add if may_overflow => self.call("wrapping_add", &[a, b]),
            BinaryOp::Sub if may_overflow => self.call("wrapping_sub", &[a, b]),
            BinaryOp::Mul if may_overflow => self.call("wrapping_mul", &[a, b]),
            BinaryOp::Shl if may_overflow => self.call("wrapping_shl", &[a, b]),
            BinaryOp::Add => infix("+"),
            BinaryOp::Sub => infix("-"),
            BinaryOp::Mul => infix("*"),
            BinaryOp::Div => infix("/"),
            BinaryOp::Rem if ty.is_float() => maths("fmod", ty, &[a, b]),
            BinaryOp::Rem => infix("%"),
            BinaryOp::And => infix(if is_bool { "&&" } else { "&" }),
            BinaryOp::Or => infix(if is_bool { "||" } else { "|" }),
            BinaryOp::Xor => infix(if is_bool { "!=" } else { "^" }),
            BinaryOp::Shl => infix("<<"),
            BinaryOp::Shr => infix(">>"),
            BinaryOp::Min if ty.is_float() => self.call("minimum_number", &[a, b]),
            BinaryOp::Max if ty.is_float() => self.call("maximum_number", &[a, b]),
            BinaryOp::Min => self.call("minimum", &[a, b]),
            BinaryOp::Max => self.call("maximum", &[a, b]),
            BinaryOp::Copysign => maths("copysign", ty, &[a, b]),
        }
    }

    fn mul_add(&mut self, ty: PrimitiveType, operands: [&str; 3]) -> String {
        maths("fma", ty, &operands)
    }

    fn compare(&mut self, op: CompareOp, ty: PrimitiveType, a: &str, b: &str) -> String {
        let (operator, is_order) = match op {
            CompareOp::Eq => ("==", false),
            CompareOp::Ne => ("!=", false),
            CompareOp::Lt => ("<", true),
            CompareOp::Le => ("<=", true),
            CompareOp::Gt => (">", true),
            CompareOp::Ge => (">=", true),
        };
        let may_be_zeros = ty.is_float() && !is_nonzero_float(a) && !is_nonzero_float(b);
        let a = if is_order && may_be_zeros { self.call("opaque", &[a]) } else { a.to_owned() };
        format!("({a} {operator} {b})")
    }

    fn elementary(&mut self, function: Elementary, ty: PrimitiveType, operands: &[&str]) -> String {
        let name = match function {
            Elementary::Ln => "log".into(),
            Elementary::Ln1p => "log1p".into(),
            Elementary::Powf => "pow".into(),
            _ => format!("{function:?}").to_lowercase(),
        };
        maths(&name, ty, operands)
    }

    fn rounded(&mut self, _: PrimitiveType, _: &str) -> String {
        unreachable!("C++ is printed in styles that guard nothing")
    }

    fn cast(&mut self, from: PrimitiveType, to: PrimitiveType, a: &str) -> String {
        if from.is_float() && to.is_integer() {
            self.call_as("saturate", to, &[a])
        } else {
            format!("{to}({a})")
        }
    }

    fn bitcast(&mut self, _from: PrimitiveType, to: PrimitiveType, a: &str) -> String {
        match to {
            PrimitiveType::F32 => format!("__uint_as_float({a})"),
            PrimitiveType::U32 => format!("__float_as_uint({a})"),
            PrimitiveType::F64 => format!("__longlong_as_double(i64({a}))"),
            _ => format!("u64(__double_as_longlong({a}))"),
        }
    }

    fn select(
        &mut self,
        _ty: PrimitiveType,
        condition: &str,
        then: &str,
        otherwise: &str,
    ) -> String {
        format!("({condition} ? {then} : {otherwise})")
    }

    fn load(&mut self, leaf: LeafId, ty: PrimitiveType, index: Option<&str>) -> String {
        // Hand-written code may have stored any byte, and only 0 and 1 are a `bool` to C.
        if ty == PrimitiveType::Bool {
            return format!("({} != 0)", self.load(leaf, PrimitiveType::U8, index));
        }
        if index.is_none()
            && let Some(part) = self.load_with_neighbours(leaf, ty)
        {
            return part;
        }
        let (table, offset) = self.place(leaf, index, Input::Steps);
        self.call_as("load", ty, &[&table, &offset])
    }

    fn load_half(&mut self, leaf: LeafId, is_high: bool, index: &str) -> String {
        let whole = self.load(leaf, PrimitiveType::U64, Some(index));
        format!("u32({whole}{})", if is_high { " >> 32" } else { "" })
    }

    fn shared(&mut self, array: usize, index: &str) -> String {
        let name = shared_name(&self.signature.compiled.program, array);
        format!("{name}[{}]", without_parentheses(index))
    }

    fn bit_count(&mut self, bits: BitCount, a: &str) -> String {
        match bits {
            BitCount::Ones => format!("u32(__popc({a}))"),
            BitCount::TrailingZeros => format!("u32(__clz(i32(__brev({a}))))"),
        }
    }

    fn position(&mut self, position: Position) -> String {
        match position {
            Position::Thread => "u32(threadIdx.x)".into(),
            Position::Block => "u32(blockIdx.x)".into(),
            Position::Rows => self.signature.name(Input::Rows),
        }
    }

    fn uniform(&mut self, leaf: LeafId, _ty: PrimitiveType) -> String {
        self.signature.name(Input::Uniform(leaf))
    }

    fn uniform_half(&mut self, leaf: LeafId, is_high: bool) -> String {
        let whole = self.signature.name(Input::Uniform(leaf));
        format!("u32({whole}{})", if is_high { " >> 32" } else { "" })
    }

    fn len(&mut self, parameter: usize) -> String {
        self.signature.name(Input::Len(parameter))
    }

    fn row(&self) -> &'static str {
        "u32(row)"
    }
}
