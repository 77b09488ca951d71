//! A kernel with its types forgotten, as plans, devices and benchmarks see it.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::OnceLock;

use super::compiled::CompiledKernel;
use super::ir::{Style, Terms};
use super::parameter::Parameter;
use super::recorder::{Pass, Recorder};
use crate::Error;
use crate::kernel::{Bindings, Constants, Definition, Role};
use crate::panics::expecting;
use crate::stack::with_room;

/// The stack for a recording. Only that tells whether a kernel has large arrays, of which an
/// unoptimised build keeps dozens of copies.
const RECORDING_STACK: usize = if usize::BITS < 64 { 64 << 20 } else { 512 << 20 };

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
    /// The machine code that rustc has made of it, in a type that only the CPU backend knows.
    pub(crate) native: Box<dyn Any + Send + Sync>,
    /// A hash of the constants that come from the user's functions, and what it was at the first use.
    constants: (fn() -> u64, u64),
    refusal: Option<String>,
    /// `Program::stack`.
    stack: usize,
    record: fn(Style, Pass) -> CompiledKernel,
    /// By style and then by pass, each recorded at its first use.
    compiled: [[OnceLock<CompiledKernel>; 3]; 3],
}

impl Kernel {
    /// Records `K`. The caller is to set `native`.
    pub(crate) fn of<K: Definition>() -> Self {
        let record = |style, pass| {
            CompiledKernel::record::<K::Bindings>(
                K::NAME,
                (K::PARAMETERS, K::describe()),
                style,
                pass,
                K::record,
            )
        };
        Self::new(record, K::PARAMETERS.len(), K::TAKES_ROW_INDEX, K::constants)
    }

    fn new(
        record: fn(Style, Pass) -> CompiledKernel,
        parameters: usize,
        takes_row_index: bool,
        constants: fn() -> u64,
    ) -> Self {
        let (exact, recorded) = with_room(RECORDING_STACK, || {
            let exact = record(Style::Exact, Pass::Write);
            // Only the recorder stops where functions call each other.
            let recorded = if exact.refusal.is_none() { expecting(constants) } else { 0 };
            (exact, recorded)
        });
        let (name, refusal, stack) = (exact.name, exact.refusal.clone(), exact.program.stack);
        let constants = (constants, recorded);
        let mut parameters = exact.parameters[..parameters].to_vec();
        // A GPU's pass over the rows may reach these only through other tables.
        for Parameter { role, access, .. } in &mut parameters {
            let combines = matches!(role, Role::Combine(_));
            if combines || role.is_total() && role.is_accumulator() {
                for leaf in access {
                    (leaf.written, leaf.loaded) = (true, leaf.loaded || combines);
                }
            }
        }
        let types = parameters.iter().map(|parameter| {
            let leaves = parameter.schema.leaves().iter();
            let bytes: usize = leaves.map(|leaf| leaf.ty().size()).sum();
            format!("{}: {bytes}", parameter.spelled_type())
        });
        let signature = format!("{name}({})", types.collect::<Vec<_>>().join(", "));
        let (native, mut compiled) = (Box::new(()), <[[OnceLock<_>; 3]; 3]>::default());
        compiled[Style::Exact as usize][Pass::Write as usize] = exact.into();
        Self {
            name,
            parameters,
            takes_row_index,
            signature,
            native,
            constants,
            refusal,
            stack,
            record,
            compiled,
        }
    }

    /// Whether the kernel can run, and still means what it did when it was recorded.
    #[inline]
    pub(crate) fn check(&self) -> Result<(), Error> {
        let (constants, recorded) = self.constants;
        let reason = match &self.refusal {
            Some(refusal) => refusal,
            None if with_room(self.stack_for(0), || expecting(constants)) == recorded => {
                return Ok(());
            }
            None => {
                "calls a function with constant arguments whose result has changed; such a call is \
                 made once for all rows, so pass the value as a parameter, or keep it in a field"
            }
        };
        Err(Error::Unsupported { reason: format!("kernel `{}` {reason}", self.name) })
    }

    /// The stack that its large arrays may take in a run with this many `lanes`. A leaf takes 16 bytes
    /// in the recorder, up to 24 in the probe, which every run starts with, and up to 8 in each lane.
    #[inline]
    pub(crate) fn stack_for(&self, lanes: usize) -> usize {
        self.stack.saturating_mul(24 + 8 * lanes) / 16
    }

    /// The first parameter that is passed row by row.
    pub(crate) fn leading_table(&self) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.role.is_per_row())
    }

    /// `Program::rounds`, unless the order of the rows matters, or they change lists and so cannot
    /// run again after a fault.
    pub(crate) fn rounds(&self) -> Terms {
        let keeps_order =
            |p: &Parameter| p.role.is_accumulator() || (p.role == Role::ListMut && p.is_written());
        if self.takes_row_index || self.parameters.iter().any(keeps_order) {
            return Terms::new();
        }
        self.compiled(Style::Exact, Pass::Write).program.rounds()
    }

    /// What a GPU runs for one pass over the rows.
    pub(crate) fn compiled(&self, style: Style, pass: Pass) -> &CompiledKernel {
        self.compiled[style as usize][pass as usize].get_or_init(|| {
            let compiled = with_room(self.stack.saturating_mul(2), || (self.record)(style, pass));
            assert!(compiled.refusal.is_none() || self.refusal.is_some(), "{:?}", compiled.refusal);
            compiled
        })
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// A kernel as a value, which `name::kernel()` returns.
///
/// `D` is a tuple of the kernel's arguments: a `Vec` for each table or `Append`, a `Vec` of `Vec`s
/// for each slice, and each uniform or total itself.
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
