//! A table whose record type and layout are known only at run time.

use std::ops::Range;

use super::Span;
use super::buffer::Buffer;
use super::caches::convert;
use crate::Error;
use crate::layout::{AnyLayout, Mapping};
use crate::record::{Field, RawValue, Schema, read_bits, read_leaves, write_leaves};
use crate::scalar::{Primitive, with_bits};

/// A table on the host whose record and layout are known only at run time. Its rows are always
/// valid values.
///
/// A leaf is given by its index in [`Schema::leaves`]. A method that allocates gives
/// [`Error::OutOfMemory`] if it cannot, and one that takes a layout gives an error if that does not
/// suit the record.
pub struct RawTable {
    buffer: Buffer,
    mapping: Mapping,
    len: usize,
}

impl RawTable {
    /// An empty table with room for `rows` rows.
    pub fn with_capacity(
        schema: &'static Schema,
        layout: AnyLayout,
        rows: usize,
    ) -> Result<Self, Error> {
        let mapping = Mapping::checked(schema, &layout, rows)?;
        let buffer = match mapping.properties().rows_are_structs {
            true => Buffer::zeroed_as_vec(mapping.bytes(), schema.size(), schema.align()),
            false => Buffer::zeroed(mapping.bytes(), schema.align()),
        };
        let buffer = buffer.ok_or_else(|| {
            let (record, bytes) = (schema.name(), mapping.bytes());
            let reason = format!("{rows} rows of `{record}` as {layout} need {bytes} bytes");
            Error::out_of_host_memory(reason)
        })?;
        Ok(Self { buffer, mapping, len: 0 })
    }

    /// A table of `rows`.
    pub fn from_slice<T: Field>(rows: &[T], layout: AnyLayout) -> Result<Self, Error> {
        let mut table = Self::with_capacity(Schema::of::<T>(), layout, rows.len())?;
        for (row, &value) in rows.iter().enumerate() {
            // SAFETY: the table holds `T`s, has room for the row, and is not shared yet.
            unsafe { table.span().write::<T, AnyLayout>(row, value) };
        }
        table.len = rows.len();
        Ok(table)
    }

    /// A uniform, as one AoS row. Unlike any other row it may have a `usize`.
    pub(crate) fn from_uniform<T: Field>(value: &T) -> Result<Self, Error> {
        let mut table = Self::with_capacity(Schema::of::<T>(), AnyLayout::Aos, 1)?;
        // SAFETY: the table has room for a `T`, and is not shared yet.
        unsafe { write_leaves(value, table.buffer.start()) };
        table.len = 1;
        Ok(table)
    }

    /// The reverse of [`from_uniform`](Self::from_uniform). Panics unless the first row is a `T` in AoS.
    pub(crate) fn to_uniform<T: Field>(&self) -> T {
        assert!(self.schema().describes::<T>());
        // SAFETY: a valid `T`.
        unsafe { read_leaves(self.value(0).start()) }
    }

    /// An AoS table in the memory of `rows`.
    pub(super) fn from_vec<T: Field + bytemuck::NoUninit>(rows: Vec<T>) -> Self {
        if const { !T::PLAIN } {
            return Self::from_slice(&rows, AnyLayout::Aos)
                .unwrap_or_else(|error| panic!("{error}"));
        }
        let len = rows.len();
        let mapping = Mapping::new(Schema::of::<T>(), AnyLayout::Aos, rows.capacity())
            .expect("the `Vec` has this size");
        Self { buffer: Buffer::from_vec(rows), mapping, len }
    }

    /// The rows in the table's own memory. Panics unless they are `T`s in AoS.
    pub(super) fn into_vec<T: Field>(self) -> Vec<T> {
        assert!(self.schema().describes::<T>() && self.mapping.properties().rows_are_structs);
        if const { size_of::<T>() == 0 || !T::PLAIN } {
            return self.to_vec();
        }
        // SAFETY: an AoS table's buffer is allocated as a `Vec`'s, and its rows are the structs.
        unsafe { self.buffer.into_vec(self.len) }
    }

    /// Lets `fill` write the table's memory as a device hands it back, and makes it `len` rows long.
    ///
    /// Bytes that are no valid `bool` or enum are made valid, and give the error that `invalid`
    /// makes of a description.
    pub(crate) fn receive(
        &mut self,
        len: usize,
        fill: impl FnOnce(&Mapping, &mut [u8]) -> Result<(), Error>,
        invalid: impl FnOnce(String) -> Error,
    ) -> Result<(), Error> {
        assert!(len <= self.mapping.capacity());
        self.len = 0;
        let (schema, bytes) = (self.mapping.schema(), self.buffer.bytes_mut());
        let (filled, mut first_invalid) = (fill(&self.mapping, bytes), None);
        for (index, leaf) in schema.leaves().iter().enumerate().filter(|(_, l)| l.is_restricted()) {
            for row in 0..len {
                let stored = &mut bytes[self.mapping.offset(row, index)..][..leaf.ty().size()];
                let bits = stored.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                if !leaf.accepts(bits) {
                    stored.copy_from_slice(&leaf.blank.to_le_bytes()[..leaf.ty().size()]);
                    first_invalid.get_or_insert((bits, leaf, row));
                }
            }
        }
        self.len = len;
        filled?;
        first_invalid.map_or(Ok(()), |(bits, leaf, row)| {
            Err(invalid(format!(
                "{bits} is no value of `{}` (row {row})",
                leaf.path_from(schema.name())
            )))
        })
    }

    /// Its record.
    pub fn schema(&self) -> &'static Schema {
        self.mapping.schema()
    }

    #[inline(always)]
    pub(crate) fn mapping(&self) -> &Mapping {
        &self.mapping
    }

    /// The number of rows.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// # Safety
    ///
    /// The first `len` rows are within the capacity and valid.
    #[inline(always)]
    pub(super) unsafe fn set_len(&mut self, len: usize) {
        self.len = len;
    }

    /// Adds the `count` rows that `fill` writes.
    ///
    /// # Safety
    ///
    /// `fill` makes all rows of its span valid.
    pub(crate) unsafe fn grow(
        &mut self,
        count: usize,
        fill: impl FnOnce(Span<'_>),
    ) -> Result<(), Error> {
        self.reserve(count)?;
        fill(Span { first: self.len, len: count, ..self.span() });
        self.len += count;
        Ok(())
    }

    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// The whole memory, spare capacity included. In AoS it starts with the rows as structs.
    // Only one that was a `Vec`'s can end short of the mapping's size, with its last row of capacity.
    pub fn bytes(&self) -> &[u8] {
        self.buffer.bytes()
    }

    /// The values of `leaf` in `rows`, if they lie side by side. Panics if there are no such rows.
    #[cfg(any(feature = "arrow", feature = "root"))]
    pub(crate) fn column_bytes(&self, leaf: usize, rows: Range<usize>) -> Option<&[u8]> {
        assert!(rows.end <= self.len());
        let (mapping, size) = (self.mapping(), self.mapping().strides()[leaf].size);
        (!rows.is_empty() && mapping.locate(rows.start).1 + rows.len() <= mapping.lanes())
            .then(|| &self.bytes()[mapping.offset(rows.start, leaf)..][..rows.len() * size])
    }

    /// All rows. They may be written through it only while the table is borrowed exclusively.
    #[inline(always)]
    pub(crate) fn span(&self) -> Span<'_> {
        Span { memory: self.buffer.start(), mapping: &self.mapping, first: 0, len: self.len }
    }

    /// A copy in `layout`, with room for at least `capacity` rows and at least its own.
    pub fn copy_as(&self, layout: AnyLayout, capacity: usize) -> Result<Self, Error> {
        let mut copy = Self::with_capacity(self.schema(), layout, capacity.max(self.len))?;
        copy.len = self.len;
        copy.copy_from(self);
        Ok(copy)
    }

    /// Overwrites all rows with those of `source`, which has the same record and length.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        assert!(self.schema() == source.schema() && self.len == source.len);
        let (from, to) = (&source.mapping, &self.mapping);
        if from.lanes() == to.lanes() && from.strides() == to.strides() {
            let bytes = source.bytes().len().min(self.bytes().len());
            self.buffer.bytes_mut()[..bytes].copy_from_slice(&source.bytes()[..bytes]);
        } else {
            // SAFETY: two tables of one record and length, of which the target is held exclusively.
            unsafe { convert(source.span(), self.span()) };
        }
    }

    /// Makes room for `additional` more rows, at least doubling the capacity if it must grow.
    pub(crate) fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        let needed = self.len.saturating_add(additional);
        if needed > self.mapping.capacity() {
            let capacity = needed.max(self.mapping.capacity().saturating_mul(2)).max(4);
            self.set_capacity(capacity)?;
        }
        Ok(())
    }

    /// Moves to the least memory that holds the rows, and at least `capacity` rows.
    pub(super) fn set_capacity(&mut self, capacity: usize) -> Result<(), Error> {
        let layout = self.mapping.layout().clone();
        let wanted = Mapping::new(self.schema(), layout.clone(), capacity.max(self.len));
        if wanted.is_none_or(|wanted| wanted.capacity() != self.mapping.capacity()) {
            *self = self.copy_as(layout, capacity)?;
        }
        Ok(())
    }

    /// Adds `count` rows in which each leaf has its `#[soa(default)]`, or else a blank value.
    pub fn push_defaults(&mut self, count: usize) -> Result<(), Error> {
        self.reserve(count)?;
        let first = self.len;
        self.len += count;
        for (index, leaf) in self.schema().leaves().iter().enumerate() {
            for row in first..self.len {
                self.set_bits(row, index, leaf.initial());
            }
        }
        Ok(())
    }

    /// The bits of one leaf, extended with zeros. Panics if there is no such row or leaf.
    #[inline]
    pub fn bits(&self, row: usize, leaf: usize) -> u64 {
        assert!(row < self.len);
        // SAFETY: a leaf of a valid row.
        unsafe { read_bits(self.span().address(row, leaf), &self.schema().leaves()[leaf]) }
    }

    /// Sets one leaf. Panics if there is no such row or leaf, or `bits` are no value of its type.
    #[inline]
    pub fn set_bits(&mut self, row: usize, leaf: usize, bits: u64) {
        let (address, leaf) = (self.span().address(row, leaf), &self.schema().leaves()[leaf]);
        assert!(row < self.len && leaf.accepts(bits));
        // SAFETY: a valid value goes to an aligned leaf of a row of a table held exclusively.
        with_bits!(leaf.ty().size(), P => unsafe { address.cast::<P>().write(P::from_bits64(bits)) });
    }

    /// False for a leaf of an `Option` that is `None`, or of another variant than the row has. Its
    /// bits then mean nothing. Panics as [`bits`](Self::bits).
    #[inline]
    pub fn is_present(&self, row: usize, leaf: usize) -> bool {
        assert!(row < self.len);
        self.schema().conditions(leaf).all(|(tag, bits)| self.bits(row, tag) == bits)
    }

    /// The value of an integer leaf. Panics as [`bits`](Self::bits).
    pub fn integer(&self, row: usize, leaf: usize) -> i128 {
        self.schema().leaves()[leaf].ty().integer(self.bits(row, leaf))
    }

    /// One row of an AoS table.
    pub(crate) fn value(&self, row: usize) -> RawValue<'_> {
        assert!(row < self.len && self.mapping.properties().rows_are_structs);
        let start = self.bytes()[row * self.schema().size()..].as_ptr();
        // SAFETY: an AoS row is the stored value, and the table stays borrowed.
        unsafe { RawValue::from_raw(start, self.schema()) }
    }

    /// The rows. Panics unless they are `T`s.
    pub fn to_vec<T: Field>(&self) -> Vec<T> {
        assert!(self.schema().describes::<T>());
        // SAFETY: rows of a borrowed table of `T`s.
        (0..self.len).map(|row| unsafe { self.span().read::<T, AnyLayout>(row) }).collect()
    }
}
