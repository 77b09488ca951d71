//! A record that holds an `Option` and an enum with data, so that an `Aos` row is not the struct.

use std::fs;
use std::process::Command;

use soa_core::AnyLayout;
use soa_core::interop::Accessors;
use soa_core::prelude::*;

use crate::cpp::run;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub enum Surface {
    Nowhere,
    Plane { z: f32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Hit {
    #[soa(group = "links")]
    mother: Option<u32>,
    surface: Surface,
    times: [Option<u16>; 2],
}

pub fn layouts() -> [AnyLayout; 4] {
    ["aos", "soa", "aosoa3", "grouped"].map(|name| name.parse().unwrap())
}

pub fn table(layout: &AnyLayout) -> Table<Hit, AnyLayout> {
    let mut table = Table::with_layout(layout.clone());
    table.extend((0..10).map(|i: u16| Hit {
        mother: i.is_multiple_of(2).then_some(i.into()),
        surface: Surface::Plane { z: -1.0 },
        times: [Some(99), i.is_multiple_of(3).then_some(7 * i)],
    }));
    table
}

/// What the code in the other languages makes of [`table`].
pub fn changed() -> Vec<Hit> {
    let change = |hit: Hit| Hit {
        mother: hit.times[1].map(|time| u32::from(time) + 1),
        surface: hit.mother.map_or(Surface::Nowhere, |z| Surface::Plane { z: z as f32 }),
        ..hit
    };
    table(&AnyLayout::Soa).to_vec().into_iter().map(change).collect()
}

const PROGRAM: &str = r#"
#include <cstdio>
#include <cstdlib>

template <class Hits> void change(void* bytes, unsigned long long column_len) {
    const Hits hits(bytes, column_len);
    for (unsigned row = 0; row < 10; ++row) {
        hits.set_surface(row, Hits::enum_surface_Nowhere);
        if (hits.get_mother_is_some(row)) hits.set_surface(row, Hits::enum_surface_Plane);
        hits.set_surface_Plane_z(row, hits.get_mother(row));
        hits.set_mother_is_some(row, hits.get_times_is_some(row, 1));
        hits.set_mother(row, hits.get_times(row, 1) + 1);
    }
}

int main(int, char** arguments) {
    void (*const layouts[])(void*, unsigned long long) = {
        change<Hits0>, change<Hits1>, change<Hits2>, change<Hits3>};
    static unsigned bytes[1 << 16];
    std::FILE* file = std::fopen(arguments[1], "r+b");
    const std::size_t size = std::fread(bytes, 1, sizeof bytes, file);
    layouts[std::atoi(arguments[2])](bytes, std::atoi(arguments[3]));
    std::rewind(file);
    std::fwrite(bytes, 1, size, file);
    return std::fclose(file);
}
"#;

#[test]
fn cpp_reads_and_writes_options_and_variants_through_their_tags() {
    if Command::new("g++").arg("--version").output().is_err() {
        return soa_testing::skip("g++ is absent; install it (apt install g++)");
    }
    let folder = tempfile::tempdir().unwrap();
    let [source, program, bytes] = ["a.cpp", "a", "table"].map(|name| folder.path().join(name));
    let headers = layouts().into_iter().enumerate().map(|(index, layout)| {
        Accessors::new::<Hit>(&format!("Hits{index}"), &layout).unwrap().cpp()
    });
    fs::write(&source, String::from_iter(headers) + PROGRAM).unwrap();
    run(Command::new("g++")
        .args(["-std=c++11", "-Wall", "-Werror", "-o"])
        .args([&program, &source]));
    for (index, layout) in layouts().iter().enumerate() {
        let table = table(layout);
        fs::write(&bytes, table.as_bytes()).unwrap();
        let numbers = [index, table.column_len()].map(|number| number.to_string());
        run(Command::new(&program).arg(&bytes).args(numbers));
        // It has left other bits than blanks in absent leaves.
        assert_eq!(table.with_bytes(&fs::read(&bytes).unwrap()).unwrap(), changed(), "{layout:?}");
    }
}
