//! Code that nests too deep for the stack of the macro or of rustc.

use soa_core::prelude::*;

#[derive(Clone, Copy, Record)]
struct Hit {
    x: f32,
}

/// Each `+` doubles the terms of the sum.
macro_rules! long_sum {
    ($hit:ident [$($terms:tt)*] + $($more:tt)*) => { long_sum!($hit [$($terms)* + $($terms)*] $($more)*); };
    ($hit:ident [$($terms:tt)*]) => {
        #[kernel]
        fn long_sum($hit: &mut Hit) {
            $hit.x = $($terms)*;
        }
    };
}
long_sum!(hit [hit.x] + + + + + + + + + + + +);

/// Each `+` doubles the `else if let`s, which nest.
macro_rules! long_chain {
    ($hit:ident [$($arms:tt)*] + $($more:tt)*) => { long_chain!($hit [$($arms)* $($arms)*] $($more)*); };
    ($hit:ident [$($arms:tt)*]) => {
        #[kernel]
        fn long_chain($hit: &mut Hit) {
            $hit.x = $($arms)* { 0.0 };
        }
    };
}
long_chain!(hit [if let 1.0..2.0 = hit.x { 1.0 } else] + + + + + + + +);

fn main() {}
