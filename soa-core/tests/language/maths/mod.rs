//! The functions that are written in the kernel language.

mod accuracy;
mod double_double;
mod exact;
mod functions;
mod integers;
mod quarter_turns;
mod reference;
