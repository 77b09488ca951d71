//! Which columns of a file fill which leaves.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::names::{Fit, Names, key, last_part};
use super::optional::{self, implied_flags};
use super::problem::{Problem, listed, quoted};
use super::{Destination, Need};
use crate::record::{Leaf, Schema};

/// A column of the file and a leaf that it fills.
#[derive(Clone, Copy, Debug)]
pub(super) struct Binding {
    pub column: usize,
    pub destination: usize,
    /// The index of `leaf` in its record.
    pub index: usize,
    pub leaf: &'static Leaf,
    /// Whether the leaf is absent in some rows, whose cells may then have no value.
    pub may_be_null: bool,
}

/// The bytes that `bindings` give each row, and at least 1, so that a limit on them bounds the rows.
pub(super) fn row_bytes(bindings: &[Binding]) -> u64 {
    bindings.iter().map(|binding| binding.leaf.ty().size() as u64).sum::<u64>().max(1)
}

/// The leaves that a read is to fill.
pub(super) struct Wanted<'a> {
    destinations: &'a [Destination<'a>],
    names: Names<'a>,
    /// The keys of the columns that leaves are mapped to.
    mapped: HashSet<String>,
}

impl<'a> Wanted<'a> {
    pub(super) fn new(destinations: &'a [Destination<'a>]) -> Self {
        let tables: Vec<_> = destinations.iter().map(|t| (t.name, t.table.schema())).collect();
        let needs = destinations.iter().flat_map(|destination| &destination.needs);
        let mapped =
            needs.filter_map(
                |need| if let Need::From(column) = need { Some(key(column)) } else { None },
            );
        Self { destinations, names: Names::new(&tables), mapped: mapped.collect() }
    }

    /// Whether the rows are scalars, arrays or tuples.
    #[cfg(any(feature = "arrow", feature = "root"))]
    pub(super) fn is_nameless(&self) -> bool {
        self.destinations.iter().all(|destination| destination.table.schema().is_nameless())
    }

    /// Whether `name` is that of some leaf, read or not.
    pub(super) fn knows(&self, name: &str) -> bool {
        !self.names.candidates(name).is_empty() || self.is_mapped(name)
    }

    /// Whether a leaf is to come from the column `name`, whatever its own name is.
    pub(super) fn is_mapped(&self, name: &str) -> bool {
        !self.mapped.is_empty() && self.mapped.contains(&key(name))
    }

    /// Whether `name` is that of an `Option`'s flag which the other columns do not imply.
    #[cfg(any(feature = "arrow", feature = "root"))]
    pub(super) fn has_own_flag(&self, name: &str) -> bool {
        self.names.find(name).iter().any(|found| {
            let schema = self.destinations[found.table].table.schema();
            let next = schema.leaves().get(found.leaf + 1).and_then(|next| next.present_if);
            next == Some((found.leaf, 1)) && !implied_flags(schema)[found.leaf]
        })
    }

    /// Whether `name` is that of a leaf, or of an array's element that has leaves inside it.
    pub(super) fn has_within(&self, name: &str) -> bool {
        !name.is_empty() && any_within(self.names.keys(), name)
    }

    /// The same of the columns that leaves are mapped to.
    pub(super) fn maps_within(&self, name: &str) -> bool {
        any_within(self.mapped.iter().map(String::as_str), name)
    }

    /// Enough elements to hold all that are wanted of an array, which answers to `alias` and is
    /// mapped as `name`.
    #[cfg(any(feature = "arrow", feature = "root"))]
    pub(super) fn extent(&self, alias: &str, name: &str) -> usize {
        let (alias, name) = (key(alias), key(name));
        let own = self.names.keys().filter_map(|known| known.strip_prefix(&alias));
        let rests = own.chain(self.mapped.iter().filter_map(|known| known.strip_prefix(&name)));
        let indices = rests.filter_map(|rest| {
            rest.trim_start_matches('_').split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
        });
        indices.max().map_or(0, |last: usize| last.saturating_add(1))
    }

    /// The start of a header that would do.
    pub(super) fn example(&self) -> String {
        listed(self.read_leaves().map(|(destination, leaf)| self.shown(destination, leaf)), 5)
    }

    /// Each (destination, leaf) that is not ignored, nor a flag that needs no column.
    fn read_leaves(&self) -> impl Iterator<Item = (usize, usize)> {
        self.destinations.iter().enumerate().flat_map(|(destination, own)| {
            let (needs, is_implied) = (&own.needs, implied_flags(own.table.schema()));
            let read = (0..needs.len())
                .filter(move |&leaf| needs[leaf] != Need::Ignored && !is_implied[leaf]);
            read.map(move |leaf| (destination, leaf))
        })
    }

    /// The column of each leaf that has one, in the order of the columns.
    pub(super) fn bind(&self, columns: &[String]) -> Result<Vec<Binding>, Problem> {
        self.bind_as(columns, columns)
    }

    /// The same, where each of `columns` answers to one of `aliases`, which may be empty. A mapping
    /// goes by a column's own name.
    pub(super) fn bind_as(
        &self,
        columns: &[String],
        aliases: &[String],
    ) -> Result<Vec<Binding>, Problem> {
        let mut offers: Vec<Vec<Vec<(Fit, usize)>>> = self
            .destinations
            .iter()
            .map(|destination| vec![Vec::new(); destination.needs.len()])
            .collect();
        for (column, name) in aliases.iter().enumerate() {
            for found in self.names.find(name) {
                offers[found.table][found.leaf].push((found.fit, column));
            }
        }

        let (mut bindings, mut missing) = (Vec::new(), Vec::new());
        for (destination, Destination { table, needs, .. }) in self.destinations.iter().enumerate()
        {
            let (schema, mut has_column) = (table.schema(), vec![false; needs.len()]);
            let renamed = renamed_parts(schema, needs, columns);
            for (index, leaf) in schema.leaves().iter().enumerate() {
                let offers = &mut offers[destination][index];
                offers.sort_by_key(|&(fit, column)| (Reverse(fit), column));
                let column = match (&needs[index], &offers[..]) {
                    (Need::From(name), _) => {
                        mapped_column(&self.shown(destination, index), name, columns)?
                    }
                    (Need::Ignored, _) => continue,
                    _ if let Some(column) = renamed[index] => column,
                    (_, []) => continue,
                    (_, &[(best, first), (next, second), ..]) if best == next => {
                        return Err(Problem::new(format!(
                            "columns {} ({}) and {} ({}) both name the field `{}`; rename or remove one",
                            first + 1,
                            quoted(&columns[first]),
                            second + 1,
                            quoted(&columns[second]),
                            self.shown(destination, index),
                        )));
                    }
                    (_, &[(_, column), ..]) => column,
                };
                let may_be_null =
                    leaf.present_if.is_some_and(|(tag, _)| needs[tag] != Need::Ignored);
                bindings.push(Binding { column, destination, index, leaf, may_be_null });
                has_column[index] = true;
            }
            let sources = optional::sources(schema, needs, &has_column);
            let own = optional::missing(schema, needs, &sources);
            missing.extend(own.into_iter().map(|index| (destination, index)));
        }
        // A file that has nothing to do with the record would give rows of nothing but defaults.
        if missing.is_empty() && bindings.is_empty() && !aliases.iter().any(|name| self.knows(name))
        {
            missing.extend(self.read_leaves());
        }
        if !missing.is_empty() {
            return Err(self.missing(&missing, columns));
        }
        bindings.sort_by_key(|binding| binding.column);
        Ok(bindings)
    }

    /// Refuses a table that takes some fields from lists such as `hits.y`, and by its name alone one
    /// from a plain column `x`, although there is a list `hits.x`.
    pub(super) fn check_one_source(
        &self,
        bindings: &[Binding],
        columns: &[String],
        is_list: impl Fn(usize) -> bool,
    ) -> Result<(), Problem> {
        let (of_lists, plain): (Vec<&Binding>, Vec<_>) =
            bindings.iter().partition(|b| is_list(b.column));
        let prefix = |b: &Binding| {
            Some((
                b.destination,
                key(&columns[b.column]).strip_suffix(&key(b.leaf.path()))?.to_owned(),
            ))
        };
        let prefixes =
            std::collections::BTreeSet::from_iter(of_lists.into_iter().filter_map(prefix));
        for (destination, prefix) in prefixes {
            let Destination { name, needs, .. } = &self.destinations[destination];
            for binding in plain.iter().filter(|b| {
                b.destination == destination && !matches!(needs[b.index], Need::From(_))
            }) {
                let (field, taken) = (binding.leaf.path(), &columns[binding.column]);
                let wanted = prefix.clone() + &key(field);
                let Some(other) =
                    (0..columns.len()).find(|&c| is_list(c) && key(&columns[c]) == wanted)
                else {
                    continue;
                };
                return Err(Problem::new(format!(
                    "`{}` could come from {} or from {}; map it to one, or map all of `{name}` to its list of structs",
                    binding.leaf.path_from(name),
                    quoted(&columns[other]),
                    quoted(taken),
                )));
            }
        }
        Ok(())
    }

    fn shown(&self, destination: usize, leaf: usize) -> String {
        let path =
            || self.destinations[destination].table.schema().leaves()[leaf].path().to_owned();
        self.names.column_name(destination, leaf).unwrap_or_else(path)
    }

    fn missing(&self, leaves: &[(usize, usize)], columns: &[String]) -> Problem {
        let named = || columns.iter().filter(|name| !name.is_empty());
        let spare: Vec<_> = named().filter(|name| self.names.find(name).is_empty()).collect();
        let fields = leaves.iter().map(|&(destination, leaf)| {
            let field = self.shown(destination, leaf);
            let is_mine = |name: &str| {
                self.names.candidates(name).iter().any(|f| (f.table, f.leaf) == (destination, leaf))
            };
            if let Some(shared) = spare.iter().find(|name| is_mine(name)) {
                return format!("`{field}` ({} fits several fields)", quoted(shared));
            }
            match nearest(&field, &spare) {
                near if near.is_empty() => format!("`{field}`"),
                near => format!("`{field}` (nearest: {near})"),
            }
        });
        Problem::new(format!(
            "no column for {}; the file has {}",
            listed(fields, usize::MAX),
            listed(named().map(|name| quoted(name)), 30)
        ))
    }
}

fn any_within<'k>(mut keys: impl Iterator<Item = &'k str>, name: &str) -> bool {
    let start = key(name);
    keys.any(|known| {
        known
            .strip_prefix(&start)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '_']))
    })
}

/// For each leaf, the column that it has through another's mapping: if the enum `surface` comes from
/// `shape`, then `surface.Plane.z` comes from `shape.Plane.z`, if the file has that.
fn renamed_parts(schema: &Schema, needs: &[Need], columns: &[String]) -> Vec<Option<usize>> {
    let mut renamed = vec![None; needs.len()];
    for (whole, need) in schema.leaves().iter().zip(needs) {
        let (Need::From(name), start) = (need, whole.path()) else { continue };
        for (column, part) in renamed.iter_mut().zip(schema.leaves()) {
            if part.path() != start && (start.is_empty() || part.is_in(start)) {
                let rest = part.path()[start.len()..].trim_start_matches('.');
                let wanted = key(&format!("{}.{rest}", name.trim()));
                *column = columns.iter().position(|name| key(name) == wanted).or(*column);
            }
        }
    }
    renamed
}

/// The column called `name`, to the letter or else as any name is understood.
fn mapped_column(field: &str, name: &str, columns: &[String]) -> Result<usize, Problem> {
    let all = |is: &dyn Fn(&str) -> bool| {
        Vec::from_iter((0..columns.len()).filter(|&column| is(&columns[column])))
    };
    let (exact, wanted) = (all(&|column| column.trim() == name.trim()), key(name));
    let cause =
        match (if exact.is_empty() { all(&|column| key(column) == wanted) } else { exact })[..] {
            [only] => return Ok(only),
            [] => match nearest(name, &Vec::from_iter(columns)) {
                near if near.is_empty() => format!(
                    "there is none; the file has {}",
                    listed(columns.iter().map(|name| quoted(name)), 30)
                ),
                near => format!("there is none (nearest: {near})"),
            },
            _ => "there are several of that name".into(),
        };
    Err(Problem::new(format!("`{field}` is mapped to the column {}, and {cause}", quoted(name))))
}

/// Up to three of `columns` that look like `field`, the likeliest first.
fn nearest(field: &str, columns: &[&String]) -> String {
    let field = key(last_part(field));
    let likeness = |column: &str| {
        let column = key(column);
        // `Muon_pt` and `pt [GeV]` are many edits away from `pt`, and yet the best guess.
        let is_word = column.split(|c: char| !c.is_alphanumeric()).any(|word| word == field);
        strsim::normalized_damerau_levenshtein(&field, &column).max(if is_word { 0.7 } else { 0.0 })
    };
    let short = columns.iter().filter(|name| name.len() <= 200);
    let mut near: Vec<_> =
        short.map(|name| (likeness(name), name)).filter(|n| n.0 >= 0.5).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    listed(near.iter().take(3).map(|(_, name)| quoted(name)), 3)
}
