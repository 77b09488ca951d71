//! What `Rows` is to the plain copy of a kernel: a slice, so that `rows[i]` needs no macro.

use std::iter::Copied;
use std::ops::{Index, RangeBounds};
use std::slice;

/// It has the methods of `Rows`, and shares no code with it.
#[derive(Clone, Copy)]
pub struct Lookup<'a, T>(pub(crate) &'a [T]);

#[expect(missing_docs, clippy::len_without_is_empty, reason = "they are those of `Rows`")]
impl<'a, T: Copy> Lookup<'a, T> {
    pub fn len(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn get(&self, index: u32) -> T {
        self[index]
    }

    pub fn iter(&self) -> Copied<slice::Iter<'a, T>> {
        self.range(..)
    }

    pub fn range(&self, range: impl RangeBounds<u32>) -> Copied<slice::Iter<'a, T>> {
        let [start, end] = [range.start_bound(), range.end_bound()];
        self.0[(start.map(|&at| at as usize), end.map(|&at| at as usize))].iter().copied()
    }
}

impl<T, I: TryInto<usize>> Index<I> for Lookup<'_, T> {
    type Output = T;

    fn index(&self, index: I) -> &T {
        &self.0[index.try_into().unwrap_or(usize::MAX)]
    }
}

impl<'a, T: Copy> IntoIterator for Lookup<'a, T> {
    type Item = T;
    type IntoIter = Copied<slice::Iter<'a, T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
