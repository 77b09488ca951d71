//! Rows between the host and a GPU, and between two tables on one GPU.
//!
//! Bytes are copied as they are where the layouts agree and the chosen leaves lie apart from the
//! others. Otherwise they cross as columns, a piece at a time, and each side converts.

use super::{Dispatch, Dispatcher, GpuDriver, PIECE};
use crate::backend::{Allocation, Argument, Driver, Memory, Started, Stored, StreamOrder};
use crate::compiler::LaunchShape;
use crate::layout::{Mapping, Run};
use crate::plan::conversion;
use crate::record::RawValue;
use crate::table::{Buffer, CopyPlan, RawTable, Span};
use crate::{AnyLayout, Error};

/// The most bytes of columns in scratch memory, chosen or not.
const COLUMN_BYTES: usize = 4 * PIECE;

fn is_direct(host: &Mapping, device: &Mapping, chosen: &[bool]) -> bool {
    !chosen.contains(&true) || (host.layout() == device.layout() && host.keeps_apart(chosen))
}

/// The memory of each segment of `device`, and the bytes that it has of `host`.
fn runs<'a>(
    host: &'a Mapping,
    device: Stored<'a>,
    chosen: &'a [bool],
) -> impl Iterator<Item = (&'a Memory, Vec<Run>)> {
    let segments = device.ranges().enumerate();
    segments.map(move |(index, rows)| {
        (&device.segments[index], host.runs(device.mapping, rows, chosen))
    })
}

impl<G: Dispatcher> GpuDriver<G> {
    /// `to` has as many rows as `from`.
    pub(super) fn write_rows(
        &self,
        to: Stored<'_>,
        from: &RawTable,
        chosen: &[bool],
        order: StreamOrder,
    ) -> Result<(), Error> {
        if is_direct(from.mapping(), to.mapping, chosen) {
            return runs(from.mapping(), to, chosen).try_for_each(|(segment, runs)| {
                self.gpu.write(segment, &runs, from.bytes(), order)
            });
        }
        self.through_columns(to, |first, columns, mapping, host| {
            let (rows, plan) = (columns.len, CopyPlan::of_chosen(from.mapping(), mapping, chosen));
            let piece = Span::over(host.as_mut_ptr(), mapping, rows);
            // SAFETY: `from` has these rows, and `host` has room for them.
            unsafe { plan.copy(from.span().part(first, rows), piece) };
            for (segment, runs) in runs(mapping, columns, chosen) {
                self.gpu.write(segment, &runs, host, StreamOrder::InOrder)?;
            }
            self.copy_rows([(columns, 0), (to, first)], rows, chosen, false).map(drop)
        })
    }

    pub(super) fn read_rows(
        &self,
        from: Stored<'_>,
        (to, bytes): (&Mapping, &mut [u8]),
        chosen: &[bool],
        order: StreamOrder,
    ) -> Result<(), Error> {
        assert!(from.len <= to.capacity());
        if is_direct(to, from.mapping, chosen) {
            return runs(to, from, chosen)
                .try_for_each(|(segment, runs)| self.gpu.read(segment, &runs, bytes, order));
        }
        let to = Span::over(bytes.as_mut_ptr(), to, from.len);
        self.through_columns(from, |first, columns, mapping, host| {
            let (rows, plan) = (columns.len, CopyPlan::of_chosen(mapping, to.mapping, chosen));
            self.copy_rows([(from, first), (columns, 0)], rows, chosen, false)?;
            for (segment, runs) in runs(mapping, columns, chosen) {
                self.gpu.read(segment, &runs, host, StreamOrder::InOrder)?;
            }
            // SAFETY: both have room for these rows, and are borrowed exclusively.
            unsafe {
                plan.copy(Span::over(host.as_mut_ptr(), mapping, rows), to.part(first, rows))
            };
            Ok(())
        })
    }

    /// Calls `cross` for each piece of `table`, with its first row, columns of its length on the
    /// GPU, and the mapping and memory of as many on the host.
    fn through_columns(
        &self,
        table: Stored<'_>,
        mut cross: impl FnMut(usize, Stored<'_>, &Mapping, &mut [u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if table.len == 0 {
            return Ok(());
        }
        let (schema, account) = (table.mapping.schema(), self.budget().account());
        // Half of what is left, since columns are a little longer than their rows.
        let spare = account.limit.saturating_sub(account.used) / 2;
        let bytes = spare.clamp(PIECE as u64 / 64, COLUMN_BYTES as u64) as usize;
        let rows = (bytes / schema.size().max(1)).clamp(1, table.len);
        let (allocation, mut lease) =
            (Allocation { schema, layout: &AnyLayout::Soa, rows }, self.lease());
        let columns =
            lease.take(allocation, &format!("columns of `{}` on their way", schema.name()))?;

        let mapping = Mapping::checked(schema, &AnyLayout::Soa, rows)?;
        let mut host = Buffer::zeroed(mapping.bytes(), schema.align()).ok_or_else(|| {
            let reason = format!("{allocation} need {} bytes", mapping.bytes());
            Error::out_of_host_memory(reason)
        })?;
        (0..table.len).step_by(rows).try_for_each(|first| {
            cross(first, columns.rows(rows.min(table.len - first)), &mapping, host.bytes_mut())
        })
    }

    /// Copies `rows` rows from the first of `tables` to the second. Each comes with its first row.
    pub(super) fn copy_rows(
        &self,
        tables: [(Stored<'_>, usize); 2],
        rows: usize,
        chosen: &[bool],
        is_timed: bool,
    ) -> Result<Started, Error> {
        // Each part keeps to one segment of each table, and to the rows that a dispatch can number.
        let (mut parts, mut done) = (Vec::new(), 0);
        while done < rows && chosen.contains(&true) {
            let segments = tables.map(|(table, first)| table.segment_of(first + done));
            let len = segments.iter().fold(rows - done, |len, (at, row)| len.min(at.len - row));
            let firsts = segments.map(|(_, row)| u32::try_from(row + len).map(|_| row as u32));
            let [Ok(from), Ok(to)] = firsts else {
                let (device, most) = (self.gpu.info(), u32::MAX);
                let reason = format!(
                    "{device} converts tables of at most {most} rows; convert on the host instead"
                );
                return Err(Error::Unsupported { reason });
            };
            parts.push((segments.map(|(segment, _)| segment), [from, to], len as u32));
            done += len;
        }
        let compiled = conversion(tables[0].0.mapping.schema(), chosen);
        let dispatches = parts.iter().map(|(segments, firsts, rows)| {
            let firsts = firsts.each_ref().map(|first| Argument::Uniform(RawValue::new(first)));
            let arguments = [segments.map(Argument::Table), firsts].concat();
            Dispatch { compiled, rows: *rows, shape: LaunchShape::default(), arguments }
        });
        let dispatches: Vec<_> = dispatches.collect();
        if dispatches.is_empty() {
            return Ok(Started::default());
        }
        // SAFETY: the rows of each part are within its segments.
        unsafe { self.gpu.dispatch(compiled.name, &dispatches, is_timed) }
    }
}
