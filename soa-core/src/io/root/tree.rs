//! Finding the tree in a ROOT file.

use oxyroot::{Named, ReaderTree, RootFile};

use super::{checksum, remedy};
use crate::io::guard::attempt;
use crate::io::input::Input;
use crate::io::problem::{Problem, listed, quoted};

/// The tree that was named, or else the only one, and advice for what of it cannot be read.
pub(super) fn open(input: &Input) -> Result<(ReaderTree, String), Problem> {
    if input.size == 0 {
        return Err(Problem::new(
            "is a ROOT file, which cannot be read from a pipe; give its name",
        ));
    }
    let unread = |cause: String, tree| {
        remedy::unread("zstd or an RNTuple", &cause, &remedy::convert(&input.path, tree))
    };
    let unopened = |cause| unread(cause, input.tree.as_deref().unwrap_or("TREE"));
    checksum::verify_streamer_info(&input.path)
        .map_err(|fault| fault.explain("the streamer info", unopened))?;
    let mut file = attempt(|| RootFile::open(&input.path)).map_err(unopened)?;
    let name = choose(input, &file)?;
    // oxyroot reads the latest cycle of the tree, but does not tell which key that is.
    for key in file.keys().iter().filter(|key| key.name() == name) {
        checksum::verify_record(&input.path, key.seek_key() as u64)
            .map_err(|fault| fault.explain("the tree", |cause| unread(cause, &name)))?;
    }
    let tree = attempt(|| file.get_tree(&name)).map_err(|cause| unread(cause, &name))?;
    Ok((tree, remedy::convert(&input.path, &name)))
}

/// The name of the TTree to read.
fn choose(input: &Input, file: &RootFile) -> Result<String, Problem> {
    let keys = file.keys();
    let is_table = |class: &str| {
        class == "TTree" || class.starts_with("TNtuple") || class.ends_with("RNTuple")
    };
    let tables = keys.iter().filter(|key| is_table(key.class_name()));
    let mut tables = Vec::from_iter(tables.map(|key| (key.name(), key.class_name())));
    tables.sort_unstable();
    tables.dedup();
    let chosen = match (&input.tree, &tables[..]) {
        (Some(tree), _) => tables.iter().find(|(name, _)| name == tree),
        (None, [only]) => Some(only),
        (None, _) => None,
    };
    if let Some(&(name, class)) = chosen {
        if class.ends_with("RNTuple") {
            let (name, remedy) = (quoted(name), remedy::convert(&input.path, name));
            return Err(Problem::new(format!(
                "{name} is an RNTuple, and only a TTree is read; {remedy}"
            )));
        }
        return Ok(name.to_owned());
    }

    let names = listed(tables.iter().map(|(name, _)| quoted(name)), 20);
    let mut reason = match (&input.tree, tables.first()) {
        (_, None) => "has no tree".to_owned(),
        (Some(tree), _) => format!("has no tree {}; it has {names}", quoted(tree)),
        (None, Some((first, _))) => {
            format!(
                "has the trees {names}; name one, as in {}",
                remedy::argument(&input.path, first)
            )
        }
    };
    if keys.iter().any(|key| key.class_name().starts_with("TDirectory")) {
        let remedy = remedy::convert(&input.path, input.tree.as_deref().unwrap_or("FOLDER/TREE"));
        reason += &format!(". A tree in a folder is not read; {remedy}");
    }
    Err(Problem::new(reason))
}
