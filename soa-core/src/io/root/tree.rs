//! Finding the tree in a ROOT file.

use oxyroot::{Named, ReaderTree, RootFile};

use crate::io::guard::{brief, guarded};
use crate::io::input::Input;
use crate::io::problem::{Problem, listed, quoted};

/// The tree that was named, or else the only one, and advice for what of it cannot be read.
pub(super) fn open(input: &Input) -> Result<(ReaderTree, String), Problem> {
    if input.size == 0 {
        return Err(Problem::new(
            "is a ROOT file, which cannot be read from a pipe; give its name",
        ));
    }
    let remedy = |tree: &str| {
        let path = input.path.display();
        format!(
            "convert it with: python -c \"import uproot, awkward; \
             awkward.to_parquet(uproot.open('{path}')['{tree}'].arrays(), 'out.parquet')\""
        )
    };
    let unread = |cause: String, tree: &str| {
        Problem::new(format!(
            "is a ROOT file that is damaged or truncated, or that uses what is not read, such as zstd or \
             an RNTuple ({}); if it is sound, {}",
            brief(cause),
            remedy(tree)
        ))
    };
    let file = guarded(|| RootFile::open(&input.path).map_err(|error| error.to_string())).flatten();
    let mut file = file.map_err(|cause| unread(cause, input.tree.as_deref().unwrap_or("TREE")))?;

    let keys = file.keys();
    let is_table = |class: &str| {
        class == "TTree" || class.starts_with("TNtuple") || class.ends_with("RNTuple")
    };
    let mut tables = Vec::from_iter(
        keys.iter()
            .filter(|key| is_table(key.class_name()))
            .map(|key| (key.name(), key.class_name())),
    );
    tables.sort_unstable();
    tables.dedup();
    let names = listed(tables.iter().map(|(name, _)| quoted(name)), 20);
    let chosen = match (&input.tree, &tables[..]) {
        (Some(tree), _) => tables.iter().find(|(name, _)| name == tree),
        (None, [only]) => Some(only),
        (None, _) => None,
    };
    let Some(&(name, class)) = chosen else {
        let has_folders = keys.iter().any(|key| key.class_name().starts_with("TDirectory"));
        let folders = format!(
            ". A tree in a folder is not read; {}",
            remedy(input.tree.as_deref().unwrap_or("FOLDER/TREE"))
        );
        return Err(Problem::new(
            match (&input.tree, tables.first()) {
                (_, None) => "has no tree".to_owned(),
                (Some(tree), _) => format!("has no tree {}; it has {names}", quoted(tree)),
                (None, Some((first, _))) => format!(
                    "has the trees {names}; name one, as in {}:{first}",
                    input.path.display()
                ),
            } + if has_folders { &folders } else { "" },
        ));
    };
    if class.ends_with("RNTuple") {
        return Err(Problem::new(format!(
            "{} is an RNTuple, and only a TTree is read; {}",
            quoted(name),
            remedy(name)
        )));
    }
    let tree = guarded(|| file.get_tree(name).map_err(|error| error.to_string())).flatten();
    Ok((tree.map_err(|cause| unread(cause, name))?, remedy(name)))
}
