//! What would panic in plain Rust is an error that names the row, which can then be debugged alone.

use soa_core::Error;
use soa_core::prelude::*;

#[derive(Clone, Copy, Debug, Record)]
struct Digit {
    charge: f32,
    pad: u8,
}

#[kernel]
fn apply_gain(digit: &mut Digit, gains: [f32; 4]) {
    digit.charge *= gains[digit.pad as usize];
}

fn main() -> Result<(), Error> {
    let input: Table<Digit> =
        [0, 3, 4, 9].into_iter().map(|pad| Digit { charge: 10.0, pad }).collect();
    // After a fault, the table that the kernel writes holds unspecified values.
    let mut digits = input.clone();
    match apply_gain::run(&mut digits, [1.0, 1.1, 0.9, 1.2]) {
        Err(error @ Error::Fault { row, .. }) => {
            println!("{error}: {:?}", input.read(row));
            assert_eq!(row, 2);
            Ok(())
        }
        other => panic!("expected a fault, not {other:?}"),
    }
}

#[test]
fn runs() {
    main().unwrap();
}
