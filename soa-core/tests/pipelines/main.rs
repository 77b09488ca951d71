//! Pipelines, named steps, downloads that do not wait, and queues.

#![forbid(unsafe_code)]

mod queues;
mod replay;
mod steps;
mod support;
