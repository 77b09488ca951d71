//! What has been measured, and how it is stored.

mod byte_map;
mod comparison;
mod estimate;
mod file;
mod machine;
mod pipeline;
mod ranking;
mod setting;
mod verdict;
mod work;

use std::collections::HashMap;

pub(crate) use byte_map::{KernelMap, TableMap, Use};
pub(crate) use comparison::{Cell, Comparison, Outcome, SoloTimes, Times, Transfers};
pub(crate) use estimate::{
    Estimate, MIN_SAMPLES, geometric_mean, lower_quartile, median, suffice_for,
};
pub(crate) use file::check_version;
pub(crate) use machine::Machine;
pub(crate) use pipeline::{EventRate, InFlight, Step};
use serde::{Deserialize, Serialize};
pub(crate) use setting::{Cache, InCache, Kind, Place, Setting, Timer};
pub(crate) use verdict::{Standing, Verdict};
pub(crate) use work::granularity_of;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Results {
    pub comparisons: Vec<Comparison>,
    pub kernels: Vec<KernelMap>,
    pub campaigns: Vec<Campaign>,
}

/// What a run set out to measure.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Campaign {
    pub id: String,
    /// For each shard, how many comparisons it has.
    pub shards: Vec<usize>,
}

impl Results {
    /// Adds what is not here yet.
    pub(crate) fn merge(&mut self, other: Self) {
        fn add<T: PartialEq>(all: &mut Vec<T>, more: Vec<T>) {
            for new in more {
                if !all.contains(&new) {
                    all.push(new);
                }
            }
        }
        add(&mut self.comparisons, other.comparisons);
        add(&mut self.kernels, other.kernels);
        add(&mut self.campaigns, other.campaigns);
        // Each campaign's comparisons stay together, in the order of its plan.
        self.comparisons.sort_by_key(|comparison| {
            let place = comparison.setting.place.as_ref()?;
            Some((self.campaigns.iter().position(|known| known.id == place.campaign), place.job))
        });
    }

    /// A sentence for each shard that lacks comparisons.
    pub(crate) fn gaps(&self) -> Vec<String> {
        let mut gaps = Vec::new();
        for Campaign { id, shards } in &self.campaigns {
            let finished = self.comparisons.iter().filter(|one| one.is_finished());
            let places = finished.filter_map(|one| one.setting.place.as_ref());
            let places = places.filter(|place| place.campaign == *id);
            // Sharded runs with one plan have one name, so a whole one must not hide another's gaps.
            let mut counts = HashMap::<usize, usize>::new();
            places.clone().for_each(|place| *counts.entry(place.job).or_default() += 1);
            let repeats = counts.into_values().max().unwrap_or(1);
            for (shard, planned) in
                shards.iter().map(|jobs| jobs.saturating_mul(repeats)).enumerate()
            {
                let name = match shards.len() {
                    1 => format!("run {id}"),
                    all => format!("shard {shard}/{all} of run {id}"),
                };
                let times = if repeats > 1 {
                    format!(", as the run was made {repeats} times")
                } else {
                    String::new()
                };
                match places.clone().filter(|place| place.shard == shard).count() {
                    done if done >= planned => {}
                    0 => gaps.push(format!("{name} is missing")),
                    done => gaps.push(format!(
                        "{name} is incomplete: it has {done} of {planned} comparisons{times}"
                    )),
                }
            }
        }
        gaps
    }

    /// How many cells are wrong or failed.
    pub(crate) fn bad_cells(&self) -> usize {
        self.comparisons.iter().map(Comparison::bad_cells).sum()
    }
}
