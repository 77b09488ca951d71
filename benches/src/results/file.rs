//! [`Results`] as JSON. `docs/reports.md` has the format.

use std::path::Path;

use serde::{Deserialize, Serialize};
use soa_core::raw::host::visible_path;

use super::{
    Campaign, Cell, Comparison, Estimate, EventRate, InFlight, KernelMap, Outcome, Results,
    Setting, SoloTimes, Standing, Step, Times, Transfers, Verdict,
};
use crate::failure::Failure;

const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Contents {
    format_version: u64,
    results: Vec<Row>,
    #[serde(default)]
    campaigns: Vec<Campaign>,
    #[serde(default)]
    kernels: Vec<KernelMap>,
}

/// A cell with all that is known of it, so that a program can use it without any other.
#[derive(Serialize, Deserialize)]
pub(crate) struct Row {
    layout: String,
    status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    figures: Figures,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    verdict: Option<Verdict>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    standing: Option<Standing>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    scattered: Option<bool>,
    #[serde(flatten)]
    transfers: Transfers,
    #[serde(default)]
    shapes: String,
    #[serde(flatten)]
    setting: Setting,
}

#[derive(Default, Serialize, Deserialize)]
struct Figures {
    #[serde(skip_serializing_if = "Option::is_none")]
    median_ns: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ci95_ns: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    samples: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    quickest: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vs_aos: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vs_aos_ci95: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_over_best: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_over_best_ci95: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows_per_s: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gb_per_s: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bandwidth_share: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference_ns: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solo_least_ns: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solo_median_ns: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solo_reference_ns: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    simd_share: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    steps: Vec<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    in_flight: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    events_per_s: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    events_per_s_ci95: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    event_upload_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    in_flight_reason: Option<String>,
}

impl Results {
    pub(crate) fn rows(&self) -> impl Iterator<Item = Row> {
        let comparisons = self.comparisons.iter();
        comparisons.flat_map(|all| (0..all.cells.len()).map(|cell| Row::new(all, cell)))
    }

    pub(crate) fn to_json(&self) -> String {
        let contents = Contents {
            format_version: FORMAT_VERSION,
            results: self.rows().collect(),
            campaigns: self.campaigns.clone(),
            kernels: self.kernels.clone(),
        };
        serde_json::to_string_pretty(&contents).expect("all keys are strings") + "\n"
    }

    /// `path` is where `text` is from.
    pub(crate) fn from_json(text: &str, path: &Path) -> Result<Self, Failure> {
        check_version(text, path, FORMAT_VERSION)?;
        let Contents { results: rows, campaigns, kernels, .. } =
            serde_json::from_str(text).map_err(|error| damaged(path, error))?;
        let mut comparisons: Vec<Comparison> = Vec::new();
        for (index, row) in rows.into_iter().enumerate() {
            let (setting, cell) =
                row.split().map_err(|flaw| damaged(path, format!("result {index} {flaw}")))?;
            match comparisons.iter_mut().rfind(|known| known.setting == setting) {
                Some(known) => known.cells.push(cell),
                None => comparisons.push(Comparison { setting, cells: vec![cell] }),
            }
        }
        Ok(Self { comparisons, kernels, campaigns })
    }
}

/// Refuses JSON of another format than `version`, before anything else of it is read.
pub(crate) fn check_version(text: &str, path: &Path, version: u64) -> Result<(), Failure> {
    #[derive(Deserialize)]
    struct Header {
        format_version: u64,
    }
    match serde_json::from_str(text).map_err(|error| damaged(path, error))? {
        Header { format_version } if format_version == version => Ok(()),
        Header { format_version } => Err(Failure::Usage(format!(
            "{} has format version {format_version}, and this program reads version {version}; use a \
             newer soa-bench",
            visible_path(path)
        ))),
    }
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Failure {
    Failure::Usage(format!("{} is damaged, or is not from soa-bench ({cause})", visible_path(path)))
}

impl Row {
    fn new(comparison: &Comparison, index: usize) -> Self {
        let (setting, cell) = (&comparison.setting, &comparison.cells[index]);
        let ((status, reason), times) = (cell.outcome.status(), cell.outcome.times());
        let in_flight = times.and_then(|times| times.in_flight.as_ref());
        let rate = in_flight.and_then(|in_flight| in_flight.rate.as_ref().ok());
        let figures = times.map(|times| Figures {
            median_ns: Some(times.ns.median),
            ci95_ns: Some(times.ns.ci95),
            samples: Some(times.samples),
            quickest: times.quickest,
            vs_aos: times.vs_aos.map(|ratio| ratio.median),
            vs_aos_ci95: times.vs_aos.map(|ratio| ratio.ci95),
            time_over_best: times.over_best.map(|ratio| ratio.median),
            time_over_best_ci95: times.over_best.map(|ratio| ratio.ci95),
            rows_per_s: Some(times.rows_per_s(setting)),
            gb_per_s: Some(times.gb_per_s(setting)),
            bandwidth_share: times.bandwidth_share(setting),
            reference_ns: times.reference_ns,
            solo_least_ns: times.solo.map(|solo| solo.least_ns),
            solo_median_ns: times.solo.map(|solo| solo.median_ns),
            solo_reference_ns: times.solo.map(|solo| solo.reference_ns),
            simd_share: times.simd_share,
            steps: times.steps.clone(),
            in_flight: in_flight.map(|in_flight| in_flight.queues),
            events_per_s: rate.map(|rate| rate.per_s.median),
            events_per_s_ci95: rate.map(|rate| rate.per_s.ci95),
            event_upload_bytes: rate.map(|rate| rate.upload_bytes),
            in_flight_reason: in_flight.and_then(|in_flight| in_flight.rate.clone().err()),
        });
        let ranked = comparison.ranking().into_iter().find(|one| one.cell == index);
        let verdict = ranked.and(comparison.verdict());
        Self {
            layout: cell.layout.clone(),
            status: status.into(),
            reason: reason.map(String::from),
            figures: figures.unwrap_or_default(),
            verdict,
            standing: verdict.and(ranked).map(|ranked| ranked.standing),
            scattered: ranked.map(|_| comparison.is_scattered()),
            transfers: times.map(|times| times.transfers).unwrap_or_default(),
            shapes: cell.shapes.clone(),
            setting: setting.clone(),
        }
    }

    /// The rates and the verdict are left, since they follow from the rest.
    fn split(self) -> Result<(Setting, Cell), String> {
        let Self { layout, status, reason, figures, transfers, shapes, setting, .. } = self;
        if setting.kernel.is_empty() || setting.device.is_empty() || setting.rows == 0 {
            return Err("lacks its kernel, device or rows".into());
        }
        let estimate = |median: Option<f64>, ci95: Option<[f64; 2]>| {
            let estimate =
                median.map(|median| Estimate { median, ci95: ci95.unwrap_or([median; 2]) });
            match estimate {
                Some(Estimate { median, ci95: [low, high] })
                    if median.min(low) <= 0.0 || low > high =>
                {
                    Err("has a figure that is not positive, or an interval that runs backwards")
                }
                _ => Ok(estimate),
            }
        };
        let (ns, reason) =
            (estimate(figures.median_ns, figures.ci95_ns)?, reason.unwrap_or_default());
        let (vs_aos, samples) =
            (estimate(figures.vs_aos, figures.vs_aos_ci95)?, figures.samples.unwrap_or(0));
        let Figures { quickest, reference_ns, .. } = figures;
        let solo = [figures.solo_least_ns, figures.solo_median_ns, figures.solo_reference_ns];
        for figure in [quickest, reference_ns].into_iter().chain(solo) {
            estimate(figure, None)?;
        }
        let solo = match solo {
            [Some(least_ns), Some(median_ns), Some(reference_ns)] => {
                Some(SoloTimes { least_ns, median_ns, reference_ns })
            }
            _ => None,
        };
        for step in &figures.steps {
            estimate(Some(step.median_ns), Some(step.ci95_ns))?;
        }
        let upload_bytes = figures.event_upload_bytes.unwrap_or(0);
        let rate = estimate(figures.events_per_s, figures.events_per_s_ci95)?
            .map(|per_s| EventRate { per_s, upload_bytes })
            .ok_or(figures.in_flight_reason.unwrap_or_default());
        let outcome = match (status.as_str(), ns) {
            ("ok", Some(ns)) => Outcome::Timed(Box::new(Times {
                ns,
                samples,
                quickest,
                vs_aos,
                over_best: estimate(figures.time_over_best, figures.time_over_best_ci95)?,
                reference_ns,
                simd_share: figures.simd_share,
                solo,
                transfers,
                steps: figures.steps,
                in_flight: figures.in_flight.map(|queues| InFlight { queues, rate }),
            })),
            ("ok", None) => Outcome::Checked,
            ("wrong", _) => Outcome::Wrong(reason),
            ("unsupported", _) => Outcome::Unsupported(reason),
            ("out_of_memory", _) => Outcome::OutOfMemory(reason),
            ("failed", _) => Outcome::Failed(reason),
            ("not_measured", _) => Outcome::NotMeasured(reason),
            _ => return Err(format!("has the unknown status `{status}`")),
        };
        Ok((setting, Cell { layout, outcome, shapes }))
    }
}
