//! Files of rows that are scalars, arrays or tuples.

use std::fmt::Debug;

use arrow_array::{FixedSizeListArray, Float32Array, ListArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field};
use soa_core::{Lists, ReadOptions, Record, Table};

use crate::support::{Files, array, assert_refused, float_lists};

/// Writes `rows` in each format and reads them back. Returns the text of the CSV file.
fn round_trip<T: Record + Debug + PartialEq>(rows: &[T]) -> String {
    let (folder, table) = (tempfile::tempdir().unwrap(), Table::<T>::from_iter(rows.to_vec()));
    for name in ["rows.csv", "rows.parquet", "rows.arrow", "rows.root"] {
        let path = folder.path().join(name);
        table.write_file(&path).unwrap();
        assert_eq!(Table::<T>::read_file(&path).unwrap(), table, "{name}");
    }
    let lists = Lists::<T>::from_iter([rows.to_vec(), vec![], rows[1..].to_vec()]);
    for path in ["lists.parquet", "lists.root"].map(|name| folder.path().join(name)) {
        for collection in ["", "hit", "layer1"] {
            lists.write_file(&path, collection).unwrap();
            assert_eq!(Lists::<T>::read_file(&path, collection).unwrap(), lists, "{collection}");
        }
    }
    std::fs::read_to_string(folder.path().join("rows.csv")).unwrap()
}

#[test]
fn their_columns_are_called_value() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Hit {
        x: u8,
    }
    assert_eq!(round_trip(&[7_u32, 8]), "value\n7\n8\n");
    assert_eq!(round_trip(&[[0.5_f32, 1.5], [2.5, 3.5]]), "value0,value1\n0.5,1.5\n2.5,3.5\n");
    let pairs = [(Hit { x: 3 }, [true]), (Hit { x: 4 }, [false])];
    assert_eq!(round_trip(&pairs), "value0.x,value1_0\n3,1\n4,0\n");
}

#[test]
fn a_column_of_another_name_is_mapped() {
    let mass = array(Float32Array::from(vec![0.5, 1.5]));
    let files = Files::new(&[("mass", mass), ("p", float_lists(&[&[1.0, 2.0], &[3.0, 4.0]]))], 1);
    assert_refused(files.rows::<f32>(&ReadOptions::new()), &["`value`", "mass"]);
    assert_eq!(files.rows(&ReadOptions::new().map("value", "mass")), Ok(vec![0.5_f32, 1.5]));
    let arrays = files.rows::<[f32; 2]>(&ReadOptions::new().map("value", "p"));
    assert_eq!(arrays, Ok(vec![[1.0, 2.0], [3.0, 4.0]]));
}

#[test]
fn a_collection_of_them_is_one_column_of_lists() {
    let numbers = array(Float32Array::from(vec![1.0, 2.0, 3.0, 4.0]));
    let item = Field::new_list_field(DataType::Float32, true);
    let pairs = array(FixedSizeListArray::new(item.into(), 2, numbers, None));
    let item = Field::new_list_field(pairs.data_type().clone(), true);
    let pairs = array(ListArray::new(item.into(), OffsetBuffer::from_lengths([0, 2]), pairs, None));
    let (pt, error) = (float_lists(&[&[1.0, 2.0], &[]]), float_lists(&[&[9.0, 9.0], &[]]));
    let files = Files::new(&[("Muon_ptErr", error), ("Muon_pt", pt), ("pos", pairs)], 1);

    let found = files.each(|path| Lists::<f32>::read_file(path, "Muon_pt"));
    assert_eq!(found, Ok(Lists::from_iter([vec![1.0, 2.0], vec![]])));
    let found = files.each(|path| Lists::<[f32; 2]>::read_file(path, "pos"));
    assert_eq!(found, Ok(Lists::from_iter([vec![], vec![[1.0, 2.0], [3.0, 4.0]]])));
}
