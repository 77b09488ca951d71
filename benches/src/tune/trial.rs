//! Trying shapes on a real device.

use soa_core::raw::{Input, Invocation, Layouts, Output, Staged};
use soa_core::{AnyLayout, Device, Error, LaunchShape, Math, Tuning};

use super::candidates::with_simd;
use super::search::Trial;
use crate::measure::{nanoseconds, result_of};

/// A kernel, and the layout that its shapes are stored under.
pub(super) type Launch<'a> = (&'a Invocation, AnyLayout);

/// All shapes are tried on one copy of the tables, so that none gains from where its bytes lie.
pub(super) struct StagedTrial<'a> {
    input: &'a Input<'a>,
    math: Math,
    staged: Staged<'a>,
    /// The result of the default shapes, which has passed the kernel's check.
    right: Output<'a>,
    tuning: Tuning,
    /// The one whose shape is varied. All launches of a chain run, and are timed together.
    /// The others keep the shapes that they last took.
    pub launch: &'a Launch<'a>,
}

impl<'a> StagedTrial<'a> {
    pub(super) fn new(
        input: &'a Input<'a>,
        device: &Device,
        layouts: &Layouts,
        launch: &'a Launch<'a>,
    ) -> Result<Self, Error> {
        let mut staged = input.stage_in(device, layouts)?;
        let right = result_of(&mut staged)?;
        right.check()?;
        let (math, tuning) = (device.math(), Tuning::new(device.info()));
        Ok(Self { input, math, staged, right, tuning, launch })
    }

    /// Whether the device lets this launch choose between SIMD lanes and one lane.
    pub(super) fn chooses_lanes(&mut self, shape: LaunchShape) -> Result<bool, Error> {
        let mut rows_in_simd = |simd| {
            self.take(with_simd(shape, simd))?;
            self.staged.time().map(|elapsed| elapsed.aos_rows.simd)
        };
        Ok(rows_in_simd(true)? > rows_in_simd(false)?)
    }

    pub(super) fn take(&mut self, shape: LaunchShape) -> Result<(), Error> {
        let (launch, layout) = self.launch;
        launch.tune(&mut self.tuning, self.input, (layout, self.math), shape)?;
        self.staged.tune(&self.tuning)?;
        self.staged.restore()
    }
}

impl Trial for StagedTrial<'_> {
    fn check(&mut self, shape: LaunchShape) -> Result<(), Error> {
        self.take(shape)?;
        let output = result_of(&mut self.staged)?;
        match output.check_same_bits(&self.right) {
            Err(_) if self.math == Math::Fast => output.check(),
            verdict => verdict,
        }
    }

    fn time_ns(&mut self, shape: LaunchShape) -> Result<f64, Error> {
        self.take(shape)?;
        Ok(nanoseconds(self.staged.time()?.duration))
    }
}
