//! Reading only some rows of a file.

use std::fs::{self, File};
use std::path::Path;

use arrow_array::types::Int32Type;
use arrow_array::{Int32Array, ListArray, RecordBatch};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::metadata::{ParquetMetaDataReader, ParquetMetaDataWriter};
use parquet::file::properties::WriterProperties;
use soa_core::raw::files::{FileReader, Need, Selection, Survey};
use soa_core::{Error, ReadOptions, Schema};

use crate::support::{Files, array, assert_refused, structs};

/// Of files whose `column` fills a table of numbers.
pub fn survey(paths: &[&Path], column: &str) -> Survey {
    try_survey(paths, column).unwrap()
}

fn try_survey(paths: &[&Path], column: &str) -> Result<Survey, Error> {
    let reader = FileReader::new(paths, &ReadOptions::new());
    let reader = reader.table("t", Schema::of::<i32>(), vec![Need::From(column.into())]);
    reader.survey(true).map(Option::unwrap)
}

pub fn read(survey: &Survey, selection: Selection) -> Result<Vec<i32>, Error> {
    let pieces = survey.pieces(selection)?.map(|piece| Ok(piece?.tables[0].to_vec::<i32>()));
    pieces.collect::<Result<Vec<_>, _>>().map(|pieces| pieces.concat())
}

#[test]
fn each_share_has_its_rows_of_the_whole_with_lists_counted_through_all_files() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let lists = (0..61).map(|row| Some((0..row * row % 5).map(move |item| Some(10 * row + item))));
    let lists = array(ListArray::from_iter_primitive::<Int32Type, _, _>(lists));
    let numbers = array(Int32Array::from_iter_values(0..61));
    let files = Files::new(&[("n", numbers), ("s", structs(&[("v", lists)]))], 9);
    for path in files.paths() {
        for column in ["n", "s.v", "s.v.start", "s.v.end", "s.v.count"] {
            let survey = survey(&[&path, &path], column);
            let all = read(&survey, Selection::default()).unwrap();
            assert_eq!(survey.rows(), if column == "s.v" { 240 } else { 122 });
            for (block, rank, ranks, first) in [
                (1, 0, 2, 0),
                (7, 1, 3, 0),
                (9, 1, 2, 11),
                (40, 1, 2, 0),
                (40, 0, 1, 70),
                (300, 1, 2, 0),
            ] {
                let own = (first..survey.rows()).filter(|row| row / block % ranks == rank);
                let selection = Selection::dealt(block, rank, ranks).within(first..u64::MAX);
                assert_eq!(
                    read(&survey, selection.clone()).unwrap(),
                    Vec::from_iter(own.map(|row| all[row as usize])),
                    "{column} of {path:?}, {selection:?}"
                );
            }
        }
    }
}

#[test]
fn a_bad_value_has_its_row_in_the_file() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let numbers = Int32Array::from_iter((0..50).map(|row| (row != 37).then_some(row)));
    let files = Files::new(&[("n", array(numbers))], 10);
    let [parquet, arrow, _] = files.paths();
    for path in [parquet, arrow] {
        let survey = survey(&[&path], "n");
        let whole = read(&survey, Selection::default()).unwrap_err().to_string();
        assert_eq!(read(&survey, Selection::dealt(25, 0, 2)).unwrap(), Vec::from_iter(0..25));
        assert_refused(read(&survey, Selection::dealt(25, 1, 2)), &[&whole, "row 37"]);
    }
}

#[test]
fn a_damaged_page_stops_only_the_share_that_has_it() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in.parquet");
    let numbers = array(Int32Array::from_iter_values(0..8000));
    let batch = RecordBatch::try_from_iter([("n", numbers)]).unwrap();
    for (group_rows, has_dictionary) in [(8000, false), (8000, true), (2000, false), (3000, true)] {
        // gzip has a checksum of its own. Like pyarrow's, the file has no index of its pages.
        let properties = WriterProperties::builder()
            .set_compression(Compression::GZIP(Default::default()))
            .set_dictionary_enabled(has_dictionary)
            .set_max_row_group_row_count(Some(group_rows))
            .set_write_batch_size(1000)
            .set_data_page_row_count_limit(1000)
            .set_offset_index_disabled(true);
        let file = File::create(&path).unwrap();
        let mut writer =
            ArrowWriter::try_new(file, batch.schema(), Some(properties.build())).unwrap();
        writer.write(&batch).and_then(|()| writer.close()).unwrap();
        let footer = ParquetMetaDataReader::new().parse_and_finish(&File::open(&path).unwrap());
        let (whole, groups) = (fs::read(&path).unwrap(), footer.unwrap().row_groups().to_vec());
        let (start, len) = groups[groups.len() - 1].column(0).byte_range();
        let first_page = groups[0].column(0).data_page_offset() as u64 + 200;
        for (damaged, place) in [(0, first_page), (1, start + len - 200)] {
            let mut bytes = whole.clone();
            bytes[place as usize] ^= 1;
            fs::write(&path, bytes).unwrap();
            let survey = survey(&[&path], "n");
            assert_refused(read(&survey, Selection::dealt(4000, damaged, 2)), &["damaged"]);
            let first = 4000 * (1 - damaged as i32);
            let sound = read(&survey, Selection::dealt(4000, 1 - damaged, 2)).unwrap();
            assert_eq!(sound, Vec::from_iter(first..first + 4000));
        }
    }
}

#[test]
fn a_footer_that_miscounts_the_rows_is_refused() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    for (rows, cause) in [(19, "more rows than it says"), (21, "fewer rows than it says")] {
        let files = Files::new(&[("n", array(Int32Array::from_iter_values(0..20)))], 20);
        let [path, ..] = files.paths();
        let footer = ParquetMetaDataReader::new().parse_and_finish(&File::open(&path).unwrap());
        let mut footer = footer.unwrap().into_builder();
        let group = footer.take_row_groups().remove(0).into_builder().set_num_rows(rows);
        let footer = footer.set_row_groups(vec![group.build().unwrap()]).build();
        let file = File::options().append(true).open(&path).unwrap();
        ParquetMetaDataWriter::new(file, &footer).finish().unwrap();
        for selection in [Selection::default(), Selection::dealt(11, 1, 2)] {
            assert_refused(
                try_survey(&[&path], "n").and_then(|all| read(&all, selection)),
                &[cause],
            );
        }
    }
}

#[test]
fn no_rank_goes_by_a_wrong_count_of_an_earlier_row_group() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let lists = (0..40).map(|row| Some([Some(row), Some(-row)]));
    let lists = array(ListArray::from_iter_primitive::<Int32Type, _, _>(lists));
    let files = Files::new(&[("n", array(Int32Array::from_iter_values(0..40))), ("v", lists)], 13);
    let [path, ..] = files.paths();
    let intact = fs::read(&path).unwrap();
    let first_group = || {
        let footer = ParquetMetaDataReader::new().parse_and_finish(&File::open(&path).unwrap());
        footer.map_or(0, |footer| footer.row_group(0).num_rows())
    };
    // Thrift stores twice the number.
    let damages = |&at: &usize| {
        fs::write(&path, [&intact[..at], &[2 * 12], &intact[at + 1..]].concat()).unwrap();
        first_group() == 12
    };
    (0..intact.len()).filter(|&at| intact[at] == 2 * 13).find(damages).unwrap();
    for column in ["n", "v.count"] {
        let share = |all| read(&all, Selection::dealt(20, 0, 2));
        assert_refused(try_survey(&[&path], column).and_then(share), &["more rows than it says"]);
    }
}

#[test]
fn a_copy_has_the_content_of_its_file_and_a_changed_file_is_not_read_on() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let files =
        |values: [i32; 3]| Files::new(&[("n", array(Int32Array::from(values.to_vec())))], 9);
    let all = [files([1, 2, 4]), files([1, 2, 4]), files([1, 3, 4])];
    for format in 0..3 {
        let paths = all.each_ref().map(|files| files.paths()[format].clone());
        let [first, copy, other] = paths.each_ref().map(|path| survey(&[path], "n"));
        assert_eq!(first.identity(), survey(&[&paths[0]], "n").identity());
        assert_ne!(first.identity(), copy.identity());
        assert_eq!(first.content().unwrap(), copy.content().unwrap());
        assert_ne!(first.content().unwrap(), other.content().unwrap());
        fs::rename(&paths[2], &paths[0]).unwrap();
        assert_refused(read(&first, Selection::default()), &["has changed while it was read"]);
    }
}
