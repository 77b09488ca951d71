//! Work in which rows meet. Each folder has one algorithm: its methods, its code for the CPU, and its
//! steps for a GPU.

mod column;
mod components;
mod each;
mod fields;
mod runs;
mod scan;
mod sort;
mod tasks;
