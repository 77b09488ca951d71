//! A host table's memory, for code in other languages.

use crate::layout::Mapping;
use crate::table::RawTable;
use crate::{Error, Layout, Record, Table};

impl<T: Record, L: Layout> Table<T, L> {
    /// The table's memory, spare capacity included, as [`Accessors`](super::Accessors) read it.
    pub fn as_bytes(&self) -> &[u8] {
        self.raw().bytes()
    }

    /// The number that [`Accessors`](super::Accessors) need beside [`as_bytes`](Self::as_bytes).
    ///
    /// It changes with the capacity, so an uploaded copy has its own. It is 0 in the layouts that
    /// have no use for it.
    pub fn column_len(&self) -> usize {
        self.raw().mapping().scale().unwrap_or(0)
    }

    /// A table of this length and layout, from an edited copy of [`as_bytes`](Self::as_bytes).
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if the size differs, or a `bool` or an enum has none of its values.
    /// [`Error::OutOfMemory`] if there is no room for the new table.
    pub fn with_bytes(&self, bytes: &[u8]) -> Result<Self, Error> {
        let (from, len, size) = (self.raw().mapping(), self.len(), self.as_bytes().len());
        let (schema, layout) = (from.schema(), from.layout());
        let refuse = |cause: String| Error::Usage {
            reason: format!(
                "the bytes are not {len} rows of `{}` as {layout}: {cause}; start from a copy of \
                 `as_bytes`, and write it through accessors for this record and layout",
                schema.name()
            ),
        };
        if bytes.len() != size {
            return Err(refuse(format!("there are {}, not {size}", bytes.len())));
        }
        let fill = |to: &Mapping, target: &mut [u8]| {
            if from.strides() == to.strides() && target.len() <= size {
                target.copy_from_slice(&bytes[..target.len()]);
                return Ok(());
            }
            for (index, leaf) in schema.leaves().iter().enumerate() {
                for row in 0..len {
                    let value = &bytes[from.offset(row, index)..][..leaf.ty().size()];
                    target[to.offset(row, index)..][..value.len()].copy_from_slice(value);
                }
            }
            Ok(())
        };
        let mut raw = RawTable::with_capacity(schema, layout.clone(), len)?;
        raw.receive(len, fill, refuse)?;
        Ok(Self::from_raw(raw, self.layout().clone()))
    }
}
