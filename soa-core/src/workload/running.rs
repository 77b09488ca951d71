//! A pipeline on a device, from one run to the next.

use super::signature::Given;
use super::wiring::Wiring;
use super::{Context, Input};
use crate::device::RawDeviceTable;
use crate::kernel::Role;
use crate::{Device, Error, Pipeline};

pub(super) struct Running<'a> {
    wiring: &'a Wiring,
    pub context: Context,
    /// It keeps the memory of the tables that a run makes.
    pipeline: Pipeline,
    /// What the latest run has returned, unless it has been undone.
    pub results: Vec<RawDeviceTable>,
}

impl<'a> Running<'a> {
    pub(super) fn new(wiring: &'a Wiring, context: Context) -> Self {
        Self { wiring, pipeline: context.device().pipeline(), context, results: Vec::new() }
    }

    /// `tables` has one for each input that is no uniform, also after an error.
    pub(super) fn start(
        &mut self,
        device: &Device,
        input: &Input<'_>,
        tables: &mut Vec<RawDeviceTable>,
    ) -> Result<(), Error> {
        self.results.clear();
        self.context.device = device.clone();
        let inputs = tables.len();
        let verdict = self.pipeline.run(|_| call(self.wiring, &self.context, input, tables));
        self.results = tables.split_off(inputs);
        verdict
    }
}

/// Calls the function with the uniforms of `input`, and adds its results to `tables`. That has one
/// for each input that is no uniform, also after an error.
pub(super) fn call(
    wiring: &Wiring,
    context: &Context,
    input: &Input<'_>,
    tables: &mut Vec<RawDeviceTable>,
) -> Result<(), Error> {
    let uniforms = input.arguments().filter(|(p, _)| p.role == Role::Uniform);
    let uniforms = Vec::from_iter(uniforms.map(|(_, value)| value)).into_iter();
    let name_all = |tables: &[RawDeviceTable]| {
        let named = input.arguments().filter(|(p, _)| p.role != Role::Uniform);
        named.zip(tables).for_each(|((p, _), table)| context.adopt(p.name, table));
    };
    name_all(tables);
    let given = Given { uniforms, tables: std::mem::take(tables).into_iter() };
    let verdict = (wiring.function)(context, given, tables);
    name_all(tables);
    verdict
}
