//! A kernel together with its generator and its check.

use std::fmt;

use super::{Arguments, Input, Mismatch, Rng};
use crate::kernel::{Kernel, Role};
use crate::table::RawTable;
use crate::{AnyLayout, Device, Error, KernelHandle};

type Generate = dyn Fn(usize, &mut Rng) -> Result<Vec<RawTable>, Error> + Send + Sync;
type Check = dyn Fn(&[&RawTable], &[&RawTable]) -> Result<(), Mismatch> + Send + Sync;

/// A kernel, a generator of realistic input for it, and a check of its result.
pub struct Workload {
    name: String,
    about: String,
    pub(super) kernel: &'static Kernel,
    pub(super) results: Vec<String>,
    generate: Box<Generate>,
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
        Self {
            name: name.into(),
            about: String::new(),
            kernel: kernel.kernel,
            results: Vec::new(),
            generate: Box::new(move |rows, rng| generate(rows, rng).to_tables()),
            check: Box::new(move |before, after| {
                check(&D::from_tables(before), &D::from_tables(after))
            }),
        }
    }

    /// Says in one line what the kernel does.
    #[must_use]
    pub fn about(mut self, line: impl Into<String>) -> Self {
        self.about = line.into();
        self
    }

    /// Names the fields that only hold results, such as `ok`. They are never taken from a file.
    #[must_use]
    pub fn results(mut self, fields: &[&str]) -> Self {
        self.results = fields.iter().map(|&field| field.to_owned()).collect();
        self
    }

    /// The name given to [`new`](Self::new).
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The line given to [`about`](Self::about).
    pub fn description(&self) -> &str {
        &self.about
    }

    /// The name and type of each of the kernel's parameters, such as `("track", "&mut Track")`.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, String)> {
        self.kernel.parameters.iter().map(|parameter| {
            let record = parameter.schema.name();
            let ty = match parameter.role {
                Role::Row => format!("&{record}"),
                Role::RowMut => format!("&mut {record}"),
                Role::Lookup => format!("Rows<{record}>"),
                Role::Uniform => record.to_owned(),
            };
            (parameter.name, ty)
        })
    }

    /// The bytes that one row takes in all per-row tables together, as structs.
    pub fn row_size(&self) -> usize {
        let per_row = self.kernel.parameters.iter().filter(|p| p.role.is_per_row());
        per_row.map(|parameter| parameter.schema.size()).sum()
    }

    /// Makes an input of `rows` rows. The same seed gives the same input.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if a launch cannot take so many rows, and [`Error::OutOfMemory`] if the
    /// host cannot hold them.
    pub fn generate(&self, rows: usize, seed: u64) -> Result<Input<'_>, Error> {
        if u32::try_from(rows).is_err() {
            let reason = format!("{rows} rows are too many: a launch takes at most {}", u32::MAX);
            return Err(Error::Usage { reason });
        }
        // A generator collects into `Vec`s, which end the process when they get no memory.
        let bytes = rows.saturating_mul(self.row_size());
        Vec::<u8>::new().try_reserve_exact(bytes).map_err(|_| Error::OutOfMemory {
            device: "the host".into(),
            reason: format!("{rows} rows for `{}` need {bytes} bytes", self.name),
        })?;
        Input::new(self, (self.generate)(rows, &mut Rng::new(seed))?)
    }

    /// Runs the kernel once on `rows` generated rows and checks the result: all that a test needs.
    ///
    /// # Errors
    ///
    /// [`Error::Wrong`] if the result is wrong, or whatever kept the kernel from running.
    pub fn verify(&self, device: &Device, layout: &AnyLayout, rows: usize) -> Result<(), Error> {
        let input = self.generate(rows, rows as u64)?;
        let mut staged = input.stage(device, layout)?;
        staged.launch()?;
        staged.download()?.check()
    }

    #[cfg(feature = "cuda")]
    #[doc(hidden)]
    pub fn cuda_source(&self, layout: &AnyLayout) -> Option<String> {
        crate::device::cuda::offline::cuda_source(self.kernel, layout)
    }

    pub(super) fn usage(&self, reason: String) -> Error {
        Error::Usage { reason: format!("kernel `{}`: {reason}", self.name) }
    }
}

impl fmt::Debug for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Workload").field(&self.name).finish()
    }
}
