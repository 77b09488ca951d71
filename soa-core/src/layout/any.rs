//! A layout chosen at run time.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use super::Grouped;
use super::formula::Formula;
use crate::Error;
use crate::record::Schema;

/// Any layout, as a value. It parses from and prints as `aos`, `soa`, `aosoa8` and `grouped`.
///
/// ```
/// use soa_core::AnyLayout;
///
/// let layout: AnyLayout = "aosoa32".parse()?;
/// assert_eq!(layout.to_string(), "aosoa32");
/// # Ok::<(), soa_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AnyLayout {
    /// As [`Aos`](crate::Aos).
    Aos,
    /// As [`Soa`](crate::Soa). It is what `Table::new` and `collect` give.
    #[default]
    Soa,
    /// As [`Aosoa`](crate::Aosoa), with this many rows in a block.
    Aosoa(NonZeroUsize),
    /// As [`Grouped`]. The name `grouped` parses to the groups of the record's attributes.
    Grouped(Grouped),
}

impl AnyLayout {
    /// The `N` of a layout that pads a table to whole blocks of `N` rows, and 1 for any other.
    pub fn block_rows(&self) -> usize {
        match self {
            Self::Aos | Self::Soa | Self::Grouped(_) => 1,
            Self::Aosoa(lanes) => lanes.get(),
        }
    }

    /// Refuses groups that were made for a record with other fields.
    pub(crate) fn check(&self, schema: &Schema) -> Result<(), Error> {
        match self {
            Self::Grouped(grouped) => grouped.groups(schema).map(drop),
            Self::Aos | Self::Soa | Self::Aosoa(_) => Ok(()),
        }
    }

    /// The numbers for at least `rows` rows, or `None` if they overflow or the check fails.
    pub(super) fn formula(&self, schema: &Schema, rows: usize) -> Option<Formula> {
        match self {
            Self::Aos => Formula::aos(schema, rows),
            Self::Soa => Formula::soa(schema, rows),
            Self::Aosoa(lanes) => Formula::aosoa(schema, lanes.get(), rows),
            Self::Grouped(grouped) => Formula::grouped(schema, grouped.groups(schema).ok()?, rows),
        }
    }

    /// As much of the layout as its name says.
    pub(crate) fn as_named(&self) -> Self {
        match self {
            Self::Aos | Self::Soa | Self::Aosoa(_) => self.clone(),
            Self::Grouped(_) => Self::Grouped(Grouped::default()),
        }
    }
}

impl fmt::Display for AnyLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Aos => f.pad("aos"),
            Self::Soa => f.pad("soa"),
            Self::Aosoa(lanes) => f.pad(&format!("aosoa{lanes}")),
            Self::Grouped(_) => f.pad("grouped"),
        }
    }
}

impl FromStr for AnyLayout {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.trim().to_ascii_lowercase().as_str() {
            "aos" => Some(Self::Aos),
            "soa" => Some(Self::Soa),
            "grouped" => Some(Self::Grouped(Grouped::default())),
            other => other.strip_prefix("aosoa").and_then(|n| n.parse().ok()).map(Self::Aosoa),
        }
        .ok_or_else(|| Error::Usage {
            reason: format!(
                "unknown layout `{name}`; use aos, soa, grouped, or aosoaN with N from 1, such as \
                 aosoa8"
            ),
        })
    }
}
