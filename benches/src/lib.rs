//! Runs a kernel over every memory layout and device, checks it, and says which is fastest.
