//! Starting a kernel on a device: the checks, the launch shape, and the records of faults and times.

use super::arguments::{check_launch_on_lists, wrong};
use super::faults::{Effect, Use};
use super::{Device, RawDeviceTable};
use crate::Error;
use crate::backend::{Argument, Arguments, LaunchOptions};
use crate::compiler::Kernel;
use crate::kernel::Role;

impl Device {
    /// As [`launch`](Self::launch), for a caller that holds all tables exclusively.
    pub(crate) fn launch_exclusive<'a>(
        &self,
        kernel: &'static Kernel,
        arguments: impl Iterator<Item = Argument<'a, &'a mut RawDeviceTable>>,
    ) -> Result<(), Error> {
        let arguments = Arguments::from_iter(arguments.map(|one| one.map(|table| &*table)));
        // SAFETY: each table was borrowed exclusively.
        unsafe { self.launch(kernel, &arguments) }
    }

    /// Checks the arguments and starts `kernel`.
    ///
    /// # Safety
    ///
    /// Each table that the kernel takes as `&mut` is borrowed exclusively by the caller. The offsets
    /// of each list parameter are those of a `Lists` with its items.
    pub(crate) unsafe fn launch(
        &self,
        kernel: &'static Kernel,
        arguments: &[Argument<'_, &RawDeviceTable>],
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_with_offsets(kernel, arguments, &[]) }
    }

    /// The most rows that the launch can have, unless it has nothing to do.
    pub(super) fn check_arguments(
        &self,
        kernel: &Kernel,
        arguments: &[Argument<'_, &RawDeviceTable>],
    ) -> Result<Option<usize>, Error> {
        let mut walks_list = false;
        for (parameter, argument) in kernel.parameters.iter().zip(arguments) {
            let Argument::Table(table) = argument else { continue };
            walks_list |= table.is_list() && parameter.role.is_per_row();
            if table.is_view() && u32::try_from(table.end()).is_err() {
                let (name, most) = (parameter.name, u32::MAX);
                return Err(wrong(kernel, format!("the view `{name}` must end by row {most}")));
            }
            let writes =
                !matches!(parameter.role, Role::Row | Role::Lookup | Role::List | Role::Read(_));
            if !self.shares_tables_with(table.device()) && !self.shares_memory_with(table.device())
            {
                let (name, home, here) = (parameter.name, table.device().info(), self.info());
                return Err(wrong(
                    kernel,
                    format!(
                        "`{name}` was uploaded through another `Device` ({home}) than the one \
                         launched on ({here}); upload it through this one"
                    ),
                ));
            }
            if let Some(obstacle) = self.queue_obstacle(table, writes) {
                return Err(wrong(kernel, format!("`{}` {obstacle}", parameter.name)));
            }
            self.order_use(table, writes)?;
        }
        let describe = |table: &&RawDeviceTable| (table.schema(), table.len());
        let rows = check_launch_on_lists(kernel, arguments, describe, |table| table.is_list())?;
        Ok((rows > 0 || walks_list).then_some(rows))
    }

    /// As [`launch`](Self::launch). Each of `offsets` gets the range of what each row appends to the
    /// parameter with that index.
    ///
    /// # Safety
    ///
    /// As for that. Each is a table of `Offsets` that nothing else uses, with room for all rows, and
    /// its parameter's argument is an empty list.
    pub(super) unsafe fn launch_with_offsets(
        &self,
        kernel: &'static Kernel,
        arguments: &[Argument<'_, &RawDeviceTable>],
        offsets: &[(usize, &RawDeviceTable)],
    ) -> Result<(), Error> {
        self.trace_launch(kernel, arguments);
        let Some(rows) = self.check_arguments(kernel, arguments)? else { return Ok(()) };
        let mut copies = Vec::new();
        for (index, (parameter, argument)) in kernel.parameters.iter().zip(arguments).enumerate() {
            if let Argument::Table(table) = argument
                && parameter.role.only_reads_rows()
                && let Some(copy) = table.copy_to_read(self)?
            {
                copies.push((index, copy));
            }
        }
        let shape = self.tuning.as_ref().and_then(|tuning| {
            let leading = kernel.leading_table()?;
            let mapping = match copies.iter().find(|(index, _)| *index == leading) {
                Some((_, copy)) => &copy.segmentation.mapping,
                None => arguments[leading].table()?.mapping(),
            };
            tuning.shape_of(kernel, mapping.layout(), self.math, rows)
        });
        let (math, shape, first_row) = (self.math, shape.unwrap_or_default(), self.first_row);
        let bound = arguments.iter().map(|argument| argument.map(RawDeviceTable::bound));
        let mut bound = Arguments::from_iter(bound);
        for (index, copy) in &copies {
            if let Argument::Table(table) = &mut bound[*index] {
                table.rows = copy.rows(table.rows.len);
            }
        }
        for &(index, offsets) in offsets {
            if let Argument::Table(items) = &mut bound[index] {
                items.offsets = Some(offsets.stored());
            }
        }
        self.ledger.make_room(&*self.driver)?;
        let outcome = self.with_timing(kernel.name, |is_timed| {
            let options = LaunchOptions { math, shape, is_timed, first_row };
            // SAFETY: checked above, and the caller's promise.
            unsafe { self.driver.launch(kernel, options, rows, &bound) }
        })?;
        let tables = kernel.parameters.iter().zip(arguments);
        let tables =
            tables.filter_map(|(parameter, argument)| Some((parameter, argument.table()?)));
        if outcome.is_some() || !self.ledger.is_clear(tables.clone().map(|(_, t)| &t.history)) {
            let uses = tables.map(|(parameter, t)| t.use_as(parameter));
            let made = offsets.iter().map(|(_, table)| table.history.clone());
            let made = made.map(|history| Use { history, reads: false, effect: Effect::Changes });
            self.ledger.record(kernel.name, outcome, uses.chain(made).collect());
        }
        Ok(())
    }
}
