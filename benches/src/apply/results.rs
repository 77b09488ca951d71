//! The results as files.
//!
//! | results | file |
//! |---|---|
//! | the `&mut T` tables | every field, side by side |
//! | the sums, minima and maxima | one row |
//! | a histogram | `bin` and `count` |
//! | a histogram with an axis | `low`, `high`, `value` and `variance` |
//! | a list, or a table that is scattered to or that a pipeline returns | its rows |
//!
//! The first of these among the parameters goes to the output. Each other goes beside it, with its
//! parameter's name before the extension: `out.spectrum.csv`.

use std::path::{Path, PathBuf};

use soa_core::raw::host::{has_no_folder, visible_path};
use soa_core::raw::{Parameter, RawTable, Rechunk, Role, files, totals};
use soa_core::stream::Snapshot;
use soa_core::workload::Workload;
use soa_core::{AnyLayout, Error};

use super::Job;
use super::share::Share;
use super::spool::Spool;
use crate::errors::usage;
use crate::input::is_prepared;

/// Results that share a file, because their rows go together.
pub(crate) struct ColumnSet<'a> {
    pub path: PathBuf,
    /// The role of the first, as it was last written.
    role: Role,
    /// Each with its index.
    parameters: Vec<(usize, &'a Parameter)>,
}

/// The role in which the parameter with this index is last written, if it is a result.
pub(super) fn written_as(workload: &Workload, index: usize) -> Option<Role> {
    let writes =
        workload.roles(index).filter(|role| *role == Role::RowMut || role.is_accumulator());
    let parameter = &workload.parameters()[index];
    // A list stays one when a later kernel walks it.
    let role = if parameter.role == Role::Append { Some(Role::Append) } else { writes.last() };
    role.filter(|_| !is_prepared(workload, parameter))
}

/// Writes the output, and gives its files. `tables` has one for each parameter. With the spools of all
/// ranks, those have the rows of the `&mut T` tables, and what is to be added to the totals.
pub(super) fn write_all(
    job: &Job<'_>,
    mut tables: Vec<RawTable>,
    mut spooled: Option<(&mut [&mut Spool], Share)>,
) -> Result<Vec<PathBuf>, Error> {
    let sets = ColumnSet::of(job, |index| tables[index].len())?;
    for set in &sets {
        if let (Role::RowMut, Some((spools, share))) = (set.role, &mut spooled) {
            set.write_spooled(&Vec::from_iter(&tables), spools, *share)?;
            continue;
        }
        for spool in spooled.iter_mut().flat_map(|(spools, _)| spools.iter_mut()) {
            for results in spool.results()? {
                for (&(index, parameter), part) in set.parameters.iter().zip(set.unpack(&results?)?)
                {
                    let kind =
                        parameter.role.total().expect("only totals are spooled beside the rows");
                    totals::add(kind, &mut tables[index], &part)?;
                }
            }
        }
        set.write(&Vec::from_iter(&tables))?;
    }
    Ok(sets.into_iter().map(|set| set.path).collect())
}

impl<'a> ColumnSet<'a> {
    /// [`all`](Self::all) of `job`. They lack the columns that the kernel does not change, so none
    /// may replace an input.
    pub(super) fn of(job: &Job<'a>, len: impl Fn(usize) -> usize) -> Result<Vec<Self>, Error> {
        let sets = Self::all(job.workload, job.output, len)?;
        let file = |path: &Path| files::split_dataset(path).0.canonicalize();
        let inputs = Vec::from_iter(job.inputs().flat_map(file));
        match sets.iter().find(|set| file(&set.path).is_ok_and(|own| inputs.contains(&own))) {
            Some(set) => Err(Error::other(format!(
                "{} is an input, and the result would replace it; give --output another name",
                set.path.display()
            ))),
            None => Ok(sets),
        }
    }

    /// For results with the rows that `len` gives for each parameter.
    pub(crate) fn all(
        workload: &'a Workload,
        output: &Path,
        len: impl Fn(usize) -> usize,
    ) -> Result<Vec<Self>, Error> {
        let mut sets = Vec::<Self>::new();
        let mut parameters = Vec::from_iter(workload.parameters().iter().enumerate());
        // The items of lists come before their offsets.
        parameters.sort_by_key(|(_, parameter)| parameter.name.ends_with(".offsets"));
        for (index, parameter) in parameters {
            let Some(role) = written_as(workload, index) else { continue };
            let fits = |set: &&mut Self| match (set.role, role) {
                (Role::RowMut, Role::RowMut) => len(set.parameters[0].0) == len(index),
                (Role::Reduce(_), Role::Reduce(_)) => true,
                _ => false,
            };
            let path = if sets.is_empty() { output.into() } else { beside(output, parameter.name) };
            match sets.iter_mut().find(fits) {
                Some(set) => set.parameters.push((index, parameter)),
                None => sets.push(Self { path, role, parameters: vec![(index, parameter)] }),
            }
        }
        let reason = match &sets[..] {
            [] => "it changes no table, so there is nothing to write".into(),
            [_, second, ..] if has_no_folder(output) => format!(
                "its result `{}` needs a file of its own beside the output, and {} is in no \
                 folder for that; give --output the name of a file",
                second.parameters[0].1.name,
                visible_path(output)
            ),
            _ => return Ok(sets),
        };
        Err(usage(workload, reason))
    }

    /// Writes its own among `tables`, which has one for each parameter.
    pub(crate) fn write(&self, tables: &[&RawTable]) -> Result<(), Error> {
        match (self.role, &self.named(tables)[..]) {
            (Role::Histogram, [(_, counts)]) => {
                let bins =
                    RawTable::from_slice(&Vec::from_iter(0..counts.len() as u32), AnyLayout::Aos)?;
                files::write(&self.path, &[("bin", &bins), ("count", counts)])
            }
            (Role::Weighted(_), [(name, total)]) => {
                files::write(&self.path, &[(name, &totals::bins(total)?)])
            }
            (_, tables) => files::write(&self.path, tables),
        }
    }

    /// Puts the rows of the ranks back in the order of the input. `tables` give only the columns.
    fn write_spooled(
        &self,
        tables: &[&RawTable],
        spools: &mut [&mut Spool],
        share: Share,
    ) -> Result<(), Error> {
        let mut row = 0;
        let ranks = (spools.iter_mut())
            .map(|spool| Ok(Rechunk::new(spool.results()?.map(|one| self.unpack(&one?)))));
        let mut ranks: Vec<_> = ranks.collect::<Result<_, Error>>()?;
        files::write_in_pages(&self.path, &self.named(tables), |rows| {
            let empty =
                |(_, p): &(_, &Parameter)| RawTable::with_capacity(p.schema, AnyLayout::Soa, rows);
            let mut page: Vec<_> = self.parameters.iter().map(empty).collect::<Result<_, _>>()?;
            let end = row + rows as u64;
            while row < end {
                let (owner, run) = share.owner(row);
                let count =
                    ranks[owner as usize].visit(run.min(end - row) as usize, |piece, rows| {
                        let mut pairs = page.iter_mut().zip(piece);
                        pairs.try_for_each(|(to, from)| to.append_rows(from, rows.clone()))
                    })?;
                if count == 0 {
                    break;
                }
                row += count as u64;
            }
            Ok(page)
        })
    }

    fn named<'t>(&self, tables: &[&'t RawTable]) -> Vec<(&'static str, &'t RawTable)> {
        self.parameters.iter().map(|&(index, parameter)| (parameter.name, tables[index])).collect()
    }

    /// Its own tables among the `results` of a part.
    fn unpack(&self, results: &Snapshot) -> Result<Vec<RawTable>, Error> {
        self.parameters.iter().map(|(_, p)| results.raw_table(p.name, p.schema)).collect()
    }
}

/// `out.name.csv.gz` of `out.csv.gz`, and `out.name.root:tree` of `out.root:tree`.
fn beside(path: &Path, name: &str) -> PathBuf {
    if let (file, Some(dataset)) = files::split_dataset(path) {
        return format!("{}:{dataset}", beside(file, name).display()).into();
    }
    let is_gzipped = path.extension().is_some_and(|last| last.eq_ignore_ascii_case("gz"));
    let plain = if is_gzipped { path.with_extension("") } else { path.to_owned() };
    let extensions =
        [plain.extension(), path.extension().filter(|_| is_gzipped)].into_iter().flatten();
    let extensions =
        String::from_iter(extensions.map(|extension| format!(".{}", extension.display())));
    plain.with_extension(format!("{name}{extensions}"))
}
