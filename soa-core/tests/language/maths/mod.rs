//! The functions that are written in the kernel language.

mod accuracy;
mod bits;
mod checked;
mod double_double;
mod exact;
mod functions;
mod integers;
mod mul_add;
mod ordering;
mod quarter_turns;
mod reference;
