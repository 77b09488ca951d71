//! The layouts that are compared.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use soa_core::raw::Layouts;
use soa_core::workload::Workload;
use soa_core::{AnyLayout, DeviceInfo, Error, Grouped, Schema};

use crate::choice::{Choice, Place, TableLayout};

/// Those that need no attributes.
static USUAL: LazyLock<[AnyLayout; 4]> =
    LazyLock::new(|| [AnyLayout::Aos, AnyLayout::Soa, blocks(8), blocks(32)]);

fn blocks(rows: usize) -> AnyLayout {
    AnyLayout::Aosoa(NonZeroUsize::new(rows).expect("it is not 0"))
}

/// What joins the usual ones on a device whose warp has 64 threads.
pub(crate) fn for_wide_warp(device: &DeviceInfo) -> Option<Choice> {
    (device.warp == Some(64)).then(|| blocks(64).into())
}

/// `named`, unless there are none: then the usual ones of `device`.
pub(crate) fn named_or_usual(named: &[Choice], device: &DeviceInfo) -> Vec<Choice> {
    let usual = USUAL.iter().cloned().map(Choice::from).chain(for_wide_warp(device));
    if named.is_empty() { usual.collect() } else { named.to_vec() }
}

/// As [`named_or_all`], with what joins them on a GPU whose warp has so many threads.
pub(crate) fn named_or_all_for(named: &[Choice], warp: u32) -> Vec<Choice> {
    let mut all = named_or_all(named);
    if named.is_empty() && warp == 64 {
        all.insert(USUAL.len(), blocks(64).into());
    }
    all
}

/// `named`, unless there are none: then the usual ones and `grouped`.
pub(crate) fn named_or_all(named: &[Choice]) -> Vec<Choice> {
    let all = USUAL.iter().cloned().chain([AnyLayout::Grouped(Grouped::default())]);
    if named.is_empty() { all.map(Choice::from).collect() } else { named.to_vec() }
}

/// The layouts of one cell of a comparison.
#[derive(Clone)]
pub(crate) struct Entrant {
    pub name: String,
    pub choice: Choice,
    /// A layout for those tables of one record that `choice` does not name.
    pub record: Option<(&'static Schema, TableLayout)>,
}

impl Entrant {
    pub(crate) fn all(choices: &[Choice]) -> Vec<Self> {
        let entrant = |choice: &Choice| Self {
            name: choice.to_string(),
            choice: choice.clone(),
            record: None,
        };
        choices.iter().map(entrant).collect()
    }

    /// The same with each table of the record named, if one of `workloads` has it.
    pub(crate) fn choice_for(&self, workloads: &[&Workload]) -> Choice {
        let mut choice = self.choice.clone();
        let Some((record, layout)) = &self.record else { return choice };
        for table in workloads.iter().flat_map(|workload| workload.tables_with_layouts()) {
            if table.schema == *record && choice.of(table.name) != *layout {
                choice.exceptions.entry(Place::of(table.name)).or_insert_with(|| layout.clone());
            }
        }
        choice
    }

    pub(crate) fn layouts(&self, workload: &Workload) -> Result<Layouts, Error> {
        self.choice_for(&[workload]).layouts(workload)
    }
}
