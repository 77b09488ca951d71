//! Large arrays: which values are their elements, and run-time indices into them.

use super::operand::Known::{Literal, Value};
use super::operand::Operand;
use super::tape::Recorder;
use crate::compiler::ir::{ExprKind, Stmt, ValueId};
use crate::compiler::passes::local_arrays::without_indices;
use crate::compiler::passes::nodes::Node;
use crate::kernel::domain::{Arithmetic, Domain, LocalMemory, MOST_SELECTED};
use crate::record::Schema;
use crate::scalar::{BinaryOp, Primitive};
use crate::stack;

/// Cells that lie in equal steps in one array.
#[derive(Clone, Copy)]
struct Strided {
    array: usize,
    start: usize,
    stride: usize,
}

impl Recorder {
    fn strided<P: Primitive>(&self, cells: &[Operand<P>]) -> Option<Strided> {
        let declarations = self.declarations.borrow();
        let place = |cell: &Operand<P>| match cell.known() {
            Value(id) => declarations.cells.get(&id).copied(),
            Literal(_) => None,
        };
        let (array, start) = place(&cells[0])?;
        let stride = place(&cells[1])?.1.checked_sub(start)?;
        let is_in_step = |(nth, cell)| place(cell) == Some((array, start + nth * stride));
        cells.iter().enumerate().all(is_in_step).then_some(Strided { array, start, stride })
    }

    /// The first element of the array that has `cells`, and the place in it of the cell `index`.
    fn address<P: Primitive>(
        &self,
        cells: &[Operand<P>],
        index: Operand<u32>,
        assigns: bool,
    ) -> (ValueId, Operand<u32>) {
        let Strided { array, start, stride } = self.strided(cells).expect("they are addressable");
        let number = |value: usize| Operand::literal(value as u32);
        let offset =
            if stride == 1 { index } else { self.binary(BinaryOp::Mul, index, number(stride)) };
        let index = self.binary(BinaryOp::Add, offset, number(start));
        let declaration = &mut self.declarations.borrow_mut().arrays[array];
        declaration.is_indexed = true;
        declaration.is_assigned |= assigns;
        (declaration.first, index)
    }

    fn measure_stack(&self) {
        let most = &mut self.tape.borrow_mut().program.stack;
        *most = self.stack_start.abs_diff(stack::position()).max(*most);
    }

    fn finish_rounds(&self) -> Vec<Vec<Node>> {
        self.end_block();
        self.tape.borrow_mut().rounds.pop().expect("rounds are balanced")
    }

    /// Adds what was done to each element of an array. Of a `usize`, each half is an array.
    fn push_elements(&self, rounds: Vec<Vec<Node>>) {
        let parts = rounds[0].len();
        if rounds.iter().any(|round| round.len() != parts) {
            return rounds.into_iter().flatten().for_each(|node| self.push(node));
        }
        let mut arrays = vec![Vec::new(); parts];
        for (nth, node) in rounds.into_iter().flatten().enumerate() {
            let Node::Plain(stmt) = node else { unreachable!("a leaf takes plain statements") };
            arrays[nth % parts].push(stmt);
        }
        for elements in arrays {
            self.declarations.borrow_mut().add(&elements);
            self.push(Node::Elements(elements));
        }
    }
}

fn halves<P: Primitive>(cells: &[Operand<P>]) -> [Vec<Operand<u32>>; 2] {
    [0, 1].map(|half| cells.iter().map(|cell| cell.halves()[half]).collect())
}

fn literals<P: Primitive>(cells: &[Operand<P>]) -> Option<Vec<u64>> {
    let bits = |cell: &Operand<P>| match cell.known() {
        Literal(value) => Some(value.to_bits64()),
        Value(_) => None,
    };
    cells.iter().map(bits).collect()
}

fn are_all_one<P: Primitive>(cells: &[Operand<P>]) -> bool {
    cells.iter().all(|cell| *cell == cells[0])
}

impl LocalMemory for Recorder {
    fn is_addressable<P: Primitive>(&self, cells: &[Operand<P>], len: usize) -> bool {
        if const { P::IS_SIZE } {
            return halves(cells).iter().all(|half| self.is_addressable(half, len));
        }
        if cells.len() == len {
            return are_all_one(cells)
                || literals(cells).is_some()
                || self.strided(cells).is_some();
        }
        // A variable is declared whole. Any other array may have been put together from parts.
        matches!(cells[0].known(), Value(id) if self.tape.borrow().program.values[id.0].mutable)
            && self.strided(cells).is_some()
    }

    fn cell<P: Primitive>(&self, cells: &[Operand<P>], index: Operand<u32>) -> Operand<P> {
        if const { P::IS_SIZE } {
            return Operand::joined(halves(cells).map(|half| self.cell(&half, index)));
        }
        if are_all_one(cells) || !self.any() {
            return self.read(cells[0]);
        }
        match (literals(cells), index.known()) {
            (Some(_), Literal(index)) => cells[index as usize],
            (Some(entries), Value(_)) => {
                let entry = self.tape.borrow_mut().program.lookup(P::TYPE, entries, index.expr());
                self.compute(entry.kind)
            }
            (None, _) => {
                let (array, index) = self.address(cells, index, false);
                self.compute(ExprKind::Element(array, index.boxed()))
            }
        }
    }

    fn set_cell<P: Primitive>(&self, cells: &[Operand<P>], index: Operand<u32>, value: Operand<P>) {
        if const { P::IS_SIZE } {
            let halves = halves(cells).into_iter().zip(value.halves());
            return halves.for_each(|(cells, value)| self.set_cell(&cells, index, value));
        }
        let (array, index) = self.address(cells, index, true);
        self.statement(Stmt::SetElement(array, [index.expr(), value.expr()]));
    }

    #[inline(never)]
    fn begin_rounds(&self) {
        self.tape.borrow_mut().rounds.push(Vec::new());
        self.begin_block();
    }

    #[inline(never)]
    fn end_round(&self) {
        let round = self.end_block();
        self.tape.borrow_mut().rounds.last_mut().expect("rounds have begun").push(round);
        self.begin_block();
    }

    #[inline(never)]
    fn end_loop(&self) {
        let rounds = self.finish_rounds();
        if rounds.iter().any(|round| !round.is_empty()) {
            self.push(Node::Rounds(rounds));
        }
    }

    /// No leaf's statements depend on another's, so those of one array can be put together.
    fn end_leaves(&self, value: &'static Schema) {
        let mut rounds = self.finish_rounds();
        for leaves in
            self.large_arrays.borrow_mut().entry(value).or_insert_with(|| large_arrays(value))
        {
            self.measure_stack();
            self.push_elements(
                leaves.iter().map(|&leaf| std::mem::take(&mut rounds[leaf])).collect(),
            );
        }
        rounds.into_iter().flatten().for_each(|node| self.push(node));
    }
}

/// The leaves whose paths differ only in their indices, where those are many.
fn large_arrays(value: &Schema) -> Vec<Vec<usize>> {
    let mut arrays = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (index, leaf) in value.leaves().iter().enumerate() {
        arrays.entry(without_indices(leaf.path())).or_default().push(index);
    }
    arrays.into_values().filter(|leaves| leaves.len() > MOST_SELECTED).collect()
}
