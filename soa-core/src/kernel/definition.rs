//! A kernel with its types forgotten, as devices and benchmarks see it.

use super::ir::Program;
use crate::record::Schema;

/// One `#[kernel]` function, with its generic arguments filled in. There is one of each, so its
/// address identifies it.
pub struct Kernel {
    pub(crate) name: &'static str,
    pub(crate) parameters: Vec<Parameter>,
    /// What one row does.
    pub(crate) program: Program,
}

/// One parameter of a kernel.
#[derive(Debug)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) role: Role,
    pub(crate) schema: &'static Schema,
    /// What the kernel does with each leaf.
    pub(crate) access: Vec<Access>,
}

/// What the caller passes for a parameter, and what a row sees of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `&T`: its row of a table.
    Row,
    /// `&mut T`: its row of a table, which it may change.
    RowMut,
    /// `Rows<T>`: a whole table.
    Lookup,
    /// A value, the same for every row.
    Uniform,
}

/// What a kernel does with one leaf of a parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Access {
    /// Some result is computed from the value that the leaf had before.
    pub read: bool,
    /// The leaf is fetched: it is read, or some rows store it back unchanged.
    pub loaded: bool,
    /// The leaf is stored.
    pub written: bool,
}

impl Role {
    /// Whether the table has one row for each row of the launch.
    pub(crate) fn is_per_row(self) -> bool {
        matches!(self, Self::Row | Self::RowMut)
    }
}

/// A kernel as a value, which `name::kernel()` returns.
///
/// `D` is a tuple of the kernel's arguments: a `Vec` for each table, and each uniform itself.
pub struct KernelHandle<D> {
    pub(crate) kernel: &'static Kernel,
    pub(crate) arguments: std::marker::PhantomData<fn() -> D>,
}
