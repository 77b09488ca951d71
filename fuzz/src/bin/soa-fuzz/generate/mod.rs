//! Writes a random, well-typed program: a kernel and its helpers.
//!
//! Loops are bounded by text that no shrinking changes. Most conflicts of borrows are avoided, and
//! rustc weeds out the rest.

mod control;
mod expressions;
mod iterators;
mod numbers;
mod patterns;
mod places;
mod statements;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::tree::Node;
use crate::types::{F32, I32, INTEGERS, REAL, Ty, USIZE};

#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    pub uses_gpus: bool,
    /// Whether the kernel has a lookup table and accumulators.
    pub is_full: bool,
    pub items: Node,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    /// The same for every row.
    Constant,
    Fixed,
    Mutable,
    Shared,
    Exclusive,
    /// Something has borrowed it mutably.
    Lent,
}

/// A local, or a field of the row.
#[derive(Clone)]
struct Variable {
    name: String,
    ty: Ty,
    access: Access,
    /// Whether something has borrowed it, so that it cannot change.
    is_frozen: bool,
    /// How many had been declared, with this one.
    number: usize,
}

/// What `break` can leave.
#[derive(Clone)]
struct Label {
    name: String,
    is_loop: bool,
    value: Option<Ty>,
}

#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Variable>,
    labels: Vec<Label>,
    /// What `return` takes, unless this is in a closure.
    returns: Option<Option<Ty>>,
    loops: usize,
    /// Whether only constants may be written.
    is_constant: bool,
    has_targets: bool,
    /// A `&mut u32`.
    trace: &'static str,
}

/// A function that takes the trace and then these parameters.
#[derive(Clone)]
struct Helper {
    name: String,
    parameters: Vec<(Ty, Access)>,
    output: Ty,
}

struct Generator {
    rng: Xoshiro256PlusPlus,
    scope: Scope,
    helpers: Vec<Helper>,
    /// The scalar types that this program favours, so that its values meet.
    palette: Vec<Ty>,
    /// How many more expressions may have operands.
    fuel: i32,
    depth: u32,
    names_made: usize,
    declared: usize,
}

impl Program {
    pub fn new(seed: u64, uses_gpus: bool) -> Self {
        let mut generator = Generator {
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            scope: Scope::default(),
            helpers: Vec::new(),
            palette: Vec::new(),
            fuel: 0,
            depth: 0,
            names_made: 0,
            declared: 0,
        };
        generator.palette = (0..3).map(|_| generator.any_scalar()).collect();
        let is_full = generator.chance(0.2);
        let helpers = generator.one_of(&[0, 0, 1, 2]);
        let mut items = Vec::from_iter((0..helpers).map(|_| generator.helper()));
        items.push(generator.kernel(is_full));
        Self { seed, uses_gpus, is_full, items: Node::list(items, " ") }
    }
}

impl Generator {
    fn chance(&mut self, probability: f64) -> bool {
        self.rng.random_bool(probability)
    }

    fn below(&mut self, end: usize) -> usize {
        self.rng.random_range(0..end)
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.rng).expect("there is a choice").clone()
    }

    /// A name that nothing else has.
    fn unique(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}", self.names_made)
    }

    /// A name for a local, which may shadow another.
    fn name(&mut self) -> String {
        if self.chance(0.3) { self.one_of(&["a", "b"]).into() } else { self.unique("v") }
    }

    /// A name in a pattern. It may shadow a local, even one that is being matched.
    fn bound_name(&mut self) -> String {
        let locals =
            self.scope.variables.iter().filter(|variable| variable.name.starts_with(['v', 'p']));
        let locals = Vec::from_iter(locals.map(|variable| variable.name.clone()));
        match self.chance(0.15) && !locals.is_empty() {
            true => self.one_of(&locals),
            false => self.unique("m"),
        }
    }

    fn declare(&mut self, name: &str, ty: &Ty, access: Access) {
        self.scope.variables.retain(|variable| variable.name != name);
        let (name, ty) = (name.into(), ty.clone());
        self.declared += 1;
        self.scope.variables.push(Variable {
            name,
            ty,
            access,
            is_frozen: false,
            number: self.declared,
        });
    }

    /// Runs `write`, and then forgets what it has declared and borrowed.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    fn any_scalar(&mut self) -> Ty {
        match self.below(12) {
            0..6 => Ty::Integer(self.one_of(&INTEGERS)),
            6 => I32,
            7 | 8 => F32,
            9 => Ty::Float("f64"),
            10 => Ty::Bool,
            _ => Ty::Enum(self.one_of(&["Kind", "Grade"])),
        }
    }

    fn scalar_where(&mut self, fits: impl Fn(&Ty) -> bool) -> Ty {
        loop {
            let at = self.below(4);
            let ty = self.palette.get(at).cloned().unwrap_or_else(|| self.any_scalar());
            if fits(&ty) {
                return ty;
            }
        }
    }

    fn integer_type(&mut self) -> Ty {
        self.scalar_where(|ty| matches!(ty, Ty::Integer(_)))
    }

    fn array_type(&mut self) -> Ty {
        match self.below(6) {
            0 => I32.array(5),
            1 => F32.array(3),
            2 => Ty::Integer("u8").array(2).array(2),
            3 => self.one_of(&[Ty::Hit, Ty::Tuple(vec![I32, Ty::Bool])]).array(2),
            _ => self.scalar_where(|_| true).array(self.one_of(&[1, 2, 3, 4, 6])),
        }
    }

    fn any_type(&mut self) -> Ty {
        match self.below(12) {
            0 => self.array_type(),
            1 => Ty::Tuple(vec![self.any_type(), self.scalar_where(|_| true)]),
            2 => self.one_of(&[Ty::Hit, Ty::Pair]),
            _ => self.scalar_where(|_| true),
        }
    }

    fn helper(&mut self) -> Node {
        let (is_generic, palette) = (self.chance(0.3), self.palette.clone());
        if is_generic {
            self.palette[..2].fill(REAL);
        }
        let (name, output) = (self.unique("helper"), self.any_type());
        let returns = Some(Some(output.clone()));
        (self.scope, self.fuel) = (Scope { returns, trace: "trace", ..Scope::default() }, 10);
        let (mut parameters, mut list) = (Vec::<(Ty, Access)>::new(), String::new());
        for _ in 0..1 + self.below(3) {
            let (name, ty) = (self.unique("p"), self.any_type());
            let (access, before, borrow) = self.one_of(&[
                (Access::Fixed, "", ""),
                (Access::Mutable, "mut ", ""),
                (Access::Shared, "", "&"),
                (Access::Exclusive, "", "&mut "),
            ]);
            list += &format!(", {before}{name}: {borrow}{ty}");
            self.declare(&name, &ty, access);
            parameters.push((ty, access));
        }
        let body = self.block(Some(&output));
        let generics = if is_generic { "<R: Real>" } else { "" };
        let item = optional!(
            "#[kernel_fn] fn {name}{generics}(trace: &mut u32{list}) -> {output} §",
            body
        );
        self.palette = palette;
        let float = self.one_of(&[F32, Ty::Float("f64")]);
        let name = if is_generic { format!("{name}::<{float}>") } else { name };
        let parameters =
            parameters.iter().map(|(ty, access)| (ty.given(&float), *access)).collect();
        let output = output.given(&float);
        self.helpers.push(Helper { name, parameters, output });
        item
    }

    fn kernel(&mut self, has_targets: bool) -> Node {
        let trace = "&mut r.trace";
        self.scope = Scope { returns: Some(None), has_targets, trace, ..Scope::default() };
        let mut fields =
            Vec::from_iter(INTEGERS[..8].iter().map(|&name| (name, Ty::Integer(name))));
        fields.extend([("f32", F32), ("f64", Ty::Float("f64")), ("flag", Ty::Bool)]);
        fields.extend([("kind", Ty::Enum("Kind")), ("grade", Ty::Enum("Grade"))]);
        fields.extend([("ints", I32.array(5)), ("floats", F32.array(3))]);
        fields.extend([("grid", Ty::Integer("u8").array(2).array(2))]);
        fields.extend([("hit", Ty::Hit), ("pair", Ty::Pair)]);
        for (field, ty) in fields {
            self.declare(&format!("r.{field}"), &ty, Access::Mutable);
        }
        let settings = Ty::Tuple(vec![USIZE, Ty::Integer("isize"), F32, Ty::Bool]);
        self.declare("u", &settings, Access::Fixed);
        let more = match has_targets {
            true => {
                ", hits: Rows<Hit>, row: RowIndex, sum: &mut Sum<i64>, least: &mut Min<f32>, \
                 bins: &mut Histogram, slots: &mut Scatter<Hit>, list: &mut Append<Hit>"
            }
            false => "",
        };
        let (first_local, mut body) = (self.declared, Vec::new());
        for _ in 0..2 + self.below(3) {
            self.fuel = self.one_of(&[3, 6, 12]);
            body.push(self.statement());
        }
        body.extend(self.observed(first_local));
        part!("#[kernel] pub fn run(r: &mut Row, u: Settings{more}) {{ § }}", Node::list(body, " "))
    }
}
