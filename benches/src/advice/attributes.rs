//! A grouping, as Rust to paste.

use soa_core::Schema;
use soa_core::raw::Shape;

use super::Grouping;
use super::groups::{fields, join};
use crate::lists::joined;

/// The record's fields with their attributes, and those of each nested record that is split.
///
/// There is none if one type would have to be split in two ways.
pub(crate) fn as_attributes(record: &Schema, grouping: &Grouping) -> Option<String> {
    let (mut to_do, mut structs) =
        (vec![(record.name(), record.shape(), String::new())], Vec::new());
    while let Some((name, Shape::Struct(members), path)) = to_do.pop() {
        let is_tuple =
            members.iter().any(|member| member.name.starts_with(|c: char| c.is_ascii_digit()));
        let mut body = String::new();
        for member in *members {
            let (path, written) = (join(&path, member.name), member.written_type?);
            match grouping.group_of(&fields(member.shape, &path)) {
                Some(group) => body += &format!("    #[soa(group = \"{group}\")]\n"),
                None => to_do.push((bare(written), member.shape, path)),
            }
            let label = if is_tuple { String::new() } else { format!("{}: ", member.name) };
            body += &format!("    {label}{},\n", tidy(written));
        }
        let text = if is_tuple {
            format!("struct {name}(\n{body});\n")
        } else {
            format!("struct {name} {{\n{body}}}\n")
        };
        match structs.iter().find(|(known, _)| *known == name) {
            Some((_, earlier)) if *earlier != text => return None,
            Some(_) => {}
            None => structs.push((name, text)),
        }
    }
    Some(joined(structs.into_iter().map(|(_, text)| text), "\n"))
}

/// The layout as a value, which changes no struct. The fields that it leaves out form the last group.
pub(crate) fn as_value(record: &Schema, grouping: &Grouping) -> String {
    let named = grouping.groups.iter().filter(|(name, _)| name != "cold");
    let groups = named.map(|(name, paths)| format!("    ({name:?}, &{paths:?}),\n"));
    format!("let layout = Grouped::of::<{}>(&[\n{}])?;\n", record.name(), String::from_iter(groups))
}

/// A type without the spaces that `stringify!` puts between its tokens.
fn tidy(written: &str) -> String {
    let spaced = [(" <", "<"), ("< ", "<"), (" >", ">"), (" ::", "::"), (":: ", "::")];
    spaced.iter().fold(written.to_owned(), |text, (from, to)| text.replace(from, to))
}

/// A type's name, without its module and its generic arguments.
fn bare(written: &str) -> &str {
    let path = written.split('<').next().unwrap_or(written);
    path.rsplit("::").next().unwrap_or(path).trim()
}
