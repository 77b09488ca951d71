//! Reading a file block by block, each on all threads.

use rayon::prelude::*;

use super::header::{self, Header};
use super::lines::{Line, Lines};
use super::row_format::RowFormat;
use super::rows::{Batch, Findings};
use super::text::{Text, decode};
use super::{gzip, unnamed};
use crate::io::Skipped;
use crate::io::input::Input;
use crate::io::problem::Problem;
use crate::io::sink::Sink;
use crate::io::tags::Tags;

/// The cells that one thread parses at a time, whose bits then fit its cache.
const TASK_CELLS: usize = 1 << 14;
/// The tasks whose lines and bits are held in memory together.
const TASKS: usize = 64;

/// Appends the rows of `input` to `sink`. Of several bad lines, the first is reported.
pub(in crate::io) fn read(input: Input, sink: &mut Sink<'_, '_>) -> Result<Skipped, Problem> {
    sink.refuse_lists("a CSV file")?;
    let size = input.size;
    let mut text = Text::new(gzip::unpacked(input, sink.max_decoded))?;
    let (format, mut lines) = start(&text, sink)?;
    if !text.at_end() {
        sink.expect(estimate_rows(lines.clone(), size / text.unit()));
    }

    let mut batches: Vec<Batch> = std::iter::repeat_with(Batch::default).take(TASKS).collect();
    let mut findings = Findings::default();
    loop {
        while read_some(&mut lines, &format, &mut batches, &mut findings, sink)? {}
        if text.at_end() {
            return findings.check(&format.names).map(|()| findings.skipped);
        }
        let (used, number) = (text.block().len() - lines.rest.len(), lines.number);
        text.advance(used)?;
        lines = Lines { number, ..header::all_lines(&text, format.separator) };
    }
}

/// Reads the header. Gives the format of the rows, and the lines that follow.
fn start<'a>(text: &'a Text, sink: &Sink<'_, '_>) -> Result<(RowFormat, Lines<'a>), Problem> {
    let wanted = sink.wanted();
    let Header { number, names, body, has_gaps, .. } =
        unnamed::complete(header::find(text, &wanted)?)?;
    let bindings = wanted.bind(&names).map_err(|problem| problem.at_line(number))?;
    let tags = Tags::new(sink.destinations(), &bindings);
    let format = RowFormat::new(names, bindings, tags, body.clone(), has_gaps);

    let lines = header::all_lines(text, format.separator).map_while(Result::ok);
    for line in lines.take_while(|line| line.number < number) {
        let title = decode(line.bytes);
        if format.separator.comment(&title).is_none()
            && format.resembles_row(&title, &mut Vec::new())
        {
            let reason =
                format!("a row stands above the header on line {number}; move or remove it");
            return Err(Problem::new(reason).at_line(line.number));
        }
    }
    Ok((format, body))
}

/// The rows in `size` bytes of text like `lines`, and a few to spare.
fn estimate_rows(lines: Lines<'_>, size: u64) -> usize {
    let (bytes, separator) = (lines.rest.len().max(super::MAX_LINE), lines.separator);
    let is_row = |line: &Line<'_>| line.bytes.iter().any(|&b| !separator.pads(b));
    let rows = lines.map_while(Result::ok).filter(is_row).count();
    (rows as f64 * size as f64 / bytes as f64 * 1.03) as usize
}

/// Appends as many lines as `batches` hold. False if there were none.
fn read_some(
    lines: &mut Lines<'_>,
    format: &RowFormat,
    batches: &mut [Batch],
    findings: &mut Findings,
    sink: &mut Sink<'_, '_>,
) -> Result<bool, Problem> {
    let step = TASK_CELLS.div_ceil(format.names.len().max(format.tags.bindings.len()));
    let mut taken = Vec::new();
    let splitting =
        lines.take(step * batches.len()).try_for_each(|line| line.map(|l| taken.push(l)));

    let tasks = taken.par_chunks(step).zip(&mut *batches);
    let outcomes: Vec<_> = tasks.map(|(lines, batch)| format.parse(lines, batch)).collect();
    let batches = &mut batches[..outcomes.len()];
    outcomes.into_iter().collect::<Result<(), _>>()?;
    let parts: Vec<_> = batches.iter().map(|batch| (batch.rows, &batch.bits[..])).collect();
    sink.append(&format.tags.bindings, &parts)?;
    batches.iter_mut().for_each(|batch| findings.extend(std::mem::take(&mut batch.findings)));
    splitting.map(|()| !taken.is_empty())
}
