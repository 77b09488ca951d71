//! Files from CMS open data and others.

use soa_core::{Aosoa, Lists, Record, Table};
use soa_testing::shared;

use crate::support::assert_refused;

#[derive(Clone, Copy, PartialEq, Record)]
struct Muon {
    pt: f32,
    eta: f32,
    phi: f32,
    mass: f32,
    charge: i8,
}

#[derive(Clone, Copy, Record)]
struct Event {
    nmuon: u32,
}

/// The muons of a file, whose lists must have the lengths that `nMuon` gives.
fn muons(name: &str) -> Option<Lists<Muon, Aosoa<8>>> {
    let path = shared(name)?;
    let muons = Lists::read_file(&path, "Muon").unwrap();
    let lengths = Vec::from_iter(muons.iter().map(|list| list.len() as u32));
    assert_eq!(Table::<Event>::read_file(path).unwrap().columns().nmuon, lengths);
    Some(muons)
}

#[test]
fn cms_muons_are_lists_in_parquet_and_in_arrow() {
    for format in ["parquet", "arrow"] {
        let Some(muons) = muons(&format!("data/cms_doublemu_2012_1000evts.{format}")) else {
            return;
        };
        let lengths = || muons.iter().map(|list| list.len());
        assert_eq!((muons.len(), muons.items().len()), (1000, 2372));
        assert_eq!((lengths().filter(|&len| len == 0).count(), lengths().max()), (23, Some(13)));
        let sum: f64 = muons.items().to_vec().iter().map(|muon| f64::from(muon.pt)).sum();
        assert!((sum - 44_958.018_493_175_51).abs() < 1e-9, "{sum}");
    }
}

#[test]
fn a_nanoaod_of_1499_columns_gives_its_muons() {
    let Some(muons) = muons("data/nano_dy.parquet") else { return };
    assert!(muons.len() == 40 && !muons.items().is_empty());
    assert!(
        muons
            .items()
            .to_vec()
            .iter()
            .all(|muon| (muon.mass - 0.1057).abs() < 1e-3 && muon.charge.abs() == 1)
    );
}

#[test]
fn a_ttree_is_read_with_or_without_its_name() {
    #[derive(Clone, Copy, Record)]
    struct Pair {
        m: f64,
        q1: i8,
    }
    #[derive(Clone, Copy, Record)]
    struct Labelled {
        r#type: u8,
    }
    let Some(path) = shared("data/uproot-Zmumu.root") else { return };
    let named = |tree: &str| format!("{}{tree}", path.display());
    for tree in ["", ":events"] {
        let pairs = Table::<Pair>::read_file(named(tree)).unwrap();
        assert_eq!(
            (pairs.len(), &pairs.columns().m[..2]),
            (2304, &[82.462_691_555_1, 83.626_204_005_2][..])
        );
        assert!(pairs.columns().q1.iter().all(|charge| charge.abs() == 1));
    }
    assert_refused(
        Table::<Pair>::read_file(named(":muons")),
        &["no tree \"muons\"; it has \"events\""],
    );
    assert_refused(Table::<Labelled>::read_file(&path), &["column \"Type\"", "holds char*"]);
    crate::damage::maltreat::<Pair>(&path);
}

#[test]
fn the_cms_rntuple_has_the_muons_of_its_copy_in_parquet() {
    let Some(found) = muons("data/Run2012BC_DoubleMuParked_Muons_1000evts_rntuple_v1-0-0-0.root")
    else {
        return;
    };
    let Some(expected) = muons("data/cms_doublemu_2012_1000evts.parquet") else { return };
    assert!(found.iter().map(|list| list.to_vec()).eq(expected.iter().map(|list| list.to_vec())));
}

#[test]
fn files_with_a_flipped_bit_are_refused() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Row {
        b: f64,
        c: f32,
    }
    let read = |name: &str| shared(&format!("cases/{name}.root")).map(Table::<Row>::read_file);
    let Some(intact) = read("intact_up_lz4").map(Result::unwrap) else { return };
    assert_eq!((intact.len(), intact.read(2999)), (3000, Row { b: 130.5, c: 90.25 }));
    for flipped in ["flipped_up", "flipped_up_lz4"].into_iter().filter_map(read) {
        assert_refused(flipped, &["damaged", "checksum"]);
    }
}

#[test]
fn a_member_of_a_split_object_is_read_with_or_without_the_objects_name() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Members {
        r#u16: u16,
        arrayf32: [f32; 10],
    }
    #[derive(Clone, Copy, Record)]
    struct Whole {
        evt: Members,
    }
    let Some(path) = shared("data/root/uproot-small-evnt-tree-fullsplit.root") else { return };
    let expected = Members { r#u16: 99, arrayf32: [99.0; 10] };
    assert_eq!(Table::<Members>::read_file(&path).unwrap().read(99), expected);
    assert_eq!(Table::<Whole>::read_file(&path).unwrap().read(99).evt, expected);
}
