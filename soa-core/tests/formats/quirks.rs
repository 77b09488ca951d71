//! Sound files that Arrow's and Parquet's own readers refuse.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use arrow_array::{FixedSizeBinaryArray, Int32Array};
use arrow_ipc::{Field, FixedSizeBinary, Type};
use parquet::data_type::{FixedLenByteArrayType, Int32Type};
use parquet::file::metadata::{KeyValue, ParquetMetaDataReader, ParquetMetaDataWriter};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use soa_core::{Error, ReadOptions, Table};

use crate::support::{Files, array, assert_refused, structs};

fn column(path: &Path, name: &str) -> Result<Vec<i32>, Error> {
    let mut table = Table::<i32>::new();
    table.extend_from_file(path, &ReadOptions::new().map("value", name)).map(|()| table.to_vec())
}

#[test]
fn an_arrow_stream_may_end_after_any_message_and_within_none() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let files = Files::new(&[("n", array(Int32Array::from(vec![1, 2, 3])))], 2);
    let [.., path] = files.paths();
    let (whole, mut read) = (fs::read(&path).unwrap(), Vec::new());
    for len in 8..=whole.len() {
        fs::write(&path, &whole[..len]).unwrap();
        match column(&path, "n") {
            Ok(values) => read.push(values),
            refused => assert_refused(refused, &["ends early"]),
        }
    }
    assert_eq!(read, [&[][..], &[1, 2], &[1, 2, 3], &[1, 2, 3]]);
}

#[test]
fn a_128_bit_integer_in_arrow_stops_only_its_own_column() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let wide = structs(&[(
        "z",
        array(FixedSizeBinaryArray::try_from_iter([[7; 16]; 2].into_iter()).unwrap()),
    )]);
    let files = Files::new(&[("s", wide), ("n", array(Int32Array::from(vec![1, 2])))], 2);
    for path in &files.paths()[1..] {
        let mut bytes = fs::read(path).unwrap();
        let is_file = bytes.starts_with(b"ARROW1");
        let start = if is_file {
            let end = bytes.len() - 10;
            end - u32::from_le_bytes(*bytes[end..].first_chunk().unwrap()) as usize
        } else {
            8
        };
        let schema = match is_file {
            true => arrow_ipc::root_as_footer(&bytes[start..]).unwrap().schema(),
            false => arrow_ipc::root_as_message(&bytes[start..]).unwrap().header_as_schema(),
        };
        let member = schema.unwrap().fields().unwrap().get(0).children().unwrap().get(0);
        let sized = member.type_as_fixed_size_binary().unwrap()._tab;
        let [tag, width] =
            [(member._tab, Field::VT_TYPE_TYPE), (sized, FixedSizeBinary::VT_BYTEWIDTH)].map(
                |(table, member)| start + table.loc() + usize::from(table.vtable().get(member)),
            );
        (bytes[tag], bytes[width]) = (Type::Int.0, 128);
        fs::write(path, bytes).unwrap();
        assert_eq!(column(path, "n").unwrap(), [1, 2]);
        assert_refused(column(path, "s.z"), &["\"s.z\"", "FixedSizeBinary(16)"]);
    }
}

#[test]
fn a_type_that_arrow_lacks_in_parquet_stops_only_its_own_column() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in.parquet");
    for (annotation, cause) in [("", "FixedSizeBinary(40)"), ("(DECIMAL(90,0))", "DECIMAL")] {
        let schema = format!(
            "message m {{ required fixed_len_byte_array(40) z {annotation}; required int32 n; }}"
        );
        let (file, schema) = (File::create(&path).unwrap(), parse_message_type(&schema).unwrap());
        let mut writer = SerializedFileWriter::new(file, Arc::new(schema), Arc::default()).unwrap();
        let mut group = writer.next_row_group().unwrap();
        let mut z = group.next_column().unwrap().unwrap();
        z.typed::<FixedLenByteArrayType>().write_batch(&[vec![1; 40].into()], None, None).unwrap();
        z.close().unwrap();
        let mut n = group.next_column().unwrap().unwrap();
        n.typed::<Int32Type>().write_batch(&[7], None, None).unwrap();
        n.close().and_then(|()| group.close()).unwrap();
        // Arrow makes as little of this as of a schema with Polars' `Int128`.
        writer.append_key_value_metadata(KeyValue::new("ARROW:schema".into(), "AAAA".to_owned()));
        writer.close().unwrap();
        assert_eq!(column(&path, "n").unwrap(), [7]);
        assert_refused(column(&path, "z"), &["\"z\"", cause]);
    }
}

#[test]
fn dremios_own_field_and_a_dictionary_at_the_offset_0_are_passed_over() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in.parquet");
    Table::<i32>::from_iter([4, 5, 6]).write_file(&path).unwrap();
    let footer = ParquetMetaDataReader::new().parse_and_finish(&File::open(&path).unwrap());
    let mut footer = footer.unwrap().into_builder();
    let mut groups = footer.take_row_groups();
    let chunk = &mut groups[0].columns_mut()[0];
    let builder = chunk.clone().into_builder().set_dictionary_page_offset(Some(0));
    *chunk = builder.set_bloom_filter_length(Some(1000)).build().unwrap();
    let (footer, mut bytes) = (footer.set_row_groups(groups).build(), fs::read(&path).unwrap());
    ParquetMetaDataWriter::new(&mut bytes, &footer).finish().unwrap();
    // The number 1,000 becomes a list of one empty struct.
    let is_length = |field: &[u8]| field[0] & 15 == 5 && field[1..] == [0xd0, 0x0f];
    let place = bytes.windows(3).rposition(is_length).unwrap();
    let header = bytes[place] & 0xf0 | 9;
    bytes[place..place + 3].copy_from_slice(&[header, 0x1c, 0]);
    fs::write(&path, bytes).unwrap();
    assert!(ParquetMetaDataReader::new().parse_and_finish(&File::open(&path).unwrap()).is_err());
    assert_eq!(column(&path, "value").unwrap(), [4, 5, 6]);
}

#[test]
fn files_of_polars_parquet_mr_and_r_are_read() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let Some(cases) = soa_testing::shared("cases") else { return };
    let keys = column(&cases.join("dict-page-offset-zero.parquet"), "l_partkey");
    assert_eq!(keys.unwrap(), [1552; 39]);
    for name in ["pl_brotli.parquet", "pl_i128.parquet", "R_table.txt"] {
        let mut table = Table::<[f64; 2]>::new();
        let options = ReadOptions::new().map("value[0]", "b").map("value[1]", "c");
        table.extend_from_file(cases.join(name), &options).unwrap();
        assert_eq!(table.to_vec()[..2], [[168.75, 229.25], [-119.25, -91.5]], "{name}");
    }
}
