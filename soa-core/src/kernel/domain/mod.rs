//! What a kernel's lifted function asks of the domain that it runs in.
//!
//! A lifted function is straight-line Rust over a domain's values, in which control flow is a set of
//! *live* rows. [`Probe`] finds the leaves that get assigned. The CPU backend has the domain that
//! computes, and the compiler the one that records what a row does.

mod one_lane;
mod probe;

use std::mem::MaybeUninit;
use std::panic::Location;

pub(crate) use one_lane::OneLane;
pub(crate) use probe::Probe;

use crate::Fault;
use crate::record::{At, Field};
use crate::scalar::{BinaryOp, CompareOp, Elementary, Primitive, UnaryOp};

/// Evaluates `$body` as one [`Arithmetic::step`].
macro_rules! step {
    ($cx:expr, $body:expr) => {
        $crate::kernel::domain::Arithmetic::step(
            $cx,
            #[inline(always)]
            move || $body,
        )
    };
}
pub(crate) use step;

/// A lifted function with its generic arguments.
#[derive(Clone, Copy, PartialEq)]
pub struct Function {
    pub(crate) name: &'static str,
    pub(super) place: &'static Location<'static>,
    pub(super) instance: &'static str,
}

/// Values, and the operations on them that have no effects.
pub trait Arithmetic: Sized {
    /// A `P` for each row in flight.
    type Reg<P: Primitive>: Copy;

    /// Whether a `usize` or an `isize` is kept as two [`halves`](Self::halves). It can then only be
    /// a literal or a uniform, be selected and be assigned.
    const SPLITS_SIZES: bool = false;

    /// Runs `step` in a function of its own, which has this domain's instruction set.
    ///
    /// The optimiser boils such a function down to an instruction or two, once, before it inlines
    /// it. Were the layers under each operation `#[inline(always)]` into the kernel instead, LLVM
    /// would copy them unoptimised, and take minutes over one kernel.
    ///
    /// `T` must not be a pair of scalars: LLVM does not inline across instruction sets what returns one.
    #[inline(always)]
    fn step<T>(&self, step: impl FnOnce() -> T) -> T {
        step()
    }

    fn literal<P: Primitive>(&self, value: P) -> Self::Reg<P>;
    fn unary<P: Primitive>(&self, op: UnaryOp, a: Self::Reg<P>) -> Self::Reg<P>;
    fn binary<P: Primitive>(&self, op: BinaryOp, a: Self::Reg<P>, b: Self::Reg<P>) -> Self::Reg<P>;
    fn compare<P: Primitive>(
        &self,
        op: CompareOp,
        a: Self::Reg<P>,
        b: Self::Reg<P>,
    ) -> Self::Reg<bool>;
    fn cast<P: Primitive, Q: Primitive>(&self, a: Self::Reg<P>) -> Self::Reg<Q>;
    /// Between a float and the unsigned integer of its size.
    fn bitcast<P: Primitive, Q: Primitive>(&self, a: Self::Reg<P>) -> Self::Reg<Q>;
    fn select<P: Primitive>(
        &self,
        test: Self::Reg<bool>,
        a: Self::Reg<P>,
        b: Self::Reg<P>,
    ) -> Self::Reg<P>;

    /// The low and the high half of a size.
    fn halves<P: Primitive>(&self, _size: Self::Reg<P>) -> [Self::Reg<u32>; 2] {
        unreachable!("this domain keeps sizes whole")
    }

    /// The inverse of [`halves`](Self::halves).
    fn joined<P: Primitive>(&self, _halves: [Self::Reg<u32>; 2]) -> Self::Reg<P> {
        unreachable!("this domain keeps sizes whole")
    }
}

/// Variables, control flow and the way to a kernel's arguments.
pub trait Domain: Arithmetic {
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
    /// The way to one argument.
    type Cursor: Copy;
    /// Where each row's index points in a lookup table.
    type Found;
    /// Where each row's record goes in a scatter or an append.
    type Places: Copy;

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

    /// The number of this row in the launch.
    fn row(&self) -> Self::Reg<u32>;
    /// The same, counted from the start of the batch if the launch is on a part of one.
    #[inline(always)]
    fn row_index(&self) -> Self::Reg<u32> {
        self.row()
    }
    /// Moves a cursor in a table of `T`s on to the next rows.
    #[inline(always)]
    fn advance<T>(_cursor: &mut Self::Cursor) {}
    /// A leaf of this row. `before` is from `layout::Columns`, and only SIMD lanes need it.
    fn load<P: Primitive>(&self, cursor: Self::Cursor, at: At, before: usize) -> Self::Reg<P>;
    /// Writes a leaf of this row, if the variable that it was loaded into is ever assigned to.
    fn store<P: Primitive>(&self, cursor: Self::Cursor, at: At, before: usize, value: Self::Reg<P>);
    /// A leaf of a uniform.
    fn uniform<P: Primitive>(&self, cursor: Self::Cursor, at: At) -> Self::Reg<P>;
    /// The length of a lookup table, a histogram or a table that is scattered to.
    fn len(&self, cursor: Self::Cursor) -> Self::Reg<u32>;
    /// Finds the rows of a lookup table that the live rows ask for, or `None` if it is empty. Any index is safe.
    fn find(&self, cursor: Self::Cursor, index: Self::Reg<u32>) -> Option<Self::Found>;
    /// As [`find`](Self::find), but only if several rows are in flight and all have one index that is
    /// in range, as in a loop over the whole table. A leaf then takes one load, not one for each row.
    #[inline(always)]
    fn find_shared(&self, _cursor: Self::Cursor, _index: Self::Reg<u32>) -> Option<Self::Found> {
        None
    }
    /// A leaf of the one row found.
    #[inline(always)]
    fn broadcast<P: Primitive>(
        &self,
        cursor: Self::Cursor,
        found: &Self::Found,
        at: At,
    ) -> Self::Reg<P> {
        self.gather::<P>(cursor, found, at)
    }
    /// Only if one row is in flight: the row `index` of a lookup table as a uniform, which may be in
    /// `spare`. It traps an index out of range.
    #[inline(always)]
    fn find_struct<T: Field>(
        &self,
        _cursor: Self::Cursor,
        _index: Self::Reg<u32>,
        _spare: &mut MaybeUninit<T>,
    ) -> Option<Self::Cursor> {
        None
    }
    /// As [`find`](Self::find), but only in a table whose layout makes that quick. It gives two
    /// numbers for each row, which only [`gather_quickly`](Self::gather_quickly) understands.
    #[inline(always)]
    fn find_quickly(
        &self,
        _cursor: Self::Cursor,
        _index: Self::Reg<u32>,
    ) -> Option<[Self::Reg<u32>; 2]> {
        None
    }
    /// A leaf of the rows that [`find_quickly`](Self::find_quickly) has found.
    #[inline(always)]
    fn gather_quickly<P: Primitive>(
        &self,
        _cursor: Self::Cursor,
        _found: [Self::Reg<u32>; 2],
        _at: At,
    ) -> Self::Reg<P> {
        self.literal(P::BLANK)
    }
    /// A leaf of the rows found.
    fn gather<P: Primitive>(
        &self,
        cursor: Self::Cursor,
        found: &Self::Found,
        at: At,
    ) -> Self::Reg<P>;

    /// Hands over a leaf of this row's part of a reduction, once the row has run.
    fn store_partial<P: Primitive>(&self, cursor: Self::Cursor, leaf: usize, value: Self::Reg<P>);
    /// Adds to a bin of a histogram, in the live rows. A bin out of range has been trapped.
    fn count(&self, cursor: Self::Cursor, bin: Self::Reg<u32>, weight: Self::Reg<u32>);
    /// Scatters a `T` to `index`, or else appends it, in the live rows. An index out of range has
    /// been trapped. `write` must [`put`](Self::put) every leaf.
    fn emit<T>(
        &self,
        cursor: Self::Cursor,
        index: Option<Self::Reg<u32>>,
        write: impl FnOnce(Self::Places),
    );
    /// Writes a leaf of a record that is being emitted.
    fn put<P: Primitive>(
        &self,
        cursor: Self::Cursor,
        places: Self::Places,
        at: At,
        value: Self::Reg<P>,
    );
}
