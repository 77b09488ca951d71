//! Finding the header and the separator: the pair that names the most fields and suits the next row.

use super::MAX_TITLE_LINES;
use super::cells::{Cells, Separator};
use super::lines::{Line, Lines};
use super::text::{Text, decode};
use crate::io::limits::{MAX_COLUMNS, too_many_columns};
use crate::io::problem::Problem;
use crate::io::select::Wanted;

/// A line that names the columns.
pub(super) struct Header<'a> {
    pub number: u64,
    pub bytes: &'a [u8],
    /// A column without a name, such as pandas' index, has an empty one.
    pub names: Vec<String>,
    /// The lines below it.
    pub body: Lines<'a>,
    /// Whether two spaces in a row may stand around an empty cell.
    pub has_gaps: bool,
}

/// How much a line looks like the header. Fields compare in order, and the greater is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    names_a_field: bool,
    suits_next_row: bool,
    fields: usize,
    /// NumPy writes its header as a comment.
    is_no_comment: bool,
    /// Prefers the last of several comments, and the first of other lines.
    place: i64,
}

/// What a header needs to know of the row below it.
#[derive(Clone, Copy)]
struct Row {
    cells: usize,
    filled: usize,
    is_data: bool,
}

pub(super) fn find<'a>(text: &'a Text, wanted: &Wanted<'_>) -> Result<Header<'a>, Problem> {
    let (mut best, mut first_fault) = (None::<(Rank, Header<'a>)>, None);
    let mut spans = Vec::new();
    for separator in Separator::ALL {
        let (lines, fault) = first_lines(all_lines(text, separator));
        first_fault = first_fault.or(fault);
        let mut below = None::<Row>;
        for (line, body) in lines.into_iter().rev() {
            let whole = decode(line.bytes);
            let comment = separator.comment(&whole);
            let Ok(cells) = Cells::split(comment.unwrap_or(&whole), separator, &mut spans) else {
                continue;
            };
            if cells.filled() == 0 {
                continue;
            }
            if cells.len() > MAX_COLUMNS {
                return Err(too_many_columns().at_line(line.number));
            }
            let names = root_names(cells).unwrap_or_else(|| plain_names(cells));
            let fields = names.iter().filter(|name| wanted.knows(name)).count();
            let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
            let suits = |row: Row| row.is_data && row.cells >= named && row.filled <= names.len();
            let rank = Rank {
                names_a_field: fields > 0,
                suits_next_row: below.map_or(fields > 0, suits) && (fields > 0 || named > 1),
                fields,
                is_no_comment: comment.is_none(),
                place: line.number as i64 * if comment.is_some() { 1 } else { -1 },
            };
            // One column shows no separator. Any but the comma would turn the ragged `1,5` into 1.5.
            let is_possible = names.len() > 1 || separator == Separator::COMMA;
            if is_possible && best.as_ref().is_none_or(|(best, _)| rank > *best) {
                let Line { number, bytes, .. } = line;
                best = Some((rank, Header { number, bytes, names, body, has_gaps: false }));
            }
            if comment.is_none() {
                let is_data = fields == 0 || cells.iter().any(is_number);
                below = Some(Row { cells: cells.len(), filled: cells.filled(), is_data });
            }
        }
    }
    match (best, first_fault) {
        (Some((rank, header)), _) if rank.names_a_field => Ok(header),
        _ if text.block().contains(&0) => {
            Err(Problem::new("is not text, since it holds zero bytes; save it as CSV"))
        }
        (_, Some(fault)) => Err(fault),
        (Some((_, header)), _) if header.names.iter().any(|name| is_number(name)) => {
            Err(Problem::new(format!(
                "there is no header; add a first line that names the columns, such as {}",
                wanted.example()
            )))
        }
        (Some((_, header)), _) => Ok(header),
        (None, _) => Err(Problem::new("is empty; it needs at least a line that names the columns")),
    }
}

pub(super) fn all_lines(text: &Text, separator: Separator) -> Lines<'_> {
    Lines { rest: text.block(), number: 1, at_end: text.at_end(), separator }
}

/// The lines that may be the header, each with those below it, and what cut them short.
fn first_lines(mut lines: Lines<'_>) -> (Vec<(Line<'_>, Lines<'_>)>, Option<Problem>) {
    let (mut first, mut counted) = (Vec::new(), 0);
    while counted < MAX_TITLE_LINES {
        let line = match lines.next() {
            Some(Ok(line)) => line,
            Some(Err(fault)) => return (first, Some(fault)),
            None => break,
        };
        if let Some(&start) = line.bytes.iter().find(|byte| !b" \t,;|".contains(byte)) {
            counted += usize::from(start != b'#');
            first.push((line, lines.clone()));
        }
    }
    (first, None)
}

fn is_number(cell: &str) -> bool {
    cell.replace(',', ".").parse::<f64>().is_ok()
}

fn plain_names(cells: Cells<'_>) -> Vec<String> {
    cells.iter().map(|name| name.replace("\"\"", "\"")).collect()
}

/// The names in a header for `TTree::ReadFile`: `x/F:y:c[3]/D`, or `x/F,y/F`.
fn root_names(cells: Cells<'_>) -> Option<Vec<String>> {
    fn untyped(branch: &str) -> Option<&str> {
        let (name, code) = branch.rsplit_once('/')?;
        (code.len() == 1 && "CBbSsIiFfDdLlGgO".contains(code)).then_some(name)
    }
    let branches: Vec<_> = if cells.filled() == 1 && cells[0].contains(':') {
        cells[0].split(':').map(str::trim).collect()
    } else if cells.iter().take(cells.filled()).all(|cell| untyped(cell).is_some()) {
        cells.iter().collect()
    } else {
        return None;
    };
    let mut names = Vec::new();
    for branch in branches {
        let name = untyped(branch).unwrap_or(branch);
        // To ROOT, `c[3]/F` declares three columns.
        let array = name.strip_suffix(']').and_then(|name| name.split_once('['));
        let array = array.and_then(|(name, len)| Some((name, len.parse::<usize>().ok()?)));
        let count = array.map_or(1, |(_, len)| len);
        if name.len() > 200 || names.len().saturating_add(count) > MAX_COLUMNS {
            return None;
        }
        match array {
            Some((name, len)) => names.extend((0..len).map(|index| format!("{name}[{index}]"))),
            None => names.push(name.to_owned()),
        }
    }
    Some(names)
}
