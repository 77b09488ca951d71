//! Results as a reader wants them: one comparison for each piece of work on each kind of device.

use super::{distinct, grouped_by};
use crate::results::{
    Cell, Comparison, Estimate, Outcome, Results, Times, Transfers, geometric_mean,
};
use crate::show::count;

pub(super) struct Overview {
    /// Hardware comes first.
    pub devices: Vec<String>,
    /// Each kernel with its comparisons, by device and then by size.
    pub kernels: Vec<(String, Vec<Comparison>)>,
    /// What a reader must know before trusting the rest.
    pub warnings: Vec<String>,
}

impl Overview {
    pub(super) fn of(results: &Results) -> Self {
        let mut all = Vec::from_iter(&results.comparisons);
        all.sort_by_key(|comparison| !comparison.setting.device_kind.is_hardware());
        let devices = distinct(all.iter().map(|comparison| comparison.setting.hardware()));

        // Runs may have had their layouts in any order.
        let layouts = distinct(all.iter().flat_map(|one| &one.cells).map(|cell| &cell.layout));
        let mut ordered = results.comparisons.clone();
        for comparison in &mut ordered {
            comparison
                .cells
                .sort_by_key(|cell| layouts.iter().position(|name| **name == cell.layout));
        }
        let alike = grouped_by(&ordered, |Comparison { setting, cells }| {
            let cells = Vec::from_iter(
                cells.iter().map(|cell| (cell.layout.clone(), cell.outcome.status().0)),
            );
            (
                setting.kernel.clone(),
                setting.hardware(),
                setting.work(),
                setting.tuned,
                setting.clock,
                cells,
            )
        });
        let mut kernels = grouped_by(alike.into_iter().map(|(_, alike)| pool(&alike)), |c| {
            c.setting.kernel.clone()
        });
        for (_, comparisons) in &mut kernels {
            comparisons.sort_by_cached_key(|Comparison { setting, .. }| {
                let hardware = setting.hardware();
                (
                    devices.iter().position(|device| *device == hardware),
                    setting.remarks(),
                    setting.rows,
                )
            });
        }

        let mut warnings = results.gaps();
        if let bad @ 1.. = results.bad_cells() {
            warnings.push(format!("{} wrong or failed", count(bad, "result")));
        }
        if all.iter().any(|comparison| comparison.setting.machine.is_debug_build) {
            warnings.push("some times are from a debug build, and mislead".into());
        }
        Self { devices, kernels, warnings }
    }

    pub(super) fn comparisons(&self) -> impl Iterator<Item = &Comparison> + Clone {
        self.kernels.iter().flat_map(|(_, comparisons)| comparisons)
    }
}

/// Those of `comparisons` that are on `device`.
pub(super) fn on<'a>(
    device: &str,
    comparisons: impl IntoIterator<Item = &'a Comparison>,
) -> Vec<&'a Comparison> {
    comparisons.into_iter().filter(|comparison| comparison.setting.hardware() == device).collect()
}

/// The best layout or the tie, or else why there is none.
pub(super) fn answer(comparison: &Comparison) -> String {
    let names = Vec::from_iter(comparison.fastest().into_iter().map(|(layout, _)| layout));
    match (&names[..], comparison.timed().count()) {
        ([], _) => {
            let status = |cell: &Cell| match cell.outcome {
                Outcome::Checked => "checked, not timed",
                _ => cell.outcome.status().0,
            };
            distinct(comparison.cells.iter().map(status)).join(", ")
        }
        ([only], 1) => format!("only {only} is timed"),
        ([best], _) => (*best).to_owned(),
        (tied, all) if tied.len() == all => "tie: all layouts".into(),
        (tied, _) => format!("tie: {}", tied.join(", ")),
    }
}

/// The geometric mean of the same comparison, as several machines or runs have made it.
fn pool(alike: &[&Comparison]) -> Comparison {
    let mut pooled = alike[0].clone();
    if alike.len() == 1 {
        return pooled;
    }
    let mean = |values: Option<Vec<f64>>| values.map(|values| geometric_mean(&values));
    for (index, cell) in pooled.cells.iter_mut().enumerate() {
        let all: Option<Vec<&Times>> =
            alike.iter().map(|one| one.cells[index].outcome.times()).collect();
        let Some(all) = all else { continue };
        let of = |pick: fn(&Transfers) -> Option<f64>| {
            mean(all.iter().map(|times| pick(&times.transfers)).collect())
        };
        let ratios: Option<Vec<_>> = all.iter().map(|times| times.vs_aos).collect();
        cell.outcome = Outcome::Timed(Box::new(Times {
            ns: Estimate::combine(
                &Vec::from_iter(all.iter().map(|times| times.ns)),
                geometric_mean,
            ),
            samples: all.iter().map(|times| times.samples).sum(),
            quickest: None,
            vs_aos: ratios.map(|ratios| Estimate::combine(&ratios, geometric_mean)),
            transfers: Transfers {
                upload_ns: of(|transfers| transfers.upload_ns),
                download_ns: of(|transfers| transfers.download_ns),
                convert_ns: of(|transfers| transfers.convert_ns),
            },
        }));
    }
    pooled.setting.device_gb_per_s =
        mean(alike.iter().map(|one| one.setting.device_gb_per_s).collect());
    pooled
}
