//! The last step before a terminal.

use std::io::{self, Write};

use soa_core::raw::host::visible_lines;

/// Spells out the control characters in whatever is printed. Names in results files, arguments and
/// drivers' messages reach the output by many ways, and all of them pass through here.
pub(crate) struct Escaping<'a>(pub &'a mut dyn Write);

impl Write for Escaping<'_> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.0.write_all(visible_lines(&String::from_utf8_lossy(text)).as_bytes())?;
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
