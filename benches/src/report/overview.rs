//! Results as a reader wants them: one comparison for each piece of work on each kind of device.

use crate::lists::{distinct, grouped_by};
use crate::results::{
    Cell, Comparison, Estimate, InFlight, Outcome, Results, Step, Times, Transfers, Verdict,
    geometric_mean,
};
use crate::show::count;

pub(super) const VERDICTS: &str = "Layouts tie if they are shown to be within 5% of the best. \
    Where it says “inconclusive”, the times show neither a winner nor a tie among those named.";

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
        if let scattered @ 1.. = all.iter().filter(|one| one.is_scattered()).count() {
            warnings.push(format!(
                "the times scattered widely in {scattered} of {}, as they do on a busy machine",
                count(all.len(), "comparison")
            ));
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

/// The winner, the tie or what is left open, or else why there is no verdict.
pub(super) fn answer(comparison: &Comparison) -> String {
    let names = Vec::from_iter(comparison.fastest().into_iter().map(|(layout, _)| layout));
    match (&names[..], comparison.verdict()) {
        ([], _) => {
            let status = |cell: &Cell| match cell.outcome {
                Outcome::Checked => "checked, not timed",
                _ => cell.outcome.status().0,
            };
            distinct(comparison.cells.iter().map(status)).join(", ")
        }
        ([best, ..], None) => format!("only {best} is timed"),
        ([best, ..], Some(Verdict::Winner)) => (*best).to_owned(),
        (all, Some(verdict)) if all.len() == comparison.timed().count() => {
            format!("{verdict}: all layouts")
        }
        (some, Some(verdict)) => format!("{verdict}: {}", some.join(", ")),
    }
}

/// The geometric mean of the same comparison, as several machines or runs have made it.
fn pool(alike: &[&Comparison]) -> Comparison {
    let mut pooled = alike[0].clone();
    if alike.len() == 1 {
        return pooled;
    }
    let mean = |values: Option<Vec<f64>>| values.map(|values| geometric_mean(&values));
    let best = pooled_best(alike);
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
            vs_aos: ratios.map(|ratios| Estimate::combine(&ratios, geometric_mean)),
            over_best: best.and_then(|best| pooled_ratio(alike, index, best)),
            transfers: Transfers {
                upload_ns: of(|transfers| transfers.upload_ns),
                download_ns: of(|transfers| transfers.download_ns),
                convert_ns: of(|transfers| transfers.convert_ns),
            },
            steps: Step::pooled(&Vec::from_iter(all.iter().map(|times| &times.steps[..])))
                .unwrap_or_default(),
            in_flight: InFlight::pooled(&Vec::from_iter(
                all.iter().map(|times| times.in_flight.as_ref()),
            )),
            ..Times::default()
        }));
    }
    pooled.setting.device_gb_per_s =
        mean(alike.iter().map(|one| one.setting.device_gb_per_s).collect());
    pooled
}

/// The cell whose times within rounds are least, over all runs.
fn pooled_best(alike: &[&Comparison]) -> Option<usize> {
    let ranking = alike[0].ranking();
    let levels = ranking
        .iter()
        .filter_map(|one| Some((one.cell, pooled_ratio(alike, one.cell, ranking[0].cell)?.median)));
    levels.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(cell, _)| cell)
}

/// The time of one cell over another's. The interval takes in each run's own ratio, so that runs
/// which contradict each other do not average into a tie.
fn pooled_ratio(alike: &[&Comparison], cell: usize, other: usize) -> Option<Estimate> {
    let ratios = alike.iter().map(|Comparison { cells, .. }| {
        Some(cells[cell].outcome.times()?.over(cells[other].outcome.times()?))
    });
    let ratios = ratios.collect::<Option<Vec<_>>>()?;
    let Estimate { median, ci95 } = Estimate::combine(&ratios, geometric_mean);
    let widen = |[low, high]: [f64; 2], one: &Estimate| [low.min(one.median), high.max(one.median)];
    Some(Estimate { median, ci95: ratios.iter().fold(ci95, widen) })
}
