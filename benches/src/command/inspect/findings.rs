//! What `inspect` finds out, before it is printed.

use soa_core::Error;
use soa_core::raw::Invocation;
use soa_core::workload::Workload;

use super::Flags;
use crate::choice::Choice;
use crate::measure::layouts;
use crate::model::{Block, Compiler, Gpu, Occupancy, Resources, Traffic};
use crate::tables::{LeafUse, TableUse};

pub(super) struct Findings<'a> {
    pub workload: &'a Workload,
    pub layouts: Vec<Choice>,
    pub gpu: Gpu,
    /// Its name, or why there is none.
    pub compiler: Result<String, String>,
    pub launches: Vec<LaunchFindings>,
}

pub(super) struct LaunchFindings {
    pub name: &'static str,
    /// At a million rows.
    pub dispatches: usize,
    /// Each with its traffic in each layout.
    pub tables: Vec<(TableUse, Vec<Traffic>)>,
    /// The main pass in each layout, if there is a compiler.
    pub compiled: Vec<Result<(Resources, Occupancy), String>>,
}

impl<'a> Findings<'a> {
    pub(super) fn of(workload: &'a Workload, flags: &Flags) -> Result<Self, Error> {
        let layouts = layouts::named_or_all_for(&flags.layout, flags.gpu.warp);
        let compiler = match flags.no_compile {
            true => Err("--no-compile is given".into()),
            false => Compiler::of(&flags.gpu),
        };
        let of_choice = |choice: &Choice| Ok(workload.launch_layouts(&choice.layouts(workload)?));
        let of_choices = layouts.iter().map(of_choice).collect::<Result<Vec<_>, Error>>()?;
        let examine = |(nth, launch): (usize, &Invocation)| {
            // For each choice, the layout of each parameter.
            let layouts = &Vec::from_iter(of_choices.iter().map(|launches| &launches[nth]));
            let tables = TableUse::all(launch).into_iter().map(|table| {
                let own = launch.parameters().take_while(|(_, p)| p.name != table.name).count();
                let traffic =
                    layouts.iter().map(|each| Traffic::of(&table, &each[own], &flags.gpu));
                let traffic = traffic.collect::<Result<_, _>>()?;
                Ok((table, traffic))
            });
            let compiled = compiler.iter().flat_map(|compiler| {
                layouts.iter().map(move |each| {
                    let source = compiler.source(launch, each, (flags.math, flags.shape()))?;
                    Ok(compiler.resources(source).map(|used| with_occupancy(used, flags)))
                })
            });
            Ok(LaunchFindings {
                name: launch.name(),
                dispatches: launch.dispatches(flags.math, flags.shape(), flags.gpu.warp),
                tables: tables.collect::<Result<_, Error>>()?,
                compiled: compiled.collect::<Result<_, Error>>()?,
            })
        };
        let launches =
            workload.invocations().iter().enumerate().map(examine).collect::<Result<_, Error>>()?;
        let compiler = compiler.map(|compiler| compiler.name());
        Ok(Self { workload, layouts, gpu: flags.gpu, compiler, launches })
    }
}

fn with_occupancy(used: Resources, flags: &Flags) -> (Resources, Occupancy) {
    let block = Block {
        threads: flags.block,
        registers: used.registers,
        scalar_registers: used.scalar_registers,
        shared_bytes: used.shared_bytes.into(),
    };
    (used, Occupancy::of(flags.gpu, block))
}

/// The paths of the leaves of `table` that `is` holds for.
pub(super) fn paths(table: &TableUse, is: fn(&LeafUse) -> bool) -> Vec<&'static str> {
    table.leaves.iter().filter(|leaf| is(leaf)).map(|leaf| leaf.leaf.path()).collect()
}
