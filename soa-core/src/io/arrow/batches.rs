//! Columns as Arrow record batches.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::types::{
    Float16Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type,
    UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, BooleanArray, LargeListArray, PrimitiveArray, RecordBatch,
    make_array,
};
use arrow_buffer::{Buffer, OffsetBuffer};
use arrow_schema::{Field, SchemaRef};
use rayon::prelude::*;

use crate::io::column_set::{Column, ColumnSet};
use crate::scalar::{HalfFormat, Primitive, ScalarType};

impl ColumnSet<'_> {
    pub(in crate::io) fn arrow_schema(&self) -> SchemaRef {
        self.batch(0..0).schema()
    }

    /// The columns, flat or as lists. A value is null where its leaf is absent.
    pub(in crate::io) fn batch(&self, rows: Range<usize>) -> RecordBatch {
        let (items, offsets) = self.items(rows);
        let offsets =
            offsets.map(|all| OffsetBuffer::new(all.iter().map(|&at| at as i64).collect()));
        let arrays = self.columns.par_iter().map(|column| {
            let mut array = array(column, items.clone());
            if column.is_nullable {
                let nulls = items.clone().map(|row| column.table.is_present(row, column.leaf));
                let data = array.into_data().into_builder().nulls(Some(nulls.collect()));
                array = make_array(data.build().expect("there is a bit for each value"));
            }
            if let Some(offsets) = &offsets {
                let item = Field::new_list_field(array.data_type().clone(), column.is_nullable);
                array = Arc::new(LargeListArray::new(item.into(), offsets.clone(), array, None));
            }
            (&column.name, array, column.is_nullable && offsets.is_none())
        });
        RecordBatch::try_from_iter_with_nullable(arrays.collect::<Vec<_>>())
            .expect("there are columns, of one length")
    }
}

fn array(&Column { table, leaf, .. }: &Column<'_>, rows: Range<usize>) -> ArrayRef {
    fn of<T: ArrowPrimitiveType<Native: Primitive>>(
        stored: Option<&[u8]>,
        bits: impl Iterator<Item = u64>,
    ) -> ArrayRef {
        Arc::new(match stored {
            Some(bytes) => PrimitiveArray::<T>::new(Buffer::from(bytes).into(), None),
            None => PrimitiveArray::<T>::from_iter_values(bits.map(T::Native::from_bits64)),
        })
    }
    let stored = table.column_bytes(leaf, rows.clone());
    let bits = rows.map(|row| table.bits(row, leaf));
    match table.schema().leaves()[leaf].ty() {
        ScalarType::Bool => Arc::new(BooleanArray::new(bits.map(|bits| bits != 0).collect(), None)),
        ScalarType::F32 => of::<Float32Type>(stored, bits),
        ScalarType::F64 => of::<Float64Type>(stored, bits),
        ScalarType::F16 => {
            let halves = bits
                .map(|bits| <Float16Type as ArrowPrimitiveType>::Native::from_bits(bits as u16));
            Arc::new(PrimitiveArray::<Float16Type>::from_iter_values(halves))
        }
        // Neither Arrow nor Parquet has this type.
        ScalarType::Bf16 => of::<Float32Type>(
            None,
            bits.map(|bits| HalfFormat::BF16.value(bits as u16).to_bits64()),
        ),
        ScalarType::I8 => of::<Int8Type>(stored, bits),
        ScalarType::I16 => of::<Int16Type>(stored, bits),
        ScalarType::I32 => of::<Int32Type>(stored, bits),
        ScalarType::I64 => of::<Int64Type>(stored, bits),
        ScalarType::U8 => of::<UInt8Type>(stored, bits),
        ScalarType::U16 => of::<UInt16Type>(stored, bits),
        ScalarType::U32 => of::<UInt32Type>(stored, bits),
        ScalarType::U64 => of::<UInt64Type>(stored, bits),
    }
}
