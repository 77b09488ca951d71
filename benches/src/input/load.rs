//! Reading the files of [`Sources`], whole or in pieces.

use soa_core::raw::files::{FileReader, MemoryLimit, Piece, Survey};
use soa_core::raw::{Input, RawTable, Role};
use soa_core::{AnyLayout, Error, ReadOptions};

use super::{Sources, is_prepared};
use crate::errors::usage;

impl<'w> Sources<'w, '_> {
    /// All that the files and the settings give. Totals start as the generator makes them for no rows.
    pub(crate) fn input(&self) -> Result<Input<'w>, Error> {
        self.load(&self.options, |_| true)
    }

    /// As [`input`](Self::input), with another limit than that of the options.
    pub(crate) fn input_within(&self, room: MemoryLimit) -> Result<Input<'w>, Error> {
        self.load(&self.options.clone().within(room), |_| true)
    }

    /// As [`input`](Self::input), but the files of the parameters that are not `wanted` give no rows.
    pub(crate) fn input_of(&self, wanted: impl Fn(usize) -> bool) -> Result<Input<'w>, Error> {
        self.load(&self.options, wanted)
    }

    /// The rows of the files of `parameter`, with a table for each parameter that those fill.
    /// The settings are not applied.
    pub(crate) fn pieces(
        &self,
        parameter: usize,
    ) -> Result<impl Iterator<Item = Result<Piece, Error>> + Send, Error> {
        let pieces = self.reader(parameter, &self.options).pieces()?;
        Ok(pieces.map(move |piece| self.shifted(parameter, piece?)))
    }

    /// As [`FileReader::survey`], for the files of `parameter`. Its pieces are yet to be [`shifted`](Self::shifted).
    pub(crate) fn survey(
        &self,
        parameter: usize,
        may_decode: bool,
    ) -> Result<Option<Survey>, Error> {
        self.reader(parameter, &self.options).survey(may_decode)
    }

    fn load(
        &self,
        options: &ReadOptions,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<Input<'w>, Error> {
        let (workload, parameters) = (self.workload, self.workload.parameters());
        let empty = parameters.iter().map(|p| RawTable::with_capacity(p.schema, AnyLayout::Aos, 0));
        let mut tables: Vec<RawTable> = empty.collect::<Result<_, _>>()?;
        for (filled, paths) in self.groups.iter().filter(|(filled, _)| wanted(filled[0])) {
            let first = filled[0];
            let all = self.shifted(first, self.reader(first, options).read(&AnyLayout::Aos)?)?;
            filled.iter().zip(all.tables).for_each(|(&index, table)| tables[index] = table);
            // `prepare` would take it for a table without a file, and fill it with something else.
            if is_prepared(workload, &parameters[first]) && tables[first].is_empty() {
                let (name, path) = (parameters[first].name, paths[0].display());
                let reason =
                    format!("`{name}` has no rows in {path}; give it some, or leave that file out");
                return Err(usage(workload, reason));
            }
        }

        let per_row = parameters.iter().zip(&tables).filter(|(p, _)| p.role.is_per_row());
        let rows = per_row.map(|(_, table)| table.len()).max().unwrap_or(0);
        for (index, table) in tables.iter_mut().enumerate() {
            match parameters[index].role {
                _ if self.has_file(index) => {}
                Role::Uniform => table.push_defaults(1)?,
                Role::Row | Role::RowMut if !is_prepared(workload, &parameters[index]) => {
                    table.push_defaults(rows)?
                }
                Role::Read(_) if !is_prepared(workload, &parameters[index]) => {
                    let reason = format!(
                        "it reads the total `{}`, which no file gives; fill that with an earlier \
                         kernel of a `Chain`, or in the workload's `prepare`",
                        parameters[index].name
                    );
                    return Err(usage(workload, reason));
                }
                // Only the generator knows a histogram's bins.
                role if role.is_total() => *table = workload.empty_tables()?.swap_remove(index),
                _ => {}
            }
            self.settle(index, table);
        }
        Input::new(workload, tables)
    }

    /// The tables that share files decide together what their columns mean.
    fn reader(&self, parameter: usize, options: &ReadOptions) -> FileReader {
        let (filled, paths) = self.group(parameter);
        filled.iter().fold(FileReader::new(paths, options), |reader, &index| {
            let parameter = &self.workload.parameters()[index];
            reader.table(parameter.name, parameter.schema, self.needs[index].clone())
        })
    }

    /// A `piece` of the files of `parameter`, with indices that count across all files.
    pub(crate) fn shifted(&self, parameter: usize, mut piece: Piece) -> Result<Piece, Error> {
        self.shifts.iter().try_for_each(|shift| shift.apply(self.group(parameter), &mut piece))?;
        Ok(piece)
    }
}

/// The rows of an AoS table, whose padding is zero.
pub(crate) fn as_structs(table: &RawTable) -> &[u8] {
    &table.bytes()[..table.len() * table.schema().size()]
}
