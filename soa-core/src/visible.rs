//! Users' text, made safe to print.

use std::borrow::Cow;
use std::path::Path;

/// `text` on one line, with an escape such as `\u{1b}` for each character that a terminal would obey.
pub fn visible(text: &str) -> Cow<'_, str> {
    escaped(text, is_command)
}

/// As [`visible`], of a text whose line breaks are meant.
pub fn visible_lines(text: &str) -> Cow<'_, str> {
    escaped(text, |c| c != '\n' && is_command(c))
}

/// A path as a message shows it.
pub fn visible_path(path: &Path) -> String {
    visible(&path.to_string_lossy()).into_owned()
}

/// Control characters, Unicode's line breaks, and the marks that reorder the text after them.
fn is_command(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaped(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        if needs_escape(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}
