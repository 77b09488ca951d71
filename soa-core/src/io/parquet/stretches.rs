//! Which rows of a Parquet file are decoded, and what is passed over between them.

use std::ops::Range;

use arrow_array::Array;
use arrow_array::cast::AsArray;

use super::columns::{Columns, Source};
use super::shared::decode;
use crate::io::arrow::{BatchAppender, list};
use crate::io::problem::Problem;
use crate::io::sink::Sink;

/// Rows that are all wanted, or all not.
pub(super) struct Stretch {
    pub rows: Range<usize>,
    pub is_wanted: bool,
    /// The items in them, for each field that the appender has [counted](BatchAppender::counted).
    pub items: Vec<usize>,
}

/// All `rows` of the file, in order. To count the items of a list, one of its fields is decoded.
pub(super) fn stretches(
    source: &Source,
    rows: usize,
    appender: &BatchAppender,
    sink: &Sink<'_, '_>,
) -> Result<Vec<Stretch>, Problem> {
    let (counted, mut all) = (appender.counted(), Vec::<Stretch>::new());
    let mut add = |rows: Range<usize>, is_wanted, items: &[usize]| match all.last_mut() {
        _ if rows.is_empty() => {}
        Some(last) if last.is_wanted == is_wanted => {
            last.rows.end = rows.end;
            last.items.iter_mut().zip(items).for_each(|(sum, more)| *sum += more);
        }
        _ => all.push(Stretch { rows, is_wanted, items: items.into() }),
    };
    if counted.is_empty() || sink.wants_all_rows() {
        let mut end = 0;
        for run in sink.wanted_rows(rows) {
            add(std::mem::replace(&mut end, run.end)..run.start, false, &[]);
            add(run, true, &[]);
        }
        add(end..rows, false, &[]);
        return Ok(all);
    }

    let flattened = counted.iter().position(|&(_, leaf)| Some(leaf) == appender.list_leaf());
    let needed = Vec::from_iter(counted.iter().map(|&(_, leaf)| vec![leaf]));
    let (mut wanted, mut items) = (sink.wanted_rows(usize::MAX).peekable(), Vec::new());
    // The next row of the file, and the first row that it gives the tables.
    let (mut row, mut given) = (0, 0);
    for span in source.spans((rows > 0).then_some(0..rows)) {
        let mut columns = Columns::new(source, &needed, &span)?;
        while row < span.rows.end {
            let (arrays, len) = columns.take(usize::MAX)?;
            let lengths =
                arrays.iter().map(|array| decode(|| lengths(array).ok_or("a list is none")));
            let lengths: Vec<_> = lengths.collect::<Result<_, _>>()?;
            for index in 0..len {
                items.clear();
                items.extend(lengths.iter().map(|lengths| lengths[index]));
                let gives = flattened.map_or(1, |list| items[list]);
                while wanted.next_if(|run| run.end <= given).is_some() {}
                // An empty list goes with the next item, so that somebody checks its row too.
                let is_wanted = wanted.peek().is_some_and(|run| run.start < given + gives.max(1));
                add(row..row + 1, is_wanted, &items);
                (row, given) = (row + 1, given + gives);
            }
        }
    }
    Ok(all)
}

/// Of the outermost lists in `array`, whose structs have one member each.
fn lengths(array: &dyn Array) -> Option<Vec<usize>> {
    if let Some(structs) = array.as_struct_opt() {
        return lengths(structs.columns().first()?);
    }
    let (_, range) = list(array);
    Some((0..array.len()).map(|row| range(row).len()).collect())
}
