//! Choosing groups.

use soa_core::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Param {
    #[soa(group = "hot")]
    y: f32,
    c: [f32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Track {
    param: Param,
    #[soa(group = "cold", default = 1)]
    r#type: u8,
    params: u16,
}

fn tracks() -> Vec<Track> {
    let param = |x: f32| Param { y: x, c: [x + 0.25, x + 0.5, x + 0.75] };
    (0..9000).map(|n| Track { param: param(n.into()), r#type: n as u8, params: !n }).collect()
}

fn refusal(groups: &[(&str, &[&str])]) -> String {
    Grouped::of::<Track>(groups).unwrap_err().to_string()
}

#[test]
fn rows_survive_growth_and_a_change_of_groups() {
    let rows = tracks();
    let mut table = Table::<Track, Grouped>::new();
    for &row in &rows {
        table.push(row);
    }
    assert_eq!(table.to_vec(), rows);
    let layout = Grouped::of::<Track>(&[("a", &["param.c[1]", "r#type"]), ("b", &["params"])]);
    assert_eq!(table.to_layout_with(layout.unwrap()).to_vec(), rows);
}

#[test]
fn an_unknown_field_is_refused_with_the_known_ones() {
    for path in ["para", "param.z", "param.c[3]", "param.", ""] {
        let error = refusal(&[("hot", &[path])]);
        assert!(error.contains(&format!("`{path}`, which is no field of `Track`")), "{error}");
        assert!(error.contains("param, type, params"), "{error}");
    }
}

#[test]
fn a_field_that_is_named_twice_is_refused() {
    let error = refusal(&[("hot", &["param.c[1]"]), ("cold", &["param"])]);
    assert!(error.contains("`Track.param.c[1]` is named twice"), "{error}");
    assert!(error.contains("`hot`") && error.contains("`cold`"), "{error}");
    assert!(refusal(&[("hot", &["type", "r#type"])]).contains("`Track.type` is named twice"));
}

#[test]
fn a_path_does_not_take_a_field_whose_name_it_begins() {
    assert!(Grouped::of::<Track>(&[("hot", &["param"]), ("cold", &["params"])]).is_ok());
}

#[test]
#[should_panic(expected = "group `hot` names `params`, which is no field of `Param`")]
fn groups_of_another_record_are_refused() {
    let layout = Grouped::of::<Track>(&[("hot", &["params"])]).unwrap();
    let _ = Table::<Param, _>::with_layout(layout);
}
