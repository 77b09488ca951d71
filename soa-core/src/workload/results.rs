//! An output as files.

use std::path::{Path, PathBuf};

use super::Output;
use crate::kernel::Role;
use crate::table::RawTable;
use crate::{AnyLayout, Error, io};

/// Results that share a file, because their rows go together.
struct Sheet<'a> {
    /// The role of the first, as it was last written.
    role: Role,
    tables: Vec<(&'a str, &'a RawTable)>,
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
        let (sheets, paths) = (self.sheets(), self.files(path));
        if sheets.is_empty() {
            let reason = "it changes no table, so there is nothing to write".into();
            return Err(self.input.workload.usage(reason));
        }
        for (Sheet { role, tables }, path) in sheets.iter().zip(&paths) {
            if let (Role::Histogram, [(_, counts)]) = (role, &tables[..]) {
                let bins =
                    RawTable::from_slice(&Vec::from_iter(0..counts.len() as u32), AnyLayout::Aos)?;
                io::write(path, &[("bin", &bins), ("count", counts)])?;
            } else {
                io::write(path, tables)?;
            }
        }
        Ok(paths)
    }

    /// The files that [`write`](Self::write) makes or replaces.
    pub fn files(&self, path: &Path) -> Vec<PathBuf> {
        let beside = |name: &str| {
            let is_gzipped = path.extension().is_some_and(|last| last.eq_ignore_ascii_case("gz"));
            let plain = if is_gzipped { path.with_extension("") } else { path.to_owned() };
            let extensions =
                [plain.extension(), path.extension().filter(|_| is_gzipped)].into_iter().flatten();
            let extensions =
                String::from_iter(extensions.map(|extension| format!(".{}", extension.display())));
            plain.with_extension(format!("{name}{extensions}"))
        };
        let sheets = self.sheets().into_iter().enumerate();
        sheets
            .map(|(nth, sheet)| if nth == 0 { path.into() } else { beside(sheet.tables[0].0) })
            .collect()
    }

    fn sheets(&self) -> Vec<Sheet<'_>> {
        let (workload, mut sheets) = (self.input.workload, Vec::<Sheet<'_>>::new());
        for (index, (parameter, _, table)) in self.arguments().enumerate() {
            let writes = workload
                .chain
                .roles(index)
                .filter(|role| *role == Role::RowMut || role.is_target());
            let Some(role) = writes.last().filter(|_| !workload.is_prepared(parameter)) else {
                continue;
            };
            let fits = |sheet: &&mut Sheet<'_>| match (sheet.role, role) {
                (Role::RowMut, Role::RowMut) => sheet.tables[0].1.len() == table.len(),
                (Role::Reduce(_), Role::Reduce(_)) => true,
                _ => false,
            };
            match sheets.iter_mut().find(fits) {
                Some(sheet) => sheet.tables.push((parameter.name, table)),
                None => sheets.push(Sheet { role, tables: vec![(parameter.name, table)] }),
            }
        }
        sheets
    }
}
