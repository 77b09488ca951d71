//! An output as files.

use std::path::{Path, PathBuf};

use super::{Output, Workload};
use crate::kernel::Role;
use crate::table::RawTable;
use crate::visible::visible_path;
use crate::{AnyLayout, Error, io};

/// Results that share a file, because their rows go together.
pub(super) struct Sheet {
    /// The role of the first, as it was last written.
    pub role: Role,
    pub parameters: Vec<usize>,
}

impl Output<'_> {
    /// Writes all that the kernel may change, and returns the files.
    ///
    /// | results | file |
    /// |---|---|
    /// | the `&mut T` tables | every field, side by side |
    /// | the sums, minima and maxima | one row |
    /// | a histogram | `bin` and `count` |
    /// | a list, or a table that is scattered to | its rows |
    ///
    /// The first of these among the parameters goes to `path`. Each other goes beside it, with its
    /// parameter's name before the extension: `out.spectrum.csv`.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, in which case an existing one is as it was, or if the kernel
    /// has no results.
    pub fn write(&self, path: &Path) -> Result<Vec<PathBuf>, Error> {
        let (workload, tables) =
            (self.input.workload, Vec::from_iter(self.arguments().map(|(.., after)| after)));
        let files = workload.files(path, |parameter| tables[parameter].len())?;
        files
            .into_iter()
            .map(|(sheet, path)| sheet.write(workload, &tables, &path).map(|()| path))
            .collect()
    }

    /// The files that [`write`](Self::write) makes or replaces.
    pub fn files(&self, path: &Path) -> Vec<PathBuf> {
        let lens = Vec::from_iter(self.arguments().map(|(.., after)| after.len()));
        let files = self.input.workload.files(path, |parameter| lens[parameter]);
        files.into_iter().flatten().map(|(_, path)| path).collect()
    }
}

impl Workload {
    /// Each sheet and its file, for results with the rows that `len` gives for each parameter.
    pub(super) fn files(
        &self,
        path: &Path,
        len: impl Fn(usize) -> usize,
    ) -> Result<Vec<(Sheet, PathBuf)>, Error> {
        let mut files = Vec::<(Sheet, PathBuf)>::new();
        for (index, parameter) in self.chain.parameters.iter().enumerate() {
            let writes = self
                .chain
                .roles(index)
                .filter(|role| *role == Role::RowMut || role.is_accumulator());
            let Some(role) = writes.last().filter(|_| !self.is_prepared(parameter)) else {
                continue;
            };
            let fits = |sheet: &Sheet| match (sheet.role, role) {
                (Role::RowMut, Role::RowMut) => len(sheet.parameters[0]) == len(index),
                (Role::Reduce(_), Role::Reduce(_)) => true,
                _ => false,
            };
            let path = if files.is_empty() { path.into() } else { beside(path, parameter.name) };
            match files.iter_mut().find(|(sheet, _)| fits(sheet)) {
                Some((sheet, _)) => sheet.parameters.push(index),
                None => files.push((Sheet { role, parameters: vec![index] }, path)),
            }
        }
        if files.is_empty() {
            return Err(self.usage("it changes no table, so there is nothing to write".into()));
        }
        if let Some((sheet, _)) = files.get(1).filter(|_| io::has_no_folder(path)) {
            let name = self.chain.parameters[sheet.parameters[0]].name;
            return Err(self.usage(format!(
                "its result `{name}` needs a file of its own beside the output, and {} is in no \
                 folder for that; give --output the name of a file",
                visible_path(path)
            )));
        }
        Ok(files)
    }
}

impl Sheet {
    /// Its own among `tables`, which has one for each parameter, with their names.
    pub(super) fn named<'t>(
        &self,
        workload: &Workload,
        tables: &[&'t RawTable],
    ) -> Vec<(&'static str, &'t RawTable)> {
        self.parameters
            .iter()
            .map(|&index| (workload.chain.parameters[index].name, tables[index]))
            .collect()
    }

    pub(super) fn write(
        &self,
        workload: &Workload,
        tables: &[&RawTable],
        path: &Path,
    ) -> Result<(), Error> {
        match (self.role, &self.named(workload, tables)[..]) {
            (Role::Histogram, [(_, counts)]) => {
                let bins =
                    RawTable::from_slice(&Vec::from_iter(0..counts.len() as u32), AnyLayout::Aos)?;
                io::write(path, &[("bin", &bins), ("count", counts)])
            }
            (_, tables) => io::write(path, tables),
        }
    }
}

/// `out.name.csv.gz`, of `out.csv.gz`.
fn beside(path: &Path, name: &str) -> PathBuf {
    let is_gzipped = path.extension().is_some_and(|last| last.eq_ignore_ascii_case("gz"));
    let plain = if is_gzipped { path.with_extension("") } else { path.to_owned() };
    let extensions =
        [plain.extension(), path.extension().filter(|_| is_gzipped)].into_iter().flatten();
    let extensions =
        String::from_iter(extensions.map(|extension| format!(".{}", extension.display())));
    plain.with_extension(format!("{name}{extensions}"))
}
