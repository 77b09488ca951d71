//! Copies each Rust block of the manual to a file, and writes the macro `block!` that includes it.
//!
//! The macro has one rule for each block, and an unused rule is an error. So the tests do not build
//! until they compile every block of every page.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

/// Any other label is refused, so that Rust cannot hide behind `rs`, `rust,ignore` or no label.
const OTHER_LANGUAGES: [&str; 9] =
    ["cpp", "cuda", "json", "mermaid", "python", "sh", "text", "toml", "wgsl"];

/// The blocks of each page are the pieces of one file, which the tests of `soa-bench` compile and run.
const TUTORIALS: [&str; 2] = ["docs/tutorial.md", "docs/tutorial-pipeline.md"];

struct Block {
    /// The page, the heading's anchor, and from a section's second block on its number:
    /// `docs/tables.md#lists 2`.
    name: String,
    /// The line of the opening fence, from 1.
    line: usize,
    code: String,
}

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    env::set_current_dir("../..")?;
    println!("cargo::rerun-if-changed=../../README.md\ncargo::rerun-if-changed=../../docs");
    let mut pages = vec!["README.md".to_owned()];
    find_pages("docs", &mut pages)?;

    let mut rules = String::new();
    for page in pages {
        for block in rust_blocks(&page, &fs::read_to_string(&page)?.replace('\r', "")) {
            let file = out.join(&page).join(format!("{}.rs", block.line));
            write_expression(&file, &block)?;
            rules += &format!(
                "    ({:?} $(, needs $feature:literal)?) =>\n        \
                 {{{{ $(#[cfg(feature = $feature)])? {{ include!({file:?}) }} }}}};\n",
                block.name
            );
        }
    }
    let reason =
        "no test compiles this block of the manual; see testing/manual/tests/manual/main.rs";
    let lint = format!("#[deny(unused_macros, unused_macro_rules, reason = {reason:?})]");
    fs::write(out.join("blocks.rs"), format!("{lint}\nmacro_rules! block {{\n{rules}}}\n"))
}

fn find_pages(folder: &str, pages: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = format!("{folder}/{}", entry?.file_name().display());
        if Path::new(&path).is_dir() {
            find_pages(&path, pages)?;
        } else if path.ends_with(".md") {
            pages.push(path);
        }
    }
    Ok(())
}

fn rust_blocks(page: &str, text: &str) -> Vec<Block> {
    let (mut blocks, mut section) = (Vec::<Block>::new(), page.to_owned());
    // The text since the start of the latest heading or code block.
    let mut content = String::new();
    let mut is_wanted = false;
    for (event, span) in Parser::new(text).into_offset_iter() {
        let line = || text[..span.start].matches('\n').count() + 1;
        match event {
            Event::Start(Tag::Heading { .. }) => content.clear(),
            Event::Start(Tag::CodeBlock(kind)) => {
                content.clear();
                let label = if let CodeBlockKind::Fenced(label) = &kind { label } else { "" };
                if label != "rust" && !OTHER_LANGUAGES.contains(&label) {
                    let known = OTHER_LANGUAGES.join(", ");
                    println!("cargo::error={page}:{}: label this block rust, or {known}", line());
                }
                let is_piece =
                    TUTORIALS.contains(&page) && text[span.clone()].starts_with("```rust\n");
                is_wanted = label == "rust" && !is_piece;
            }
            Event::Text(part) | Event::Code(part) => content += &part,
            Event::End(TagEnd::Heading(_)) => section = format!("{page}#{}", anchor(&content)),
            Event::End(TagEnd::CodeBlock) if is_wanted => {
                let mut name = section.clone();
                for number in 2.. {
                    if blocks.iter().all(|block| block.name != name) {
                        break;
                    }
                    name = format!("{section} {number}");
                }
                blocks.push(Block { name, line: line(), code: content.clone() });
            }
            _ => {}
        }
    }
    blocks
}

/// What GitHub puts after `#` in a link to `heading`.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

/// Writes the block in braces, on the same lines as in its page, so that errors point there.
/// The value of a block that defines `main` is that function.
fn write_expression(file: &Path, Block { line, code, .. }: &Block) -> io::Result<()> {
    let value = if code.contains("fn main(") { "main" } else { "" };
    fs::create_dir_all(file.parent().expect("it is in the page's folder"))?;
    fs::write(file, format!("{{{}{code}{value}}}\n", "\n".repeat(*line)))
}
