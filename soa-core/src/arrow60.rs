//! Tables to and from the record batches of Arrow 60. Needs the feature `arrow60`.
//!
//! ```
//! use soa_core::{Aos, Record, Table, arrow60};
//!
//! #[derive(Clone, Copy, Debug, PartialEq, Record)]
//! struct Hit { pos: [f32; 2], layer: u8 }
//!
//! let hits = Table::<Hit>::from([Hit { pos: [0.5, -2.0], layer: 3 }]);
//! let batch = arrow60::to_batch(&hits)?;
//! assert_eq!(batch.schema().field(1).name(), "pos1");
//! assert_eq!(arrow60::from_batch::<Hit, Aos>(&batch)?, hits);
//! # Ok::<(), soa_core::Error>(())
//! ```

pub use {arrow_array, arrow_schema};

pub use crate::io::arrow::public::{extend, extend_lists, from_batch, lists_to_batch, to_batch};
