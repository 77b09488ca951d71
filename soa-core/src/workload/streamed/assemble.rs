//! The output files, from the spools of all ranks.

use std::path::PathBuf;

use super::share::Share;
use super::spool::Spool;
use crate::kernel::Role;
use crate::stream::Snapshot;
use crate::stream::source::Recut;
use crate::table::RawTable;
use crate::workload::Workload;
use crate::workload::results::Sheet;
use crate::{AnyLayout, Error, io};

impl Workload {
    /// `tables` has one for each parameter: a total's is where it starts, and the results' are empty.
    pub(super) fn assemble(
        &self,
        files: &[(Sheet, PathBuf)],
        mut tables: Vec<RawTable>,
        spools: &mut [&mut Spool],
    ) -> Result<(), Error> {
        for (sheet, path) in files {
            if sheet.role != Role::RowMut {
                for spool in &mut *spools {
                    for results in spool.results()? {
                        let parts = sheet.parameters.iter().zip(self.unpack(sheet, results)?);
                        parts.for_each(|(&index, part)| add(&mut tables[index], &part));
                    }
                }
                sheet.write(self, &Vec::from_iter(&tables), path)?;
                continue;
            }
            let (share, mut row) = (Share { rank: 0, ranks: spools.len() as u64 }, 0);
            let ranks = spools
                .iter_mut()
                .map(|spool| Ok(Recut::new(spool.results()?.map(|one| self.unpack(sheet, one)))));
            let mut ranks: Vec<_> = ranks.collect::<Result<_, Error>>()?;
            let empty = sheet.named(self, &Vec::from_iter(&tables));
            io::write_in_pages(path, &empty, &mut |rows| {
                let page = empty.iter().map(|(_, table)| {
                    RawTable::with_capacity(table.schema(), AnyLayout::Soa, rows)
                });
                let (mut page, end) = (page.collect::<Result<Vec<_>, _>>()?, row + rows as u64);
                while row < end {
                    let (owner, run) = share.owner(row);
                    let count = ranks[owner as usize].visit(
                        run.min(end - row) as usize,
                        |piece, rows| {
                            page.iter_mut()
                                .zip(piece)
                                .try_for_each(|(to, from)| to.append_rows(from, rows.clone()))
                        },
                    )?;
                    if count == 0 {
                        break;
                    }
                    row += count as u64;
                }
                Ok(page)
            })?;
        }
        Ok(())
    }

    /// The tables of `sheet` among the `results` of a part.
    fn unpack(
        &self,
        sheet: &Sheet,
        results: Result<Snapshot, Error>,
    ) -> Result<Vec<RawTable>, Error> {
        let (results, parameters) =
            (results?, sheet.parameters.iter().map(|&index| &self.chain.parameters[index]));
        parameters
            .map(|parameter| results.raw(parameter.name, parameter.schema, AnyLayout::Soa))
            .collect()
    }
}

/// Adds one sum of integers, or one histogram, to another. It wraps around, as in a kernel.
fn add(total: &mut RawTable, part: &RawTable) {
    let mask = u64::MAX >> (64 - 8 * total.schema().size());
    for row in 0..total.len().min(part.len()) {
        total.set_bits(row, 0, total.bits(row, 0).wrapping_add(part.bits(row, 0)) & mask);
    }
}
