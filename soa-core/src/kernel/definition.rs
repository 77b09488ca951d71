//! A kernel with its types forgotten, as devices and benchmarks see it.

use std::any::TypeId;
use std::marker::PhantomData;
use std::sync::OnceLock;

use super::domain::Domain;
use super::domain::host_loop::{self, Constants, HostLoop};
use super::ir::{Pass, Recorder, Style, Terms};
use super::{Bindings, Contest, Parameter, Routine};
use crate::Error;
use crate::panics::expecting;
use crate::per_type::PerType;

/// What `#[kernel]` implements, for a hidden type of its own.
pub trait Definition: 'static {
    /// The function's name.
    const NAME: &'static str;
    /// The parameters' names.
    const PARAMETERS: &'static [&'static str];
    /// Whether it also has a [`RowIndex`](super::RowIndex), which is not among those.
    const TAKES_ROW_INDEX: bool;
    /// The parameters' kinds and types.
    type Bindings: Bindings;

    /// Calls the lifted twin.
    fn call<D: Domain>(cx: &D, values: &mut <Self::Bindings as Bindings>::Values<D>);
}

/// A method, so that its code goes with the kernel's module, as a `SimdTask`'s does.
trait Recordable: Definition {
    #[inline(never)]
    fn record(recorder: &Recorder, values: &mut <Self::Bindings as Bindings>::Values<Recorder>) {
        Self::call(recorder, values);
    }
}

impl<K: Definition> Recordable for K {}

/// One `#[kernel]` function, with its generic arguments filled in. There is one of each.
pub struct Kernel {
    pub(crate) name: &'static str,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) takes_row_index: bool,
    /// The name and the parameters' types, each with the bytes of its leaves. It tells the `f32` and
    /// `f64` of one function apart, and is the same in every build.
    pub(crate) signature: String,
    /// `Program::cost`.
    pub(crate) cost: usize,
    /// How many leaves of per-row tables a row loads, plus how many it stores.
    pub(crate) leaves_moved: usize,
    /// The bytes of those.
    pub(crate) bytes_moved: usize,
    /// `Program::rounds`, unless the order of the rows matters.
    pub(crate) rounds: Terms,
    /// For tables that stay in the caches near the core, and for larger ones.
    pub(crate) contests: [Contest; 2],
    pub(crate) host_loop: HostLoop,
    /// A hash of the constants that come from the user's functions, and what it was at the first use.
    constants: (fn() -> u64, u64),
    refusal: Option<String>,
    record: fn(Style, Pass) -> Routine,
    /// By style and then by pass, each recorded at its first use.
    routines: [[OnceLock<Routine>; 3]; 3],
}

impl Kernel {
    fn new(
        record: fn(Style, Pass) -> Routine,
        (parameters, takes_row_index): (usize, bool),
        (host_loop, constants): (HostLoop, fn() -> u64),
    ) -> Self {
        let exact = record(Style::Exact, Pass::Write);
        let refusal = exact.refusal.clone();
        // Only the recorder stops where functions call each other.
        let constants = (constants, if refusal.is_none() { expecting(constants) } else { 0 });
        let mut parameters = exact.parameters[..parameters].to_vec();
        // A GPU's pass over the rows reaches a total only through other tables.
        let totals = parameters.iter_mut().filter(|parameter| parameter.role.is_total());
        totals.flat_map(|total| &mut total.access).for_each(|leaf| leaf.written = true);
        let per_row = parameters.iter().filter(|parameter| parameter.role.is_per_row());
        let (mut leaves_moved, mut bytes_moved) = (0, 0);
        for (access, leaf) in per_row.flat_map(|p| p.access.iter().zip(p.schema.leaves())) {
            let moves = usize::from(access.loaded) + usize::from(access.written);
            leaves_moved += moves;
            bytes_moved += moves * leaf.ty().size();
        }
        let (name, cost, routines) = (exact.name, exact.program.cost(), Default::default());
        let keeps_order = takes_row_index || parameters.iter().any(|p| p.role.is_target());
        let rounds = if keeps_order { Terms::new() } else { exact.program.rounds() };
        let types = parameters.iter().map(|parameter| {
            let leaves = parameter.schema.leaves().iter();
            let bytes: usize = leaves.map(|leaf| leaf.ty().size()).sum();
            format!("{}: {bytes}", parameter.spelled_type())
        });
        let signature = format!("{name}({})", types.collect::<Vec<_>>().join(", "));
        let kernel = Self {
            name,
            parameters,
            takes_row_index,
            signature,
            cost,
            leaves_moved,
            bytes_moved,
            rounds,
            contests: Default::default(),
            host_loop,
            constants,
            refusal,
            record,
            routines,
        };
        kernel.routines[Style::Exact as usize][Pass::Write as usize].get_or_init(|| exact);
        kernel
    }

    /// Whether the kernel can run, and still means what it did when it was recorded.
    #[inline]
    pub(crate) fn check(&self) -> Result<(), Error> {
        let (constants, recorded) = self.constants;
        let reason = match &self.refusal {
            Some(refusal) => refusal,
            None if expecting(constants) == recorded => return Ok(()),
            None => {
                "calls a function with constant arguments whose result has changed; such a call is \
                 made once for all rows, so pass the value as a parameter, or keep it in a field"
            }
        };
        Err(Error::Unsupported { reason: format!("kernel `{}` {reason}", self.name) })
    }

    /// The first parameter that is passed row by row.
    pub(crate) fn leading_table(&self) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.role.is_per_row())
    }

    /// What a GPU runs for one pass over the rows.
    pub(crate) fn routine(&self, style: Style, pass: Pass) -> &Routine {
        self.routines[style as usize][pass as usize].get_or_init(|| {
            let routine = (self.record)(style, pass);
            assert!(routine.refusal.is_none() || self.refusal.is_some(), "{:?}", routine.refusal);
            routine
        })
    }
}

/// A kernel as a value, which `name::kernel()` returns.
///
/// `D` is a tuple of the kernel's arguments: a `Vec` for each table or list, and each uniform or
/// total itself.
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
    let record = |style, pass| {
        Routine::record::<K::Bindings>(K::NAME, K::PARAMETERS, style, pass, K::record)
    };
    let parameters = (K::PARAMETERS.len(), K::TAKES_ROW_INDEX);
    let new = || Kernel::new(record, parameters, (host_loop::run::<K>, K::constants));
    KernelHandle { kernel: KERNELS.get(TypeId::of::<K>(), new), arguments: PhantomData }
}
