//! Records, layouts and tables in host memory.

#![forbid(unsafe_code)]

mod conversion;
mod records;
mod schema;
