//! Writes a random, well-typed program: a kernel and its helpers.
//!
//! Loops are bounded by text that no shrinking changes. Most conflicts of borrows are avoided, and
//! rustc weeds out the rest.

mod catalogue;
mod choices;
mod closures;
mod control;
mod expressions;
mod functions;
mod iterators;
mod numbers;
mod patterns;
mod places;
mod statements;
mod tables;
mod templates;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use self::functions::Parameter;
use crate::forms::Form;
use crate::tree::Node;
use crate::types::Ty;

#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    pub uses_gpus: bool,
    /// Those of the kernel.
    pub parameters: Vec<Parameter>,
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
    /// What a use of it shows, apart from its type.
    form: Option<Form>,
}

/// A `Rows` parameter.
#[derive(Clone)]
struct Table {
    name: &'static str,
    row: Ty,
    form: Option<Form>,
}

/// A closure that has a name.
#[derive(Clone)]
struct Named {
    name: String,
    inputs: Vec<Ty>,
    output: Ty,
    is_mutable: bool,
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
    tables: Vec<Table>,
    closures: Vec<Named>,
    labels: Vec<Label>,
    /// What `return` takes, if it may be used.
    returns: Option<Option<Ty>>,
    loops: usize,
    /// Whether only constants may be written.
    is_constant: bool,
    /// Whether the function has a `T: Record`.
    is_generic: bool,
    has_targets: bool,
    /// Whether there is the list `found`.
    appends: bool,
    /// A `&mut u32`.
    trace: &'static str,
}

/// A function that takes the trace, perhaps a table, and then these parameters.
#[derive(Clone)]
struct Helper {
    name: String,
    table: Option<&'static str>,
    parameters: Vec<(Ty, Access)>,
    output: Ty,
}

struct Generator {
    rng: Xoshiro256PlusPlus,
    scope: Scope,
    helpers: Vec<Helper>,
    /// Those that this program may have.
    forms: Vec<Form>,
    /// The scalar types that this program favours, so that its values meet.
    palette: Vec<Ty>,
    /// How many more expressions may have operands.
    fuel: i32,
    depth: u32,
    names_made: usize,
    /// Each only once, so that no pattern binds a name twice.
    shadowed: Vec<String>,
    declared: usize,
}

impl Program {
    pub fn new(seed: u64, uses_gpus: bool, forms: &[Form]) -> Self {
        let mut generator = Generator {
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            scope: Scope::default(),
            helpers: Vec::new(),
            forms: Vec::new(),
            palette: Vec::new(),
            fuel: 0,
            depth: 0,
            names_made: 0,
            shadowed: Vec::new(),
            declared: 0,
        };
        let count = generator.one_of(&[0, 2, 3, 4, 5, 6, 8]);
        generator.forms = forms.sample(&mut generator.rng, count).copied().collect();
        generator.palette = (0..3).map(|_| generator.any_scalar()).collect();
        let parameters = generator.kernel_parameters();
        let helpers = generator.one_of(&[0, 0, 1, 2]);
        let mut items = Vec::from_iter((0..helpers).map(|_| generator.helper()));
        items.push(generator.kernel(&parameters));
        Self { seed, uses_gpus, parameters, items: Node::list(items, " ") }
    }
}

impl Generator {
    fn chance(&mut self, probability: f64) -> bool {
        self.rng.random_bool(probability)
    }

    fn has(&self, form: Form) -> bool {
        self.forms.contains(&form)
    }

    /// Whether to write `form` here.
    fn tries(&mut self, form: Form, probability: f64) -> bool {
        self.has(form) && self.chance(probability)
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
        let mut locals = Vec::from_iter(locals.map(|variable| variable.name.clone()));
        locals.retain(|name| !self.shadowed.contains(name));
        match self.chance(0.15) && !locals.is_empty() {
            true => {
                let name = self.one_of(&locals);
                self.shadowed.push(name.clone());
                name
            }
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
            form: None,
        });
    }

    /// Runs `write`, and then forgets what it has declared and borrowed.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }
}

#[test]
fn programs_parse_and_show_every_form() {
    let all = <Form as clap::ValueEnum>::value_variants();
    let programs = Vec::from_iter((0..300).map(|seed| Program::new(seed, false, all).items));
    assert!(programs.iter().all(|program| program.items().contains("fn run")));
    let shown = std::collections::BTreeSet::from_iter(programs.iter().flat_map(Node::forms));
    assert_eq!(Vec::from_iter(shown), all);
}
