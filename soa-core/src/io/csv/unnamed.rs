//! Cells that a header does not show: R's row names, and pandas' index and gaps between single spaces.

use super::cells::{Cells, Separator};
use super::header::Header;
use super::lines::Lines;
use super::text::decode;
use crate::io::problem::Problem;

/// Gives `header` an empty name for each cell that stands before the named ones.
pub(super) fn complete(mut header: Header<'_>) -> Result<Header<'_>, Problem> {
    let text = &*decode(header.bytes);
    // One name shows no separator.
    let own = [header.body.separator];
    let separators = if header.names.len() == 1 { &Separator::ALL[..] } else { &own };
    for &separator in separators.iter().filter(|one| one.comment(text).is_none()) {
        let body = Lines { separator, ..header.body.clone() };
        let Some(names) = count(text, separator).filter(|&len| len == header.names.len()) else {
            continue;
        };
        let is_from_r = has_row_names(text, names, body.clone());
        let unnamed = if is_from_r.map_err(|problem| problem.at_line(header.number))? {
            1
        } else if separator == Separator::Blanks {
            let index = index_cells(text, names, body.clone());
            match index.map_err(|problem| problem.at_line(header.number))? {
                Some(index) if index + names > 1 => {
                    header.has_gaps = true;
                    index
                }
                _ => continue,
            }
        } else {
            continue;
        };
        header.names.splice(..0, vec![String::new(); unnamed]);
        return Ok(Header { body, ..header });
    }
    Ok(header)
}

fn count(text: &str, separator: Separator) -> Option<usize> {
    Cells::split(text, separator, &mut Vec::new()).ok().map(Cells::len)
}

/// The lines of `body` that are neither comments nor empty.
fn rows(body: Lines<'_>) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    let separator = body.separator;
    let lines = body.map_while(Result::ok).map(|line| decode(line.bytes));
    lines.filter(move |text| !text.is_empty() && separator.comment(text).is_none())
}

/// `write.table` quotes all names of columns and rows, and no number. Without those quotes, the
/// name that the header lacks could as well be the last.
fn has_row_names(header: &str, names: usize, body: Lines<'_>) -> Result<bool, Problem> {
    let (separator, mut spans) = (body.separator, Vec::new());
    let is_quoted = |cells: Cells<'_>| (0..cells.filled()).all(|cell| cells.is_quoted(cell));
    let is_all_names = |cells: Cells<'_>| cells.filled() == names && is_quoted(cells);
    if !Cells::split(header, separator, &mut spans).is_ok_and(is_all_names) {
        return Ok(false);
    }
    // With `na = ""`, a missing value is nothing between two single spaces.
    let exact = if separator == Separator::Blanks { Separator::SPACE } else { separator };
    let has_surplus = |row: &str| count(row, exact) == Some(names + 1);
    let starts_with_name = |row: &str, cells: Cells<'_>| {
        let is_remark = |cell| cells[cell].starts_with('#') && !cells.is_quoted(cell);
        // Between commas, a surplus cell may also be the end of a number with a decimal comma.
        let is_name = cells.len() > 0
            && cells.is_quoted(0)
            && (separator != Separator::COMMA || cells[0].trim().parse::<u64>().is_ok());
        let fits = has_surplus(row) || cells.len() == names + 1;
        is_name && fits && !is_quoted(cells) && !(cells.len() > names && is_remark(names))
    };
    let mut is_first = true;
    for row in rows(body) {
        let Ok(cells) = Cells::split(&row, separator, &mut spans) else { continue };
        if std::mem::take(&mut is_first) && !starts_with_name(&row, cells) {
            return Ok(false);
        }
        // An empty last cell may only be a separator that ends the row.
        if cells.len() == names + 1 && cells.filled() == names + 1 {
            return Ok(true);
        }
        if !has_surplus(&row) {
            return Ok(false);
        }
    }
    if is_first {
        return Ok(false);
    }
    Err(Problem::new(
        "each row may start with a row name of R's and lack a value, or have neither and an \
         extra separator; give write.table row.names = FALSE, or remove that separator",
    ))
}

/// The cells of the index, if each single space ends a cell, as with pandas' `sep=' '`. Nothing if
/// the spaces only pad the cells. The header starts with a space for each cell of the index.
fn index_cells(header: &str, names: usize, body: Lines<'_>) -> Result<Option<usize>, Problem> {
    let index = header.len() - header.trim_start_matches(' ').len();
    if header.contains('\t') || count(header, Separator::SPACE) != Some(index + names) {
        return Ok(None);
    }
    // The cells of each row between single spaces, and between runs of them.
    let mut spans = Vec::new();
    let mut counts = |row: &str| {
        [Separator::SPACE, Separator::Blanks]
            .map(|separator| Cells::split(row, separator, &mut spans).map_or(0, Cells::len))
    };
    if index == 0 {
        let has_run = |row: &str| {
            row.starts_with(' ') || row.ends_with(' ') || row.contains('\t') || row.contains("  ")
        };
        let mut odd = rows(body).filter(|row| has_run(row)).map(|row| counts(&row));
        return Ok((!odd.any(|[single, runs]| runs >= names && single != runs)).then_some(0));
    }
    let (mut is_ambiguous, mut fitting) = (true, 0);
    for row in rows(body).filter(|row| !row.trim().is_empty()) {
        let [single, runs] = counts(&row);
        if row.starts_with([' ', '\t']) || single != index + names && is_ambiguous {
            return Ok(None);
        }
        let is_before_remark = row.split_once(" #").is_some_and(|(row, _)| counts(row)[1] == names);
        (is_ambiguous, fitting) =
            (is_ambiguous && (runs == names || is_before_remark), fitting + 1);
    }
    if is_ambiguous && fitting > 0 {
        return Err(Problem::new(
            "the header starts with a space, so each row may start with pandas' index and lack a \
             value, or have neither; remove that space, or put a name for the index before it",
        ));
    }
    Ok((fitting > 0).then_some(index))
}
