//! The program that is being written, and how statements are added to it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use crate::compiler::ir::{Block, Program, Stmt, Style, Target};
use crate::compiler::passes::{dead_code, temporaries};
use crate::compiler::{CompiledKernel, Parameter};
use crate::scalar::PrimitiveType;

/// Writes one program. Its parameters are in the order in which they are declared.
pub(crate) struct Builder {
    /// What the program may use.
    pub target: Target,
    pub parameters: RefCell<Vec<Parameter>>,
    /// Its body is the innermost branch or loop that is being written.
    pub program: RefCell<Program>,
    /// The loops that are open.
    pub(super) loops: Cell<usize>,
    /// The shared arrays that all collective operations use, by type, round and number.
    pub(super) exchanges: RefCell<HashMap<(PrimitiveType, u32, usize), usize>>,
}

impl Builder {
    pub(crate) fn new(target: Target) -> Self {
        let (parameters, program, loops, exchanges) = Default::default();
        Self { target, parameters, program, loops, exchanges }
    }

    /// Adds a parameter, and gives its index.
    pub(crate) fn parameter(&self, parameter: Parameter) -> usize {
        let mut parameters = self.parameters.borrow_mut();
        parameters.push(parameter);
        parameters.len() - 1
    }

    pub(crate) fn push(&self, stmt: Stmt) {
        self.program.borrow_mut().body.push(stmt);
    }

    /// The statements that `write` adds, which are then not in the program.
    pub(crate) fn nested(&self, write: impl FnOnce()) -> Vec<Stmt> {
        let outer = std::mem::take(&mut self.program.borrow_mut().body);
        write();
        std::mem::replace(&mut self.program.borrow_mut().body, outer)
    }

    pub(super) fn with_block<T>(&self, visit: impl FnOnce(&mut Block) -> T) -> T {
        visit(self.program.borrow_mut().block.as_mut().expect("`blocks` has been called"))
    }

    /// The program, tidied. Its arithmetic is exact.
    pub(crate) fn finish(self, name: &'static str) -> CompiledKernel {
        let (mut parameters, mut program) =
            (self.parameters.into_inner(), self.program.into_inner());
        temporaries::forward_copies(&mut program);
        dead_code::remove(&mut program);
        temporaries::inline(&mut program);
        program.find_access(&mut parameters);
        let (style, reports_faults, refusal) = (Style::Exact, true, None);
        CompiledKernel { name, parameters, program, style, reports_faults, refusal }
    }
}
