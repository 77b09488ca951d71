//! Which leaves a name means, and which name a leaf is written under.

use std::collections::HashMap;

use crate::record::Schema;

/// How much of the way to a leaf a name spells out. The fuller name wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fullness {
    /// `x`
    LastPart,
    /// `param.x`
    Path,
    /// `track.param.x`
    Qualified,
}

/// How well a name fits a leaf. The greater is the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    fullness: Fullness,
    same_case: bool,
}

/// A leaf that answers to a name.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub table: usize,
    pub leaf: usize,
    pub fit: Fit,
}

/// One of the names of a leaf.
struct Alias {
    table: usize,
    leaf: usize,
    fullness: Fullness,
    /// As Rust spells it, which alone tells a field `c3` from `c[3]` beside it.
    literal: String,
    plain: String,
}

/// The names of all leaves of some tables.
pub(super) struct Names<'a> {
    tables: Vec<(&'a str, &'a Schema)>,
    by_key: HashMap<String, Vec<Alias>>,
}

impl<'a> Names<'a> {
    pub(super) fn new(tables: &[(&'a str, &'a Schema)]) -> Self {
        let mut names = Self { tables: tables.to_vec(), by_key: HashMap::new() };
        for (table, (_, schema)) in tables.iter().enumerate() {
            for leaf in 0..schema.leaves().len() {
                let path = names.path(table, leaf);
                let spellings = [
                    (Fullness::LastPart, last_part(&path).to_owned()),
                    (Fullness::Path, path),
                    (Fullness::Qualified, names.qualified(table, leaf)),
                ];
                for (fullness, literal) in spellings {
                    let plain = plain(&literal);
                    let aliases = names.by_key.entry(without_case(&plain)).or_default();
                    aliases.push(Alias { table, leaf, fullness, literal, plain });
                }
            }
        }
        names
    }

    /// The [`key`] of every name.
    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.by_key.keys().map(String::as_str)
    }

    /// The leaves that fit `name` best, whether or not they can share it.
    pub(super) fn candidates(&self, name: &str) -> Vec<Found> {
        let (literal, plain) = (name.trim(), plain(name));
        let aliases = self.by_key.get(&without_case(&plain)).map_or(&[][..], Vec::as_slice);
        let fit = |alias: &Alias| Fit { fullness: alias.fullness, same_case: alias.plain == plain };
        let rank = |alias: &Alias| (fit(alias), alias.literal == literal);
        let best = aliases.iter().map(rank).max();
        let winners = aliases.iter().filter(|alias| Some(rank(alias)) == best);
        winners
            .map(|alias| Found { table: alias.table, leaf: alias.leaf, fit: fit(alias) })
            .collect()
    }

    /// The leaves that `name` means: one, or the same field of several tables.
    pub(super) fn find(&self, name: &str) -> Vec<Found> {
        let found = self.candidates(name);
        let path = |found: &Found| self.path(found.table, found.leaf);
        let shared = found.windows(2).all(|pair| path(&pair[0]) == path(&pair[1]));
        if shared { found } else { Vec::new() }
    }

    /// The plainest name that means this leaf and no other. None if two tables have one name.
    pub(super) fn column_name(&self, table: usize, leaf: usize) -> Option<String> {
        let (path, qualified) = (self.path(table, leaf), self.qualified(table, leaf));
        let mut namesakes = self.by_key[&key(&path)].iter();
        let clashes =
            namesakes.any(|other| other.table != table && other.fullness == Fullness::Path);
        let spellings = [plain(&path), path, plain(&qualified), qualified];
        spellings.into_iter().skip(if clashes { 2 } else { 0 }).find(
            |name| matches!(self.find(name)[..], [only] if (only.table, only.leaf) == (table, leaf)),
        )
    }

    /// A scalar, an array or a tuple has no field names, and goes by its table's.
    fn path(&self, table: usize, leaf: usize) -> String {
        let (name, schema) = self.tables[table];
        let leaf = &schema.leaves()[leaf];
        if schema.is_nameless() { leaf.path_from(name) } else { leaf.path().to_owned() }
    }

    fn qualified(&self, table: usize, leaf: usize) -> String {
        let (name, schema) = self.tables[table];
        schema.leaves()[leaf].path_from(name)
    }
}

/// Each table and leaf, by index, that a column called `name` would fill among these named `tables`.
/// There is none if the name is unknown or ambiguous.
pub fn find_leaves(name: &str, tables: &[(&str, &Schema)]) -> Vec<(usize, usize)> {
    Names::new(tables).find(name).iter().map(|found| (found.table, found.leaf)).collect()
}

/// What is left of a name without its case, surrounding spaces and style of index.
pub(super) fn key(name: &str) -> String {
    without_case(&plain(name))
}

/// Some letters share a capital, such as the micro sign and the Greek mu.
fn without_case(name: &str) -> String {
    name.to_uppercase().to_lowercase()
}

/// The path from its last field name on: `c[3]` of `param.c[3]`, and `pair.0` of `hit.pair.0`.
pub(super) fn last_part(path: &str) -> &str {
    let mut starts = path.rmatch_indices('.').map(|(dot, _)| &path[dot + 1..]);
    starts.find(|rest| !rest.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(path)
}

/// `c3` for `c[3]`, `c_3` and `c.3`. Between two numbers a `_` stays, so `m[1][2]` is not `m[12]`.
fn plain(name: &str) -> String {
    let mut plain = String::with_capacity(name.len());
    let mut chars = name.trim().chars().peekable();
    let mut in_index = false;
    while let Some(c) = chars.next() {
        if matches!(c, '[' | '_' | '.') && chars.peek().is_some_and(char::is_ascii_digit) {
            in_index = c == '[';
            if plain.ends_with(|last: char| last.is_ascii_digit()) {
                plain.push('_');
            }
        } else if c == ']' && in_index {
            in_index = false;
        } else {
            plain.push(c);
        }
    }
    plain
}
