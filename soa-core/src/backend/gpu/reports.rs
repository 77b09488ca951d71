//! The [reports](crate::compiler::report) of the launches since the last wait.
//!
//! They lie in pages on the device, so a launch costs no copy and never waits for room, and a wait
//! costs a copy only if some launch could report.

use super::Dispatch;
use crate::backend::{Excess, Outcome, Report};
use crate::compiler::report::{CUT_SHORT, after_lists};
use crate::kernel::Role;
use crate::{DeviceInfo, Fault};

const PAGE_WORDS: usize = 1024;
pub(crate) const PAGE_BYTES: usize = 4 * PAGE_WORDS;

/// `M` is a backend's memory.
pub(crate) struct Reports<M> {
    /// They are kept for later launches, and fill up in order.
    pages: Vec<Page<M>>,
    current: usize,
}

struct Page<M> {
    memory: M,
    /// The words that the launches have.
    used: usize,
    launches: Vec<Pending>,
}

struct Pending {
    kernel: &'static str,
    words: usize,
    outcome: Outcome,
}

/// Where one launch reports.
pub(crate) struct ReportWords<'a, M> {
    pub page: &'a M,
    pub first_word: usize,
    pub outcome: Outcome,
}

impl<M> Default for Reports<M> {
    fn default() -> Self {
        Self { pages: Vec::new(), current: 0 }
    }
}

impl<M> Reports<M> {
    /// A blank report for a launch of `kernel`, which must be queued before the next
    /// [`collect`](Self::collect). `allocate` gives [`PAGE_BYTES`] of zeros.
    pub(crate) fn add<E>(
        &mut self,
        kernel: &'static str,
        dispatches: &[Dispatch<'_>],
        allocate: impl FnOnce() -> Result<M, E>,
    ) -> Result<ReportWords<'_, M>, E> {
        let lists = dispatches.iter().map(|dispatch| {
            dispatch.compiled.parameters.iter().filter(|p| p.role == Role::Append).count()
        });
        let words = after_lists(lists.max().unwrap_or(0));
        if self.pages.get(self.current).is_some_and(|page| page.used + words > PAGE_WORDS) {
            self.current += 1;
        }
        if self.current == self.pages.len() {
            self.pages.push(Page { memory: allocate()?, used: 0, launches: Vec::new() });
        }
        let (page, outcome) = (&mut self.pages[self.current], Outcome::default());
        page.launches.push(Pending { kernel, words, outcome: Outcome::clone(&outcome) });
        page.used += words;
        Ok(ReportWords { page: &page.memory, first_word: page.used - words, outcome })
    }

    /// The pages that launches report to, each with the bytes that they have.
    pub(crate) fn used(&self) -> impl Iterator<Item = (&M, usize)> {
        self.pages.iter().filter(|page| page.used > 0).map(|page| (&page.memory, 4 * page.used))
    }

    /// Gives each launch its outcome, after a wait. `read` gives the start of the n-th page of
    /// [`used`](Self::used), and `clear` sets a page to zeros. If that fails, the page stays for the next call.
    pub(crate) fn collect<E>(
        &mut self,
        device: &DeviceInfo,
        read: impl Fn(usize, &M, &mut [u8]),
        clear: impl Fn(&mut M) -> Result<(), E>,
    ) -> Result<(), E> {
        for (nth, page) in self.pages.iter_mut().filter(|page| page.used > 0).enumerate() {
            let mut words = vec![0u32; page.used];
            read(nth, &page.memory, bytemuck::cast_slice_mut(&mut words));
            if words.iter().any(|&word| word != 0) {
                let mut rest = &words[..];
                for Pending { kernel, words, outcome } in &page.launches {
                    let own = rest.split_off(..*words).expect("the page has each launch's words");
                    if let Some(report) = decode(own, kernel, device) {
                        outcome.get_or_init(|| report);
                    }
                }
                clear(&mut page.memory)?;
            }
            page.launches.clear();
            page.used = 0;
        }
        self.current = 0;
        Ok(())
    }
}

fn decode(words: &[u32], kernel: &str, device: &DeviceInfo) -> Option<Report> {
    let row = |word: u32| (word != 0).then_some(!word as usize);
    let faults = words.iter().zip(Fault::ALL).filter_map(|(&word, kind)| Some((row(word)?, kind)));
    match (faults.min_by_key(|(row, _)| *row), row(words[CUT_SHORT])) {
        // From the row that was cut short on, a fault may be made up, or missed.
        (Some((row, fault)), cut) if cut.is_none_or(|cut| row < cut) => {
            Some(Report::Fault { row, fault })
        }
        (_, Some(cut)) => Some(Report::Unsupported {
            reason: format!(
                "kernel `{kernel}` loops too long for {device}: its driver ended the loops early near \
                 row {cut}, so the tables it wrote are not valid; use a newer Mesa (26 has no such \
                 limit), or the device `cpu`"
            ),
        }),
        (_, None) => {
            let lists = words[after_lists(0)..].as_chunks().0.iter().enumerate();
            let full = Vec::from_iter(lists.filter_map(|(list, &[first, low, high])| {
                let count = u64::from(high) << u32::BITS | u64::from(low);
                Some(Excess { list, row: row(first)?, count })
            }));
            (!full.is_empty()).then_some(Report::Full(full))
        }
    }
}

#[test]
fn the_rows_that_a_list_left_out_are_counted_past_32_bits() {
    let mut words = vec![0; after_lists(1)];
    words.extend([!7, 5, 2]);
    let report = decode(&words, "spray", crate::Device::open("cpu").unwrap().info());
    assert_eq!(report, Some(Report::Full(vec![Excess { list: 1, row: 7, count: (2 << 32) + 5 }])));
}
