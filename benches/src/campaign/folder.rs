//! The folder of a campaign, which any number of its processes share without a lock.
//!
//! ```text
//! plan.json            written first, by whichever process comes first
//! cells/ID/JOB.json    one finished comparison, written by its shard alone
//! results.json, ...    all that is finished, rewritten by each process that ends
//! ```

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use soa_core::raw::host::visible_path;

use super::Plan;
use crate::failure::Failure;
use crate::results::{Comparison, KernelMap, Place, Results};
use crate::{files, report};

const PLAN: &str = "plan.json";
const CELLS: &str = "cells";

/// What to do about earlier results.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    Refuse,
    Resume,
    Replace,
}

pub(crate) struct Folder {
    path: PathBuf,
    plan: Plan,
}

impl Folder {
    /// `own` are the jobs of this process. Those of other shards may be under way or done.
    pub(crate) fn open(
        path: &Path,
        plan: Plan,
        own: &[usize],
        start: Start,
    ) -> Result<Self, Failure> {
        fs::create_dir_all(path).map_err(|error| Failure::writing(path, &error))?;
        if start == Start::Replace {
            return Self::replace(path, plan, own);
        }
        let folder = Self { path: path.to_owned(), plan: join_plan(path, plan)? };
        folder.adopt_report()?;
        if start == Start::Refuse && own.iter().any(|&job| folder.cell(job).exists()) {
            return Err(Failure::Usage(format!(
                "{} has results of this run already; continue it with --resume, measure again with \
                 --force, or give --out another folder",
                visible_path(path)
            )));
        }
        folder.make_cells().map(|()| folder)
    }

    /// Deletes the reports, the cells of `own` jobs, and those of an earlier plan. All shards write
    /// the same plan, so their order does not matter.
    fn replace(path: &Path, plan: Plan, own: &[usize]) -> Result<Self, Failure> {
        let earlier =
            stored_plan(path).ok().flatten().filter(|old| old.campaign.id != plan.campaign.id);
        let earlier = earlier.map(|plan| Self { path: path.to_owned(), plan });
        let folder = Self { path: path.to_owned(), plan };
        files::replace(&path.join(PLAN), &folder.plan.to_json())?;

        let reports = report::FILES.iter().map(|name| path.join(name));
        let old_cells =
            earlier.iter().flat_map(|old| old.jobs().into_iter().map(|job| old.cell(job)));
        for file in reports.chain(own.iter().map(|&job| folder.cell(job))).chain(old_cells) {
            match fs::remove_file(&file) {
                // Another shard may have been quicker.
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(Failure::writing(&file, &error));
                }
                _ => {}
            }
        }
        // It stays if anything else is in it.
        earlier.map(|old| fs::remove_dir(old.cells()));
        folder.make_cells().map(|()| folder)
    }

    /// The reports are made anew from the cells, so nothing may be in the reports alone.
    fn adopt_report(&self) -> Result<(), Failure> {
        let path = self.path.join(report::FILES[0]);
        let Some(text) = files::read(&path)? else { return Ok(()) };
        let report =
            Results::from_json(&text, &path).map_err(|failure| failure.advising("move it away"))?;
        let places = report.comparisons.iter().map(|comparison| self.place_of(comparison));
        let Some(places) = places.collect::<Option<Vec<_>>>() else {
            return Err(Failure::Usage(format!(
                "{} has results of other runs too, which would be lost; move it away first",
                visible_path(&path)
            )));
        };
        // The folder has been copied without its cells.
        if !self.cells().exists() {
            self.make_cells()?;
            for (place, comparison) in places.into_iter().zip(&report.comparisons) {
                let kernel =
                    report.kernels.iter().find(|map| map.name == comparison.setting.kernel);
                self.save((place.shard, place.job), comparison.clone(), kernel.cloned())?;
            }
        }
        Ok(())
    }

    /// Nothing if it is of another campaign.
    fn place_of<'a>(&self, comparison: &'a Comparison) -> Option<&'a Place> {
        comparison.setting.place.as_ref().filter(|place| place.campaign == self.plan.campaign.id)
    }

    fn make_cells(&self) -> Result<(), Failure> {
        fs::create_dir_all(self.cells()).map_err(|error| Failure::writing(&self.cells(), &error))
    }

    /// Those that are done, in order.
    fn jobs(&self) -> Vec<usize> {
        let files = fs::read_dir(self.cells()).into_iter().flatten().flatten();
        let jobs =
            files.filter_map(|file| file.file_name().to_str()?.strip_suffix(".json")?.parse().ok());
        let mut jobs = Vec::from_iter(jobs);
        jobs.sort_unstable();
        jobs
    }

    fn cells(&self) -> PathBuf {
        self.path.join(CELLS).join(&self.plan.campaign.id)
    }

    fn cell(&self, job: usize) -> PathBuf {
        self.cells().join(format!("{job}.json"))
    }

    /// What `job` has found, if it is done.
    pub(crate) fn saved(&self, job: usize) -> Result<Option<Results>, Failure> {
        let path = self.cell(job);
        let saved = files::read(&path)?.map(|text| Results::from_json(&text, &path)).transpose();
        saved.map_err(|failure| failure.advising("delete it, and --resume measures it again"))
    }

    pub(crate) fn save(
        &self,
        (shard, job): (usize, usize),
        mut comparison: Comparison,
        kernel: Option<KernelMap>,
    ) -> Result<(), Failure> {
        comparison.setting.place =
            Some(Place { campaign: self.plan.campaign.id.clone(), shard, job });
        let results = Results {
            comparisons: vec![comparison],
            kernels: Vec::from_iter(kernel),
            campaigns: Vec::new(),
        };
        files::replace(&self.cell(job), &results.to_json()).map_err(resumable)
    }

    /// Writes the reports, of all that any shard has finished.
    pub(crate) fn finish(&self) -> Result<Results, Failure> {
        let mut written = None;
        // Another process may have written more meanwhile, which this one has then replaced.
        loop {
            let results = self.all_but(|_| false)?;
            if written.as_ref() == Some(&results) {
                return Ok(results);
            }
            report::write(&results, &self.path).map_err(resumable)?;
            written = Some(results);
        }
    }

    fn all_but(&self, is_known: impl Fn(usize) -> bool) -> Result<Results, Failure> {
        let mut all = Results { campaigns: vec![self.plan.campaign.clone()], ..Results::default() };
        for job in self.jobs().into_iter().filter(|&job| !is_known(job)) {
            all.merge(self.saved(job)?.unwrap_or_default());
        }
        Ok(all)
    }
}

/// The results at `path`: a `results.json`, or a folder with one or with an unfinished campaign.
pub(crate) fn load(path: &Path) -> Result<Results, Failure> {
    let (file, plan) = if path.is_dir() {
        (path.join(report::FILES[0]), stored_plan(path)?)
    } else {
        (path.to_owned(), None)
    };
    let mut results = match files::read(&file)? {
        Some(text) => Results::from_json(&text, &file)?,
        None if plan.is_some() => Results::default(),
        None => {
            return Err(Failure::Usage(format!(
                "there are no results in {}; give a folder that `run --out` has written",
                visible_path(path)
            )));
        }
    };
    if let Some(plan) = plan {
        let folder = Folder { path: path.to_owned(), plan };
        let job_of = |one: &Comparison| folder.place_of(one).map(|place| place.job);
        // The cell of an unfinished comparison may have been finished since.
        let has_cell = |one: &Comparison| job_of(one).is_some_and(|job| folder.cell(job).exists());
        results.comparisons.retain(|one| one.is_finished() || !has_cell(one));
        let known = Vec::from_iter(results.comparisons.iter().filter_map(job_of));
        results.merge(folder.all_but(|job| known.contains(&job))?);
    }
    Ok(results)
}

fn stored_plan(folder: &Path) -> Result<Option<Plan>, Failure> {
    let path = folder.join(PLAN);
    files::read(&path)?.map(|text| Plan::from_json(&text, &path)).transpose()
}

/// The folder's plan, which is made `plan` if it has none, and must otherwise be the same.
fn join_plan(folder: &Path, plan: Plan) -> Result<Plan, Failure> {
    const WAY_OUT: &str = "replace it with --force, or give --out another folder";
    // Reports come after their plan, so in this order another shard's are never taken for a stranger's.
    let report = report::existing(folder);
    if !folder.join(PLAN).exists() {
        if let Some(report) = report {
            return Err(Failure::Usage(format!(
                "{} exists, and has no plan to resume; {WAY_OUT}",
                visible_path(&report)
            )));
        }
        files::create(&folder.join(PLAN), &plan.to_json())?;
    }
    let Some(stored) = stored_plan(folder).map_err(|failure| failure.advising(WAY_OUT))? else {
        return Ok(plan);
    };
    match &plan.changes_from(&stored)[..] {
        [] => Ok(stored),
        changes => Err(Failure::Usage(format!(
            "{} has a run with another plan; {WAY_OUT}\n  {}",
            visible_path(folder),
            changes.join("\n  ")
        ))),
    }
}

fn resumable(failure: Failure) -> Failure {
    failure.advising("what was saved before is kept, and --resume goes on from there")
}
