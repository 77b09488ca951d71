//! The statements of a row, which differ little between C and WGSL.

use std::collections::HashSet;

use super::address::wide_bytes;
use super::names::value_names;
use crate::Fault;
use crate::compiler::ir::{
    Array, AtomicOp, BitCount, Effect, Expr, ExprKind, LeafId, Position, Program, Stmt, ValueId,
};
use crate::compiler::report;
use crate::layout::Mapping;
use crate::scalar::{BinaryOp, CompareOp, Elementary, PrimitiveType, UnaryOp};

/// How one language spells things.
///
/// Operands arrive as text that binds tightly: a name, a call, or something in parentheses. Each
/// expression must be returned in such a form too. Statements are returned with their `;`.
pub(crate) trait Dialect {
    /// Makes the last changes to a program, whose loads and stores are in their places.
    fn prepare(&self, _: &mut Program) {}
    /// What stands before the `{` of a loop that goes on until a `break`.
    fn loop_head(&self) -> &'static str;
    fn declare(&mut self, name: &str, ty: PrimitiveType, mutable: bool, value: &str) -> String;
    /// An array in the row's own memory, or a table of constants with this list of `entries`.
    /// It gives no statement if it declares the array outside the row's function.
    fn declare_array(&mut self, name: &str, array: &Array, entries: Option<&str>)
    -> Option<String>;
    /// A leaf of this row, or of the row `index`.
    fn store(
        &mut self,
        leaf: LeafId,
        ty: PrimitiveType,
        index: Option<&str>,
        value: &str,
    ) -> String;
    /// A leaf of this row, inside a branch.
    fn store_in_branch(&mut self, leaf: LeafId, ty: PrimitiveType, value: &str) -> String {
        self.store(leaf, ty, None, value)
    }
    /// Changes a leaf of the row `index`, and assigns what it held to the variable `old`.
    fn atomic(
        &mut self,
        op: AtomicOp,
        old: Option<&str>,
        leaf: LeafId,
        operands: [&str; 2],
    ) -> String;
    /// Copies the bits of the first leaf in the first of `rows` to the second in the second.
    fn copy(&mut self, leaves: [LeafId; 2], rows: [&str; 2]) -> String;
    /// Has an effect, and assigns what that gives to the variable `result`.
    fn effect(&mut self, effect: Effect, result: Option<&str>, operands: &[&str]) -> String;
    /// Comes before the `body` of a [`Stmt::Row`] is printed.
    fn begin_row(&mut self, body: &[Stmt]);
    /// The lines of a [`Stmt::Row`] with these operands. `text` is its `body`, indented once.
    fn end_row(&mut self, operands: [&str; 2], body: &[Stmt], text: &str) -> String;
    /// A statement with which a row changes what outlasts it.
    fn unless_faulted(&self, statement: String) -> String {
        statement
    }
    /// Reports the fault. The row must then come to an end, with no other fault and no store.
    fn fault(&mut self, fault: Fault) -> String;
    /// Reports a record that does not fit, in the three words of the launch's report from `word` on.
    fn left_out(&mut self, word: usize) -> String;

    fn literal(&mut self, ty: PrimitiveType, bits: u64) -> String;
    fn unary(&mut self, op: UnaryOp, ty: PrimitiveType, a: &str) -> String;
    fn binary(&mut self, op: BinaryOp, ty: PrimitiveType, a: &str, b: &str) -> String;
    fn mul_add(&mut self, ty: PrimitiveType, operands: [&str; 3]) -> String;
    /// `ty` is the operands' type.
    fn compare(&mut self, op: CompareOp, ty: PrimitiveType, a: &str, b: &str) -> String;
    fn elementary(&mut self, function: Elementary, ty: PrimitiveType, operands: &[&str]) -> String;
    fn rounded(&mut self, ty: PrimitiveType, a: &str) -> String;
    fn cast(&mut self, from: PrimitiveType, to: PrimitiveType, a: &str) -> String;
    fn bitcast(&mut self, from: PrimitiveType, to: PrimitiveType, a: &str) -> String;
    fn select(&mut self, ty: PrimitiveType, condition: &str, then: &str, otherwise: &str)
    -> String;
    /// A leaf of this row, or of the row `index` of a lookup table.
    fn load(&mut self, leaf: LeafId, ty: PrimitiveType, index: Option<&str>) -> String;
    fn load_half(&mut self, leaf: LeafId, is_high: bool, index: &str) -> String;
    fn shared(&mut self, array: usize, index: &str) -> String;
    fn bit_count(&mut self, bits: BitCount, a: &str) -> String;
    fn position(&mut self, position: Position) -> String;
    fn uniform(&mut self, leaf: LeafId, ty: PrimitiveType) -> String;
    fn uniform_half(&mut self, leaf: LeafId, is_high: bool) -> String;
    fn len(&mut self, parameter: usize) -> String;
    fn row(&self) -> &'static str;
}

/// The statements of `program`, one to a line, indented as the body of a function. `mappings` has
/// one for each parameter that is a table.
pub(crate) fn print_body(
    program: &Program,
    mappings: &[Option<&Mapping>],
    dialect: &mut impl Dialect,
) -> String {
    // Leaves that can share an instruction stay together.
    let moves_alone = |at: LeafId| {
        mappings[at.parameter].is_none_or(|table| wide_bytes(table, at.leaf).is_none())
    };
    let mut program = program.with_accesses_placed(moves_alone);
    dialect.prepare(&mut program);
    let program = &program;
    let mut printer = Printer {
        program,
        names: value_names(program),
        dialect,
        text: String::new(),
        outer: HashSet::new(),
    };
    program.arrays.iter().for_each(|array| printer.array(array));
    printer.block(&program.body, 1);
    printer.text
}

/// The statement that ends a thread whose row is past [`Program::live_rows`], indented likewise.
pub(crate) fn print_row_guard(program: &Program, dialect: &mut impl Dialect) -> String {
    let Some(live) = &program.live_rows else { return String::new() };
    let row = dialect.row();
    let (names, text, outer) = Default::default();
    let live = Printer { program, names, dialect, text, outer }.expr(live);
    format!("    if ({row} >= {live}) {{ return; }}\n")
}

/// `lines`, one level deeper.
pub(crate) fn indented(lines: &str) -> String {
    lines.lines().flat_map(|line| ["    ", line, "\n"]).collect()
}

struct Printer<'a, D> {
    program: &'a Program,
    names: Vec<String>,
    dialect: &'a mut D,
    text: String,
    /// The variables of the thread that the current [`Stmt::Row`] assigns to.
    outer: HashSet<ValueId>,
}

impl<D: Dialect> Printer<'_, D> {
    fn line(&mut self, depth: usize, line: &str) {
        self.text.extend(["    ".repeat(depth).as_str(), line, "\n"]);
    }

    fn array(&mut self, array: &Array) {
        const ENTRIES_ON_A_LINE: usize = 8;
        let entries = array.entries.as_ref().map(|entries| {
            let lines = entries.chunks(ENTRIES_ON_A_LINE).map(|line| {
                let line =
                    Vec::from_iter(line.iter().map(|&bits| self.dialect.literal(array.ty, bits)));
                format!("\n    {},", line.join(", "))
            });
            lines.collect::<String>() + "\n"
        });
        let lines = self.dialect.declare_array(&self.names[array.id.0], array, entries.as_deref());
        self.text.extend(lines.as_deref().map(indented));
    }

    fn block(&mut self, block: &[Stmt], depth: usize) {
        for stmt in block {
            let operands: Vec<String> = stmt.exprs().iter().map(|expr| self.expr(expr)).collect();
            let value = operands.last().map_or("", |value| without_parentheses(value));
            let line = match stmt {
                Stmt::Let(id, expr) => {
                    let mutable = self.program.values[id.0].mutable;
                    self.dialect.declare(&self.names[id.0], expr.ty, mutable, value)
                }
                Stmt::Assign(id, _) if self.outer.contains(id) => {
                    self.dialect.unless_faulted(format!("{} = {value};", self.names[id.0]))
                }
                Stmt::Assign(id, _) => format!("{} = {value};", self.names[id.0]),
                Stmt::SetElement(id, _) => {
                    format!(
                        "{}[{}] = {value};",
                        self.names[id.0],
                        without_parentheses(&operands[0])
                    )
                }
                Stmt::Store(leaf, expr) if depth > 1 => {
                    self.dialect.store_in_branch(*leaf, expr.ty, value)
                }
                Stmt::Store(leaf, expr) => self.dialect.store(*leaf, expr.ty, None, value),
                Stmt::StoreAt(leaf, [_, expr]) => {
                    self.dialect.store(*leaf, expr.ty, Some(&operands[0]), value)
                }
                Stmt::Atomic(op, old, leaf, _) => {
                    let old = old.map(|id| self.names[id.0].as_str());
                    self.dialect.atomic(*op, old, *leaf, [&operands[0], value])
                }
                Stmt::Copy(leaves, _) => self.dialect.copy(*leaves, [&operands[0], &operands[1]]),
                Stmt::Effect(effect, result, _) => {
                    let result = result.map(|id| self.names[id.0].as_str());
                    let operands = Vec::from_iter(operands.iter().map(String::as_str));
                    self.dialect.effect(*effect, result, &operands)
                }
                Stmt::If(_, then, otherwise) => {
                    self.line(depth, &format!("if ({value}) {{"));
                    self.block(then, depth + 1);
                    if !otherwise.is_empty() {
                        self.line(depth, "} else {");
                        self.block(otherwise, depth + 1);
                    }
                    "}".into()
                }
                Stmt::Loop(body) => {
                    self.line(depth, &format!("{} {{", self.dialect.loop_head()));
                    self.block(body, depth + 1);
                    "}".into()
                }
                Stmt::Row(_, body) => {
                    let lines = self.row([without_parentheses(&operands[0]), value], body);
                    lines.lines().for_each(|line| self.line(depth, line));
                    continue;
                }
                Stmt::Break => "break;".into(),
                Stmt::Fault(fault) => self.dialect.fault(*fault),
                Stmt::LeftOut(list) => self.dialect.left_out(report::after_lists(*list)),
            };
            self.line(depth, &line);
        }
    }

    fn row(&mut self, operands: [&str; 2], body: &[Stmt]) -> String {
        self.outer = Stmt::assigned(body);
        Stmt::walk(body, &mut |stmt| {
            if let Stmt::Let(id, _) = stmt {
                self.outer.remove(id);
            }
        });
        let before = std::mem::take(&mut self.text);
        self.dialect.begin_row(body);
        self.block(body, 1);
        self.outer.clear();
        self.dialect.end_row(operands, body, &std::mem::replace(&mut self.text, before))
    }

    fn expr(&mut self, expr: &Expr) -> String {
        let ty = expr.ty;
        let operands: Vec<String> = expr.operands().map(|operand| self.expr(operand)).collect();
        let (dialect, operand) = (&mut *self.dialect, |index: usize| operands[index].as_str());
        match &expr.kind {
            ExprKind::Literal(bits) => dialect.literal(ty, *bits),
            ExprKind::Value(id) => self.names[id.0].clone(),
            ExprKind::Element(id, _) => {
                format!("{}[{}]", self.names[id.0], without_parentheses(operand(0)))
            }
            ExprKind::Unary(op, _) => dialect.unary(*op, ty, operand(0)),
            ExprKind::Binary(op, ..) => dialect.binary(*op, ty, operand(0), operand(1)),
            ExprKind::MulAdd(..) => dialect.mul_add(ty, [0, 1, 2].map(operand)),
            ExprKind::Compare(op, a, _) => dialect.compare(*op, a.ty, operand(0), operand(1)),
            ExprKind::Call(function, ..) => dialect.elementary(
                *function,
                ty,
                &Vec::from_iter(operands.iter().map(String::as_str)),
            ),
            ExprKind::Rounded(_) => dialect.rounded(ty, operand(0)),
            ExprKind::Cast(a) => dialect.cast(a.ty, ty, operand(0)),
            ExprKind::Bitcast(a) => dialect.bitcast(a.ty, ty, operand(0)),
            ExprKind::Select(..) => dialect.select(ty, operand(0), operand(1), operand(2)),
            ExprKind::Load(leaf) => dialect.load(*leaf, ty, None),
            ExprKind::Gather(leaf, _) => dialect.load(*leaf, ty, Some(operand(0))),
            ExprKind::GatherHalf(leaf, is_high, _) => {
                dialect.load_half(*leaf, *is_high, operand(0))
            }
            ExprKind::Shared(array, _) => dialect.shared(*array, operand(0)),
            ExprKind::BitCount(bits, _) => dialect.bit_count(*bits, operand(0)),
            ExprKind::Position(position) => dialect.position(*position),
            ExprKind::Uniform(leaf) => dialect.uniform(*leaf, ty),
            ExprKind::UniformHalf(leaf, is_high) => dialect.uniform_half(*leaf, *is_high),
            ExprKind::Len(parameter) => dialect.len(*parameter),
            ExprKind::Row | ExprKind::RowIndex => dialect.row().into(),
        }
    }
}

/// `text` without a pair of parentheses that encloses all of it.
pub(crate) fn without_parentheses(text: &str) -> &str {
    let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else {
        return text;
    };
    let depth = inner.bytes().try_fold(0usize, |depth, byte| match byte {
        b'(' => Some(depth + 1),
        b')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    if depth.is_some() { inner } else { text }
}
