//! A kernel's operations and bytes, from which a report places its results on a roofline.

use serde::{Deserialize, Serialize};
use soa_core::raw::{Count, Spread};
use soa_core::workload::Workload;

use super::Setting;
use crate::choice::Choice;
use crate::model::Granularity;
use crate::tables::{TableUse, Walk};

/// What one row of a launch does.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    /// Floating-point operations, as the kernel is written.
    operations: PerRow,
    /// Whether rows that take other branches do fewer.
    pub is_upper_bound: bool,
    pub has_f64: bool,
    /// Of the structs that each row has to itself.
    row_bytes: usize,
    lookup: Option<Lookup>,
    moved: Vec<Moved>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct PerRow {
    fixed: f64,
    per_lookup_row: f64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Lookup {
    row_bytes: usize,
    /// How often a row reaches it. Nothing if its indices are shared or consecutive.
    scattered_uses: Option<PerRow>,
}

/// The bytes that one layout moves, on devices of one granularity.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Moved {
    layout: String,
    fetch_bytes: usize,
    sector_bytes: usize,
    per_row: f64,
    /// If the lookup table is read once from end to end.
    per_lookup_row: f64,
    per_scattered_use: f64,
}

impl PerRow {
    fn of(Count { fixed, per_lookup_row, .. }: Count) -> Self {
        Self { fixed, per_lookup_row }
    }

    fn with(self, lookup_rows: f64) -> f64 {
        self.fixed + self.per_lookup_row * lookup_rows
    }
}

impl Work {
    /// The error says why it cannot be known without running the kernel.
    pub(super) fn of(workload: &Workload, layouts: &[Choice]) -> Result<Self, &'static str> {
        const UNKNOWN_LOOP: &str = "a loop's length is not known beforehand";
        if workload.is_pipeline() {
            return Err("it is a pipeline");
        }
        let [launch] = workload.invocations() else { return Err("there are several launches") };
        let (own, others): (Vec<_>, Vec<_>) =
            TableUse::all(launch).into_iter().partition(|table| table.walk == Walk::PerRow);
        if others.iter().flat_map(|table| &table.leaves).any(|leaf| leaf.written) {
            return Err("the rows that are appended or scattered depend on the data");
        }
        if others.len() > 1 {
            return Err("there are several lookup tables");
        }
        let operations = launch.operations().ok_or(UNKNOWN_LOOP)?;
        if operations == Count::default() {
            return Err("there is no floating-point arithmetic");
        }
        let scattered_uses = match others.first().map(|table| table.spread) {
            Some(Spread::Scattered) => Some(PerRow::of(launch.lookups().ok_or(UNKNOWN_LOOP)?)),
            _ => None,
        };
        let moved = layouts.iter().flat_map(|layout| {
            Granularity::ALL.map(|granularity| Moved::of(&own, &others, layout, granularity))
        });
        Ok(Self {
            operations: PerRow::of(operations),
            is_upper_bound: operations.is_upper_bound,
            has_f64: launch.computes_in_f64(),
            row_bytes: own.iter().map(|table| table.schema.size()).sum(),
            lookup: others
                .first()
                .map(|table| Lookup { row_bytes: table.schema.size(), scattered_uses }),
            moved: moved.flatten().collect(),
        })
    }

    /// The operations of one launch, and the bytes that it moves to and from memory.
    ///
    /// A lookup table is moved once, unless its indices are scattered and it exceeds the last cache.
    pub(crate) fn of_launch(&self, setting: &Setting, layout: &str) -> Option<[f64; 2]> {
        let Granularity { fetch, sector } = granularity_of(setting);
        let moved = self.moved.iter().find(|moved| {
            (moved.layout.as_str(), moved.fetch_bytes, moved.sector_bytes)
                == (layout, fetch, sector)
        })?;
        let rows = setting.rows as f64;
        let Some(lookup) = &self.lookup else {
            return Some([rows * self.operations.fixed, rows * moved.per_row]);
        };
        let lookup_bytes = setting.table_bytes? as f64 - rows * self.row_bytes as f64;
        let lookup_rows = (lookup_bytes / lookup.row_bytes.max(1) as f64).floor();
        let once = lookup_rows * moved.per_lookup_row;
        let fits = setting.device_cache_bytes.is_some_and(|cache| once <= cache as f64);
        let looked_up = match lookup.scattered_uses {
            Some(uses) => match rows * uses.with(lookup_rows) * moved.per_scattered_use {
                each_time if fits => each_time.min(once),
                each_time => each_time,
            },
            None => once,
        };
        Some([rows * self.operations.with(lookup_rows), rows * moved.per_row + looked_up])
    }
}

impl Moved {
    /// Nothing if a table cannot have the layout.
    fn of(
        own: &[TableUse],
        lookup: &[TableUse],
        layout: &Choice,
        granularity: Granularity,
    ) -> Option<Self> {
        let bytes = |tables: &[TableUse], is_scattered| {
            let each = tables.iter().map(|table| {
                granularity.moved(table, &table.layout_in(layout)?, is_scattered).ok()
            });
            // An empty sum of floats is -0.
            Some((100.0 * each.sum::<Option<f64>>()?).round().abs() / 100.0)
        };
        Some(Self {
            layout: layout.to_string(),
            fetch_bytes: granularity.fetch,
            sector_bytes: granularity.sector,
            per_row: bytes(own, false)?,
            per_lookup_row: bytes(lookup, false)?,
            per_scattered_use: bytes(lookup, true)?,
        })
    }
}

/// Any device that is not known to be NVIDIA's or a newer one of AMD's is taken to move lines of 64 bytes.
pub(crate) fn granularity_of(setting: &Setting) -> Granularity {
    let driver = format!("{} {}", setting.device_name, setting.device_detail);
    match setting.backend.as_str() {
        "cuda" => Granularity::NVIDIA,
        "hip" => {
            driver.find("gfx").map_or(Granularity::LINES, |at| Granularity::of_gfx(&driver[at..]))
        }
        "wgpu" if driver.contains("NVIDIA") => Granularity::NVIDIA,
        _ => Granularity::LINES,
    }
}
