//! Which TTrees or RNTuples of a file a name means.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use soa_root::{Column, Dataset, Error, File};

use super::schema::levels;
use crate::io::input::Input;
use crate::io::problem::{Problem, listed, quoted};
use crate::visible::visible;

/// The datasets that are to be read, in order. There is at least one, and all have the same columns.
pub(super) struct Datasets {
    pub all: Vec<(String, Dataset)>,
    pub file: PathBuf,
    /// Of the file, in bytes.
    pub size: u64,
}

impl Datasets {
    pub(super) fn open(input: Input) -> Result<Self, Problem> {
        let (path, asked) = (input.path.clone(), input.tree.clone());
        let (file, size) = input.into_seekable()?;
        // Only a pattern, or the message about a wrong name, needs the list of every folder.
        let near = asked.as_deref().filter(|name| !is_pattern(name)).and_then(|name| {
            let near = File::along(file.try_clone().ok()?, name).ok()?;
            choose(&near, Some(name), &path).is_ok().then_some(near)
        });
        let file = near.map_or_else(|| File::new(file), Ok).map_err(problem)?;
        let open = |name: String| Ok((name.clone(), file.dataset(&name).map_err(problem)?));
        let names = choose(&file, asked.as_deref(), &path)?;
        let all: Vec<_> = names.into_iter().map(open).collect::<Result<_, Problem>>()?;
        all[1..].iter().try_for_each(|other| check_alike(&all[0], other))?;
        Ok(Self { all, file: path, size })
    }

    /// As in `file.root:DF_1/tree`.
    pub(super) fn path_of(&self, name: &str) -> PathBuf {
        format!("{}:{name}", self.file.display()).into()
    }
}

pub(in crate::io) fn is_pattern(name: &str) -> bool {
    name.contains(['*', '?'])
}

/// A path for each dataset that `input` means.
pub(in crate::io) fn expand(input: Input) -> Result<Vec<PathBuf>, Problem> {
    let datasets = Datasets::open(input)?;
    Ok(datasets.all.iter().map(|(name, _)| datasets.path_of(name)).collect())
}

/// In the words of the other formats' errors. soa-root's may hold any text from the file.
pub(super) fn problem(error: Error) -> Problem {
    match error {
        Error::Io(error) => Problem::unreadable(error),
        Error::Damaged(cause) => Problem::new(format!(
            "is a ROOT file that is damaged or truncated ({})",
            visible(&cause)
        )),
        other => Problem::new(visible(&other.to_string())),
    }
}

/// The names that were `asked` for, or else that of the only dataset, or the only one outside folders.
fn choose(file: &File, asked: Option<&str>, path: &Path) -> Result<Vec<String>, Problem> {
    let mut seen = HashSet::new();
    let names = file.datasets().iter().map(|listing| &*listing.path);
    let names = Vec::from_iter(names.filter(|&name| seen.insert(name)));
    let outermost = Vec::from_iter(names.iter().copied().filter(|name| !name.contains('/')));
    let known = || listed(names.iter().map(|name| quoted(name)), 20);
    let asked = match (asked, &names[..]) {
        (_, []) => return Err(Problem::new("has no tree and no RNTuple")),
        (Some(asked), _) => asked.trim_start_matches('/'),
        (None, [only]) => only,
        (None, _) if let [only] = outermost[..] => only,
        (None, [first, ..]) => {
            let (known, example) = (known(), example(path, first));
            return Err(Problem::new(format!("has the trees {known}; name one, as in {example}")));
        }
    };
    let (name, cycle) = match asked.rsplit_once(';').map(|(name, cycle)| (name, cycle.parse())) {
        Some((name, Ok::<u16, _>(cycle))) => (name, Some(cycle)),
        _ => (asked, None),
    };
    // A name may itself have a `*`.
    let found = match seen.get(name) {
        Some(&exact) => vec![exact],
        None => names.iter().copied().filter(|path| matches(name, path)).collect(),
    };
    if found.is_empty() {
        let that = if is_pattern(name) { "that matches " } else { "" };
        return Err(Problem::new(format!(
            "has no tree {that}{}; it has {}",
            quoted(name),
            known()
        )));
    }
    let with_cycle = |name: &str| {
        let Some(cycle) = cycle else { return Ok(name.to_owned()) };
        let own = file.datasets().iter().filter(|listing| listing.path == name);
        let cycles = own.map(|listing| listing.cycle);
        if cycles.clone().any(|own| own == cycle) {
            return Ok(format!("{name};{cycle}"));
        }
        let (name, cycles) = (quoted(name), listed(cycles.map(|own| own.to_string()), 20));
        Err(Problem::new(format!("has no cycle {cycle} of the tree {name}; it has {cycles}")))
    };
    found.into_iter().map(with_cycle).collect()
}

/// Whether `path` fits `pattern`, in which `?` stands for a character and `*` for any number of
/// them. Neither stands for a `/`.
fn matches(pattern: &str, path: &str) -> bool {
    let path = Vec::from_iter(path.chars());
    // For each length, whether the pattern so far fits that much of the path.
    let mut fits = Vec::from_iter((0..=path.len()).map(|len| len == 0));
    for wanted in pattern.chars() {
        if wanted == '*' {
            (0..path.len()).for_each(|at| fits[at + 1] |= fits[at] && path[at] != '/');
        } else {
            for (at, &found) in path.iter().enumerate().rev() {
                fits[at + 1] = fits[at] && (found == wanted || wanted == '?' && found != '/');
            }
            fits[0] = false;
        }
    }
    fits[path.len()]
}

/// The argument that names `tree`, or its general form if a shell would need quotes around it.
/// The name comes from a stranger's file.
fn example(path: &Path, tree: &str) -> String {
    let argument = format!("{}:{tree}", path.display());
    let is_inert = |c: char| c.is_alphanumeric() || "/._-+=,:@".contains(c);
    if argument.chars().all(is_inert) { argument } else { "FILE:TREE".into() }
}

/// Refuses two datasets unless they have the same columns, in any order.
fn check_alike(first: &(String, Dataset), other: &(String, Dataset)) -> Result<(), Problem> {
    let is_alike = |a: &Column, b: &Column| {
        a.shape.as_ref().ok() == b.shape.as_ref().ok() && levels(a).eq(levels(b))
    };
    for ((name, dataset), (other_name, other)) in [(first, other), (other, first)] {
        let others: HashMap<&str, &Column> =
            other.columns().iter().map(|column| (&*column.name, column)).collect();
        for column in dataset.columns() {
            let there = match others.get(&*column.name) {
                Some(own) if is_alike(own, column) => continue,
                Some(own) => visible(&own.type_name),
                None => "missing".into(),
            };
            return Err(Problem::new(format!(
                "has trees that differ: the column {} is {} in {}, and {there} in {}; read them \
                 one by one",
                quoted(&column.name),
                visible(&column.type_name),
                quoted(name),
                quoted(other_name),
            )));
        }
    }
    Ok(())
}
