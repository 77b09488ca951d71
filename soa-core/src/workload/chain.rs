//! Several launches on one set of arguments.

use crate::backend::Argument;
use crate::compiler::{Kernel, Parameter};
use crate::device::RawDeviceTable;
use crate::kernel::Role;
use crate::{Device, Error, KernelHandle};

/// Kernels that run one after the other, for [`Workload::chain`](super::Workload::chain).
///
/// Parameters of one name are one argument: a table that one kernel takes as `&mut Scatter<T>` may be
/// the next one's `Rows<T>`. The chain's arguments are in the order in which they first appear.
#[derive(Clone)]
pub struct Chain {
    /// Each with the role in which it first appears, and with what all launches do to it.
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) invocations: Vec<Invocation>,
}

/// One kernel of a workload, with the arguments that the workload gives it.
#[derive(Clone)]
pub struct Invocation {
    pub(crate) kernel: &'static Kernel,
    /// For each of its parameters, the index of the chain's.
    pub(crate) arguments: Vec<usize>,
}

impl Chain {
    /// A chain that starts with `kernel`.
    pub fn new<D>(kernel: KernelHandle<D>) -> Self {
        Self { parameters: Vec::new(), invocations: Vec::new() }.then(kernel)
    }

    /// Adds a launch of `kernel`.
    ///
    /// # Panics
    ///
    /// If an earlier kernel has a parameter of the same name that cannot be the same argument. A list
    /// cannot become a table within a chain, since its length is not known until the chain has run.
    #[must_use]
    pub fn then<D>(mut self, KernelHandle { kernel, .. }: KernelHandle<D>) -> Self {
        let arguments = kernel.parameters.iter().map(|new| self.include(kernel, new)).collect();
        self.invocations.push(Invocation { kernel, arguments });
        self
    }

    fn include(&mut self, kernel: &Kernel, new: &Parameter) -> usize {
        let Some(index) = self.parameters.iter().position(|known| known.name == new.name) else {
            self.parameters.push(new.clone());
            return self.parameters.len() - 1;
        };
        let known = &mut self.parameters[index];
        assert!(
            known.schema == new.schema
                && (known.role == new.role
                    || is_table(known.role) && is_table(new.role)
                    || known.role.is_total() && known.role.total() == new.role.total()),
            "`{}` is {} in `{}`, and {} in an earlier kernel of the chain; rename one of them",
            new.name,
            new.spelled_type(),
            kernel.name,
            known.spelled_type(),
        );
        for (known_leaf, leaf) in known.access.iter_mut().zip(&new.access) {
            // An earlier launch may write only some rows, so what any launch reads must come with the input.
            known_leaf.read |= leaf.read;
            known_leaf.loaded |= leaf.loaded;
            known_leaf.written |= leaf.written;
        }
        index
    }

    /// For each list parameter of a kernel, the indices of its offsets and of its items.
    pub(crate) fn lists(&self) -> impl Iterator<Item = [usize; 2]> {
        self.invocations.iter().flat_map(|Invocation { kernel, arguments }| {
            let items =
                (1..arguments.len()).filter(|&nth| kernel.parameters[nth].role.is_list_items());
            items.map(|nth| [arguments[nth - 1], arguments[nth]])
        })
    }

    /// Starts each kernel in turn. There is an argument for each parameter, and the offsets of all
    /// [`lists`](Self::lists) have been checked. No kernel can name those, so none changes them.
    pub(crate) fn launch(
        &self,
        device: &Device,
        all: &mut [Argument<'_, &mut RawDeviceTable>],
    ) -> Result<(), Error> {
        for Invocation { kernel, arguments } in &self.invocations {
            let mut unused = Vec::from_iter(all.iter_mut().map(Some));
            let own = arguments.iter().map(|&index| {
                match unused[index].take().expect("a kernel's parameters differ in name") {
                    Argument::Table(table) => Argument::Table(&mut **table),
                    Argument::Uniform(value) => Argument::Uniform(*value),
                }
            });
            device.launch_exclusive(kernel, own)?;
        }
        Ok(())
    }
}

/// Whether the argument is a table of fixed length, passed row by row, indexed, or cut into lists.
pub(crate) fn is_table(role: Role) -> bool {
    role.is_per_row() || role.is_list_items() || role.is_indexed()
}

impl std::fmt::Debug for Chain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.invocations.iter().map(|one| one.kernel.name)).finish()
    }
}
