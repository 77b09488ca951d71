//! What no kernel's check shows: faults, transfers, shapes, sizes, the budget and the clock.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Backend, Clock, Error, LaunchShape, Tuning};

use crate::results::Outcome;
use crate::show::{bytes, time};

/// Gives what it has to tell, which may be nothing.
type Probe = fn(&Setting<'_>) -> Result<String, Outcome>;

pub(crate) const PROBES: [(&str, Probe); 6] = [
    ("a fault names its row, and the device goes on", faults),
    ("conversion, and transfers of chosen fields", transfers),
    ("launch shapes", shapes),
    ("the memory budget", budget),
    ("the device's clock", clock),
    ("a large table", large_table),
];

pub(crate) struct Setting<'a> {
    pub device: &'a Device,
    pub layouts: &'a [AnyLayout],
    /// The size of the large table.
    pub large_bytes: u64,
}

const ROWS: usize = 100_003;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Tagged {
    #[soa(group = "hot")]
    value: u32,
    divisor: u16,
    tag: u8,
    ballast: [u32; 6],
}

#[kernel]
fn divide(tagged: &mut Tagged, row: RowIndex) {
    tagged.value = tagged.value / (tagged.divisor as u32) + row.get();
    tagged.tag += 1;
}

fn before(row: usize) -> Tagged {
    let value = (row as u32).wrapping_mul(2_654_435_761) >> 1;
    Tagged { value, divisor: 1 + (row % 999) as u16, tag: (row % 251) as u8, ballast: [!value; 6] }
}

fn after(row: usize) -> Tagged {
    let Tagged { value, divisor, tag, .. } = before(row);
    let value = (value / u32::from(divisor)).wrapping_add(row as u32);
    Tagged { value, tag: tag + 1, ..before(row) }
}

fn table(layout: &AnyLayout, rows: usize) -> Result<Table<Tagged, AnyLayout>, Error> {
    let mut table = Table::try_with_layout(layout.clone())?;
    table.try_reserve(rows)?;
    table.extend((0..rows).map(before));
    Ok(table)
}

fn expect(table: &Table<Tagged, AnyLayout>, right: fn(usize) -> Tagged) -> Result<(), Outcome> {
    match (0..table.len()).find(|&row| table.read(row) != right(row)) {
        None => Ok(()),
        Some(row) => Err(Outcome::Wrong(format!(
            "{}, row {row}: found {:?}, expected {:?}",
            table.layout(),
            table.read(row),
            right(row)
        ))),
    }
}

/// Uploads, launches, downloads and compares.
fn round_trip(device: &Device, layout: &AnyLayout, rows: usize) -> Result<(), Outcome> {
    let mut on_host = table(layout, rows)?;
    let mut on_device = device.upload(&on_host)?;
    divide::launch(device, &mut on_device)?;
    on_device.copy_to(&mut on_host)?;
    expect(&on_host, after)
}

/// Divides by zero in rows 777 and 900.
pub(crate) fn a_fault(device: &Device) -> Result<(), Error> {
    let mut on_host = table(&AnyLayout::Soa, 1000)?;
    for row in [777, 900] {
        on_host.write(row, Tagged { divisor: 0, ..before(row) });
    }
    divide::launch(device, &mut device.upload(&on_host)?)?;
    device.sync()
}

fn faults(&Setting { device, .. }: &Setting<'_>) -> Result<String, Outcome> {
    match a_fault(device) {
        Err(Error::Fault { row: 777, .. }) => round_trip(device, &AnyLayout::Soa, ROWS)?,
        other => {
            return Err(Outcome::Wrong(format!("found {other:?}, expected a fault in row 777")));
        }
    }
    Ok(String::new())
}

fn transfers(&Setting { device, layouts, .. }: &Setting<'_>) -> Result<String, Outcome> {
    for (from, to) in layouts.iter().zip(layouts.iter().cycle().skip(1)) {
        let mut on_host = table(from, ROWS)?;
        let mut converted = device.upload(&on_host)?.to_layout_with(to.clone())?;
        expect(&converted.download()?, before)?;
        divide::launch(device, &mut converted)?;
        converted.copy_fields_to(&mut on_host, &["tag"])?;
        expect(&on_host, |row| Tagged { tag: after(row).tag, ..before(row) })?;
        converted.copy_fields_from(&table(from, ROWS)?, &["tag"])?;
        expect(&converted.download()?, |row| Tagged { tag: before(row).tag, ..after(row) })?;
    }
    Ok(String::new())
}

fn shapes(&Setting { device, .. }: &Setting<'_>) -> Result<String, Outcome> {
    let mut refused = Vec::new();
    for (block, rows, blocks) in [(32, 1, None), (256, 8, Some(4)), (1024, 2, None)] {
        let (mut tuning, mut shape) = (Tuning::new(device.info()), LaunchShape::default());
        (shape.block, shape.rows_per_thread, shape.min_blocks) = (Some(block), Some(rows), blocks);
        tuning.set(divide::kernel(), &Soa, device.math(), ROWS, shape)?;
        match round_trip(&device.with_tuning(&tuning)?, &AnyLayout::Soa, ROWS) {
            Err(Outcome::Unsupported(reason)) => refused.push(reason),
            verdict => verdict?,
        }
    }
    Ok(refused.join("; "))
}

fn budget(&Setting { device, .. }: &Setting<'_>) -> Result<String, Outcome> {
    let (budget, on_host) = (device.memory_budget(), table(&AnyLayout::Soa, ROWS)?);
    device.set_memory_budget(1 << 20);
    let refusal = device.upload(&on_host);
    device.set_memory_budget(budget);
    match refusal {
        Err(Error::OutOfMemory { .. }) => round_trip(device, &AnyLayout::Soa, ROWS)?,
        other => return Err(Outcome::Wrong(format!("found {other:?}, expected a refusal"))),
    }
    Ok(if budget == u64::MAX { "it has no limit".into() } else { bytes(budget as f64) })
}

fn clock(&Setting { device, .. }: &Setting<'_>) -> Result<String, Outcome> {
    let mut on_device = device.upload(&table(&AnyLayout::Soa, ROWS)?)?;
    divide::launch(device, &mut on_device)?;
    let elapsed = device.time(|device| divide::launch(device, &mut on_device))?;
    Ok(match (elapsed.clock, device.info().backend) {
        (Clock::Device, _) => {
            format!("a short launch takes {}", time(elapsed.duration.as_nanos() as f64))
        }
        (_, Backend::Cpu) => String::new(),
        _ => "it gives no usable readings, so the host's stands in".into(),
    })
}

fn large_table(setting: &Setting<'_>) -> Result<String, Outcome> {
    let rows = (setting.large_bytes / size_of::<Tagged>() as u64).min(u32::MAX.into()) as usize;
    for layout in [AnyLayout::Aos, AnyLayout::Soa] {
        round_trip(setting.device, &layout, rows)?;
    }
    Ok(bytes((rows * size_of::<Tagged>()) as f64))
}
