//! The iterators as rayon's.

use rayon::iter::plumbing::{Consumer, Producer, ProducerCallback, UnindexedConsumer, bridge};
use rayon::prelude::*;

use super::memory::Divisible;
use super::{Chunks, Iter, Table};
use crate::{Layout, Record};

/// An [`Iter`] or [`Chunks`] as an `IndexedParallelIterator`; `use rayon::prelude::*` for its methods.
#[derive(Clone, Debug)]
#[must_use = "iterators are lazy"]
pub struct Parallel<I>(pub(super) I);

/// An iterator that can be cut in two.
pub trait Splittable: DoubleEndedIterator + ExactSizeIterator + Send + Sized {
    /// Gives away the first `count` items, and keeps the rest.
    fn split_off_items(&mut self, count: usize) -> Self;
}

impl<V: Divisible + Send> Splittable for Iter<V> {
    fn split_off_items(&mut self, count: usize) -> Self {
        Self(self.0.split_off_front(count))
    }
}

impl<V: Divisible + Send> Splittable for Chunks<V> {
    fn split_off_items(&mut self, count: usize) -> Self {
        let rows = count.saturating_mul(self.size).min(self.rest.rows());
        Self { rest: self.rest.split_off_front(rows), size: self.size }
    }
}

impl<I: Splittable<Item: Send>> ParallelIterator for Parallel<I> {
    type Item = I::Item;

    fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, consumer: C) -> C::Result {
        bridge(self, consumer)
    }

    fn opt_len(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

impl<I: Splittable<Item: Send>> IndexedParallelIterator for Parallel<I> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn drive<C: Consumer<I::Item>>(self, consumer: C) -> C::Result {
        bridge(self, consumer)
    }

    fn with_producer<C: ProducerCallback<I::Item>>(self, callback: C) -> C::Output {
        callback.callback(Pieces(self.0))
    }
}

struct Pieces<I>(I);

impl<I: Splittable> Producer for Pieces<I> {
    type Item = I::Item;
    type IntoIter = I;

    fn into_iter(self) -> I {
        self.0
    }

    fn split_at(mut self, index: usize) -> (Self, Self) {
        (Self(self.0.split_off_items(index)), self)
    }
}

impl<T: Record, L: Layout> ParallelExtend<T> for Table<T, L> {
    fn par_extend<I: IntoParallelIterator<Item = T>>(&mut self, rows: I) {
        let pieces = rows.into_par_iter().collect_vec_list();
        self.reserve(pieces.iter().map(Vec::len).sum());
        pieces.iter().for_each(|piece| self.extend_from_slice(piece));
    }
}

impl<T: Record, L: Layout + Default> FromParallelIterator<T> for Table<T, L> {
    fn from_par_iter<I: IntoParallelIterator<Item = T>>(rows: I) -> Self {
        let mut table = Self::new();
        table.par_extend(rows);
        table
    }
}
