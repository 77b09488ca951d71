//! Adds the rows of one table to a list.

use std::any::TypeId;

use super::RawDeviceTable;
use crate::backend::{Algorithm, Excess, HostTable, Report};
use crate::compiler::Word;
use crate::compiler::builder::Programs;
use crate::compiler::ir::Stmt;
use crate::device::Usage;
use crate::kernel::Role;
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
use crate::plan::{Given, Operand, Plan};
use crate::scalar::isa::Isa;
use crate::table::{CopyPlan, Wanted};
use crate::{Error, Schema};

/// Takes the list, and then the rows for it.
struct Append {
    name: &'static str,
    schema: &'static Schema,
}

impl RawDeviceTable {
    /// Adds to this list those of `rows` that fit, and reports the others as the work of `name`.
    /// This does not wait.
    pub(in crate::device) fn append(
        &mut self,
        name: &'static str,
        rows: &Self,
    ) -> Result<(), Error> {
        let schema = self.schema();
        assert!(self.is_list() && rows.schema() == schema);
        self.own_counter()?;
        let tables = [(&*self, Usage::Appends(schema.name())), (rows, Usage::Reads)];
        // SAFETY: those are its tables, and the list and its counter are borrowed exclusively.
        unsafe { self.device.run_algorithm(&Append { name, schema }, &tables) }
    }
}

impl Algorithm for Append {
    fn name(&self) -> &'static str {
        self.name
    }

    unsafe fn run(&self, _: Isa, tables: &[HostTable<'_>]) -> Result<Option<Report>, Error> {
        let (list, counter) = (tables[0].room, tables[0].counter.expect("it is a list"));
        // SAFETY: the caller's promise.
        let (used, rows) = unsafe { (tables[0].rows().len, tables[1].rows()) };
        let fit = rows.len.min(list.len - used);
        let plan = CopyPlan::new(rows.mapping, list.mapping, |_| Wanted::Yes);
        // SAFETY: the caller's promise, and both tables have these rows.
        unsafe {
            plan.copy(rows.part(0, fit), list.part(used, fit));
            counter.write((used + fit) as u32);
        }
        let excess = Excess { list: 0, row: fit, count: (rows.len - fit) as u64 };
        Ok((fit < rows.len).then(|| Report::Full(vec![excess])))
    }

    #[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
    fn plan(&self, plan: &mut Plan, tables: &[Given]) {
        static PROGRAMS: Programs<TypeId> = Programs::new();
        let (&[list, rows], schema) = (tables, self.schema) else { unreachable!("it takes two") };
        let copy = PROGRAMS.get("append", plan.target, schema.id(), |b| {
            let (list, count) = (b.table("list", schema), b.table("count", Schema::of::<Word>()));
            b.parameters.borrow_mut()[list.parameter].role = Role::Append;
            let rows = b.own_table("rows", schema);
            b.when(b.row().lt(rows.len()), || {
                let used = count.load(0, 0).min(list.len());
                let fits = b.row().lt(list.len() - used);
                b.when(fits, || list.copy_row(used + b.row(), rows, b.row()));
                b.when(!fits, || b.push(Stmt::LeftOut(0)));
            });
        });
        let add = PROGRAMS.get("add_length", plan.target, schema.id(), |b| {
            let (capacity, count) = (b.uniform("capacity"), b.table("count", Schema::of::<Word>()));
            let used = count.load(0, 0).min(capacity);
            count.store(0, 0, used + b.table("rows", schema).len().min(capacity - used));
        });
        let (counter, capacity) = (Operand::Counter(0), Operand::Number(list.len as u32));
        plan.step(copy, rows.len, &[list.operand, counter, rows.operand]);
        plan.step(add, 1, &[capacity, counter, rows.operand]);
    }
}
