//! The WGSL functions that make an operation mean what it means in Rust.

use std::collections::BTreeMap;

use crate::compiler::print::without_parentheses;
use crate::scalar::PrimitiveType;

/// Functions for either float type, with blank lines between them and nowhere else.
const FLOAT: &str = concat!(include_str!("float.wgsl"), "\n", include_str!("mul_add.wgsl"));

/// What `$NAME` stands for in [`FLOAT`], for `f32` and for `f64`.
const PLACEHOLDERS: [(&str, &str, &str); 8] = [
    ("$SIGN", "0x80000000u", "0x8000000000000000lu"),
    ("$INFINITY", "0x7f800000u", "0x7ff0000000000000lu"),
    ("$FRACTION_BITS", "23u", "52u"),
    ("$EXPONENT_BITS", "8u", "11u"),
    ("$BITS", "32u", "64u"),
    ("$BIAS", "127u", "1023u"),
    ("$F", "f32", "f64"),
    ("$U", "u32", "u64"),
];

/// The functions that one shader calls, by name.
pub(super) struct Library {
    /// Whether every float operation is rounded as it is written.
    pub is_exact: bool,
    /// As [`Capabilities::is_rough`](super::Capabilities::is_rough).
    pub is_rough: bool,
    functions: BTreeMap<String, String>,
}

impl Library {
    pub(super) fn new(is_exact: bool) -> Self {
        Self { is_exact, is_rough: false, functions: BTreeMap::new() }
    }

    /// A call of the function `stem` of [`FLOAT`] for the float type `ty`.
    pub(super) fn float(&mut self, stem: &str, ty: PrimitiveType, arguments: &[&str]) -> String {
        self.include_float(stem, ty);
        let arguments = Vec::from_iter(arguments.iter().map(|text| without_parentheses(text)));
        format!("{stem}_{ty}({})", arguments.join(", "))
    }

    fn include_float(&mut self, stem: &str, ty: PrimitiveType) {
        let name = format!("{stem}_{ty}");
        if self.functions.contains_key(&name) {
            return;
        }
        let head = format!("fn {stem}_$F(");
        // A checkout may have turned the line ends into CR LF.
        let templates = FLOAT.replace('\r', "");
        let template = templates.split("\n\n").find(|template| template.contains(&head));
        let template = template.expect("each function that is called exists").trim_end();
        let text = PLACEHOLDERS.iter().fold(template.to_owned(), |text, (key, single, double)| {
            text.replace(key, if ty == PrimitiveType::F32 { single } else { double })
        });
        self.functions.insert(name, text + "\n");
        let words = template.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$');
        for callee in words.filter_map(|word| word.strip_suffix("_$F")) {
            self.include_float(callee, ty);
        }
    }

    /// A call of the function `name`, which has this signature and returns `result`.
    pub(super) fn define(
        &mut self,
        name: &str,
        signature: &str,
        result: &str,
        arguments: &[&str],
    ) -> String {
        self.functions
            .entry(name.to_owned())
            .or_insert_with(|| format!("fn {name}{signature} {{\n    return {result};\n}}\n"));
        format!("{name}({})", arguments.join(", "))
    }

    /// Whether any function has a loop.
    pub(super) fn has_loop(&self) -> bool {
        self.functions.values().any(|text| text.contains("for ("))
    }

    pub(super) fn into_functions(self) -> impl Iterator<Item = String> {
        self.functions.into_values()
    }
}
