//! The statements of a row in WGSL, and a record of all that they need around them.

use std::collections::HashMap;

use super::interface::{Binding, Identifiers, Named, Segments, Word};
use super::library::Library;
use super::packing::{Packing, QUAD};
use crate::Fault;
use crate::compiler::CompiledKernel;
use crate::compiler::ir::{
    Array, AtomicOp, BitCount, Effect, LeafId, Position, Program, Stmt, Style,
};
use crate::compiler::print::{Dialect, indented};
use crate::layout::Mapping;
use crate::scalar::{BinaryOp, CompareOp, Elementary, PrimitiveType, UnaryOp};

/// No user's name stands alone in the source, so none can be one of WGSL's many reserved words.
pub(super) struct Wgsl<'a> {
    pub compiled: &'a CompiledKernel,
    /// For each parameter that is a table.
    pub mappings: &'a [Option<&'a Mapping>],
    /// For each parameter.
    pub segments: &'a [Segments],
    pub packing: Packing,
    /// The leaves of tables that have a loader.
    pub loaded: Vec<LeafId>,
    /// Whether the row that is being printed can fault.
    pub can_fault: bool,
    has_stored: bool,
    pub identifiers: Identifiers,
    pub bindings: Named<Binding>,
    pub words: Named<Word>,
    /// The name of each function in `accessors`, by what it does, its parameter and its leaf.
    pub accessor_names: HashMap<(String, usize, usize), String>,
    pub accessors: Vec<String>,
    pub library: Library,
}

impl<'a> Wgsl<'a> {
    pub(super) fn new(
        compiled: &'a CompiledKernel,
        mappings: &'a [Option<&'a Mapping>],
        segments: &'a [Segments],
        packing: Packing,
    ) -> Self {
        let fixed = [
            (Word::First, "first"),
            (Word::Rows, "rows"),
            (Word::Zero, "zero"),
            (Word::OtherZero, "other_zero"),
        ];
        Self {
            compiled,
            mappings,
            segments,
            packing,
            loaded: Vec::new(),
            can_fault: compiled.program.block.is_none() && compiled.program.can_fault(),
            has_stored: false,
            identifiers: Identifiers::default(),
            bindings: Named(Vec::new()),
            words: Named(fixed.map(|(word, name)| (word, name.to_owned())).into()),
            accessor_names: HashMap::new(),
            accessors: Vec::new(),
            library: Library::new(compiled.style == Style::Exact),
        }
    }

    /// An expression for a word of the uniform buffer.
    pub(super) fn word(&mut self, word: Word) -> String {
        let table = |parameter: usize| self.compiled.parameters[parameter].name;
        let wanted = match word {
            Word::Lanes(parameter) => format!("{} lanes", table(parameter)),
            Word::Len(parameter) => format!("{} len", table(parameter)),
            Word::SegmentStart(parameter) => format!("{} segment start", table(parameter)),
            Word::SegmentRows(parameter) => format!("{} segment rows", table(parameter)),
            Word::Low(leaf) => self.compiled.path(leaf),
            Word::High(leaf) => format!("{} high", self.compiled.path(leaf)),
            Word::Report => "report".to_owned(),
            Word::AllRows => "all rows".to_owned(),
            Word::First | Word::Rows | Word::Zero | Word::OtherZero => {
                unreachable!("named in `new`")
            }
        };
        format!("launch.{}", self.words.name(word, || self.identifiers.fresh(&wanted) + "_"))
    }

    /// A pointer to the word `index` of this launch's report.
    pub(super) fn report_word(&mut self, index: &str) -> String {
        let reports = self.bindings.name(Binding::Reports, || "reports".into());
        format!("&{reports}[{} + {index}]", self.word(Word::Report))
    }

    /// A statement that reports `row` in that word.
    pub(super) fn report(&mut self, index: &str) -> String {
        format!("atomicMax({}, ~row);", self.report_word(index))
    }
}

impl Dialect for Wgsl<'_> {
    fn prepare(&self, program: &mut Program) {
        program.place_barriers(self.compiled.style);
    }

    fn loop_head(&self) -> &'static str {
        if self.can_fault { "while (fault == NO_FAULT)" } else { "loop" }
    }

    fn declare(&mut self, name: &str, ty: PrimitiveType, mutable: bool, value: &str) -> String {
        format!("{} {name}: {} = {value};", if mutable { "var" } else { "let" }, ty.register())
    }

    /// WGSL zeroes every variable. Outside the row's function that needs no mask, which lavapipe
    /// compiles much sooner. A table is a variable too, since naga copies a `const` wherever it has a
    /// run-time index.
    fn declare_array(
        &mut self,
        name: &str,
        array: &Array,
        entries: Option<&str>,
    ) -> Option<String> {
        let ty = format!("array<{}, {}>", array.ty.register(), array.len);
        self.accessors.push(match entries {
            Some(entries) => format!("var<private> {name} = {ty}({entries});\n"),
            None => format!("var<private> {name}: {ty};\n"),
        });
        None
    }

    fn atomic(
        &mut self,
        op: AtomicOp,
        old: Option<&str>,
        leaf: LeafId,
        [index, value]: [&str; 2],
    ) -> String {
        let (function, old) = (self.updater(op, leaf), old.unwrap_or("_"));
        self.unless_faulted(format!("{old} = {function}({index}, {value});"))
    }

    fn effect(&mut self, effect: Effect, result: Option<&str>, operands: &[&str]) -> String {
        let result = result.map(|result| format!("{result} = ")).unwrap_or_default();
        let statement = format!("{result}{};", self.effect_expression(effect, operands));
        if effect.meets_others() { statement } else { self.unless_faulted(statement) }
    }

    fn store(
        &mut self,
        leaf: LeafId,
        ty: PrimitiveType,
        index: Option<&str>,
        value: &str,
    ) -> String {
        if let Some(index) = index {
            let function = self.storer(leaf, ty);
            return self.unless_faulted(format!("{function}({index}, {value});"));
        }
        if self.compiled.program.block.is_some() {
            let function = self.storer(leaf, ty);
            return self.unless_faulted(format!("{function}(row, {value});"));
        }
        let is_first = !std::mem::replace(&mut self.has_stored, true);
        let guard = "if (fault != NO_FAULT) {\n        return;\n    }\n    ";
        let guard = if is_first && self.can_fault { guard } else { "" };
        format!("{guard}{}(row, {value});", self.storer(leaf, ty))
    }

    fn copy(&mut self, [from, to]: [LeafId; 2], [from_row, to_row]: [&str; 2]) -> String {
        let (load, store) = match self.compiled.leaf(from).ty().primitive().bits_type() {
            PrimitiveType::U64 => (self.pair_loader(from), self.pair_storer(to)),
            ty => (self.loader(from, ty), self.storer(to, ty)),
        };
        format!("{store}({to_row}, {load}({from_row}));")
    }

    fn begin_row(&mut self, body: &[Stmt]) {
        self.can_fault = Stmt::any(body, |stmt| matches!(stmt, Stmt::Fault(_)));
    }

    fn end_row(&mut self, [row, is_live]: [&str; 2], body: &[Stmt], text: &str) -> String {
        let mut lines = format!("if ({is_live}) {{\n    let row = {row};\n{text}");
        if std::mem::take(&mut self.can_fault) {
            if self.compiled.reports_faults {
                lines += &format!("    if fault != NO_FAULT {{ {} }}\n", self.report("fault"));
            }
            lines += &indented("fault = NO_FAULT;");
        }
        lines += "}\n";
        let is_packed = |stmt: &Stmt| match stmt {
            Stmt::Store(leaf, _) => self.packing.has_table(leaf.parameter),
            _ => false,
        };
        if let Some(block) =
            self.compiled.program.block.as_ref().filter(|_| Stmt::any(body, is_packed))
        {
            let (stage, quads) = (self.stage_packed("thread"), block.threads / QUAD);
            lines += &format!(
                "{stage}if thread < {quads}u {{
    store_quad({QUAD}u * thread, ({row}) - thread + {QUAD}u * thread);
}}
workgroupBarrier();
"
            );
        }
        lines
    }

    /// A row runs on after a fault, with indices that no check has passed.
    fn unless_faulted(&self, statement: String) -> String {
        if self.can_fault { format!("if fault == NO_FAULT {{ {statement} }}") } else { statement }
    }

    /// The row goes on to its stores, which is harmless: WGSL keeps an index within its array and
    /// defines division by zero. Drivers turn each `return` into one more level of nesting, and
    /// lavapipe goes wrong beyond 80.
    fn fault(&mut self, fault: Fault) -> String {
        format!("raise({}u); // {fault}", fault as usize)
    }

    /// A row that has faulted may get here too. The host then ignores the lists.
    fn left_out(&mut self, word: usize) -> String {
        let row = self.report(&format!("{word}u"));
        let [low, high] = [1, 2].map(|nth| self.report_word(&format!("{}u", word + nth)));
        format!("{row} if atomicAdd({low}, 1u) == 0xffffffffu {{ atomicAdd({high}, 1u); }} // full")
    }

    fn literal(&mut self, ty: PrimitiveType, bits: u64) -> String {
        self.library.literal(ty, bits)
    }

    fn unary(&mut self, op: UnaryOp, ty: PrimitiveType, a: &str) -> String {
        self.library.unary(op, ty, a)
    }

    fn binary(&mut self, op: BinaryOp, ty: PrimitiveType, a: &str, b: &str) -> String {
        self.library.binary(op, ty, a, b)
    }

    fn mul_add(&mut self, ty: PrimitiveType, operands: [&str; 3]) -> String {
        self.library.mul_add(ty, operands)
    }

    fn compare(&mut self, op: CompareOp, ty: PrimitiveType, a: &str, b: &str) -> String {
        self.library.compare(op, ty, a, b)
    }

    fn elementary(&mut self, _: Elementary, _: PrimitiveType, _: &[&str]) -> String {
        unreachable!("WGSL is printed in styles that use the maths library")
    }

    fn rounded(&mut self, ty: PrimitiveType, a: &str) -> String {
        self.library.float("exact", ty, &[a])
    }

    fn cast(&mut self, from: PrimitiveType, to: PrimitiveType, a: &str) -> String {
        self.library.cast(from, to, a)
    }

    fn bitcast(&mut self, _: PrimitiveType, to: PrimitiveType, a: &str) -> String {
        if to.is_float() {
            self.library.float("from_bits", to, &[a])
        } else {
            format!("bitcast<{to}>({a})")
        }
    }

    fn select(&mut self, _: PrimitiveType, condition: &str, then: &str, otherwise: &str) -> String {
        format!("select({otherwise}, {then}, {condition})")
    }

    fn load(&mut self, leaf: LeafId, ty: PrimitiveType, index: Option<&str>) -> String {
        format!("{}({})", self.loader(leaf, ty), index.unwrap_or("row"))
    }

    fn load_half(&mut self, leaf: LeafId, is_high: bool, index: &str) -> String {
        format!("{}({index}).{}", self.pair_loader(leaf), if is_high { 'y' } else { 'x' })
    }

    fn shared(&mut self, array: usize, index: &str) -> String {
        self.shared_element(array, index)
    }

    fn bit_count(&mut self, bits: BitCount, a: &str) -> String {
        match bits {
            BitCount::Ones => format!("countOneBits({a})"),
            BitCount::TrailingZeros => format!("countTrailingZeros({a})"),
        }
    }

    fn position(&mut self, position: Position) -> String {
        match position {
            Position::Thread => "thread".into(),
            Position::Block => "block".into(),
            Position::Rows => self.word(Word::AllRows),
        }
    }

    fn uniform(&mut self, leaf: LeafId, ty: PrimitiveType) -> String {
        let low = self.word(Word::Low(leaf));
        let high = if ty.size() == 8 { self.word(Word::High(leaf)) } else { String::new() };
        self.decode(ty, &low, &high)
    }

    fn uniform_half(&mut self, leaf: LeafId, is_high: bool) -> String {
        self.word(if is_high { Word::High(leaf) } else { Word::Low(leaf) })
    }

    fn len(&mut self, parameter: usize) -> String {
        self.word(Word::Len(parameter))
    }

    fn row(&self) -> &'static str {
        "row"
    }
}
