//! What is known of the input without decoding it, and how ranks tell that theirs is the same.

use std::cell::OnceCell;

use crc32fast::Hasher;
use soa_core::Error;
use soa_core::raw::files::Survey;

use super::share::Share;
use super::spool::Position;
use crate::errors::usage;
use crate::input::Sources;

/// The files of the tables that are passed row by row, of which a rank decodes only its share.
pub(super) struct Surveyed {
    /// One for each of the [`Sources::per_row_groups`].
    pub groups: Vec<Survey>,
    pub rows: u64,
    /// Of all else that the results depend on.
    arguments: Hasher,
}

impl Surveyed {
    /// Gives nothing where [`FileReader::survey`](soa_core::raw::files::FileReader::survey) does.
    /// `checksum` is that of the other arguments.
    pub(super) fn of(
        sources: &Sources<'_, '_>,
        checksum: u64,
        may_decode: bool,
    ) -> Result<Option<Self>, Error> {
        let (mut groups, mut counts) = (Vec::new(), Vec::new());
        for filled in sources.per_row_groups() {
            let Some(survey) = sources.survey(filled[0], may_decode)? else { return Ok(None) };
            counts.push((survey.rows(), filled[0]));
            groups.push(survey);
        }
        let rows = common_length(sources, 0, &counts)?;
        let mut arguments = Hasher::new();
        arguments.update(format!("{checksum} {}", sources.mapping()).as_bytes());
        Ok(Some(Self { groups, rows, arguments }))
    }

    /// A checksum that is the same while `share` is of the very same files, untouched.
    pub(super) fn identity(&self, share: Share) -> u32 {
        self.checksum(share, self.groups.iter().map(Survey::identity))
    }

    /// One that is also the same for copies of them. It takes a reading of the needed columns.
    fn content(&self, share: Share) -> Result<u32, Error> {
        let contents: Vec<_> = self.groups.iter().map(Survey::content).collect::<Result<_, _>>()?;
        Ok(self.checksum(share, contents))
    }

    fn checksum(&self, share: Share, files: impl IntoIterator<Item = u32>) -> u32 {
        let mut checksum = self.arguments.clone();
        checksum.update(&share.block.to_le_bytes());
        files.into_iter().for_each(|one| checksum.update(&one.to_le_bytes()));
        checksum.finalize()
    }
}

/// The rows that each of some parameters has after the first `before`, which must be as many for all.
pub(super) fn common_length(
    sources: &Sources<'_, '_>,
    before: u64,
    counts: &[(u64, usize)],
) -> Result<u64, Error> {
    let named =
        counts.iter().map(|&(rows, index)| (rows, sources.workload.parameters()[index].name));
    match named.clone().min().zip(named.max()) {
        Some(((least, short), (most, long))) if least < most => {
            let reason = format!(
                "`{short}` has {} rows and `{long}` has more; tables that are passed row by row must have one length",
                before + least
            );
            Err(usage(sources.workload, reason))
        }
        ends => Ok(ends.map_or(0, |((rows, _), _)| rows)),
    }
}

/// The whole input, as a rank has found it that has done its share.
pub(super) struct End {
    pub share: Share,
    rows: u64,
    /// Of all rows, or else the identity of the surveyed files.
    checksum: u32,
    surveyed: Option<Surveyed>,
    /// Theirs, once it has been needed. It is never 0.
    content: OnceCell<u32>,
}

impl End {
    /// `last` is the position after the last batch.
    pub(super) fn new(share: Share, last: &Position, surveyed: Option<Surveyed>) -> Self {
        let rows = surveyed.as_ref().map_or(last.rows, |surveyed| surveyed.rows);
        Self { share, rows, checksum: last.checksum as u32, surveyed, content: OnceCell::new() }
    }

    /// What a spool ends with. If it is `for_copies`, the upper half of the checksum has the content.
    pub(super) fn position(&self, for_copies: bool) -> Result<Position, Error> {
        let content = if for_copies { self.content()? } else { 0 };
        let checksum = u64::from(content) << 32 | u64::from(self.checksum);
        Ok(Position { rows: self.rows, checksum, own: None })
    }

    /// Whether a spool that ends with `other` has results of the same input.
    pub(super) fn agrees_with(&self, other: &Position) -> Result<bool, Error> {
        let (content, checksum) = ((other.checksum >> 32) as u32, other.checksum as u32);
        Ok(other.rows == self.rows
            && (checksum == self.checksum || content != 0 && content == self.content()?))
    }

    /// Whether the input has changed since this process read it up to `earlier`.
    pub(super) fn differs_from(&self, earlier: &Self) -> bool {
        self.rows != earlier.rows
            || match (&self.surveyed, &earlier.surveyed) {
                (Some(now), Some(_)) => now.identity(earlier.share) != earlier.checksum,
                (None, None) => self.checksum != earlier.checksum,
                _ => false,
            }
    }

    /// It is 0 if the rows themselves have been summed.
    fn content(&self) -> Result<u32, Error> {
        let Some(surveyed) = &self.surveyed else { return Ok(0) };
        if self.content.get().is_none() {
            let _ = self.content.set(surveyed.content(self.share)?.max(1));
        }
        Ok(self.content.get().copied().unwrap_or(0))
    }
}
