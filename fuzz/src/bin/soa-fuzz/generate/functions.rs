//! The kernel and its helpers: their parameters, and calls of the helpers.

use rand::seq::SliceRandom;

use super::places::Use;
use super::{Access, Generator, Helper, Scope, Table};
use crate::forms::Form;
use crate::tree::Node;
use crate::types::{F32, HIT, REAL, RECORD, Ty, split};

/// A name that the library's `arguments` has, and a type.
pub type Parameter = (&'static str, &'static str);

/// A list counts as two.
const MOST_PARAMETERS: usize = 12;

/// The tables whose rows are structs, with their fields. A kernel has those in which it may use a field.
const STRUCTS: [(Parameter, &str); 6] = [
    (
        ("r", "&mut Row"),
        "u8: u8, i8: i8, u16: u16, i16: i16, u32: u32, i32: i32, u64: u64, i64: i64, f32: f32, f64: f64, \
         flag: bool, kind: Kind, grade: Grade, ints: [i32; 5], floats: [f32; 3], grid: [[u8; 2]; 2], \
         hit: Hit, pair: Pair",
    ),
    (
        ("tagged", "&mut Tagged"),
        "order: Ordering, mother: Option<i32>, best: Option<Hit>, shape: Shape, \
         either: Either<u8, (f32, bool)>",
    ),
    (
        ("own", "&mut Own"),
        "spin: Spin, state: Wrapping<u64>, small: Wrapping<i8>, flags: Flags, half: f16, brain: bf16",
    ),
    (("wide", "&mut Wide"), "bins: [u16; 40]"),
    (("fit", "&mut Fit"), "x: Vector<f32, 3>, step: Matrix<f32, 2, 3>, cov: Symmetric<f32, 2>"),
    (
        ("alien", "&mut Alien"),
        "pos: glam::Vec3A, cell: glam::IVec2, dir: mint::Vector2<f32>, at: nalgebra::Vector3<f32>, \
         frame: nalgebra::Matrix2<f32>, z: Complex<f32>, sensor: Sensor",
    ),
];

const ACCUMULATORS: [Parameter; 6] = [
    ("row", "RowIndex"),
    ("sum", "&mut Sum<i64>"),
    ("least", "&mut Min<f32>"),
    ("bins", "&mut Histogram"),
    ("slots", "&mut Scatter<Hit>"),
    ("list", "&mut Append<Hit>"),
];

/// The parameters that a form may bring.
const OTHERS: [(Form, Parameter); 7] = [
    (Form::Lists, ("cells", "&mut [Hit]")),
    (Form::Lists, ("counts", "&[i32]")),
    (Form::PlainRows, ("label", "&mut u32")),
    (Form::PlainRows, ("coords", "&mut [f32; 2]")),
    (Form::PlainRows, ("link", "&(u8, bool)")),
    (Form::PlainRows, ("masses", "Rows<f32>")),
    (Form::PlainRows, ("found", "&mut Append<(u32, f32)>")),
];

const GENERIC: [Parameter; 2] = [("chosen", "&mut T"), ("stock", "Rows<T>")];

impl Generator {
    /// Makes what `parameter` points to a variable or a lookup table.
    fn declare_parameter(&mut self, (name, ty): Parameter, form: Option<Form>) {
        let (access, ty) = match ty.strip_prefix("&mut ") {
            Some(ty) => (Access::Exclusive, Ty::parse(ty)),
            None => (Access::Shared, Ty::parse(ty.trim_start_matches('&'))),
        };
        match ty {
            Ty::Named("Append", _) => self.scope.appends = true,
            Ty::Named("Rows", mut row) => {
                self.scope.tables.push(Table { name, row: row.remove(0), form })
            }
            _ => {
                self.declare(name, &ty, access);
                self.scope.variables.last_mut().expect("it is declared").form = form;
            }
        }
    }

    /// Picks the kernel's parameters, and makes the scope that of its body.
    pub(super) fn kernel_parameters(&mut self) -> Vec<Parameter> {
        let (has_targets, is_generic) = (self.chance(0.2), self.tries(Form::Generics, 0.5));
        let (returns, trace) = (Some(None), "&mut r.trace");
        self.scope = Scope { returns, has_targets, is_generic, trace, ..Scope::default() };
        let mut parameters = vec![("u", "Settings")];
        parameters.extend(ACCUMULATORS.iter().filter(|_| has_targets));
        let mut add = |parameter: Parameter| {
            parameters.push(parameter);
            let lists = parameters.iter().filter(|(_, ty)| ty.ends_with(']') && !ty.contains(';'));
            parameters.len() + lists.count() <= MOST_PARAMETERS || parameters.pop().is_none()
        };
        let mut others =
            Vec::from_iter(GENERIC.iter().filter(|_| is_generic).map(|&one| (None, one)));
        if has_targets || self.has(Form::RowsIter) || self.has(Form::RowsIndex) {
            others.push((None, ("hits", "Rows<Hit>")));
        }
        // These always fit, beside the first struct.
        others.retain(|&(_, parameter)| add(parameter));
        for (parameter @ (row, _), fields) in STRUCTS {
            let fields = split(fields, ',').into_iter().filter_map(|field| field.split_once(": "));
            let mut fields = Vec::from_iter(fields.map(|(name, ty)| (name, Ty::parse(ty))));
            fields.retain(|(_, ty)| ty.form().is_none_or(|form| self.has(form)));
            if !fields.is_empty() && add(parameter) {
                for (name, ty) in fields {
                    self.declare(&format!("{row}.{name}"), &ty, Access::Mutable);
                }
            }
        }
        self.declare("u", &Ty::parse("(usize, isize, f32, bool)"), Access::Fixed);
        for (form, parameter) in OTHERS {
            others.extend(
                (self.tries(form, 0.75) && add(parameter)).then_some((Some(form), parameter)),
            );
        }
        others.into_iter().for_each(|(form, parameter)| self.declare_parameter(parameter, form));
        parameters.shuffle(&mut self.rng);
        parameters
    }

    pub(super) fn kernel(&mut self, parameters: &[Parameter]) -> Node {
        let (first_local, mut body) = (self.declared, Vec::new());
        for _ in 0..2 + self.below(3) {
            self.fuel = self.one_of(&[3, 6, 12]);
            body.push(self.statement());
        }
        body.extend(self.observed(first_local));
        let list =
            Vec::from_iter(parameters.iter().map(|(name, ty)| format!("{name}: {ty}"))).join(", ");
        let (generics, start) = if self.scope.is_generic {
            ("<T: Record>", "let blank = stock.get(0);")
        } else {
            ("", "")
        };
        part!("#[kernel] pub fn run{generics}({list}) {{ {start} § }}", Node::list(body, " "))
    }

    /// A helper for the kernel whose scope this is.
    pub(super) fn helper(&mut self) -> Node {
        let (kernel, palette) = (std::mem::take(&mut self.scope), self.palette.clone());
        let is_generic = self.tries(Form::Generics, 0.7);
        let is_real = !is_generic && self.chance(0.3);
        if is_real {
            self.palette[..2].fill(REAL);
        }
        (self.scope, self.fuel) = (Scope { is_generic, trace: "trace", ..Scope::default() }, 10);
        let (name, mut output) = (self.unique("helper"), self.any_type());
        if self.tries(Form::Options, 0.6) {
            output = output.option();
        }
        self.scope.returns = Some(Some(output.clone()));
        let (mut parameters, mut list) = (Vec::new(), String::new());
        let table = kernel.tables.iter().find(|table| !table.row.is_generic() && self.chance(0.4));
        if let Some(table @ Table { name, row, .. }) = table {
            list += &format!(", {name}: Rows<{row}>");
            self.scope.tables.push(table.clone());
        }
        if is_generic {
            list += ", blank: T";
            parameters.push((RECORD, Access::Fixed));
        }
        for _ in 0..1 + self.below(3) {
            let (name, mut ty) = (self.unique("p"), self.any_type());
            let (access, before, borrow) = self.one_of(&[
                (Access::Fixed, "", ""),
                (Access::Mutable, "mut ", ""),
                (Access::Shared, "", "&"),
                (Access::Exclusive, "", "&mut "),
            ]);
            if !borrow.is_empty() && self.tries(Form::Lists, 0.4) {
                ty = Ty::List(HIT.into());
            }
            list += &format!(", {before}{name}: {borrow}{ty}");
            self.declare(&name, &ty, access);
            parameters.push((ty, access));
        }
        let body = self.block(Some(&output));
        let generics = if is_generic {
            "<T: Record>"
        } else if is_real {
            "<R: Real>"
        } else {
            ""
        };
        let item = optional!(
            "#[kernel_fn] fn {name}{generics}(trace: &mut u32{list}) -> {output} §",
            body
        );

        let table = table.map(|table| table.name);
        (self.scope, self.palette) = (kernel, palette);
        let bindings =
            [(REAL, self.one_of(&[F32, Ty::Float("f64")])), (RECORD, self.record_type())];
        let name = match (is_real, is_generic) {
            (false, false) => name,
            _ => format!("{name}::<{}>", bindings[usize::from(is_generic)].1),
        };
        let parameters =
            parameters.iter().map(|(ty, access)| (ty.given(&bindings), *access)).collect();
        self.helpers.push(Helper { name, table, parameters, output: output.given(&bindings) });
        item
    }

    /// A type that can be a row.
    fn record_type(&mut self) -> Ty {
        loop {
            let ty = self.any_type();
            if !ty.mentions(&|ty| matches!(ty, Ty::Integer("usize" | "isize"))) {
                return ty;
            }
        }
    }

    pub(super) fn helper_call(&mut self, at: usize) -> Option<Node> {
        let Helper { name, table, parameters, .. } = self.helpers[at].clone();
        let lacks_table =
            table.is_some_and(|name| self.scope.tables.iter().all(|table| table.name != name));
        if lacks_table
            || (!self.scope.is_generic && parameters.iter().any(|(ty, _)| ty.is_generic()))
        {
            return None;
        }
        self.scoped(|this| {
            let trace =
                Some(std::mem::take(&mut this.scope.trace)).filter(|trace| !trace.is_empty())?;
            let mut arguments = Vec::from_iter(table.map(|name| part!("{name}")));
            for (ty, access) in &parameters {
                arguments.push(match access {
                    Access::Exclusive | Access::Shared => {
                        this.borrowed(ty, *access == Access::Exclusive)?
                    }
                    _ => this.operand(ty),
                });
            }
            Some(part!("{name}({trace}, §)", Node::list(arguments, ", ")))
        })
    }

    /// A reference to a `ty`.
    fn borrowed(&mut self, ty: &Ty, is_exclusive: bool) -> Option<Node> {
        let (borrow, how) = if is_exclusive { ("&mut ", Use::Write) } else { ("&", Use::Read) };
        let (place, name) = match ty {
            Ty::List(_) => self.some_list(how, |list| list == ty)?.0,
            _ => match self.place(ty, how) {
                Some(place) if self.chance(0.8) => place,
                _ => return Some(part!("{borrow}{{ § }}", self.expression(ty))),
            },
        };
        self.borrow(&name, is_exclusive);
        Some(part!("{borrow}§", place))
    }
}
