//! A workload from files to files. Nothing here prints.
//!
//! [`run`] reads the arguments that all rows share, keeps them on the device as [`resident`], launches
//! on each batch, and writes the [`results`]. Where it can, it takes all rows as one batch. All tables
//! are then resident, and the results stay in memory.
//!
//! With several [`batches`], every rank computes its [`share`]. It decodes no more than that if a
//! [`survey`] can count the rows. Results go to a [`spool`] for each rank, and whichever finishes last
//! at the [`rendezvous`] makes the output of them.

mod batches;
mod eligibility;
mod engine;
mod feed;
mod fitting;
mod job;
mod rendezvous;
mod resident;
mod results;
mod share;
mod spool;
mod survey;

pub(crate) use engine::run;
pub(crate) use job::{Event, Job};
pub(crate) use results::ColumnSet;
