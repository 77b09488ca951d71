//! What users are told when a file is not read, and what to type then.
//! Names come from strangers' files, and must reach a shell as text.

use std::fmt::Write;
use std::path::Path;

use crate::io::guard::brief;
use crate::io::problem::Problem;

/// A command that converts `tree` to Parquet.
pub(super) fn convert(path: &Path, tree: &str) -> String {
    // Given a name in place of an open file, uproot would take its colons for a URL or an object.
    format!(
        "convert it with: python -c \"import uproot, awkward; awkward.to_parquet(\
         uproot.open(open({}, 'rb'))[{}].arrays(), 'out.parquet')\"",
        literal(path.as_os_str().as_encoded_bytes()),
        literal(tree.as_bytes()),
    )
}

/// The argument that names `tree`, or its general form if a shell would need quotes around it.
pub(super) fn argument(path: &Path, tree: &str) -> String {
    let argument = format!("{}:{tree}", path.display());
    if argument.chars().all(is_inert) { argument } else { "FILE:TREE".into() }
}

/// A string of Python that a shell leaves as it is between double quotes.
fn literal(name: &[u8]) -> String {
    let mut text = String::from("'");
    for chunk in name.utf8_chunks() {
        for c in chunk.valid().chars() {
            let _ = match u32::from(c) {
                _ if is_inert(c) || c == ' ' => write!(text, "{c}"),
                code @ ..=0xff => write!(text, "\\x{code:02x}"),
                code => write!(text, "\\U{code:08x}"),
            };
        }
        // This is how Python spells the bytes of a file's name that are not UTF-8.
        for byte in chunk.invalid() {
            let _ = write!(text, "\\udc{byte:02x}");
        }
    }
    text + "'"
}

fn is_inert(c: char) -> bool {
    c.is_alphanumeric() || "/._-+=,:@".contains(c)
}

/// oxyroot fails alike on damage and on what it lacks, of which `examples` are the likeliest here.
pub(super) fn unread(examples: &str, cause: &str, remedy: &str) -> Problem {
    Problem::new(format!(
        "is a ROOT file that is damaged or truncated, or that uses what is not read, such as \
         {examples} ({}); if it is sound, {remedy}",
        brief(cause)
    ))
}
