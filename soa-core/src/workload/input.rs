//! The arguments of one launch, on the host.

use std::fmt;

use super::chain::{Invocation, is_table};
use super::originals::Originals;
use super::{Rng, Workload};
use crate::backend::Argument;
use crate::compiler::Parameter;
use crate::device::check_launch;
use crate::kernel::Role;
use crate::kernel::accumulators::wanted_rows;
use crate::layout::Mapping;
use crate::table::RawTable;
use crate::{AnyLayout, Error, Offsets};

/// The arguments of a [`Workload`] on the host, prepared and known to go together.
pub struct Input<'a> {
    pub(crate) workload: &'a Workload,
    /// An AoS table for each parameter. A uniform has one row.
    tables: Vec<RawTable>,
    rows: usize,
    pub(super) originals: Originals,
}

impl<'a> Input<'a> {
    /// Takes an AoS table for each parameter, and lets the workload [prepare](Workload::prepare)
    /// them. That of a uniform, a sum, a minimum or a maximum has one row. A slice is two
    /// parameters: the [`Offsets`] of its lists, and then their items.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if the tables are not those, or the workload refuses them, and
    /// [`Error::Arguments`] if their lengths do not go together.
    pub fn new(workload: &'a Workload, tables: Vec<RawTable>) -> Result<Self, Error> {
        workload.check_fed()?;
        Self::prepared(workload, tables)
    }

    fn prepared(workload: &'a Workload, mut tables: Vec<RawTable>) -> Result<Self, Error> {
        workload.check_count(tables.len())?;
        for (parameter, table) in workload.chain.parameters.iter().zip(&tables) {
            workload.check_table(parameter, (table.mapping(), table.len()), true)?;
        }
        let check_lists = |tables: &[RawTable]| {
            workload.lists().try_for_each(|[offsets, items]| {
                workload.check_offsets(&tables[offsets], items, tables[items].len())
            })
        };
        check_lists(&tables)?;
        if let Some(prepare) = &workload.prepare {
            tables = prepare(workload, tables)?;
            check_lists(&tables)?;
        }
        let all = workload.chain.parameters.iter().zip(&tables);
        let mut returned = all.clone().enumerate().filter(|&(nth, _)| workload.is_returned(nth));
        if let Some((_, (result, _))) = returned.rfind(|(_, (_, table))| !table.is_empty()) {
            let name = result.name;
            return Err(workload.usage(format!("it returns `{name}`, so that takes no rows")));
        }
        let rows = all.clone().find(|(p, _)| p.role.is_per_row()).map_or(0, |(_, t)| t.len());
        for Invocation { kernel, arguments } in &workload.chain.invocations {
            let argument = |(parameter, &index): (&Parameter, &usize)| match parameter.role {
                Role::Uniform => Argument::Uniform(tables[index].value(0)),
                _ => Argument::Table(&tables[index]),
            };
            let arguments = kernel.parameters.iter().zip(arguments).map(argument);
            check_launch(kernel, &Vec::from_iter(arguments), |t| (t.schema(), t.len()))?;
        }
        Ok(Self { workload, tables, rows, originals: Originals::default() })
    }

    /// The rows of the first launch, or of a pipeline's first table.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Each parameter, with its table.
    pub fn arguments(&self) -> impl Iterator<Item = (&Parameter, &RawTable)> {
        self.workload.chain.parameters.iter().zip(&self.tables)
    }

    /// The table of each parameter.
    pub fn into_tables(self) -> Vec<RawTable> {
        self.tables
    }
}

impl Workload {
    /// Makes an input of `rows` rows, or [fewer](Self::max_rows). The same seed gives the same input.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if a launch cannot take so many rows, and [`Error::OutOfMemory`] if the
    /// host cannot hold them.
    #[cfg_attr(not(feature = "inspect"), doc(hidden))]
    pub fn generate(&self, rows: usize, seed: u64) -> Result<Input<'_>, Error> {
        let rows = rows.min(self.max_rows);
        if u32::try_from(rows).is_err() {
            let reason = format!("{rows} rows are too many: a launch takes at most {}", u32::MAX);
            return Err(Error::Usage { reason });
        }
        // A generator collects into `Vec`s, which end the process when they get no memory.
        let bytes = rows.saturating_mul(self.row_size());
        Vec::<u8>::new().try_reserve_exact(bytes).map_err(|_| {
            Error::out_of_host_memory(format!(
                "{rows} rows for `{}` need {bytes} bytes",
                self.name()
            ))
        })?;
        Input::new(self, (self.generate)(rows, &mut Rng::new(seed))?)
    }

    /// The bytes that one row takes in all tables together, as structs. For tables that are not
    /// passed row by row, that is how much a generated input grows with each row. The tables that a
    /// pipeline makes count too.
    #[cfg_attr(not(feature = "inspect"), doc(hidden))]
    pub fn row_size(&self) -> usize {
        const SAMPLE: usize = 512;
        let shared_bytes = |rows: usize| {
            let input =
                (self.generate)(rows, &mut Rng::new(0)).and_then(|tables| Input::new(self, tables));
            let tables = input.iter().flat_map(Input::arguments);
            let shared = tables.filter(|(parameter, _)| !parameter.role.is_per_row());
            shared.map(|(parameter, table)| parameter.schema.size() * table.len()).sum::<usize>()
        };
        *self.row_size.get_or_init(|| {
            let per_row = self.chain.parameters.iter().filter(|p| p.role.is_per_row());
            let is_shared = |p: &Parameter| is_table(p.role) && !p.role.is_per_row();
            let growth = if self.chain.parameters.iter().any(is_shared) {
                shared_bytes(self.max_rows.min(2 * SAMPLE))
                    .saturating_sub(shared_bytes(self.max_rows.min(SAMPLE)))
            } else {
                0
            };
            per_row.map(|parameter| parameter.schema.size()).sum::<usize>() + growth / SAMPLE
        }) + self.outline().map_or(0, |outline| outline.made_row_size)
    }

    /// Refuses a chain in which a list and the table that it was to feed have different names. The
    /// generator leaves that table empty, so its kernel would do nothing.
    pub(crate) fn check_fed(&self) -> Result<(), Error> {
        const SAMPLE: usize = 4096;
        let find = || {
            let mut ends = self.chain.loose_ends().peekable();
            ends.peek()?;
            let tables = (self.generate)(self.max_rows.min(SAMPLE), &mut Rng::new(0)).ok()?;
            let sample = Input::prepared(self, tables).ok().filter(|sample| sample.rows > 0)?;
            let ends = ends.find(|&[_, table]| sample.tables[table].is_empty())?;
            let [list, table] = ends.map(|index| self.chain.parameters[index].name);
            Some(format!(
                "its table `{table}` never has a row, and no kernel reads its list `{list}`; to \
                 feed the one from the other, give them one name, or use `Workload::pipeline`"
            ))
        };
        self.unfed.get_or_init(find).clone().map_or(Ok(()), |reason| Err(self.usage(reason)))
    }

    pub(crate) fn check_count(&self, arguments: usize) -> Result<(), Error> {
        match self.chain.parameters.len() {
            count if count == arguments => Ok(()),
            count => Err(self.usage(format!("it takes {count} arguments, and not {arguments}"))),
        }
    }

    /// Whether `offsets` cut the parameter `items`, a table of `len` rows, into lists. Kernels rely on that.
    pub(crate) fn check_offsets(
        &self,
        offsets: &RawTable,
        items: usize,
        len: usize,
    ) -> Result<(), Error> {
        Offsets::check(offsets.to_vec(), len).map_err(|reason| {
            self.usage(format!("in `{}`, {reason}", self.chain.parameters[items].name))
        })
    }

    /// Whether a table with this mapping and length can stand for `parameter`.
    pub(crate) fn check_table(
        &self,
        parameter: &Parameter,
        (mapping, len): (&Mapping, usize),
        is_on_host: bool,
    ) -> Result<(), Error> {
        let Parameter { name, role, schema, .. } = *parameter;
        let needed = if mapping.schema() != schema {
            format!("of `{}`, and not of `{}`", schema.name(), mapping.schema().name())
        } else if (is_on_host || role.is_total()) && *mapping.layout() != AnyLayout::Aos {
            format!("in aos, and not in {}", mapping.layout())
        } else if role == Role::Uniform && len != 1 {
            format!("of one row, and not of {len}")
        } else if let Some(wanted) = role.total().and_then(|kind| wanted_rows(kind, len)) {
            format!("of {wanted}, and not of {len}")
        } else {
            return Ok(());
        };
        Err(self.usage(format!("`{name}` needs a table {needed}")))
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows for `{}`", self.rows, self.workload.name())
    }
}
