//! CSV and its relatives.

mod write;

pub(super) use write::write;

use std::io::Read;

use super::format::Input;
use super::problem::Problem;
use super::sink::Sink;

pub(super) fn read(input: Input, sink: &mut Sink<'_, '_>) -> Result<(), Problem> {
    let problem = |error: csv::Error| Problem::new(error.to_string());
    let mut reader = csv::Reader::from_reader(input.start.chain(input.rest));
    let names: Vec<_> = reader.headers().map_err(problem)?.iter().map(str::to_owned).collect();
    let bindings = sink.wanted().bind(&names)?;
    for (line, record) in (2..).zip(reader.records()) {
        let record = record.map_err(problem)?;
        let bits = bindings.iter().map(|binding| {
            super::parse_leaf(&record[binding.column], binding.leaf)
                .map_err(|why| Problem::new(why).at_line(line).in_column(&names[binding.column]))
        });
        sink.append(&bindings, 1, &bits.collect::<Result<Vec<_>, _>>()?)?;
    }
    Ok(())
}
