//! Several launches on one set of arguments.

use crate::backend::Argument;
use crate::compiler::{Access, Kernel, Parameter};
use crate::device::RawDeviceTable;
use crate::kernel::Role;
use crate::{Device, Error, KernelHandle};

/// Kernels that run one after the other, for [`Workload::chain`](super::Workload::chain).
///
/// Parameters of one name are one argument: a table that one kernel takes as `&mut Scatter<T>` may be
/// the next one's `Rows<T>`, and a list that one appends to may be the next one's rows. Parameters of
/// different names never are. The chain's arguments are in the order in which they first appear.
///
/// To pass tables explicitly, or to use algorithms, write a [pipeline](super::Workload::pipeline).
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
    /// If an earlier kernel has a parameter of the same name that cannot be the same argument, or if
    /// `kernel` would walk a list beside a table, whose length is fixed before the list's is known.
    #[must_use]
    pub fn then<D>(mut self, KernelHandle { kernel, .. }: KernelHandle<D>) -> Self {
        let arguments =
            Vec::from_iter(kernel.parameters.iter().map(|new| self.include(kernel, new)));
        let walked = kernel.parameters.iter().zip(&arguments).filter(|(p, _)| p.role.is_per_row());
        let (lists, tables): (Vec<_>, Vec<_>) =
            walked.map(|(_, &index)| &self.parameters[index]).partition(|p| p.role == Role::Append);
        if let ([list, ..], [table, ..]) = (&lists[..], &tables[..]) {
            panic!(
                "`{}` needs a row of `{}` for each row of the list `{}`, whose length is not known \
                 until the chain runs; use `Workload::pipeline`, and make that table with \
                 `Context::table_like`",
                kernel.name, table.name, list.name,
            );
        }
        self.invocations.push(Invocation { kernel, arguments });
        self
    }

    fn include(&mut self, kernel: &Kernel, new: &Parameter) -> usize {
        let Some(index) = self.parameters.iter().position(|known| known.name == new.name) else {
            self.parameters.push(new.clone());
            return self.parameters.len() - 1;
        };
        let known = &mut self.parameters[index];
        let can_be_it = match known.role {
            role if role == new.role => true,
            Role::Append => is_table(new.role) && !new.role.is_list_items(),
            role if role.is_total() => role.total() == new.role.total(),
            role => is_table(role) && is_table(new.role),
        };
        assert!(
            known.schema == new.schema && can_be_it,
            "`{}` is {} in `{}`, and {} in an earlier kernel of the chain, which cannot be one \
             argument; use `Workload::pipeline` to say what each kernel gets",
            new.name,
            new.spelled_type(),
            kernel.name,
            known.spelled_type(),
        );
        // An earlier launch may write only some rows, so what any launch reads must come with the
        // input. A list starts without rows.
        if known.role != Role::Append {
            merge(&mut known.access, &new.access);
        }
        index
    }

    /// Each list that no kernel reads, with each table of its record that only later kernels take,
    /// by their indices. Those two may have been meant to be one.
    pub(super) fn loose_ends(&self) -> impl Iterator<Item = [usize; 2]> {
        let first_use =
            |index| self.invocations.iter().position(|one| one.arguments.contains(&index));
        let all = self.parameters.iter().enumerate();
        let lists = all.clone().filter(|&(index, p)| {
            p.role == Role::Append && self.roles(index).all(|role| role == Role::Append)
        });
        lists.flat_map(move |(list, own)| {
            let tables = all.clone().filter(move |&(table, p)| {
                is_table(p.role) && p.schema == own.schema && first_use(table) > first_use(list)
            });
            tables.map(move |(table, _)| [list, table])
        })
    }

    /// The roles that the kernels give the parameter with this index, in order.
    pub(crate) fn roles(&self, index: usize) -> impl Iterator<Item = Role> {
        self.invocations.iter().filter_map(move |Invocation { kernel, arguments }| {
            Some(kernel.parameters[arguments.iter().position(|&own| own == index)?].role)
        })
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

/// Adds to `known` what another launch does to the same leaves.
pub(super) fn merge(known: &mut [Access], new: &[Access]) {
    for (known, new) in known.iter_mut().zip(new) {
        known.read |= new.read;
        known.loaded |= new.loaded;
        known.written |= new.written;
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
