//! Results for people and their programs: the files of a report, and what changed between two runs.

mod changes;
mod closing;
mod csv;
mod html;
mod markdown;
mod overview;
mod scores;

use std::path::{Path, PathBuf};

pub(crate) use changes::{Change, Changes, Verdict};
pub(crate) use closing::closing_table;
pub(crate) use markdown::summary;
use soa_core::raw::host::visible_lines;

use crate::failure::Failure;
use crate::files;
use crate::results::Results;

/// The files of a report. The first has all that the others are made of.
pub(crate) const FILES: [&str; 4] = ["results.json", "results.csv", "summary.md", "report.html"];

pub(crate) fn write(results: &Results, folder: &Path) -> Result<(), Failure> {
    let page = visible_lines(&html::page(results)).into_owned();
    let texts = [results.to_json(), csv::table(results), summary(results), page];
    FILES.iter().zip(texts).try_for_each(|(name, text)| files::replace(&folder.join(name), &text))
}

/// A file that [`write`] would replace.
pub(crate) fn existing(folder: &Path) -> Option<PathBuf> {
    FILES.iter().map(|name| folder.join(name)).find(|path| path.exists())
}
