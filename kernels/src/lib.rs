//! Track records and reconstruction kernels, each with its input generator and check.
