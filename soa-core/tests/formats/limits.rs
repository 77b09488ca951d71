//! Sound files of an extreme shape end in rows or in a refusal.

use std::fs::{self, File};
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Float32Array, ListArray, RecordBatch};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field, Fields, Schema};
use parquet::arrow::arrow_writer::{ArrowWriter, ArrowWriterOptions};
use soa_core::{Error, ReadOptions, Record, Table};

use crate::support::{Files, array, assert_refused, structs};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct One {
    x: f32,
}

/// Reads `x` from a Parquet file in which it is `levels` structs deep.
fn read_nested(levels: usize) -> Result<Vec<One>, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let write = || {
        let inner: ArrayRef = array(Float32Array::from(vec![1.5]));
        let column = (0..levels).fold(inner, |inner, _| structs(&[("x", inner)]));
        let batch = RecordBatch::try_from_iter([("x", column)]).unwrap();
        let options = ArrowWriterOptions::new().with_skip_arrow_metadata(true);
        let mut writer = ArrowWriter::try_new_with_options(&file, batch.schema(), options).unwrap();
        writer.write(&batch).and_then(|()| writer.close()).unwrap();
    };
    // The writer recurses too.
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, write).unwrap();
    });
    let (mut table, column) = (Table::<One>::new(), vec!["x"; levels + 1].join("."));
    table.extend_from_file(&file, &ReadOptions::new().map("x", column)).map(|()| table.to_vec())
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_beyond() {
    assert_eq!(read_nested(100).unwrap(), [One { x: 1.5 }]);
    assert_refused(read_nested(101), &["101 levels deep", "the limit is 100"]);
    assert_refused(read_nested(1000), &["1000 levels deep"]);
}

#[test]
fn arrays_of_arrays_of_nothing_are_not_walked_for_ever() {
    let array_of = |item, _| DataType::new_fixed_size_list(item, 1000, false);
    let ty = (0..5).fold(DataType::Struct(Fields::empty()), array_of);
    let (file, schema) =
        (tempfile::NamedTempFile::new().unwrap(), Schema::new(vec![Field::new("a", ty, false)]));
    arrow_ipc::writer::StreamWriter::try_new(&file, &schema).unwrap().finish().unwrap();
    assert_refused(Table::<One>::read_file(&file), &["more columns than the limit"]);
}

#[test]
fn long_lists_keep_their_order_through_smaller_batches() {
    // The mean length makes a batch shorter than usual, and than the file.
    let lengths = (0..16_000).map(|row| 260 + row % 9);
    let items = (0..lengths.clone().sum::<usize>()).map(|item| item as f32);
    let values = Arc::new(Float32Array::from_iter_values(items.clone()));
    let item = Field::new_list_field(values.data_type().clone(), false);
    let lists = ListArray::new(item.into(), OffsetBuffer::from_lengths(lengths), values, None);
    let batch = RecordBatch::try_from_iter([("x", array(lists))]).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let plain =
        parquet::file::properties::WriterProperties::builder().set_dictionary_enabled(false);
    let mut writer =
        ArrowWriter::try_new(File::create(&file).unwrap(), batch.schema(), Some(plain.build()))
            .unwrap();
    writer.write(&batch).and_then(|()| writer.close()).unwrap();
    assert!(Table::<One>::read_file(&file).unwrap().columns().x.iter().copied().eq(items));
}

#[test]
fn a_second_arrow_stream_after_the_first_is_not_dropped() {
    let files = Files::new(&[("x", array(Float32Array::from(vec![1.0])))], 1);
    let [.., stream] = files.paths();
    fs::write(&stream, fs::read(&stream).unwrap().repeat(2)).unwrap();
    assert_refused(Table::<One>::read_file(stream), &["goes on after the end"]);
}
