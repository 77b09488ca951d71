//! Files made by Arrow's and Parquet's own writers.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::types::Float32Type;
use arrow_array::{Array, ArrayRef, ListArray, RecordBatch, StructArray};
use soa_core::{Error, ReadOptions, Record, Table};
use tempfile::TempDir;

pub fn array(array: impl Array + 'static) -> ArrayRef {
    Arc::new(array)
}

pub fn structs(members: &[(&str, ArrayRef)]) -> ArrayRef {
    array(StructArray::try_from(members.to_vec()).unwrap())
}

pub fn float_lists(lists: &[&[f32]]) -> ArrayRef {
    array(ListArray::from_iter_primitive::<Float32Type, _, _>(
        lists.iter().map(|list| Some(list.iter().copied().map(Some))),
    ))
}

/// The same columns as Parquet, as an Arrow file and as an Arrow stream, each cut into batches of `rows`.
pub struct Files(TempDir);

impl Files {
    pub fn new(columns: &[(&str, ArrayRef)], rows: usize) -> Self {
        let columns = columns.iter().map(|(name, own)| (name, own.clone(), own.is_nullable()));
        let all = RecordBatch::try_from_iter_with_nullable(columns).unwrap();
        let files = Self(TempDir::new().unwrap());
        let [parquet, file, stream] = files.paths().map(|path| File::create(path).unwrap());
        let mut parquet =
            parquet::arrow::ArrowWriter::try_new(parquet, all.schema(), None).unwrap();
        let mut file = arrow_ipc::writer::FileWriter::try_new(file, &all.schema()).unwrap();
        let mut stream = arrow_ipc::writer::StreamWriter::try_new(stream, &all.schema()).unwrap();
        for batch in (0..all.num_rows())
            .step_by(rows)
            .map(|first| all.slice(first, rows.min(all.num_rows() - first)))
        {
            parquet.write(&batch).and_then(|()| parquet.flush()).unwrap();
            file.write(&batch).and_then(|()| stream.write(&batch)).unwrap();
        }
        parquet.close().unwrap();
        file.finish().and_then(|()| stream.finish()).unwrap();
        files
    }

    pub fn paths(&self) -> [PathBuf; 3] {
        ["in.parquet", "in.arrow", "in.arrows"].map(|name| self.0.path().join(name))
    }

    /// What `read` makes of the files, which must be the same for all. An error lacks the file's name.
    #[track_caller]
    pub fn each<R: PartialEq + std::fmt::Debug>(
        &self,
        read: impl Fn(&PathBuf) -> Result<R, Error>,
    ) -> Result<R, String> {
        let [first, second, third] = self.paths().map(|path| {
            read(&path).map_err(|error| {
                error
                    .to_string()
                    .strip_prefix(path.to_str().unwrap())
                    .expect("it names the file")
                    .to_owned()
            })
        });
        assert!(first == second && second == third, "{first:?}, {second:?} and {third:?}");
        first
    }

    #[track_caller]
    pub fn rows<T: Record + PartialEq + std::fmt::Debug>(
        &self,
        options: &ReadOptions,
    ) -> Result<Vec<T>, String> {
        self.each(|path| {
            let mut table = Table::<T>::new();
            table.extend_from_file(path, options).map(|()| table.to_vec())
        })
    }
}

#[track_caller]
pub fn read<T: Record + PartialEq + std::fmt::Debug>(
    columns: &[(&str, ArrayRef)],
) -> Result<Vec<T>, String> {
    Files::new(columns, 2).rows(&ReadOptions::new())
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T, impl ToString>, parts: &[&str]) {
    let message = outcome.err().expect("it is refused").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
