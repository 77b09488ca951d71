//! Functions that load and store one leaf. To WGSL every table is an array of 32-bit words.

use super::arithmetic::convert;
use super::dialect::Wgsl;
use super::interface::{Binding, Segments, Word};
use super::packing::shares_words;
use crate::compiler::ir::{AtomicOp, LeafId};
use crate::compiler::print::{Address, indented};
use crate::layout::Mapping;
use crate::scalar::PrimitiveType;

/// The array through which a leaf is reached.
struct View {
    name: String,
    atomic: bool,
}

impl View {
    fn read(&self, index: &str) -> String {
        let word = format!("{}[{index}]", self.name);
        if self.atomic { format!("atomicLoad(&{word})") } else { word }
    }

    fn write(&self, index: &str, value: &str) -> String {
        let word = format!("{}[{index}]", self.name);
        if self.atomic {
            format!("atomicStore(&{word}, {value});")
        } else {
            format!("{word} = {value};")
        }
    }
}

impl Wgsl<'_> {
    /// The name of the function that does `verb` to `leaf`. `signature` is what follows its first
    /// parameter, the row. `define` gives its lines from the array of the row's segment, and they
    /// can use the leaf's [place](Self::place).
    fn accessor(
        &mut self,
        verb: &str,
        (leaf, ty): (LeafId, PrimitiveType),
        signature: &str,
        define: impl Fn(&mut Self, &View) -> Vec<String>,
    ) -> String {
        // A leaf can also be loaded and stored as its bits.
        let key = (format!("{verb} {ty}"), leaf.parameter, leaf.leaf);
        if let Some(name) = self.accessor_names.get(&key) {
            return name.clone();
        }
        let in_segment = |this: &mut Self, segment| {
            let view = this.view(leaf.parameter, segment);
            indented(&define(this, &view).join("\n"))
        };
        let place = self.place(leaf, ty);
        let (row, body) = match self.segments[leaf.parameter] {
            Segments::One => ("row", format!("    {place}\n{}", in_segment(self, None))),
            Segments::Current => {
                let (start, lines) =
                    (self.word(Word::SegmentStart(leaf.parameter)), in_segment(self, None));
                ("index", format!("    let row = index - {start};\n    {place}\n{lines}"))
            }
            Segments::All(count) => {
                let rows = self.word(Word::SegmentRows(leaf.parameter));
                let cases = (0..count).map(|segment| {
                    let is_last = segment + 1 == count;
                    let case = if is_last { "default".into() } else { format!("case {segment}u") };
                    indented(&format!("{case}: {{\n{}}}", in_segment(self, Some(segment))))
                });
                let cases: String = cases.collect();
                let body = format!(
                    "let row = index % {rows};\n{place}\nswitch index / {rows} {{\n{cases}}}"
                );
                ("index", indented(&body))
            }
        };
        let name = self.identifiers.fresh(&format!("{verb} {}", self.compiled.path(leaf)));
        self.accessors.push(format!("fn {name}({row}: u32{signature} {{\n{body}}}\n"));
        self.accessor_names.insert(key, name.clone());
        name
    }

    /// The name of a function from a row to the value of `leaf`.
    pub(super) fn loader(&mut self, leaf: LeafId, ty: PrimitiveType) -> String {
        self.loaded.push(leaf);
        self.accessor("load", (leaf, ty), &format!(") -> {}", ty.register()), |this, view| {
            let low = match ty.size() {
                1 | 2 => format!("({} >> (byte % 4u * 8u))", view.read("byte / 4u")),
                _ => view.read("word"),
            };
            vec![format!("return {};", this.decode(ty, &low, &view.read("word + 1u")))]
        })
    }

    /// The name of a function that changes the `u32` `leaf` of a row, and returns what it held.
    pub(super) fn updater(&mut self, op: AtomicOp, leaf: LeafId) -> String {
        let verb = format!("{op:?}").to_lowercase();
        self.accessor(&verb, (leaf, PrimitiveType::U32), ", value: u32) -> u32", |_, view| {
            vec![format!("return atomic{op:?}(&{}[word], value);", view.name)]
        })
    }

    /// The name of a function that sets `leaf` of a row.
    pub(super) fn storer(&mut self, leaf: LeafId, ty: PrimitiveType) -> String {
        let signature = format!(", value: {})", ty.register());
        if let Some(line) = self.packing.store(leaf, &convert(ty, PrimitiveType::U32, "value")) {
            let name = self.identifiers.fresh(&format!("store {}", self.compiled.path(leaf)));
            self.accessors.push(format!("fn {name}(row: u32{signature} {{\n    {line}\n}}\n"));
            return name;
        }
        let is_alone = self.has_word_to_itself(leaf);
        self.accessor("store", (leaf, ty), &signature, |_, view| {
            Self::store_lines(view, ty, is_alone)
        })
    }

    /// The name of a function that sets those bits of the word of a narrow `leaf` that are in a mask.
    pub(super) fn word_storer(&mut self, leaf: LeafId) -> String {
        self.accessor("store word of", (leaf, PrimitiveType::U8), ", masked: vec2u)", |_, view| {
            let merged = format!("({} & ~masked.y) | masked.x", view.read("byte / 4u"));
            vec![
                "if masked.y == 0xffffffffu {".to_owned(),
                format!("    {}", view.write("byte / 4u", "masked.x")),
                "} else if masked.y != 0u {".to_owned(),
                format!("    {}", view.write("byte / 4u", &merged)),
                "}".to_owned(),
            ]
        })
    }

    /// Whether the rest of a narrow leaf's word is padding, in every row.
    fn has_word_to_itself(&self, LeafId { parameter, leaf }: LeafId) -> bool {
        let mapping = self.mapping(parameter);
        let own = mapping.strides()[leaf];
        let in_word = mapping.strides().iter().filter(|strides| strides.base / 4 == own.base / 4);
        mapping.lanes() == 1 && own.block.is_multiple_of(4) && in_word.count() == 1
    }

    /// As [`loader`](Self::loader), for the two words of a 64-bit leaf.
    pub(super) fn pair_loader(&mut self, leaf: LeafId) -> String {
        self.accessor("load words of", (leaf, PrimitiveType::U64), ") -> vec2u", |_, view| {
            vec![format!("return vec2u({}, {});", view.read("word"), view.read("word + 1u"))]
        })
    }

    /// As [`storer`](Self::storer), for the two words of a 64-bit leaf.
    pub(super) fn pair_storer(&mut self, leaf: LeafId) -> String {
        self.accessor("store words of", (leaf, PrimitiveType::U64), ", value: vec2u)", |_, view| {
            vec![view.write("word", "value.x"), view.write("word + 1u", "value.y")]
        })
    }

    fn store_lines(view: &View, ty: PrimitiveType, is_alone: bool) -> Vec<String> {
        let mut lines = Vec::new();
        match ty.size() {
            8 => lines.extend([
                "let bits = bitcast<u64>(value);".to_owned(),
                view.write("word", "u32(bits)"),
                view.write("word + 1u", "u32(bits >> 32u)"),
            ]),
            4 if ty == PrimitiveType::U32 => lines.push(view.write("word", "value")),
            4 => lines.push(view.write("word", "bitcast<u32>(value)")),
            _ if ty == PrimitiveType::Bool && view.atomic && !is_alone => {
                let word = format!("&{}[byte / 4u]", view.name);
                lines.extend([
                    "// Other rows write the rest of this word.".to_owned(),
                    "let shift = byte % 4u * 8u;".to_owned(),
                    "let stale = select(0xffu, 0xfeu, value) << shift;".to_owned(),
                    format!(
                        "if (atomicLoad({word}) & stale) != 0u {{ atomicAnd({word}, ~stale); }}"
                    ),
                    format!("if value {{ atomicOr({word}, 1u << shift); }}"),
                ]);
            }
            size => {
                let (name, bits) = (&view.name, convert(ty, PrimitiveType::U32, "value"));
                let old = if is_alone { "0u".into() } else { view.read("byte / 4u") };
                lines.extend([
                    format!("let old = {old};"),
                    format!("let word = insertBits(old, {bits}, byte % 4u * 8u, {}u);", 8 * size),
                ]);
                if view.atomic && !is_alone {
                    lines.extend([
                        "// Other rows write the rest of this word, so flip only what changes."
                            .to_owned(),
                        format!("if word != old {{ atomicXor(&{name}[byte / 4u], word ^ old); }}"),
                    ]);
                } else {
                    lines.push(view.write("byte / 4u", "word"));
                }
            }
        }
        lines
    }

    /// The value whose bits start at bit 0 of `low`. Only a 64-bit type uses `high`.
    pub(super) fn decode(&mut self, ty: PrimitiveType, low: &str, high: &str) -> String {
        let both = format!("u64({low}) | (u64({high}) << 32u)");
        match ty {
            PrimitiveType::Bool => format!("(({low} & 0xffu) != 0u)"),
            PrimitiveType::U32 => low.to_owned(),
            PrimitiveType::I32 | PrimitiveType::F32 => format!("bitcast<{ty}>({low})"),
            PrimitiveType::U64 => format!("({both})"),
            PrimitiveType::I64 | PrimitiveType::F64 => format!("bitcast<{ty}>({both})"),
            _ => self.library.cast(PrimitiveType::U32, ty, low),
        }
    }

    pub(super) fn mapping(&self, parameter: usize) -> &Mapping {
        self.mappings[parameter].expect("only tables are loaded from and stored to")
    }

    /// A statement that declares the `byte` of a narrow leaf in `row`, or else its first `word`.
    fn place(&mut self, LeafId { parameter, leaf }: LeafId, ty: PrimitiveType) -> String {
        let scale = match self.mapping(parameter).scale() {
            Some(_) => self.word(Word::Lanes(parameter)),
            None => String::new(),
        };
        let address = Address { mapping: self.mapping(parameter), scale: &scale, suffix: "u" };
        let (name, unit) = if ty.size() < 4 { ("byte", 1) } else { ("word", 4) };
        format!("let {name} = {};", address.offset(leaf, "row", unit))
    }

    /// A table is an array of atomics if threads that share a word write to it. That goes for its
    /// wide leaves too, since WebGPU forbids a second writable binding of the same range.
    fn view(&mut self, parameter: usize, segment: Option<usize>) -> View {
        let (table, mapping) = (&self.compiled.parameters[parameter], self.mapping(parameter));
        let written = || mapping.strides().iter().zip(&table.access).filter(|(_, a)| a.written);
        let contended = written().any(|(strides, _)| shares_words(mapping, strides))
            && !self.packing.has_table(parameter);
        let atomic = contended || table.access.iter().any(|access| access.atomic);
        let binding =
            Binding::Table { parameter, segment, writable: written().count() > 0, atomic };
        let wanted = format!("{} {}", table.name, if atomic { "atomics" } else { "words" });
        View { name: self.bindings.name(binding, || self.identifiers.fresh(&wanted)), atomic }
    }
}
