//! The domain that computes nothing and writes down what one row would do.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::accumulators::{Helper, Pass};
use super::identities;
use super::operand::Known::{Literal, Value};
use super::operand::Operand;
use crate::Fault;
use crate::compiler::Parameter;
use crate::compiler::ir::{Expr, ExprKind, LeafId, Program, Stmt, Style, ValueId, ValueInfo};
use crate::compiler::passes::exits::Node;
use crate::compiler::passes::{dead_code, exits, temporaries};
use crate::kernel::domain::{Arithmetic, Domain, Function};
use crate::panics::expecting;
use crate::record::At;
use crate::scalar::{BinaryOp, CompareOp, Elementary, Primitive, ScalarType, UnaryOp};

/// The passes over a program recurse as deep as it nests. This is over twice what wgpu takes.
const MOST_NESTED: usize = 256;

pub struct Recorder {
    tape: RefCell<Tape>,
    /// The branches and scopes that are open.
    depth: Cell<usize>,
    /// The lifted functions that are running, the innermost last.
    functions: RefCell<Vec<Function>>,

    pub(super) style: Style,
    pub(super) pass: Pass,
    /// For each of the kernel's parameters.
    pub(super) helpers: Vec<Option<Helper>>,
    /// The first value of the function that is being recorded with each float [`ExprKind::Rounded`].
    guarded_from: Cell<Option<ValueId>>,
}

struct Tape {
    values: Vec<ValueInfo>,
    /// The blocks that are being written, the innermost last.
    blocks: Vec<Vec<Node>>,
    /// Statements after an exit are dropped.
    reachable: bool,
    scopes: usize,
}

/// The rest of a sentence about the kernel.
struct Refusal(String);

pub struct Branch {
    test: Operand<bool>,
    before: bool,
    after_then: bool,
}

pub struct Scope {
    label: usize,
    left: bool,
}

impl Recorder {
    /// Adds a [`Helper`] to `parameters` for each accumulator that needs one.
    pub(crate) fn new(style: Style, pass: Pass, parameters: &mut Vec<Parameter>) -> Self {
        let tape =
            Tape { values: Vec::new(), blocks: vec![Vec::new()], reachable: true, scopes: 0 };
        let mut recorder = Self {
            tape: tape.into(),
            depth: Cell::new(0),
            functions: RefCell::default(),

            style,
            pass,
            helpers: Vec::new(),
            guarded_from: None.into(),
        };
        recorder.helpers = recorder.begin_accumulators(parameters);
        recorder
    }

    /// What `body` does, tidied, or why it was [refused](Domain::refuse).
    pub(crate) fn record(self, body: impl FnOnce(&Self)) -> Result<Program, String> {
        match expecting(|| catch_unwind(AssertUnwindSafe(|| body(&self)))) {
            Ok(()) => Ok(self.finish()),
            Err(payload) => {
                Err(payload.downcast::<Refusal>().unwrap_or_else(|other| resume_unwind(other)).0)
            }
        }
    }

    pub(crate) fn finish(self) -> Program {
        let nodes = self.end_block();
        let mut program = Program { values: self.tape.into_inner().values, body: Vec::new() };
        program.body = exits::remove(nodes, &mut program.values);
        temporaries::forward_copies(&mut program);
        dead_code::remove(&mut program);
        temporaries::inline(&mut program);
        program
    }

    pub(super) fn statement(&self, stmt: Stmt) {
        if self.any() {
            self.push(Node::Plain(stmt));
        }
    }

    fn push(&self, node: Node) {
        self.tape.borrow_mut().blocks.last_mut().expect("the outermost block stays").push(node);
    }

    /// Goes into a branch or a scope.
    fn descend(&self) {
        let depth = self.depth.get() + 1;
        if depth > MOST_NESTED {
            self.refuse(format!("nests branches and loops over {MOST_NESTED} deep; flatten them"));
        }
        self.depth.set(depth);
    }

    fn ascend(&self) {
        self.depth.set(self.depth.get() - 1);
    }

    fn begin_block(&self) {
        self.tape.borrow_mut().blocks.push(Vec::new());
    }

    fn end_block(&self) -> Vec<Node> {
        self.tape.borrow_mut().blocks.pop().expect("blocks are balanced")
    }

    /// Sets whether the next statement is reachable, and returns whether the last one was.
    fn set_reachable(&self, reachable: bool) -> bool {
        std::mem::replace(&mut self.tape.borrow_mut().reachable, reachable)
    }

    pub(super) fn declare(&self, ty: ScalarType, kind: ExprKind, mutable: bool) -> ValueId {
        let id = ValueId(self.tape.borrow().values.len());
        self.tape.borrow_mut().values.push(ValueInfo { name: None, mutable });
        self.statement(Stmt::Let(id, Expr { ty, kind }));
        id
    }

    fn give_name<P: Primitive>(&self, value: Operand<P>, name: impl FnOnce() -> String) {
        if let Value(id) = value.known() {
            self.tape.borrow_mut().values[id.0].name.get_or_insert_with(name);
        }
    }

    pub(super) fn store_at<P: Primitive>(
        &self,
        leaf: LeafId,
        row: Operand<u32>,
        value: Operand<P>,
    ) {
        self.statement(Stmt::StoreAt(leaf, [row.expr(), value.expr()]));
    }

    pub(crate) fn load_leaf<P: Primitive>(&self, parameter: usize, at: At) -> Operand<P> {
        let leaf = LeafId { parameter, leaf: at.leaf };
        Operand::value(self.declare(P::TYPE, ExprKind::Load(leaf), true))
    }

    pub(crate) fn store_leaf<P: Primitive>(&self, parameter: usize, at: At, value: Operand<P>) {
        if self.pass.writes() {
            self.statement(Stmt::Store(LeafId { parameter, leaf: at.leaf }, value.expr()));
        }
    }

    fn compute<P: Primitive>(&self, mut kind: ExprKind) -> Operand<P> {
        let rounds = matches!(kind, ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Cast(_));
        if let Some(first) = self.guarded_from.get().filter(|_| rounds && P::TYPE.is_float()) {
            let mut operation = Expr { ty: P::TYPE, kind };
            // What the function is given must not be fused into it either.
            operation.walk_mut(&mut |expr| {
                if expr.ty.is_float() && matches!(expr.kind, ExprKind::Value(id) if id < first) {
                    expr.kind = ExprKind::Rounded(expr.clone().into());
                }
            });
            kind = ExprKind::Rounded(operation.into());
        }
        Operand::value(self.declare(P::TYPE, kind, false))
    }

    pub(super) fn statement_if(&self, test: Operand<bool>, stmt: Stmt) {
        match test.known() {
            Literal(false) => {}
            Literal(true) => self.statement(stmt),
            Value(_) => self.statement(Stmt::If(test.expr(), vec![stmt], Vec::new())),
        }
    }
}

impl Arithmetic for Recorder {
    type Reg<P: Primitive> = Operand<P>;

    const SPLITS_SIZES: bool = true;

    fn literal<P: Primitive>(&self, value: P) -> Operand<P> {
        Operand::literal(value)
    }

    #[inline(never)]
    fn unary<P: Primitive>(&self, op: UnaryOp, a: Operand<P>) -> Operand<P> {
        match a.known() {
            Literal(a) => Operand::literal(a.unary(op)),
            Value(_) => self.compute(ExprKind::Unary(op, a.boxed())),
        }
    }

    #[inline(never)]
    fn binary<P: Primitive>(&self, op: BinaryOp, a: Operand<P>, b: Operand<P>) -> Operand<P> {
        match (a.known(), b.known()) {
            (Literal(a), Literal(b)) => Operand::literal(a.binary(op, b)),
            _ if let Some(same) = identities::binary(op, a, b) => self.read(same),
            _ => self.compute(ExprKind::Binary(op, a.boxed(), b.boxed())),
        }
    }

    #[inline(never)]
    fn compare<P: Primitive>(&self, op: CompareOp, a: Operand<P>, b: Operand<P>) -> Operand<bool> {
        match (a.known(), b.known()) {
            (Literal(a), Literal(b)) => Operand::literal(a.compare(op, b)),
            _ if let Some(holds) = identities::compare(op, a, b) => Operand::literal(holds),
            _ => self.compute(ExprKind::Compare(op, a.boxed(), b.boxed())),
        }
    }

    #[inline(never)]
    fn cast<P: Primitive, Q: Primitive>(&self, a: Operand<P>) -> Operand<Q> {
        match a.known() {
            Literal(a) => Operand::literal(a.cast()),
            Value(id) if P::TYPE == Q::TYPE => self.read(Operand::value(id)),
            Value(_) => self.compute(ExprKind::Cast(a.boxed())),
        }
    }

    #[inline(never)]
    fn bitcast<P: Primitive, Q: Primitive>(&self, a: Operand<P>) -> Operand<Q> {
        match a.known() {
            Literal(a) => Operand::literal(Q::from_bits64(a.to_bits64())),
            Value(_) => self.compute(ExprKind::Bitcast(a.boxed())),
        }
    }

    #[inline(never)]
    fn select<P: Primitive>(
        &self,
        test: Operand<bool>,
        a: Operand<P>,
        b: Operand<P>,
    ) -> Operand<P> {
        if const { P::IS_SIZE } {
            let (a, b) = (a.halves(), b.halves());
            return Operand::joined([0, 1].map(|half| self.select(test, a[half], b[half])));
        }
        match test.known() {
            Literal(test) => self.read(if test { a } else { b }),
            Value(_) if a == b => self.read(a),
            Value(_) => self.compute(ExprKind::Select(test.boxed(), a.boxed(), b.boxed())),
        }
    }

    fn halves<P: Primitive>(&self, size: Operand<P>) -> [Operand<u32>; 2] {
        size.halves()
    }

    /// A half may be a variable, which the result must not follow.
    fn joined<P: Primitive>(&self, halves: [Operand<u32>; 2]) -> Operand<P> {
        self.read(Operand::joined(halves))
    }
}

impl Domain for Recorder {
    const SYMBOLIC: bool = true;
    const RECORDS: bool = true;

    type Branch = Branch;
    type Scope = Scope;
    /// The parameter's index.
    type Cursor = usize;
    type Found = Operand<u32>;
    type Places = Operand<u32>;

    #[inline(never)]
    fn read<P: Primitive>(&self, variable: Operand<P>) -> Operand<P> {
        if const { P::IS_SIZE } {
            return Operand::joined(variable.halves().map(|half| self.read(half)));
        }
        let changes =
            matches!(variable.known(), Value(id) if self.tape.borrow().values[id.0].mutable);
        if changes { self.compute(variable.expr().kind) } else { variable }
    }

    #[inline(never)]
    fn variable<P: Primitive>(&self, value: Operand<P>) -> Operand<P> {
        if const { P::IS_SIZE } {
            return Operand::joined(value.halves().map(|half| self.variable(half)));
        }
        Operand::value(self.declare(P::TYPE, value.expr().kind, true))
    }

    fn name<P: Primitive>(&self, value: Operand<P>, name: impl FnOnce() -> String) {
        if const { P::IS_SIZE } {
            let (name, [low, high]) = (name(), value.halves());
            self.give_name(high, || format!("{name} high"));
            self.give_name(low, || name);
        } else {
            self.give_name(value, name);
        }
    }

    #[inline(never)]
    fn elementary<P: Primitive, const N: usize>(
        &self,
        functions: [Elementary; N],
        arguments: &[Operand<P>],
        own: impl FnOnce() -> [Operand<P>; N],
    ) -> [Operand<P>; N] {
        match self.style {
            Style::Exact => own(),
            Style::Native => functions.map(|function| {
                let second = arguments.get(1).map(|second| second.boxed());
                self.compute(ExprKind::Call(function, arguments[0].boxed(), second))
            }),
            Style::Guarded => {
                let (before, next) =
                    (self.guarded_from.get(), ValueId(self.tape.borrow().values.len()));
                self.guarded_from.set(before.or(Some(next)));
                let results = own();
                self.guarded_from.set(before);
                results
            }
        }
    }

    fn rarely<P: Primitive, const N: usize>(
        &self,
        _: Operand<P>,
        _: fn(P) -> [P; N],
    ) -> [Operand<P>; N] {
        unreachable!("a recorder is given the lifted function")
    }

    #[inline(never)]
    fn assign_if<P: Primitive>(
        &self,
        test: Operand<bool>,
        variable: &mut Operand<P>,
        value: Operand<P>,
    ) {
        if const { P::IS_SIZE } {
            let halves = variable.halves().into_iter().zip(value.halves());
            return halves
                .for_each(|(mut variable, value)| self.assign_if(test, &mut variable, value));
        }
        match variable.known() {
            Value(id) if self.tape.borrow().values[id.0].mutable => {
                self.statement_if(test, Stmt::Assign(id, value.expr()));
            }
            _ => unreachable!("#[kernel] declares all that it assigns to"),
        }
    }

    fn branch(&self, test: Operand<bool>) -> Branch {
        self.descend();
        Branch { test, before: self.any(), after_then: false }
    }

    fn enter(&self, branch: &mut Branch, arm: bool, _cheap: bool) -> bool {
        let possible = !matches!(branch.test.known(), Literal(test) if test != arm);
        self.begin_block();
        branch.after_then = self.set_reachable(branch.before && possible);
        self.any()
    }

    fn join(&self, branch: Branch, _exits: bool) {
        self.ascend();
        let (otherwise, then) = (self.end_block(), self.end_block());
        if matches!(branch.test.known(), Literal(_)) || !branch.before {
            then.into_iter().chain(otherwise).for_each(|node| self.push(node));
        } else {
            self.push(Node::If(branch.test.expr(), then, otherwise));
        }
        self.set_reachable(self.any() || branch.after_then);
    }

    fn open(&self) -> Scope {
        self.descend();
        self.begin_block();
        let mut tape = self.tape.borrow_mut();
        tape.scopes += 1;
        Scope { label: tape.scopes, left: false }
    }

    fn exit(&self, scope: &mut Scope) {
        if self.set_reachable(false) {
            self.push(Node::Exit(scope.label));
            scope.left = true;
        }
    }

    fn close(&self, scope: Scope, _exits: bool) {
        self.ascend();
        let body = self.end_block();
        if !body.is_empty() {
            self.push(Node::Scope(scope.label, body));
        }
        self.set_reachable(self.any() || scope.left);
    }

    fn begin_loop(&self) {
        self.begin_block();
        // Keeps the block of a loop that is reached from being empty.
        if self.any() {
            self.push(Node::Scope(0, Vec::new()));
        }
    }

    fn again(&self) -> bool {
        let body = self.end_block();
        if !body.is_empty() {
            self.push(Node::Loop(body));
        }
        self.set_reachable(false);
        false
    }

    fn any(&self) -> bool {
        self.tape.borrow().reachable
    }

    fn enter_function(&self, function: Function) {
        let mut running = self.functions.borrow_mut();
        if let Some(first) = running.iter().position(|outer| *outer == function) {
            let circle =
                running[first..].iter().chain([&function]).map(|f| format!("`{}`", f.name));
            let circle = Vec::from_iter(circle).join(" calls ");
            self.refuse(format!("recurses: {circle}; kernels have no recursion, so write a loop"));
        }
        running.push(function);
    }

    fn leave_function(&self) {
        self.functions.borrow_mut().pop();
    }

    fn refuse(&self, reason: String) {
        if cfg!(panic = "abort") {
            panic!("a kernel {reason}");
        }
        resume_unwind(Box::new(Refusal(reason)));
    }

    #[inline(never)]
    fn trap(&self, test: Operand<bool>, fault: Fault) {
        self.statement_if(test, Stmt::Fault(fault));
        if matches!(test.known(), Literal(true)) {
            self.set_reachable(false);
        }
    }

    fn load<P: Primitive>(&self, parameter: usize, at: At, _: usize) -> Operand<P> {
        self.load_leaf(parameter, at)
    }

    fn store<P: Primitive>(&self, parameter: usize, at: At, _: usize, value: Operand<P>) {
        self.store_leaf(parameter, at, value);
    }

    fn uniform<P: Primitive>(&self, parameter: usize, at: At) -> Operand<P> {
        let leaf = LeafId { parameter, leaf: at.leaf };
        if const { P::IS_SIZE } {
            let half = |is_high| self.compute(ExprKind::UniformHalf(leaf, is_high));
            return Operand::joined([false, true].map(half));
        }
        self.compute(ExprKind::Uniform(leaf))
    }

    fn len(&self, parameter: usize) -> Operand<u32> {
        self.compute(ExprKind::Len(parameter))
    }

    fn find(&self, _: usize, index: Operand<u32>) -> Option<Operand<u32>> {
        Some(index)
    }

    fn gather<P: Primitive>(&self, parameter: usize, index: &Operand<u32>, at: At) -> Operand<P> {
        self.compute(ExprKind::Gather(LeafId { parameter, leaf: at.leaf }, index.boxed()))
    }

    fn row(&self) -> Operand<u32> {
        self.compute(ExprKind::Row)
    }

    fn row_index(&self) -> Operand<u32> {
        self.compute(ExprKind::RowIndex)
    }

    /// On a GPU, a reduction's parameter is a table with a row for each row of the launch.
    fn store_partial<P: Primitive>(&self, parameter: usize, leaf: usize, value: Operand<P>) {
        if self.pass.writes() {
            self.store_at(LeafId { parameter, leaf }, self.row(), value);
        }
    }

    fn count(&self, parameter: usize, bin: Operand<u32>, weight: Operand<u32>) {
        self.record_count(parameter, bin, weight);
    }

    fn emit<T>(
        &self,
        parameter: usize,
        index: Option<Operand<u32>>,
        write: impl FnOnce(Operand<u32>),
    ) {
        match index {
            Some(index) => self.record_scatter(parameter, index, write),
            None => self.record_append(parameter, write),
        }
    }

    fn put<P: Primitive>(&self, parameter: usize, row: Operand<u32>, at: At, value: Operand<P>) {
        self.store_at(LeafId { parameter, leaf: at.leaf }, row, value);
    }
}
