//! What a workload declares, and its launch on tables that the caller holds.

use super::{Call, Invocation, Parameter, RawCache, RawDeviceTable, RawTable, Role};
use crate::layout::Mapping;
use crate::stream::Ids;
use crate::workload::{Rng, Workload};
use crate::{AnyLayout, Device, Error, Leaf, Schema, backend};

/// What [`Workload::launch`] is given for one parameter.
#[non_exhaustive]
pub enum Argument<'a> {
    /// For a uniform: an AoS table of one row.
    Uniform(&'a RawTable),
    /// For a table in any layout, for a total in AoS, or for an `Append` from
    /// [`upload_list`](RawDeviceTable::upload_list).
    Table(&'a mut RawDeviceTable),
    /// For a `Rows` table, within [`Stream::run_raw`](crate::stream::Stream::run_raw).
    Cache(&'a RawCache),
}

/// These need the feature `inspect`. See the module [`raw`](crate::raw).
impl Workload {
    /// The line given to [`about`](Self::about).
    pub fn description(&self) -> &str {
        &self.about
    }

    /// Its parameters. In a chain, each has the role in which it first appears, and what all kernels
    /// do to its leaves.
    ///
    /// A pipeline's may have done to any leaf all that their types allow. Its first table is passed
    /// row by row, and so is each that it changes. Each table that it returns follows as an `Append`.
    pub fn parameters(&self) -> &[Parameter] {
        &self.chain.parameters
    }

    /// Whether it is a [pipeline](Self::pipeline).
    pub fn is_pipeline(&self) -> bool {
        self.wiring.is_some()
    }

    /// The launches and algorithms of a pipeline, in order, and none for a kernel or a chain. At the
    /// first call, the pipeline is run on the CPU with a few generated rows.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if that run fails.
    pub fn calls(&self) -> Result<&[Call], Error> {
        let calls = self.try_outline().map_or(Ok(&[][..]), |outline| Ok(&outline?.calls));
        calls.map_err(|why: &str| self.usage(format!("it cannot run on generated rows: {why}")))
    }

    /// Its [`parameters`](Self::parameters), and then the other tables that a pipeline has named.
    /// Those of a pipeline say what its [`calls`](Self::calls) do, and most algorithms count for all leaves.
    pub fn tables(&self) -> &[Parameter] {
        self.outline().map_or(self.parameters(), |outline| &outline.tables)
    }

    /// Its kernels, in the order in which they run. For a pipeline, those among its [`calls`](Self::calls).
    pub fn invocations(&self) -> &[Invocation] {
        self.outline().map_or(&self.chain.invocations, |outline| &outline.invocations)
    }

    /// The roles that its kernels give the parameter with this index, in order. In a pipeline it has
    /// only its own.
    pub fn roles(&self, index: usize) -> impl Iterator<Item = Role> {
        let own = self.parameters().get(index).filter(|_| self.is_pipeline());
        self.chain.roles(index).chain(own.map(|parameter| parameter.role))
    }

    /// The fields given to [`results`](Self::results).
    pub fn result_fields(&self) -> &[String] {
        &self.results
    }

    /// The tables given to [`prepare`](Self::prepare), if that has been called.
    pub fn prepared_tables(&self) -> Option<&[String]> {
        self.prepare.is_some().then_some(&self.prepared)
    }

    /// The ids given to [`indexed`](Self::indexed) for the parameter with this index.
    pub fn ids(&self, index: usize) -> impl Iterator<Item = &Ids> {
        self.indexed.iter().filter(move |&&(own, _)| own == index).map(|(_, ids)| ids)
    }

    /// The rows that [`generate`](Self::generate) makes when it is asked for `rows`.
    pub fn capped(&self, rows: usize) -> usize {
        rows.min(self.max_rows)
    }

    /// What the generator makes for no rows, before it is prepared. It has each total as it starts,
    /// with a histogram's bins. The only error is [`Error::OutOfMemory`].
    pub fn empty_tables(&self) -> Result<Vec<RawTable>, Error> {
        (self.generate)(0, &mut Rng::new(0))
    }

    /// Starts its kernels on `device`, with an argument for each parameter. [`Device::sync`] waits for them.
    /// If a kernel takes a list, this first waits, and downloads the offsets to check them.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if an argument does not suit its parameter, and then nothing is started. Also
    /// for a pipeline, which makes its own results, and so is [staged](super::Input::stage).
    /// Otherwise as a kernel's `::launch`.
    pub fn launch(&self, device: &Device, arguments: Vec<Argument<'_>>) -> Result<(), Error> {
        if self.is_pipeline() {
            return Err(self.usage("it is a pipeline; stage an `Input`, and launch that".into()));
        }
        self.check_fed()?;
        self.check_count(arguments.len())?;
        let mut locks = Vec::new();
        for (index, (parameter, argument)) in self.parameters().iter().zip(&arguments).enumerate() {
            let Parameter { name, role, .. } = *parameter;
            let (suits, table) = match argument {
                Argument::Uniform(value) => (role == Role::Uniform, (value.mapping(), value.len())),
                Argument::Table(table) => (
                    role != Role::Uniform && table.is_list() == (role == Role::Append),
                    (table.mapping(), table.len()),
                ),
                Argument::Cache(cache) => {
                    locks.push(cache.0.table_mut()?);
                    let slots = &locks[locks.len() - 1];
                    (self.roles(index).all(|role| role == Role::Lookup), (slots.mapping(), 0))
                }
            };
            if !suits {
                let spelled = parameter.spelled_type();
                return Err(
                    self.usage(format!("`{name}: {spelled}` takes another kind of argument"))
                );
            }
            self.check_table(parameter, table, role == Role::Uniform)?;
        }
        for [offsets, items] in self.chain.lists() {
            if let [Argument::Table(offsets), Argument::Table(all)] =
                [&arguments[offsets], &arguments[items]]
            {
                self.check_offsets(&offsets.download()?, items, all.len())?;
            }
        }
        let mut locks = locks.iter_mut();
        let all = arguments.into_iter().map(|argument| match argument {
            Argument::Uniform(value) => backend::Argument::Uniform(value.value(0)),
            Argument::Table(table) => backend::Argument::Table(table),
            Argument::Cache(_) => backend::Argument::Table(&mut **locks.next().expect("one each")),
        });
        self.chain.launch(device, &mut Vec::from_iter(all))
    }
}

impl RawDeviceTable {
    /// Replaces all rows with those of `table`, without allocating.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] for a list, or unless the two have one record, layout and length. Or a failure
    /// of the device.
    pub fn overwrite(&mut self, table: &RawTable) -> Result<(), Error> {
        if self.is_list() {
            return Err(Error::Usage {
                reason: "a list cannot be overwritten; upload another".into(),
            });
        }
        let [own, new] = [self.mapping(), table.mapping()].map(|m| (m.schema(), m.layout()));
        if own != new {
            let [own, new] =
                [own, new].map(|(record, layout)| format!("`{}` in {layout}", record.name()));
            return Err(Error::Usage {
                reason: format!("a table of {own} cannot take one of {new}"),
            });
        }
        self.write(table, &table.schema().choose_all())
    }
}

impl Parameter {
    /// The name of the leaf with this index, after the parameter's: `track.c[3]`. Panics if there is none.
    pub fn leaf_name(&self, leaf: usize) -> String {
        self.schema.leaves()[leaf].path_from(self.name)
    }
}

impl Leaf {
    /// Whether it has a `#[soa(default)]`. Needs the feature `inspect`.
    pub fn has_default(&self) -> bool {
        self.default.is_some() || self.is_absent_by_default
    }
}

/// A function from a row and the index of a leaf to its byte in a table with room for `rows` rows.
/// That panics if there is no such leaf.
///
/// # Errors
///
/// If the layout does not suit the record, or the table's size overflows.
pub fn byte_offsets(
    schema: &'static Schema,
    layout: &AnyLayout,
    rows: usize,
) -> Result<impl Fn(usize, usize) -> usize + use<>, Error> {
    let mapping = Mapping::checked(schema, layout, rows)?;
    Ok(move |row, leaf| mapping.offset(row, leaf))
}
