//! A layout applied to one record and one capacity.

use super::AnyLayout;
use super::formula::{Formula, Growth, Strides};
use super::properties::Properties;
use crate::Error;
use crate::per_type::PerType;
use crate::record::Schema;

/// Where each leaf of each row is in a table's memory.
#[derive(Clone, Debug)]
pub struct Mapping {
    schema: &'static Schema,
    layout: AnyLayout,
    formula: Formula,
    bytes: usize,
    properties: Properties,
}

impl Mapping {
    /// A table's size is a multiple of this, which suits cache lines and GPU word access.
    pub(crate) const GRANULE: usize = 64;

    /// Every [`scale`](Self::scale) is a multiple of this, whatever the width of a GPU's warps.
    pub(crate) const SCALE_STEP: usize = 32;

    /// The mapping with room for at least `rows` rows, or `None` if its size overflows or the
    /// layout fails its [`check`](AnyLayout::check).
    pub(crate) fn new(schema: &'static Schema, layout: AnyLayout, rows: usize) -> Option<Self> {
        let formula = layout.formula(schema, rows)?;
        Self::of_formula(schema, layout, formula)
    }

    pub(super) fn of_formula(
        schema: &'static Schema,
        layout: AnyLayout,
        formula: Formula,
    ) -> Option<Self> {
        let bytes = formula.end.checked_next_multiple_of(Self::GRANULE)?;
        let properties = Properties::of(&formula, schema);
        Some(Self { schema, layout, formula, bytes, properties })
    }

    /// As [`new`](Self::new), with the reason for a failure.
    pub(crate) fn checked(
        schema: &'static Schema,
        layout: &AnyLayout,
        rows: usize,
    ) -> Result<Self, Error> {
        layout.check(schema)?;
        Self::new(schema, layout.clone(), rows).ok_or_else(|| Error::OutOfMemory {
            device: "the host".into(),
            reason: format!(
                "{rows} rows of `{}` as {layout} overflow the address space",
                schema.name()
            ),
        })
    }

    /// AoS, for rows in memory that is no table's. Its capacity and size mean nothing.
    pub(crate) fn of_structs(schema: &'static Schema) -> &'static Self {
        static MAPPINGS: PerType<Mapping> = PerType::new();
        MAPPINGS.get(schema.id(), || {
            Self::new(schema, AnyLayout::Aos, 0).expect("no rows overflow nothing")
        })
    }

    pub(crate) fn schema(&self) -> &'static Schema {
        self.schema
    }

    pub(crate) fn layout(&self) -> &AnyLayout {
        &self.layout
    }

    #[inline(always)]
    pub(crate) fn properties(&self) -> Properties {
        self.properties
    }

    /// The rows in a block.
    #[inline(always)]
    pub(crate) fn lanes(&self) -> usize {
        self.formula.lanes
    }

    /// The rows that fit.
    #[inline(always)]
    pub(crate) fn capacity(&self) -> usize {
        self.formula.capacity
    }

    /// The one number that GPU code must be given at run time, in the layouts whose bases grow with
    /// the table. All else in the formula is the same for tables of any length.
    pub(crate) fn scale(&self) -> Option<usize> {
        match self.formula.growth {
            Growth::Structs | Growth::Blocks => None,
            Growth::Lanes => Some(self.lanes()),
            Growth::Capacity(_) => Some(self.capacity()),
        }
    }

    /// The base of `leaf` as `(growth, fixed)`, where it is `growth * scale + fixed`.
    pub(crate) fn split_base(&self, leaf: usize) -> (usize, usize) {
        let base = self.strides()[leaf].base;
        let growth = match &self.formula.growth {
            Growth::Structs | Growth::Blocks => 0,
            Growth::Lanes => base / self.lanes(),
            Growth::Capacity(growth) => growth[leaf],
        };
        (growth, base - growth * self.scale().unwrap_or(0))
    }

    /// The size of the table's memory.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// The numbers of each leaf, in the schema's order.
    #[inline(always)]
    pub(crate) fn strides(&self) -> &[Strides] {
        &self.formula.strides
    }

    /// The block that holds `row`, and its lane there.
    #[inline(always)]
    pub(crate) fn locate(&self, row: usize) -> (usize, usize) {
        locate(row, self.lanes())
    }

    #[inline(always)]
    pub(crate) fn offset(&self, row: usize, leaf: usize) -> usize {
        self.strides()[leaf].offset(self.locate(row))
    }
}

/// `(row / lanes, row % lanes)`, without a division in the usual cases.
#[inline(always)]
pub(crate) fn locate(row: usize, lanes: usize) -> (usize, usize) {
    if lanes.is_power_of_two() {
        (row >> lanes.trailing_zeros(), row & (lanes - 1))
    } else if row < lanes {
        (0, row)
    } else {
        // A layout has at least one lane; saying so leaves no panic in a kernel's loop.
        (row / lanes.max(1), row % lanes.max(1))
    }
}
