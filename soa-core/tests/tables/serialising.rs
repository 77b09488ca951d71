//! serde.

use serde::{Deserialize, Serialize};
use soa_core::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Record, Serialize, Deserialize)]
struct Hit {
    x: [f32; 2],
    #[serde(rename = "l")]
    layer: u8,
}

const HITS: [Hit; 2] = [Hit { x: [1.0, 2.5], layer: 3 }, Hit { x: [0.0, -1.0], layer: 255 }];

#[test]
fn a_table_is_stored_as_a_vec_and_read_into_any_layout() {
    let text = serde_json::to_string(&Table::<Hit, Soa>::from(HITS)).unwrap();
    assert_eq!(text, serde_json::to_string(&HITS.to_vec()).unwrap());
    assert_eq!(serde_json::from_str::<Table<Hit, Aosoa<3>>>(&text).unwrap(), HITS);
    assert!(serde_json::from_str::<Table<Hit>>(&text.replace("255", "256")).is_err());
}

#[test]
fn lists_are_stored_as_a_vec_of_vecs() {
    let nested = vec![HITS.to_vec(), Vec::new()];
    let lists = Lists::<Hit>::from_iter(nested.clone());
    let text = serde_json::to_string(&lists).unwrap();
    assert_eq!(text, serde_json::to_string(&nested).unwrap());
    assert_eq!(serde_json::from_str::<Lists<Hit, Aos>>(&text).unwrap(), lists);
}

#[test]
fn a_table_of_numbers_is_stored_as_a_list_of_numbers() {
    assert_eq!(serde_json::to_string(&Table::<u8>::from([1, 2])).unwrap(), "[1,2]");
    assert_eq!(serde_json::from_str::<Table<(u8, bool)>>("[[1,true]]").unwrap(), [(1, true)]);
}

#[test]
fn options_and_variants_are_stored_as_serde_stores_them() {
    #[derive(Clone, Copy, Debug, PartialEq, Record, Serialize, Deserialize)]
    enum Surface {
        Nowhere,
        Plane { z: Option<u8> },
    }
    let rows = [None, Some(Surface::Nowhere), Some(Surface::Plane { z: Some(3) })];
    let text = serde_json::to_string(&Table::<_, Aos>::from(rows)).unwrap();
    assert_eq!(text, r#"[null,"Nowhere",{"Plane":{"z":3}}]"#);
    assert_eq!(serde_json::from_str::<Table<Option<Surface>>>(&text).unwrap(), rows);
}
