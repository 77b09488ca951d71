//! What a kernel's lifted function asks of the domain that it runs in.
//!
//! A lifted function is straight-line Rust over a domain's values, in which control flow is a set of
//! *live* rows. [`Probe`] finds the leaves that get assigned. The CPU backend has the domain that
//! computes, and the compiler the one that records what a row does.

mod arguments;
mod arithmetic;
mod local_memory;
mod one_lane;
mod probe;

use std::panic::Location;

pub use arguments::ArgumentAccess;
pub use arithmetic::Arithmetic;
pub(crate) use arithmetic::step;
pub use local_memory::LocalMemory;
pub(crate) use local_memory::MOST_SELECTED;
pub(crate) use one_lane::OneLane;
pub(crate) use probe::Probe;

use crate::Fault;
use crate::scalar::{Elementary, Primitive};

/// A lifted function with its generic arguments.
#[derive(Clone, Copy, PartialEq)]
pub struct Function {
    pub(crate) name: &'static str,
    pub(super) place: &'static Location<'static>,
    pub(super) instance: &'static str,
}

/// Variables and control flow.
pub trait Domain: ArgumentAccess + LocalMemory {
    /// Whether values are names for something computed later. Only then do [`read`](Self::read),
    /// [`variable`](Self::variable) and [`name`](Self::name) need to be called.
    const SYMBOLIC: bool;

    /// Whether operations are written down for a GPU, and not carried out.
    const RECORDS: bool = false;

    /// Whether [`note`](Self::note) needs to be called.
    const NOTES: bool = false;

    /// The state of an `if`.
    type Branch;
    /// The state of a stretch of code that rows can leave early.
    type Scope;

    /// The value that a variable has now, which later assignments do not change.
    #[inline(always)]
    fn read<P: Primitive>(&self, variable: Self::Reg<P>) -> Self::Reg<P> {
        variable
    }

    /// A copy that can be assigned to.
    #[inline(always)]
    fn variable<P: Primitive>(&self, value: Self::Reg<P>) -> Self::Reg<P> {
        value
    }

    /// Whether a variable may have been assigned to. Only a [symbolic](Self::SYMBOLIC) domain knows.
    #[inline(always)]
    fn is_assigned<P: Primitive>(&self, _variable: Self::Reg<P>) -> bool {
        true
    }

    /// Tells what the user calls a value.
    #[inline(always)]
    fn name<P: Primitive>(&self, _value: Self::Reg<P>, _name: impl FnOnce() -> String) {}

    /// The `functions` of one or two `arguments`, which `own` computes as the maths library does.
    ///
    /// `own` must not fault. A domain may leave it out, and take a GPU's functions instead.
    #[inline(always)]
    fn elementary<P: Primitive, const N: usize>(
        &self,
        _functions: [Elementary; N],
        _arguments: &[Self::Reg<P>],
        own: impl FnOnce() -> [Self::Reg<P>; N],
    ) -> [Self::Reg<P>; N] {
        own()
    }

    /// Calls `plain` for each row, out of line: for rare work that is too long to copy into every
    /// kernel. A domain that [records](Self::RECORDS) cannot, and needs the lifted function.
    fn rarely<P: Primitive, const N: usize>(
        &self,
        argument: Self::Reg<P>,
        plain: fn(P) -> [P; N],
    ) -> [Self::Reg<P>; N];

    /// Assigns in the live rows for which `test` holds.
    fn assign_if<P: Primitive>(
        &self,
        test: Self::Reg<bool>,
        variable: &mut Self::Reg<P>,
        value: Self::Reg<P>,
    );

    /// Assigns in the live rows.
    #[inline(always)]
    fn assign<P: Primitive>(&self, variable: &mut Self::Reg<P>, value: Self::Reg<P>) {
        self.assign_if(self.literal(true), variable, value);
    }

    /// Assigns to a variable that only live rows will read again.
    #[inline(always)]
    fn overwrite<P: Primitive>(&self, variable: &mut Self::Reg<P>, value: Self::Reg<P>) {
        self.assign(variable, value);
    }

    /// Starts an `if`. Both [`enter`](Self::enter) calls and [`join`](Self::join) follow.
    fn branch(&self, test: Self::Reg<bool>) -> Self::Branch;
    /// Makes live the rows whose test gave `arm`, first for `true` and then for `false`. Returns
    /// whether to run that arm; a `cheap` one may be run without looking.
    fn enter(&self, branch: &mut Self::Branch, arm: bool, cheap: bool) -> bool;
    /// Ends an `if`. `exits` says whether rows may have left from inside it.
    fn join(&self, branch: Self::Branch, exits: bool);

    /// Starts a scope.
    fn open(&self) -> Self::Scope;
    /// Sends the live rows to the end of `scope`.
    fn exit(&self, scope: &mut Self::Scope);
    /// Ends a scope; the rows that left it are live again. `exits` says whether rows may have gone past its end.
    fn close(&self, scope: Self::Scope, exits: bool);

    /// Starts a loop, which rows leave only by [`exit`](Self::exit).
    #[inline(always)]
    fn begin_loop(&self) {}
    /// Ends a round, and returns whether to run another.
    fn again(&self) -> bool;

    /// Whether any row may be live.
    fn any(&self) -> bool;

    /// Whether it is known at no cost that no row is live.
    #[inline(always)]
    fn all_left(&self) -> bool {
        !self.any()
    }

    /// Whether it is known that each live row has faulted.
    #[inline(always)]
    fn all_faulted(&self) -> bool {
        !self.any()
    }

    /// Tells the bits of a constant that comes from a function of the user's, which might not always
    /// give the same.
    fn note(&self, _bits: u64) {}

    /// Starts a lifted function. Only a domain that records is told.
    fn enter_function(&self, _function: Function) {}

    /// Ends a lifted function that has run.
    fn leave_function(&self) {}

    /// Gives up a recording, by unwinding out of it. The kernel then never runs.
    fn refuse(&self, _reason: String) {}

    /// Reports the live rows for which `test` holds. They may run on, but leave any loop.
    fn trap(&self, test: Self::Reg<bool>, fault: Fault);
}
