//! Names such as `file.root:tree`, which lead to a part of a file.

use std::path::Path;

use super::format::Format;

/// The file that `given` names, and the tree or RNTuple that it names within that, if any.
///
/// The name of a file that exists is never split.
pub fn split_dataset(given: &Path) -> (&Path, Option<&str>) {
    let is_file = |file: &Path| {
        !file.is_dir() && (file.exists() || matches!(Format::named(file), Format::Root))
    };
    // A folder that is yet to get its file may have a colon too.
    let is_path = |dataset: &str| dataset.contains('/') && given.parent().is_some_and(Path::is_dir);
    match given.to_str().and_then(|text| text.rsplit_once(':')) {
        Some((file, dataset)) if !given.exists() && !is_path(dataset) && is_file(file.as_ref()) => {
            (file.as_ref(), Some(dataset))
        }
        _ => (given, None),
    }
}

/// The same for a file that is to be written. Only a ROOT file has parts.
pub(super) fn split_output(given: &Path) -> (&Path, Option<&str>) {
    let (file, dataset) = split_dataset(given);
    if matches!(Format::named(file), Format::Root) { (file, dataset) } else { (given, None) }
}
