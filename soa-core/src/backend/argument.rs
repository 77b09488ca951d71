//! What a launch is given.

use arrayvec::ArrayVec;

use super::storage::Stored;
use crate::kernel::MOST_PARAMETERS;
use crate::record::RawValue;

/// One for each parameter of a kernel. They are on the stack, since a small launch takes less than an allocation.
pub(crate) type Arguments<'a, T> = ArrayVec<Argument<'a, T>, MOST_PARAMETERS>;

/// One argument of a launch. `T` is how a table is passed: on a device or on the host.
#[derive(Clone, Copy)]
pub enum Argument<'a, T> {
    /// For any parameter but a uniform.
    Table(T),
    /// For a uniform.
    Uniform(RawValue<'a>),
}

impl<'a, T> Argument<'a, T> {
    /// The table, unless this is a uniform.
    pub(crate) fn table(self) -> Option<T> {
        match self {
            Self::Table(table) => Some(table),
            Self::Uniform(_) => None,
        }
    }

    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Argument<'a, U> {
        match self {
            Self::Table(table) => Argument::Table(convert(table)),
            Self::Uniform(value) => Argument::Uniform(value),
        }
    }
}

/// A table, a list or a total in a driver's memory.
#[derive(Clone, Copy)]
pub(crate) struct BoundTable<'a> {
    /// For a list, all the rows that it has room for.
    pub rows: Stored<'a>,
    /// For a list, one `u32`: how many rows it holds.
    pub counter: Option<Stored<'a>>,
    /// Whether it is a list whose rows may arrive in any order.
    pub is_unordered: bool,
    /// For a list that is the items of jagged output, the `Offsets` of each row of the launch.
    pub offsets: Option<Stored<'a>>,
    /// For the slots of a row cache: the rows of the whole table, and an AoS table of `CachedRun`s.
    pub cache: Option<(u32, Stored<'a>)>,
}
