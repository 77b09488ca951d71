//! What has been recorded so far, and how statements and blocks are added to it.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::operand::Known::{Literal, Value};
use super::operand::Operand;
use super::pass::{Helper, Pass};
use crate::compiler::Parameter;
use crate::compiler::ir::{Expr, ExprKind, LeafId, Program, Stmt, Style, ValueId};
use crate::compiler::passes::local_arrays::Declarations;
use crate::compiler::passes::nodes::Node;
use crate::compiler::passes::{dead_code, exits, rolling, temporaries};
use crate::kernel::Role;
use crate::kernel::domain::{Domain, Function};
use crate::panics::expecting;
use crate::record::{At, Schema};
use crate::scalar::{Primitive, PrimitiveType};

/// The passes over a program recurse as deep as it nests. This is over twice what wgpu takes.
const MOST_NESTED: usize = 256;

/// Half of the local memory that a CUDA thread may have, which its spilled registers need too.
const MOST_LOCAL_BYTES: usize = 256 << 10;

pub struct Recorder {
    pub(super) tape: RefCell<Tape>,
    /// The branches and scopes that are open.
    depth: Cell<usize>,
    /// The lifted functions that are running, the innermost last.
    pub(super) functions: RefCell<Vec<Function>>,
    pub(super) style: Style,
    pub(super) pass: Pass,
    /// For each of the kernel's parameters.
    pub(super) helpers: Vec<Option<Helper>>,
    pub(super) roles: Vec<(Role, &'static Schema)>,
    /// The first value of the function that is being recorded with each float [`ExprKind::Rounded`].
    pub(super) guarded_from: Cell<Option<ValueId>>,
    pub(super) stack_start: usize,
    pub(super) declarations: RefCell<Declarations>,
    /// For each type that has been asked about, the leaves that make up each of its large arrays.
    pub(super) large_arrays: RefCell<HashMap<&'static Schema, Vec<Vec<usize>>>>,
}

pub(super) struct Tape {
    /// It has no body yet.
    pub program: Program,
    /// The blocks that are being written, the innermost last.
    blocks: Vec<Vec<Node>>,
    /// The finished rounds of each loop that is being written out, the innermost last.
    pub rounds: Vec<Vec<Vec<Node>>>,
    /// Statements after an exit are dropped.
    pub reachable: bool,
    pub scopes: usize,
    /// The variables that have been assigned to.
    pub assigned: BTreeSet<ValueId>,
}

/// The rest of a sentence about the kernel.
pub(super) struct Refusal(pub String);

impl Recorder {
    /// Adds a [`Helper`] to `parameters` for each accumulator that needs one.
    pub(crate) fn new(style: Style, pass: Pass, parameters: &mut Vec<Parameter>) -> Self {
        let tape = Tape {
            program: Program::default(),
            rounds: Vec::new(),
            blocks: vec![Vec::new()],
            reachable: true,
            scopes: 0,
            assigned: BTreeSet::new(),
        };
        let mut recorder = Self {
            tape: tape.into(),
            depth: Cell::new(0),
            functions: RefCell::default(),
            style,
            pass,
            helpers: Vec::new(),
            roles: parameters.iter().map(|parameter| (parameter.role, parameter.schema)).collect(),
            guarded_from: None.into(),
            stack_start: crate::stack::position(),
            declarations: RefCell::default(),
            large_arrays: RefCell::default(),
        };
        recorder.helpers = recorder.begin_accumulators(parameters);
        recorder
    }

    /// What `body` does, tidied, or why it was [refused](Domain::refuse).
    pub(crate) fn record(self, body: impl FnOnce(&Self)) -> Result<Program, String> {
        match expecting(|| catch_unwind(AssertUnwindSafe(|| body(&self)))) {
            Ok(()) => match self.finish() {
                program if program.local_bytes() > MOST_LOCAL_BYTES => Err(format!(
                    "has {} bytes of local arrays for each row, and may have {MOST_LOCAL_BYTES}; make them shorter, or use a table",
                    program.local_bytes()
                )),
                program => Ok(program),
            },
            Err(payload) => {
                Err(payload.downcast::<Refusal>().unwrap_or_else(|other| resume_unwind(other)).0)
            }
        }
    }

    pub(crate) fn finish(self) -> Program {
        let mut nodes = self.end_block();
        let mut program = self.tape.into_inner().program;
        self.declarations.into_inner().move_to_memory(&mut nodes, &mut program);
        let nodes = rolling::roll(nodes, &mut program);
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

    pub(super) fn push(&self, node: Node) {
        self.tape.borrow_mut().blocks.last_mut().expect("the outermost block stays").push(node);
    }

    /// Goes into a branch or a scope.
    pub(super) fn descend(&self) {
        let depth = self.depth.get() + 1;
        if depth > MOST_NESTED {
            self.refuse(format!("nests branches and loops over {MOST_NESTED} deep; flatten them"));
        }
        self.depth.set(depth);
    }

    pub(super) fn ascend(&self) {
        self.depth.set(self.depth.get() - 1);
    }

    pub(super) fn begin_block(&self) {
        self.tape.borrow_mut().blocks.push(Vec::new());
    }

    pub(super) fn end_block(&self) -> Vec<Node> {
        self.tape.borrow_mut().blocks.pop().expect("blocks are balanced")
    }

    /// Sets whether the next statement is reachable, and returns whether the last one was.
    pub(super) fn set_reachable(&self, reachable: bool) -> bool {
        std::mem::replace(&mut self.tape.borrow_mut().reachable, reachable)
    }

    pub(super) fn declare(&self, ty: PrimitiveType, kind: ExprKind, mutable: bool) -> ValueId {
        let id = self.tape.borrow_mut().program.new_value(None, mutable);
        self.statement(Stmt::Let(id, Expr { ty, kind }));
        id
    }

    pub(super) fn give_name<P: Primitive>(&self, value: Operand<P>, name: impl FnOnce() -> String) {
        if let Value(id) = value.known() {
            self.tape.borrow_mut().program.values[id.0].name.get_or_insert_with(name);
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

    pub(super) fn statement_if(&self, test: Operand<bool>, stmt: Stmt) {
        match test.known() {
            Literal(false) => {}
            Literal(true) => self.statement(stmt),
            Value(_) => self.statement(Stmt::If(test.expr(), vec![stmt], Vec::new())),
        }
    }
}
