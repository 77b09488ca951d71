//! One call, with its types erased.

use crate::algorithms::fields::{advice, leaves_of};
use crate::{Error, Schema};

/// It takes the rows, and an empty list of [`Offsets`](crate::Offsets) as `Soa`, with room for as many.
///
/// Two rows have equal keys if each of `leaves` has the same bits in both, or is absent from both.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Runs {
    pub schema: &'static Schema,
    pub leaves: Vec<usize>,
}

impl Runs {
    /// A minus before a name changes nothing, so the key of a sort serves here too.
    pub(super) fn new(schema: &'static Schema, fields: &[&str]) -> Result<Self, Error> {
        if fields.is_empty() {
            let (record, advice) = (schema.name(), advice(schema));
            let reason = format!("no field of `{record}` is named to find runs by; {advice}");
            return Err(Error::Usage { reason });
        }
        let mut leaves = Vec::new();
        for field in fields {
            leaves.extend(leaves_of(schema, field.strip_prefix('-').unwrap_or(field))?);
        }
        leaves.sort_unstable();
        leaves.dedup();
        Ok(Self { schema, leaves })
    }
}
