//! Finding out what a pipeline does, by running it on the CPU with a few generated rows.

use std::sync::{Arc, Mutex};

use super::outline::Outline;
use super::wiring::Wiring;
use super::{Input, Rng, Workload};
use crate::lock::lock;
use crate::{AnyLayout, Device, Error};

const SAMPLE: usize = 512;

impl Workload {
    /// Nothing unless it is a pipeline. The error says why that could not be run.
    pub(crate) fn try_outline(&self) -> Option<Result<&Outline, &str>> {
        let wiring = self.wiring.as_ref()?;
        // While it waits for the CPU's threads, this one may take a task that comes here too.
        let outline = wiring.outline.get().unwrap_or_else(|| {
            let outline = self.rehearse_twice(wiring).map_err(|error| error.to_string());
            wiring.outline.get_or_init(|| outline)
        });
        Some(outline.as_ref().map_err(String::as_str))
    }

    /// Nothing also for a pipeline that fails, which then says why when it is run.
    pub(crate) fn outline(&self) -> Option<&Outline> {
        self.try_outline()?.ok()
    }

    /// The second size tells the tables that grow with the rows from those that do not.
    fn rehearse_twice(&self, wiring: &Wiring) -> Result<Outline, Error> {
        let rows = self.max_rows.min(2 * SAMPLE);
        let (half, whole) = (self.rehearse(wiring, rows / 2)?, self.rehearse(wiring, rows)?);
        let growth = whole.made_bytes.saturating_sub(half.made_bytes);
        Ok(Outline { made_row_size: growth / rows.div_ceil(2).max(1), ..whole })
    }

    fn rehearse(&self, wiring: &Wiring, rows: usize) -> Result<Outline, Error> {
        let input = Input::new(self, (self.generate)(rows, &mut Rng::new(0))?)?;
        let trace = Arc::new(Mutex::default());
        let device = Device::open("cpu")?.traced(&trace);
        let mut staged = input.stage(&device, &AnyLayout::Soa)?;
        // The first launch is repeated until its lists have room.
        staged.launch()?;
        staged.restore()?;
        std::mem::take(&mut *lock(&trace));
        staged.launch()?;
        let trace = std::mem::take(&mut *lock(&trace));
        Ok(Outline::of(&self.chain.parameters, wiring.inputs, trace))
    }
}
