//! Arguments of the wrong type are refused before anything runs.

use super::{Argument, Input, RawCache, RawDeviceTable, RawTable, files};
use crate::prelude::*;
use crate::stream::{CacheSize, Stream};
use crate::workload::Workload;
use crate::{AnyLayout, Error, Field, Schema};

#[derive(Clone, Copy, Record)]
struct Hit {
    x: u32,
}

#[kernel]
fn keep(hit: &Hit, least: u32, sum: &mut Sum<u32>, kept: &mut Append<Hit>) {
    if hit.x >= least {
        sum.add(hit.x);
        kept.push(*hit);
    }
}

fn workload() -> Workload {
    let generate = |_, _: &mut _| (vec![Hit { x: 1 }, Hit { x: 7 }], 5, Sum::default(), vec![]);
    Workload::new("keep", keep::kernel(), generate, |_, _| Ok(()))
}

fn table<T: Field>(rows: &[T]) -> RawTable {
    RawTable::from_slice(rows, AnyLayout::Aos).unwrap()
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, Error>, words: &str) {
    let message = outcome.err().expect("it is refused").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn an_input_takes_only_the_tables_of_its_parameters() {
    let workload = workload();
    let with = |index: usize, wrong| {
        let mut tables = workload.empty_tables().unwrap();
        tables[index] = wrong;
        Input::new(&workload, tables)
    };
    assert_refused(Input::new(&workload, Vec::new()), "takes 4 arguments, and not 0");
    assert_refused(with(0, table(&[true])), "`hit` needs a table of `Hit`, and not of `bool`");
    assert_refused(with(1, table::<u32>(&[])), "`least` needs a table of one row, and not of 0");
    assert_refused(with(1, table(&[5u32]).copy_as(AnyLayout::Soa, 0).unwrap()), "in aos");
    assert_refused(workload.generate(0, 0).unwrap().output_of(&(1u8,)), "takes 4 arguments");
}

#[test]
fn a_launch_takes_only_the_arguments_of_its_parameters() {
    let (workload, cpu) = (workload(), Device::open("cpu").unwrap());
    let host = workload.empty_tables().unwrap();
    let upload = |table: &RawTable| RawDeviceTable::upload(&cpu, table).unwrap();
    let launch = |wrong: Option<(usize, Argument<'_>)>| {
        let [mut hits, mut sum] = [0, 2].map(|index| upload(&host[index]));
        let mut kept = RawDeviceTable::upload_list(&cpu, &host[3], 2)?;
        let mut all = Vec::from([&mut hits, &mut sum, &mut kept].map(Argument::Table));
        all.insert(1, Argument::Uniform(&host[1]));
        if let Some((index, wrong)) = wrong {
            all[index] = wrong;
        }
        workload.launch(&cpu, all)?;
        Ok((sum.download()?.integer(0, 0), kept.download()?.len()))
    };
    assert_eq!(launch(None).unwrap(), (7, 1));

    let no_sum = RawTable::with_capacity(host[2].schema(), AnyLayout::Aos, 0).unwrap();
    for (index, wrong, words) in [
        (0, &table(&[1u8]), "of `Hit`, and not of `u8`"),
        (1, &host[1], "`least: u32` takes another kind"),
        (2, &no_sum, "`sum` needs a table of one row"),
        (3, &host[3], "`kept: &mut Append<Hit>` takes another kind"),
    ] {
        assert_refused(launch(Some((index, Argument::Table(&mut upload(wrong))))), words);
    }
    assert_refused(launch(Some((0, Argument::Uniform(&host[0])))), "another kind");
    assert_refused(upload(&host[0]).overwrite(&table(&[1u8, 2])), "cannot take one of `u8`");
    assert_refused(
        RawDeviceTable::upload_list(&cpu, &host[0], 2).unwrap().overwrite(&host[0]),
        "a list",
    );

    let folder = tempfile::tempdir().unwrap();
    let cache = |rows| {
        let (of_hits, size) = ((Schema::of::<Hit>(), &AnyLayout::Soa), CacheSize::new(1, 1));
        RawCache::temporary(&cpu, of_hits, folder.path(), [Ok(rows)].into_iter(), size)
    };
    assert_refused(cache(table(&[1u8])), "takes no `u8`");
    let cache = cache(table(&[Hit { x: 1 }])).unwrap();
    assert_refused(launch(Some((0, Argument::Cache(&cache)))), "another kind");
}

#[test]
fn a_list_that_is_left_in_a_stream_takes_no_later_batch() {
    let (cpu, hits) = (Device::open("cpu").unwrap(), |rows| table(&vec![Hit { x: 1 }; rows]));
    let (batches, mut lists) = ((0..4).map(|_| Ok((vec![hits(10)], ()))), 0);
    let swap = |tables: &mut [RawDeviceTable], _: &mut ()| {
        lists += usize::from(tables[0].is_list());
        RawDeviceTable::upload_list(&cpu, &hits(1000), 1000).map(|list| tables[0] = list)
    };
    Stream::new(&cpu, 1 << 20).overlap(false).run_raw(batches, swap, |_| Ok(())).unwrap();
    assert_eq!(lists, 0);
}

#[test]
fn batches_and_pages_keep_the_records_of_the_first() {
    let batches = [table(&[1u8]), table(&[1u32])].map(|table| Ok((vec![table], ())));
    let stream = Stream::new(&Device::open("cpu").unwrap(), 1 << 20);
    assert_refused(stream.run_raw(batches.into_iter(), |_, _| Ok(()), |_| Ok(())), "other records");

    let folder = tempfile::tempdir().unwrap();
    let (path, empty) = (folder.path().join("out.csv"), table::<Hit>(&[]));
    let written = files::write_in_pages(&path, &[("hit", &empty)], |_| Ok(vec![table(&[1u8])]));
    assert_refused(written, "a table of each record");
    assert!(!path.exists());
}
