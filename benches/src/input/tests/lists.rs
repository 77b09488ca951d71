//! A lookup table from the list columns of several files.

use soa_core::ReadOptions;
use soa_core::prelude::*;
use soa_core::workload::Workload;

use crate::input::Sources;

#[derive(Clone, Copy, Record)]
struct Cell {
    charge: u32,
}

#[derive(Clone, Copy, Record)]
struct Cluster {
    first: u32,
    end: u32,
    #[soa(default = 0)]
    total: u32,
}

#[kernel]
fn add_up(cluster: &mut Cluster, cells: Rows<Cell>) {
    for cell in cluster.first..cluster.end {
        cluster.total += cells.get(cell).charge;
    }
}

#[test]
fn the_places_of_lists_count_on_from_file_to_file() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b] = ["a.arrow", "b.arrow"].map(|name| folder.path().join(name));
    for (path, charges) in [(&a, [&[1, 2][..], &[4]]), (&b, [&[10], &[20, 40]])] {
        let lists = charges.map(|list| list.iter().map(|&charge| Cell { charge }));
        Lists::<Cell>::from_iter(lists).write_file(path, "").unwrap();
    }

    let workload =
        Workload::new("add_up", add_up::kernel(), |_, _| (vec![], vec![]), |_, _| Ok(()));
    let files = [(None, &*a), (Some("cells"), &*a), (None, &*b), (Some("cells"), &*b)];
    let options = ReadOptions::new().map("first", "charge.start").map("end", "charge.end");
    let input = Sources::new(&workload, &files, &[], options).unwrap().input().unwrap();
    assert_eq!(
        super::applied(&workload, &input),
        "first,end,total\n0,2,3\n2,3,4\n3,4,10\n4,6,60\n"
    );
}
