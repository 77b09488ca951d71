//! A kernel with its types forgotten, as devices and benchmarks see it.

use std::any::TypeId;
use std::marker::PhantomData;

use super::Bindings;
use super::domain::Domain;
use super::domain::host_loop::{self, HostLoop};
use super::ir::{Program, Recorder};
use crate::per_type::PerType;
use crate::record::Schema;

/// What `#[kernel]` implements, for a hidden type of its own.
pub trait Definition: 'static {
    /// The function's name.
    const NAME: &'static str;
    /// The parameters' names.
    const PARAMETERS: &'static [&'static str];
    /// The parameters' kinds and types.
    type Bindings: Bindings;

    /// Calls the lifted twin.
    fn call<D: Domain>(cx: &D, values: &mut <Self::Bindings as Bindings>::Values<D>);
}

/// One `#[kernel]` function, with its generic arguments filled in. There is one of each, so its
/// address identifies it.
pub struct Kernel {
    pub(crate) name: &'static str,
    pub(crate) parameters: Vec<Parameter>,
    /// What one row does.
    pub(crate) program: Program,
    /// [`Program::cost`].
    pub(crate) cost: usize,
    /// How many leaves of per-row tables a row loads, plus how many it stores.
    pub(crate) leaves_moved: usize,
    pub(crate) host_loop: HostLoop,
}

impl Kernel {
    fn new<K: Definition>() -> Self {
        let (recorder, ports) = (Recorder::new(), std::array::from_fn(|parameter| parameter));
        let mut values = K::Bindings::bind(&recorder, &ports, K::PARAMETERS);
        K::call(&recorder, &mut values);
        K::Bindings::store(&recorder, &ports, &mut values, &host_loop::probe::<K>());
        let types = K::Bindings::describe();
        Self::assemble(K::NAME, K::PARAMETERS, types, recorder.finish(), host_loop::run::<K>)
    }

    fn assemble(
        name: &'static str,
        names: &[&'static str],
        types: Vec<(Role, &'static Schema)>,
        program: Program,
        host_loop: HostLoop,
    ) -> Self {
        let parameter = |(&name, (role, schema)): (_, (_, &'static Schema))| Parameter {
            name,
            role,
            schema,
            access: vec![Access::default(); schema.leaves().len()],
        };
        let mut parameters: Vec<_> = names.iter().zip(types).map(parameter).collect();
        program.find_access(&mut parameters);
        let per_row = parameters.iter().filter(|parameter| parameter.role.is_per_row());
        let leaves = per_row.flat_map(|parameter| &parameter.access);
        let leaves_moved =
            leaves.map(|leaf| usize::from(leaf.loaded) + usize::from(leaf.written)).sum();
        Self { name, parameters, cost: program.cost(), leaves_moved, program, host_loop }
    }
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

impl Parameter {
    /// The indices of the leaves whose access passes `test`.
    pub(crate) fn leaves(&self, test: impl Fn(Access) -> bool) -> impl Iterator<Item = usize> {
        (0..self.access.len()).filter(move |&leaf| test(self.access[leaf]))
    }
}

impl Role {
    /// Whether the table has one row for each row of the launch.
    pub(crate) const fn is_per_row(self) -> bool {
        matches!(self, Self::Row | Self::RowMut)
    }
}

/// A kernel as a value, which `name::kernel()` returns.
///
/// `D` is a tuple of the kernel's arguments: a `Vec` for each table, and each uniform itself.
pub struct KernelHandle<D> {
    pub(crate) kernel: &'static Kernel,
    pub(crate) arguments: PhantomData<fn() -> D>,
}

impl<D> Copy for KernelHandle<D> {}

impl<D> Clone for KernelHandle<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D> std::fmt::Debug for KernelHandle<D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("KernelHandle").field(&self.kernel.name).finish()
    }
}

/// The kernel `K`, which is recorded at its first use.
pub fn handle<K: Definition, D>() -> KernelHandle<D> {
    static KERNELS: PerType<Kernel> = PerType::new();
    KernelHandle {
        kernel: KERNELS.get(TypeId::of::<K>(), Kernel::new::<K>),
        arguments: PhantomData,
    }
}
