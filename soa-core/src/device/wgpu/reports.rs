//! What the rows of launches have reported since the last wait.

use super::context::Context;
use super::memory;
use crate::kernel::print::wgsl::REPORT_WORDS;
use crate::{Error, Fault};

/// For each thing that can go wrong, the lowest row that it happened to, or [`NO_ROW`].
type Report = [u32; REPORT_WORDS];

const NO_ROW: u32 = u32::MAX;

/// The launches that share a buffer.
const PAGE: usize = 128;

/// A report for each launch that can make one, in the order of submission. They grow a page at a
/// time, so that a launch never waits for room.
#[derive(Default)]
pub(super) struct Reports {
    pages: Vec<wgpu::Buffer>,
    kernels: Vec<&'static str>,
}

/// Where one launch reports.
pub(super) struct Slot {
    pub page: wgpu::Buffer,
    pub first_word: u32,
}

impl Reports {
    /// A blank report for a launch of `kernel`.
    pub(super) fn add(&mut self, context: &Context, kernel: &'static str) -> Result<Slot, Error> {
        let (page, index) = (self.kernels.len() / PAGE, self.kernels.len() % PAGE);
        if page == self.pages.len() {
            self.pages.push(context.checked(format_args!("launching `{kernel}`"), || {
                let blank = [[NO_ROW; REPORT_WORDS]; PAGE];
                let buffer = memory::storage(context, "reports", size_of_val(&blank) as u64);
                context.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(blank.as_flattened()));
                Ok(buffer)
            })?);
        }
        self.kernels.push(kernel);
        Ok(Slot { page: self.pages[page].clone(), first_word: (index * REPORT_WORDS) as u32 })
    }

    /// Waits for the launches, and gives the error of the earliest that has one. If the reports
    /// cannot be read, they stay for the next call.
    pub(super) fn check(&mut self, context: &Context) -> Result<(), Error> {
        let mut reports = vec![[NO_ROW; REPORT_WORDS]; self.kernels.len()];
        for (page, reports) in self.pages.iter().zip(reports.chunks_mut(PAGE)) {
            let bytes = bytemuck::cast_slice_mut(reports.as_flattened_mut());
            context.checked("waiting for launches", || memory::read_start(context, page, bytes))?;
        }
        let kernels = std::mem::take(self).kernels;
        kernels.iter().zip(reports).try_for_each(|(name, report)| interpret(context, name, report))
    }
}

fn interpret(context: &Context, kernel: &'static str, report: Report) -> Result<(), Error> {
    let [faults @ .., cut_short] = report;
    let lowest = faults.into_iter().zip(Fault::ALL).min_by_key(|(row, _)| *row);
    match lowest {
        // From `cut_short` on, a fault may be made up, or missed.
        Some((row, fault)) if row < cut_short => {
            Err(Error::Fault { kernel, row: row as usize, fault })
        }
        _ if cut_short == NO_ROW => Ok(()),
        _ => Err(Error::Unsupported {
            reason: format!(
                "kernel `{kernel}` loops too long for {}: its driver ended the loops early near row \
                 {cut_short}, so the tables it wrote are not valid; use a newer Mesa (26 has no such \
                 limit), or the device `cpu`",
                context.info
            ),
        }),
    }
}
