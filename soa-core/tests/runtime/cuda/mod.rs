//! What only CUDA has, and the stand-in's own rules, which these tests reach through cust.

mod barriers;
mod graphs;
mod opening;
mod stand_in;
