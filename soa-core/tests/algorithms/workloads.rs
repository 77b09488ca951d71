//! Workloads of several steps: pipelines, and chains in which a list feeds a kernel.

use std::sync::{Arc, Mutex};

use soa_core::prelude::*;
use soa_core::raw::{Input, Layouts, RawTable};
use soa_core::workload::{Chain, Context, Mismatch, Rng, Workload};
use soa_core::{AnyLayout, Error, Fault};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Track {
    id: u32,
    hits: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Fit {
    chi2: u32,
}

/// Lists each track once for each of its hits beyond `least`.
#[kernel]
fn select(track: &Track, least: u8, selected: &mut Append<Track>) {
    for _ in least..track.hits {
        selected.push(*track);
    }
}

#[kernel]
fn renumber(selected: &mut Track) {
    selected.id += 1000;
}

#[kernel]
fn fit(chosen: &Track, fit: &mut Fit, total: &mut Sum<u32>) {
    fit.chi2 = 3 * chosen.id;
    total.add(1);
}

fn tracks(rows: usize, rng: &mut Rng) -> Vec<Track> {
    (0..rows as u32).map(|id| Track { id, hits: rng.below(9) as u8 }).collect()
}

fn selected(tracks: &[Track], least: u8) -> Vec<Track> {
    let copies = |&track: &Track| vec![track; track.hits.saturating_sub(least).into()];
    tracks.iter().flat_map(copies).collect()
}

fn same<T: PartialEq + std::fmt::Debug>(found: T, expected: T) -> Result<(), Mismatch> {
    let mismatch = || Mismatch::new(0, "all", format!("{found:?}"), format!("{expected:?}"));
    if found == expected { Ok(()) } else { Err(mismatch()) }
}

fn cpu() -> Device {
    Device::open("cpu").unwrap()
}

/// Launches three times from the same input, the last with a clock, and checks each result.
fn repeat(input: &Input<'_>, device: &Device, layout: &AnyLayout) {
    let mut staged = input.stage(device, layout).unwrap();
    for is_timed in [false, false, true] {
        if is_timed { staged.time().map(drop) } else { staged.launch() }.unwrap();
        let verdict = staged.download().unwrap().check();
        verdict.unwrap_or_else(|error| panic!("{input:?} as {layout} on {device:?}: {error}"));
        staged.restore().unwrap();
    }
}

type On<T> = DeviceTable<T, AnyLayout>;

/// Both lists start too short, and the second shows all that it needs only once the first has room.
fn select_and_fit(
    cx: &Context,
    tracks: &mut On<Track>,
    least: u8,
    total: &mut DeviceTotal<Sum<u32>>,
) -> Result<DeviceList<Fit, AnyLayout>, Error> {
    let device = cx.device();
    let (mut once, mut twice) = (cx.list("once", 2)?, cx.list("twice", 2)?);
    select::launch(device, tracks, least, &mut once)?;
    device.step("again", || select::launch(device, &once, least + 1, &mut twice))?;
    let mut fits = cx.table_like("fits", &twice)?;
    fit::launch(device, &twice, &mut fits, total)?;
    renumber::launch(device, tracks)?;
    tracks.resize(tracks.len() / 2, Track { id: 0, hits: 0 })?;
    Ok(fits)
}

type Fitted = (Vec<Track>, u8, Sum<u32>, Vec<Fit>);

fn check_fits((tracks, least, ..): &Fitted, after: &Fitted) -> Result<(), Mismatch> {
    let twice = selected(&selected(tracks, *least), least + 1);
    let kept = tracks[..tracks.len() / 2].iter().map(|&t| Track { id: t.id + 1000, ..t });
    same(&after.0, &kept.collect())?;
    same(after.2.value(), twice.len() as u32)?;
    same(&after.3, &twice.iter().map(|track| Fit { chi2: 3 * track.id }).collect())
}

fn pipeline() -> Workload {
    let generate = |rows, rng: &mut _| (tracks(rows, rng), 4, Sum::default(), Vec::new());
    let names = ["tracks", "least", "total", "fits"];
    Workload::pipeline("select_and_fit", select_and_fit, &names, generate, check_fits)
}

#[test]
fn a_pipeline_gets_room_for_its_lists_and_runs_again_from_the_same_input() {
    let workload = pipeline();
    for (device, layout) in
        soa_testing::all_devices().iter().zip([AnyLayout::Aos, AnyLayout::Soa].iter().cycle())
    {
        for rows in [0, 1, 100] {
            repeat(&workload.generate(rows, 1).unwrap(), device, layout);
        }
    }
}

#[test]
fn a_pipeline_that_has_not_run_fails_its_check() {
    let workload = pipeline();
    let input = workload.generate(100, 1).unwrap();
    let idle = input.stage(&cpu(), &AnyLayout::Soa).unwrap().download().unwrap();
    assert!(matches!(idle.check(), Err(Error::Wrong { .. })));
}

#[test]
fn a_pipeline_tells_its_calls_its_tables_and_its_memory() {
    let workload = pipeline();
    let launches = workload.calls().unwrap().iter().filter(|call| call.is_launch).map(|call| {
        let tables = call.tables.iter().map(|table| table.name.unwrap());
        let step = call.step.map_or_else(String::new, |step| format!("{step}: "));
        format!("{step}{}({})", call.name, Vec::from_iter(tables).join(", "))
    });
    let expected = [
        "select(tracks, once)",
        "again: select(once, twice)",
        "fit(twice, fits, total)",
        "renumber(tracks)",
    ];
    assert_eq!(Vec::from_iter(launches), expected);
    let names = Vec::from_iter(workload.tables().iter().map(|table| table.name));
    assert_eq!(names, ["tracks", "least", "total", "fits", "once", "twice"]);
    // On average a track is in `once` 10/9 times, and in `twice` and `fits` 20/9 times.
    assert!((35..60).contains(&workload.row_size()), "{}", workload.row_size());
}

#[test]
fn each_named_table_has_the_layout_of_its_name() {
    let seen = Arc::new(Mutex::new(String::new()));
    let note = Arc::clone(&seen);
    let function = move |cx: &Context, tracks: &On<Track>| {
        let (fits, copy) =
            (cx.table::<Fit>("fits", 1)?, cx.named("copy", tracks.to_layout::<Soa>()?)?);
        *note.lock().unwrap() = format!("{} {} {}", tracks.layout(), fits.layout(), copy.layout());
        Ok(())
    };
    let generate = |rows, rng: &mut _| (tracks(rows, rng),);
    let workload = Workload::pipeline("layouts", function, &["tracks"], generate, |_, _| Ok(()));
    let input = workload.generate(100, 1).unwrap();
    let layouts = Layouts::new(AnyLayout::Aos).with_layout("fits", "aosoa8".parse().unwrap());
    input.stage_each(&cpu(), &layouts).unwrap().launch().unwrap();
    assert_eq!(*seen.lock().unwrap(), "aos aosoa8 aos");
}

#[test]
fn a_conversion_for_a_name_is_timed() {
    for device in soa_testing::all_devices() {
        let cx = Context::new(&device, AnyLayout::Aos);
        let convert = |_: &Device| {
            let table = device.upload(&Table::<_, Soa>::from_iter(tracks(9, &mut Rng::new(1))))?;
            cx.named("again", cx.named("structs", table)?).map(drop)
        };
        let (_, steps) = device.time_steps(convert).unwrap();
        assert_eq!(Vec::from_iter(steps.iter().map(|step| step.kernel)), ["copy"], "{device:?}");
    }
}

#[test]
fn a_context_makes_room_for_each_event_in_flight() {
    for device in soa_testing::best_devices() {
        let cx = Context::new(&device, AnyLayout::Soa);
        let event = |rows: usize| {
            let mut list = cx.list::<u32>("all", rows / 4).unwrap();
            list.append(&DeviceTable::<u32>::with_len(&device, rows).unwrap()).unwrap();
            list
        };
        for list in [event(40), event(80), event(80)] {
            assert!(cx.make_room(&list.download().unwrap_err()), "{device:?}");
        }
        assert_eq!(event(80).download().unwrap().len(), 80);
    }
}

#[test]
fn a_program_can_call_a_pipeline_with_a_context_of_its_own() {
    let device = cpu();
    let cx = Context::new(&device, AnyLayout::Soa).with_layout("fits", AnyLayout::Aos);
    let rows = tracks(100, &mut Rng::new(1));
    let event = || {
        let mut tracks =
            cx.named("tracks", device.upload(&Table::<_, Aos>::from_iter(rows.clone()))?)?;
        assert_eq!(*tracks.layout(), AnyLayout::Soa);
        let fits = select_and_fit(&cx, &mut tracks, 4, &mut device.upload_total(&Sum::default())?)?;
        fits.download()
    };
    assert!(cx.make_room(&event().unwrap_err()));
    assert!(cx.make_room(&event().unwrap_err()));
    let fits = event().unwrap();
    assert_eq!(*fits.layout(), AnyLayout::Aos);
    let once = selected(&rows, 4);
    assert_eq!(fits.len(), selected(&once, 5).len());
    // The two started with one capacity, and each has got only what it needed.
    let room = |name| cx.list::<Track>(name, 0).unwrap().capacity();
    assert_eq!([room("once"), room("twice")], [once.len(), fits.len()]);
}

#[test]
fn a_full_list_without_a_name_is_an_error() {
    fn unnamed(cx: &Context, tracks: &On<Track>) -> Result<DeviceList<Track>, Error> {
        let mut list = DeviceList::with_capacity(cx.device(), 3)?;
        select::launch(cx.device(), tracks, 0, &mut list).map(|()| list)
    }
    let generate = |rows, rng: &mut _| (tracks(rows, rng), Vec::<Track>::new());
    let workload = Workload::pipeline("all", unnamed, &["tracks", "all"], generate, |_, _| Ok(()));
    let error = workload.verify(&cpu(), &AnyLayout::Soa, 100).unwrap_err();
    assert!(matches!(error, Error::Fault { fault: Fault::ListFull, .. }), "{error}");
    assert!(workload.calls().unwrap_err().to_string().contains("is full"));
}

#[test]
fn a_pipeline_takes_and_returns_jagged_tables() {
    type Jagged = DeviceJagged<Track, AnyLayout>;
    fn copy(cx: &Context, fits: &On<Fit>, all: &Jagged) -> Result<(Jagged, On<Fit>), Error> {
        Ok((cx.named_lists("copy", all.to_layout_with(AnyLayout::Soa)?)?, fits.try_clone()?))
    }
    type Data = (Vec<Fit>, Vec<Vec<Track>>, Vec<Vec<Track>>, Vec<Fit>);
    let generate = |rows, rng: &mut _| -> Data {
        let lists = (0..rows).map(|row| tracks(row % 4, rng));
        (vec![Fit { chi2: 7 }], lists.collect(), Vec::new(), Vec::new())
    };
    let check = |before: &Data, after: &Data| same((&after.2, &after.3), (&before.1, &before.0));
    let workload =
        Workload::pipeline("copy", copy, &["fits", "all", "copy", "same"], generate, check);
    repeat(&workload.generate(10, 1).unwrap(), &cpu(), &AnyLayout::Aos);
}

#[test]
fn the_lists_that_a_kernel_makes_for_each_row_get_room_too() {
    let function = |cx: &Context, tracks: &On<Track>| {
        let mut copies = cx.lists::<Track>("copies", 1)?;
        select::launch(cx.device(), tracks, 4, &mut copies).map(|()| copies)
    };
    type Data = (Vec<Track>, Vec<Vec<Track>>);
    let generate = |rows, rng: &mut _| (tracks(rows, rng), Vec::new());
    let check = |(tracks, _): &Data, (_, copies): &Data| {
        same(copies, &tracks.chunks(1).map(|one| selected(one, 4)).collect())
    };
    let workload = Workload::pipeline("copies", function, &["tracks", "copies"], generate, check);
    for device in soa_testing::all_devices() {
        repeat(&workload.generate(100, 1).unwrap(), &device, &AnyLayout::Soa);
    }
}

#[test]
fn rows_for_a_result_are_refused() {
    let workload = pipeline();
    let mut tables = workload.generate(1, 1).unwrap().into_tables();
    tables[3] = RawTable::from_slice(&[Fit { chi2: 1 }], AnyLayout::Aos).unwrap();
    let error = Input::new(&workload, tables).unwrap_err().to_string();
    assert_eq!(error, "kernel `select_and_fit`: it returns `fits`, so that takes no rows");
}

#[test]
#[should_panic(expected = "takes 3 arguments and returns 1 tables")]
fn each_argument_and_result_needs_a_name() {
    let generate = |_, _: &mut _| Fitted::default();
    Workload::pipeline("short", select_and_fit, &["tracks", "fits"], generate, check_fits);
}

#[test]
fn in_a_chain_a_list_feeds_the_table_of_its_name() {
    type Data = (Vec<Track>, u8, Vec<Track>);
    // The list starts with a row, which each launch changes.
    let generate = |rows, rng: &mut _| (tracks(rows, rng), 1, tracks(1, rng));
    let check = |(tracks, least, first): &Data, (.., found): &Data| {
        let all = first.iter().copied().chain(selected(tracks, *least));
        same(found, &all.map(|track| Track { id: track.id + 1000, ..track }).collect())
    };
    let chain = Chain::new(select::kernel()).then(renumber::kernel());
    let workload = Workload::chain("renumber", chain, generate, check);
    for (device, layout) in
        soa_testing::all_devices().iter().zip([AnyLayout::Aos, AnyLayout::Soa].iter().cycle())
    {
        repeat(&workload.generate(100, 1).unwrap(), device, layout);
    }
}

#[test]
fn a_chain_whose_list_was_to_feed_a_table_of_another_name_is_refused() {
    let chain = || Chain::new(select::kernel()).then(fit::kernel());
    let workload = |share: usize| {
        let generate = move |rows, rng: &mut _| {
            let (own, fits) =
                (tracks(rows * share / 2, rng), vec![Fit { chi2: 0 }; rows * share / 2]);
            (tracks(rows, rng), 4u8, Vec::<Track>::new(), own, fits, Sum::<u32>::default())
        };
        Workload::chain("fit", chain(), generate, |_, _| Ok(()))
    };
    let error = workload(0).verify(&cpu(), &AnyLayout::Soa, 100).unwrap_err().to_string();
    let cause = "its table `chosen` never has a row, and no kernel reads its list `selected`";
    assert!(error.contains(cause), "{error}");
    // A table that has rows of its own is meant to be another, also where it happens to be empty.
    workload(1).verify(&cpu(), &AnyLayout::Soa, 1).unwrap();
}

#[test]
#[should_panic(expected = "`judge` needs a row of `fit` for each row of the list `selected`")]
fn a_chain_cannot_walk_a_table_beside_a_list() {
    #[kernel]
    fn judge(selected: &Track, fit: &mut Fit) {
        fit.chi2 = selected.id;
    }
    let _ = Chain::new(select::kernel()).then(judge::kernel());
}
