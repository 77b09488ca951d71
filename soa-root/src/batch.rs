//! The buffers that a range of entries is decoded into.

use bytemuck::Pod;

use crate::error::{Result, check_limit};
use crate::source::resize;

/// Some entries of one column. Using it again saves allocating.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// Words, so that the values are aligned. They are kept between reads, and so zeroed only once.
    words: Vec<u64>,
    /// The bytes of `words` that hold values.
    len: usize,
    offsets: Vec<Vec<u64>>,
    limit: u64,
}

impl Batch {
    /// An empty batch, which has allocated nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The values one after another, native-endian and aligned to 8 bytes.
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }

    /// The values as `T`, which should be the column's [`Number`](crate::Number), or `u8` for `Bool`.
    ///
    /// # Panics
    ///
    /// If the bytes are no whole number of `T`s.
    pub fn values<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(self.bytes())
    }

    /// The boundaries of the lists at one level. They start at 0 and never fall.
    ///
    /// `list` counts only the levels that are lists, from the outermost. List `i` has the items
    /// `offsets[i]..offsets[i + 1]` of the next level, so in `x[n][3]` they count triples.
    ///
    /// # Panics
    ///
    /// If the column has no such level.
    pub fn offsets(&self, list: usize) -> &[u64] {
        &self.offsets[list]
    }

    /// Empties the batch, and leaves a 0 in the offsets of each of `lists` levels.
    pub(crate) fn reset(&mut self, lists: usize, limit: u64) {
        (self.len, self.limit) = (0, limit);
        self.offsets.resize_with(lists, Vec::new);
        for offsets in &mut self.offsets {
            offsets.clear();
            offsets.push(0);
        }
    }

    /// Checks that `more` bytes keep the batch within its limit, and gives those then left.
    fn check(&self, more: u64) -> Result<usize> {
        let offsets: usize = self.offsets.iter().map(|offsets| size_of_val(&offsets[1..])).sum();
        let needed = check_limit(more.saturating_add((self.len + offsets) as u64), self.limit)?;
        Ok(usize::try_from(self.limit).unwrap_or(usize::MAX) - needed)
    }

    /// Adds `len` bytes to the values, which the caller must overwrite.
    pub(crate) fn grow_values(&mut self, len: u64) -> Result<&mut [u8]> {
        let spare = self.check(len)?;
        let (start, end) = (self.len, self.len + len as usize);
        let words = end.div_ceil(8);
        if words > self.words.len() {
            reserve(&mut self.words, words, spare)?;
            resize(&mut self.words, words)?;
        }
        self.len = end;
        Ok(&mut bytemuck::cast_slice_mut(&mut self.words)[start..end])
    }

    /// The offsets of level `list`, with room for the caller to push `count` more.
    pub(crate) fn grow_offsets(&mut self, list: usize, count: u64) -> Result<&mut Vec<u64>> {
        let spare = self.check(count.saturating_mul(8))?;
        let offsets = &mut self.offsets[list];
        reserve(offsets, offsets.len() + count as usize, spare)?;
        Ok(offsets)
    }
}

/// Makes room for `len` words. The capacity doubles, as far as `spare` more bytes allow.
fn reserve(words: &mut Vec<u64>, len: usize, spare: usize) -> Result<()> {
    if len > words.capacity() {
        let capacity = (2 * words.capacity()).clamp(len, len + spare / 8);
        words.try_reserve_exact(capacity - words.len()).map_err(std::io::Error::from)?;
    }
    Ok(())
}
