//! Variables, control flow and accesses to tables, as statements.

use std::panic::resume_unwind;

use super::operand::Known::{Literal, Value};
use super::operand::Operand;
use super::tape::{Recorder, Refusal};
use crate::Fault;
use crate::compiler::ir::{ExprKind, LeafId, Stmt, Style, ValueId};
use crate::compiler::passes::nodes::Node;
use crate::kernel::Operation;
use crate::kernel::domain::{ArgumentAccess, Domain, Function};
use crate::record::{At, Field};
use crate::scalar::{Elementary, Primitive};

pub struct Branch {
    test: Operand<bool>,
    before: bool,
    after_then: bool,
}

pub struct Scope {
    label: usize,
    left: bool,
}

impl Domain for Recorder {
    const SYMBOLIC: bool = true;
    const RECORDS: bool = true;

    type Branch = Branch;
    type Scope = Scope;

    #[inline(never)]
    fn read<P: Primitive>(&self, variable: Operand<P>) -> Operand<P> {
        if const { P::IS_SIZE } {
            return Operand::joined(variable.halves().map(|half| self.read(half)));
        }
        let changes = matches!(variable.known(), Value(id) if self.tape.borrow().program.values[id.0].mutable);
        if changes { self.compute(variable.expr().kind) } else { variable }
    }

    #[inline(never)]
    fn variable<P: Primitive>(&self, value: Operand<P>) -> Operand<P> {
        if const { P::IS_SIZE } {
            return Operand::joined(value.halves().map(|half| self.variable(half)));
        }
        Operand::value(self.declare(P::TYPE, value.expr().kind, true))
    }

    #[inline(never)]
    fn is_assigned<P: Primitive>(&self, variable: Operand<P>) -> bool {
        matches!(variable.known(), Value(id) if self.tape.borrow().assigned.contains(&id)
            || self.declarations.borrow().may_have_assigned(id))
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
                    (self.guarded_from.get(), ValueId(self.tape.borrow().program.values.len()));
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
            Value(id) if self.tape.borrow().program.values[id.0].mutable => {
                if !matches!(test.known(), Literal(false)) {
                    self.tape.borrow_mut().assigned.insert(id);
                }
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
}

impl ArgumentAccess for Recorder {
    /// The parameter's index.
    type Cursor = usize;
    type Found = Operand<u32>;
    type Places = Operand<u32>;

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

    fn find_item(&self, _: usize, row: Operand<u32>) -> Operand<u32> {
        row
    }

    #[inline(never)]
    fn store_item<P: Primitive>(
        &self,
        parameter: usize,
        row: Operand<u32>,
        at: At,
        value: Operand<P>,
    ) {
        self.store_at(LeafId { parameter, leaf: at.leaf }, row, value);
    }

    fn row(&self) -> Operand<u32> {
        self.compute(ExprKind::Row)
    }

    fn row_index(&self) -> Operand<u32> {
        self.compute(ExprKind::RowIndex)
    }

    /// The block program around the row takes the place of this store.
    fn store_partial<P: Primitive>(&self, parameter: usize, leaf: usize, value: Operand<P>) {
        if self.pass.writes() {
            self.store_at(LeafId { parameter, leaf }, self.row(), value);
        }
    }

    fn count(&self, parameter: usize, bin: Operand<u32>, weight: Operand<u32>) {
        self.record_count(parameter, bin, weight);
    }

    fn accumulate<O: Operation, P: Primitive>(
        &self,
        parameter: usize,
        index: Operand<u32>,
        leaf: usize,
        value: Operand<P>,
    ) {
        self.record_accumulate((LeafId { parameter, leaf }, index), value);
    }

    fn gather_halves(&self, parameter: usize, row: Operand<u32>) -> [Operand<u32>; 2] {
        let leaf = LeafId { parameter, leaf: 0 };
        [false, true].map(|is_high| self.compute(ExprKind::GatherHalf(leaf, is_high, row.boxed())))
    }

    fn emit<T: Field>(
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
