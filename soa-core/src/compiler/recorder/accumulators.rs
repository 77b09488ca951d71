//! Histograms, scatter and append, in terms of what a GPU has: stores by index, and 32-bit atomics.
//!
//! To be in input order, scatter and append are recorded as two passes over the rows. In the first, a
//! row only *counts*: it counts its appends, and marks the indices that it scatters to with its number.
//!
//! A plan may put the passes into a block program, which replaces the accesses to the helpers.

use super::indexed::helper_words;
use super::operand::Operand;
use super::pass::{Helper, Pass};
use super::tape::Recorder;
use crate::compiler::ir::{AtomicOp, ExprKind, LeafId, Stmt};
use crate::compiler::{BinCount, Parameter, Reach, Word};
use crate::kernel::Role;
use crate::kernel::domain::{ArgumentAccess, Arithmetic, Domain};
use crate::record::{At, Schema};
use crate::scalar::{BinaryOp, CompareOp, PrimitiveType};

impl Recorder {
    /// Adds the helpers to `parameters`, in the order of their accumulators. Returns each one's own.
    pub(super) fn begin_accumulators(
        &self,
        parameters: &mut Vec<Parameter>,
    ) -> Vec<Option<Helper>> {
        let own = 0..parameters.len();
        let helper = |index: usize| {
            let role = parameters[index].role;
            let (name, schema) = match role {
                Role::Histogram => ("bins", Schema::of::<BinCount>()),
                Role::Scatter => ("owners", Schema::of::<Word>()),
                Role::Combine(combination)
                    if helper_words(combination, parameters[index].schema)
                        .iter()
                        .any(|&n| n > 0) =>
                {
                    ("words", Schema::of::<u32>())
                }
                Role::Append => ("places", Schema::of::<Word>()),
                _ => return None,
            };
            let parameter = parameters.len();
            let serves = Some(index);
            parameters.push(Parameter { serves, ..Parameter::new(name, Role::Lookup, schema) });
            let next = (role == Role::Append && self.pass != Pass::Unordered).then(|| {
                parameters[parameter].reach = Reach::Own;
                let next = self.variable(match self.pass.writes() {
                    true => self.gather::<u32>(parameter, &self.row(), At::START),
                    false => self.literal(0),
                });
                self.name(next, || "next_place".into());
                next
            });
            let lists_before =
                parameters[..index].iter().filter(|p| p.role == Role::Append).count();
            let helper = Helper { parameter, next, lists_before };
            self.store_count(helper);
            Some(helper)
        };
        own.map(helper).collect()
    }

    /// Hands over a row's count at each change, since a fault may end the row at any point.
    fn store_count(&self, helper: Helper) {
        if let (Pass::Count, Some(count)) = (self.pass, helper.next) {
            self.store_at(helper.leaf(0), self.row(), count);
        }
    }

    fn helper(&self, accumulator: usize) -> Helper {
        self.helpers[accumulator].expect("the parameter is an accumulator")
    }

    /// The word's value before.
    fn fetch_add(&self, leaf: LeafId, index: Operand<u32>, term: Operand<u32>) -> Operand<u32> {
        let old = self.declare(PrimitiveType::U32, ExprKind::Literal(0), true);
        self.name::<u32>(Operand::value(old), || "before".into());
        self.statement(Stmt::Atomic(AtomicOp::Add, Some(old), leaf, [index.expr(), term.expr()]));
        Operand::value(old)
    }

    pub(super) fn record_count(&self, accumulator: usize, bin: Operand<u32>, weight: Operand<u32>) {
        if self.pass == Pass::Count {
            return;
        }
        let bins = self.helper(accumulator);
        let before = self.fetch_add(bins.leaf(0), bin, weight);
        let after = self.binary::<u32>(BinaryOp::Add, before, weight);
        let carries = self.compare::<u32>(CompareOp::Lt, after, before);
        let operands = [bin.expr(), self.literal(1u32).expr()];
        self.statement_if(carries, Stmt::Atomic(AtomicOp::Add, None, bins.leaf(1), operands));
    }

    pub(super) fn record_scatter(
        &self,
        accumulator: usize,
        index: Operand<u32>,
        write: impl FnOnce(Operand<u32>),
    ) {
        let owners = self.helper(accumulator);
        let mark = self.binary::<u32>(BinaryOp::Add, self.row(), self.literal(1));
        if self.pass == Pass::Count {
            let operands = [index.expr(), mark.expr()];
            return self.statement(Stmt::Atomic(AtomicOp::Max, None, owners.leaf(0), operands));
        }
        let owner = self.gather::<u32>(owners.parameter, &index, At::START);
        let mut branch = self.branch(self.compare::<u32>(CompareOp::Eq, owner, mark));
        if self.enter(&mut branch, true, false) {
            write(index);
        }
        self.enter(&mut branch, false, false);
        self.join(branch, false);
    }

    pub(super) fn record_append(&self, accumulator: usize, write: impl FnOnce(Operand<u32>)) {
        let (helper, one) = (self.helper(accumulator), self.literal(1));
        let place = match helper.next {
            Some(mut next) => {
                let place = self.read(next);
                // A place that wrapped around would overwrite the first rows.
                let capped = self.binary::<u32>(BinaryOp::Min, place, self.literal(u32::MAX - 1));
                self.assign(&mut next, self.binary::<u32>(BinaryOp::Add, capped, one));
                self.store_count(helper);
                place
            }
            None => self.fetch_add(helper.leaf(0), self.literal(0), one),
        };
        if !self.pass.writes() {
            return;
        }
        let mut branch =
            self.branch(self.compare::<u32>(CompareOp::Lt, place, self.len(accumulator)));
        if self.enter(&mut branch, true, false) {
            write(place);
        }
        if self.enter(&mut branch, false, false) {
            self.statement(Stmt::LeftOut(helper.lists_before));
            if helper.next.is_none() {
                // Gives the place back, so that the length stays near the capacity and never wraps around.
                let operands = [0, u32::MAX].map(|number| self.literal(number).expr());
                self.statement(Stmt::Atomic(AtomicOp::Add, None, helper.leaf(0), operands));
            }
        }
        self.join(branch, false);
    }
}
