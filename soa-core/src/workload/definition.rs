//! A kernel together with its generator and its check.

use std::fmt;
use std::sync::OnceLock;

use super::wiring::Wiring;
use super::{Arguments, Chain, Mismatch, PipelineFn, Rng};
use crate::kernel::Role;
use crate::table::RawTable;
use crate::{Error, KernelHandle};

type Generate = dyn Fn(usize, &mut Rng) -> Result<Vec<RawTable>, Error> + Send + Sync;
type Prepare = dyn Fn(&Workload, Vec<RawTable>) -> Result<Vec<RawTable>, Error> + Send + Sync;
type Check = dyn Fn(&[&RawTable], &[&RawTable]) -> Result<(), Mismatch> + Send + Sync;

/// A kernel or a pipeline, a generator of realistic input for it, and a check of its result.
pub struct Workload {
    name: String,
    pub(crate) about: String,
    /// For a pipeline, it has only the parameters.
    pub(crate) chain: Chain,
    pub(crate) wiring: Option<Wiring>,
    /// Why the chain is refused, if it has a table that was meant to be one of its lists.
    pub(super) unfed: OnceLock<Option<String>>,
    pub(crate) results: Vec<String>,
    /// The indices of the parameters that are the same for all events.
    pub(super) constant: Vec<usize>,
    pub(crate) max_rows: usize,
    pub(crate) row_size: OnceLock<usize>,
    pub(crate) generate: Box<Generate>,
    /// The parameters that `prepare` fills.
    pub(crate) prepared: Vec<String>,
    /// The tables that need not fit in memory, and the fields that say which of their rows are read.
    #[cfg(feature = "stream")]
    pub(crate) indexed: Vec<(usize, crate::stream::Ids)>,
    pub(crate) prepare: Option<Box<Prepare>>,
    pub(super) check: Box<Check>,
}

impl Workload {
    /// Describes `kernel`, which is `name::kernel()` of a `#[kernel]` function.
    ///
    /// `generate` makes arguments with the given number of rows in each per-row table. `check` gets
    /// the arguments as they were before and after one launch, and names the first wrong value. It
    /// need not look at fields that the kernel never assigns: those are compared for it.
    pub fn new<D: Arguments>(
        name: impl Into<String>,
        kernel: KernelHandle<D>,
        generate: impl Fn(usize, &mut Rng) -> D + Send + Sync + 'static,
        check: impl Fn(&D, &D) -> Result<(), Mismatch> + Send + Sync + 'static,
    ) -> Self {
        Self::chain(name, Chain::new(kernel), generate, check)
    }

    /// As [`new`](Self::new), for several launches that are timed and checked as one.
    ///
    /// # Panics
    ///
    /// If `D` is not the chain's arguments, in the order in which they first appear.
    pub fn chain<D: Arguments>(
        name: impl Into<String>,
        chain: Chain,
        generate: impl Fn(usize, &mut Rng) -> D + Send + Sync + 'static,
        check: impl Fn(&D, &D) -> Result<(), Mismatch> + Send + Sync + 'static,
    ) -> Self {
        assert_arguments::<D>(&chain);
        Self {
            name: name.into(),
            about: String::new(),
            chain,
            wiring: None,
            unfed: OnceLock::new(),
            results: Vec::new(),
            constant: Vec::new(),
            max_rows: usize::MAX,
            row_size: OnceLock::new(),
            prepared: Vec::new(),
            #[cfg(feature = "stream")]
            indexed: Vec::new(),
            prepare: None,
            generate: Box::new(move |rows, rng| generate(rows, rng).to_tables()),
            check: Box::new(move |before, after| {
                check(&D::from_tables(before), &D::from_tables(after))
            }),
        }
    }

    /// Describes a pipeline: a `function` that starts any launches and algorithms, which are timed
    /// and checked as one. [`PipelineFn`] says what it can take and return, and its
    /// [`Context`](super::Context) makes its tables.
    ///
    /// `names` has one for each argument after the context, and then one for each result. `D` is
    /// all of those too, and `generate` leaves the results empty. The first table gives the rows.
    ///
    /// ```
    /// use soa_core::prelude::*;
    /// use soa_core::workload::{Context, Mismatch, Workload};
    /// use soa_core::{AnyLayout, Error};
    ///
    /// #[derive(Clone, Copy, PartialEq, Record)]
    /// struct Muon { pt: f32 }
    ///
    /// #[kernel]
    /// fn select(muon: &Muon, min_pt: f32, selected: &mut Append<Muon>) {
    ///     if muon.pt > min_pt {
    ///         selected.push(*muon);
    ///     }
    /// }
    ///
    /// fn hard_muons(
    ///     cx: &Context,
    ///     muons: &DeviceTable<Muon, AnyLayout>,
    ///     min_pt: f32,
    /// ) -> Result<DeviceList<Muon, AnyLayout>, Error> {
    ///     let mut hard = cx.list("hard", muons.len() / 10)?;
    ///     select::launch(cx.device(), muons, min_pt, &mut hard)?;
    ///     Ok(hard)
    /// }
    ///
    /// type Data = (Vec<Muon>, f32, Vec<Muon>);
    ///
    /// let workload = Workload::pipeline(
    ///     "hard_muons",
    ///     hard_muons,
    ///     &["muons", "min_pt", "hard"],
    ///     |rows, rng| ((0..rows).map(|_| Muon { pt: rng.below(50) as f32 }).collect(), 20.0, vec![]),
    ///     |(muons, min_pt, _): &Data, (.., hard): &Data| {
    ///         let is_right = muons.iter().filter(|muon| muon.pt > *min_pt).eq(hard);
    ///         is_right.then_some(()).ok_or(Mismatch::new(0, "hard", "other muons", "the hard ones"))
    ///     },
    /// );
    /// workload.verify(&Device::open("cpu")?, &AnyLayout::Aos, 1000)?;
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If `names` or `D` are not the function's arguments and results, or a name occurs twice.
    pub fn pipeline<D: Arguments, Signature: 'static>(
        name: impl Into<String>,
        function: impl PipelineFn<Signature>,
        names: &[&'static str],
        generate: impl Fn(usize, &mut Rng) -> D + Send + Sync + 'static,
        check: impl Fn(&D, &D) -> Result<(), Mismatch> + Send + Sync + 'static,
    ) -> Self {
        let (wiring, parameters) = Wiring::new(function, names);
        let chain = Chain { parameters, invocations: Vec::new() };
        Self { wiring: Some(wiring), ..Self::chain(name, chain, generate, check) }
    }

    /// Says in one line what the kernel does.
    #[must_use]
    pub fn about(mut self, line: impl Into<String>) -> Self {
        self.about = line.into();
        self
    }

    /// Names the fields that only hold results, such as `ok`. They are never taken from a file.
    ///
    /// A name that several parameters have is qualified: `track.ok`.
    #[must_use]
    pub fn results(mut self, fields: &[&str]) -> Self {
        self.results = fields.iter().map(|&field| field.to_owned()).collect();
        self
    }

    /// Names the `tables` of a pipeline that are the same for all events, such as a detector's
    /// geometry. With events in flight, they are uploaded once, and not with each event.
    ///
    /// # Panics
    ///
    /// If one of `tables` is not a table that the workload takes and only reads.
    #[must_use]
    pub fn constant(mut self, tables: &[&str]) -> Self {
        for table in tables {
            let index = self.chain.parameters.iter().position(|p| {
                p.name == *table && matches!(p.role, Role::Row | Role::Lookup | Role::List)
            });
            let index = index.unwrap_or_else(|| {
                panic!("`{}` takes no table `{table}` that it only reads", self.name)
            });
            let offsets = self.lists().find(|&[_, items]| items == index).map(|[own, _]| own);
            self.constant.extend(offsets.into_iter().chain([index]));
        }
        self
    }

    /// Has `prepare` complete each input on the host, before any timing: also one from files, and
    /// again once a field of it has been set. It may refuse the input, with a reason.
    ///
    /// `tables` are the parameters that it fills, such as an index of another table. They need no
    /// file, are empty without one, and are no results.
    ///
    /// # Panics
    ///
    /// If `D` is not the kernel's arguments, or one of `tables` is no parameter.
    #[must_use]
    pub fn prepare<D: Arguments>(
        mut self,
        tables: &[&str],
        prepare: impl Fn(&mut D) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        assert_arguments::<D>(&self.chain);
        for table in tables {
            assert!(
                self.chain.parameters.iter().any(|parameter| parameter.name == *table),
                "`{}` has no parameter `{table}`",
                self.name
            );
        }
        self.prepared = tables.iter().map(|&table| table.to_owned()).collect();
        self.prepare = Some(Box::new(move |workload, tables| {
            let mut arguments = D::from_tables(&Vec::from_iter(&tables));
            // The rows would otherwise be held three times.
            drop(tables);
            prepare(&mut arguments).map_err(|reason| workload.usage(reason))?;
            arguments.to_tables()
        }));
        self
    }

    /// Says that the kernel reads only those rows of `table`, a `Rows` parameter, that `ids` name.
    /// In batches, `soa-bench apply` then keeps it in a [`RowCache`](crate::stream::RowCache). Needs the feature `stream`.
    ///
    /// # Panics
    ///
    /// If `table` is no such parameter.
    #[cfg(feature = "stream")]
    #[must_use]
    pub fn indexed(mut self, table: &str, ids: crate::stream::Ids) -> Self {
        let index =
            self.chain.parameters.iter().position(|p| p.name == table && p.role == Role::Lookup);
        self.indexed.push((
            index.unwrap_or_else(|| panic!("`{}` has no `Rows` parameter `{table}`", self.name)),
            ids,
        ));
        self
    }

    /// Caps the rows that the generator is asked for, for a kernel whose cost grows faster than they do.
    #[must_use]
    pub fn max_rows(mut self, rows: usize) -> Self {
        self.max_rows = rows;
        self
    }

    /// The name given to [`new`](Self::new).
    pub fn name(&self) -> &str {
        &self.name
    }

    /// For each jagged table among its parameters, the indices of its offsets and of its items.
    pub(crate) fn lists(&self) -> impl Iterator<Item = [usize; 2]> {
        self.chain.lists().chain(self.wiring.iter().flat_map(|wiring| wiring.lists.clone()))
    }

    /// Whether the parameter with this index is what a pipeline returns.
    pub(crate) fn is_returned(&self, index: usize) -> bool {
        self.wiring.as_ref().is_some_and(|wiring| index >= wiring.inputs)
    }

    /// An [`Error::Usage`] that names the workload.
    pub(crate) fn usage(&self, reason: String) -> Error {
        Error::Usage { reason: format!("kernel `{}`: {reason}", self.name) }
    }
}

fn assert_arguments<D: Arguments>(chain: &Chain) {
    assert!(
        chain.parameters.iter().map(|parameter| parameter.schema).eq(D::schemas()),
        "{} is not the arguments {:?}",
        std::any::type_name::<D>(),
        Vec::from_iter(chain.parameters.iter().map(|p| format!(
            "{}: {}",
            p.name,
            p.spelled_type()
        ))),
    );
}

impl fmt::Debug for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Workload").field(&self.name).finish()
    }
}
