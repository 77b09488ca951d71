//! The WGSL module: a table as an array of 32-bit words, and functions for each field.

use super::Accessors;
use super::fields::Field;
use super::place::Place;
use crate::scalar::PrimitiveType;

impl Accessors {
    /// WGSL to put in front of a shader. It declares the table at that group and binding.
    pub fn wgsl(&self, group: u32, binding: u32) -> String {
        // Fields of 8 and 16 bits share words, whatever the layout, and any invocation may write any.
        let atomic = self.writable && self.fields.iter().any(|field| field.ty.size() < 4);
        let module = Module { accessors: self, name: &self.name, atomic };
        let (title, name) = (self.title(), module.name);
        let access = if self.writable { "read_write" } else { "read" };
        let element = if atomic { "atomic<u32>" } else { "u32" };
        let mut parts = vec![format!(
            "{title}

@group({group}) @binding({binding}) var<storage, {access}> {name}_words: array<{element}>;

// A row, counted from the start of the segment, and the segment's column length.
struct {name}_Row {{
    row: u32,
    column_len: u32,
}}
"
        )];
        parts.extend(atomic.then(|| module.narrow_store()));
        parts.extend(self.fields.iter().map(|field| module.field(field)));
        parts.join("\n")
    }
}

struct Module<'a> {
    accessors: &'a Accessors,
    name: &'a str,
    atomic: bool,
}

impl Module<'_> {
    fn narrow_store(&self) -> String {
        let name = self.name;
        format!(
            "// Other invocations may write the rest of the word, so clear and set only these bits.
fn {name}_insert(byte: u32, bits: u32, value: u32) {{
    atomicAnd(&{name}_words[byte / 4u], insertBits(~0u, value, byte % 4u * 8u, bits));
    atomicOr(&{name}_words[byte / 4u], insertBits(0u, value, byte % 4u * 8u, bits));
}}
"
        )
    }

    fn field(&self, field: &Field) -> String {
        let (table, name, ty) = (self.name, &field.name, self.type_name(field.ty.primitive()));
        let parameters = field.indices().map(|index| format!(", {index}: u32"));
        let parameters = format!("at: {table}_Row{}", parameters.collect::<String>());
        // An index past the end would reach another field or row.
        let clamped = field.indices().zip(&field.lengths);
        let clamped = clamped.map(|(index, length)| format!(", min({index}, {}u)", length - 1));
        let byte = format!("let byte = {table}_byte_{name}(at{});", clamped.collect::<String>());

        let mut text = format!("// {}\n", field.describe());
        for (variant, bits) in &field.variants {
            let value = match ty {
                "vec2u" => format!("vec2u({}u, {}u)", *bits as u32, bits >> 32),
                "u64" => format!("{bits}lu"),
                // The negation of the least value does not fit.
                "i64" if *bits == 1 << 63 => format!("-{} - 1", i64::MAX),
                _ => field.value(*bits).to_string(),
            };
            text += &format!("const {table}_enum_{variant}: {ty} = {value};\n");
        }
        text += &function(format!("{table}_byte_{name}({parameters}) -> u32"), self.offset(field));
        let lines = vec![byte.clone(), format!("return {};", self.load(field.ty.primitive()))];
        text += &function(format!("{table}_get_{name}({parameters}) -> {ty}"), lines);
        if self.accessors.writable {
            let lines = [vec![byte], self.store(field.ty.primitive())].concat();
            text += &function(format!("{table}_set_{name}({parameters}, value: {ty})"), lines);
        }
        text
    }

    fn offset(&self, field: &Field) -> Vec<String> {
        let mut lines = vec!["let row = at.row;".into(), "let column_len = at.column_len;".into()];
        match Place::of(field, &self.accessors.mapping, "u") {
            Place::Formula(offset) => lines.push(format!("return {offset};")),
            Place::Cases { element, cases } => {
                lines.push(format!("switch {element} {{"));
                lines.extend(cases.iter().enumerate().map(|(case, offset)| {
                    let default = if case == 0 { ", default" } else { "" };
                    format!("    case {case}u{default}: {{ return {offset}; }}")
                }));
                lines.push("}".into());
            }
        }
        lines
    }

    fn type_name(&self, ty: PrimitiveType) -> &'static str {
        match ty {
            PrimitiveType::Bool => "bool",
            PrimitiveType::U8 | PrimitiveType::U16 | PrimitiveType::U32 => "u32",
            PrimitiveType::I8 | PrimitiveType::I16 | PrimitiveType::I32 => "i32",
            PrimitiveType::F32 => "f32",
            _ if !self.accessors.has_64_bit_types => "vec2u",
            PrimitiveType::U64 => "u64",
            PrimitiveType::I64 => "i64",
            PrimitiveType::F64 => "f64",
        }
    }

    /// The value at `byte`.
    fn load(&self, ty: PrimitiveType) -> String {
        let [low, high] = self.words().map(|word| match self.atomic {
            true => format!("atomicLoad(&{word})"),
            false => word,
        });
        let part = |word: &str| format!("extractBits({word}, byte % 4u * 8u, {}u)", 8 * ty.size());
        match (ty.size(), self.type_name(ty)) {
            (_, "bool") => format!("{} != 0u", part(&low)),
            (1 | 2, "u32") => part(&low),
            (1 | 2, _) => part(&format!("bitcast<i32>({low})")),
            (4, ty) => format!("bitcast<{ty}>({low})"),
            (_, "vec2u") => format!("vec2u({low}, {high})"),
            (_, ty) => format!("bitcast<{ty}>(u64({low}) | (u64({high}) << 32u))"),
        }
    }

    /// The statements that put `value` at `byte`.
    fn store(&self, ty: PrimitiveType) -> Vec<String> {
        let words: &[&str] = match (ty.size(), self.type_name(ty)) {
            (size @ (1 | 2), _) => {
                return vec![format!("{}_insert(byte, {}u, u32(value));", self.name, 8 * size)];
            }
            (4, _) => &["bitcast<u32>(value)"],
            (_, "vec2u") => &["value.x", "value.y"],
            _ => &["u32(bitcast<u64>(value))", "u32(bitcast<u64>(value) >> 32u)"],
        };
        let statements =
            self.words().into_iter().zip(words).map(|(word, bits)| match self.atomic {
                true => format!("atomicStore(&{word}, {bits});"),
                false => format!("{word} = {bits};"),
            });
        statements.collect()
    }

    /// The word that holds `byte`, and the next.
    fn words(&self) -> [String; 2] {
        ["", " + 1u"].map(|step| format!("{}_words[byte / 4u{step}]", self.name))
    }
}

fn function(signature: String, lines: Vec<String>) -> String {
    format!("fn {signature} {{\n    {}\n}}\n", lines.join("\n    "))
}
