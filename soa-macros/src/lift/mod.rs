//! From a plain function to its *lifted function*: the same body, generic over a domain.
//!
//! An expression is either **constant**, the same for every row, and stays plain Rust; or it is
//! **varying**, and becomes calls into `soa_core`'s `lifted` module. Types are left to rustc.

#[macro_use]
mod quoting;

mod analysis;
mod branches;
mod calls;
mod chains;
mod closures;
mod constants;
mod constraints;
mod erasure;
mod evaluation;
mod exits;
mod expressions;
mod frozen;
mod hygiene;
mod iterators;
mod large_arrays;
mod lists;
mod lookup;
mod loops;
mod matches;
mod named_closures;
mod operand_forms;
mod operators;
mod options;
mod order;
mod patterns;
mod places;
mod prepare;
mod ranges;
mod refusals;
mod runs;
mod scopes;
mod searches;
mod stages;
mod statements;
mod subjects;
mod types;
mod variants;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{
    Block, FnArg, Generics, ItemImpl, Pat, ReceiverKind, ReturnType, Safety, Signature, Stmt,
};

use self::constants::Constant;
use self::exits::{Frame, FrameKind};
use self::hygiene::{have_one_origin, must_differ};
use self::lookup::Called;
pub use self::matches::has_let;
pub use self::refusals::type_refusal;
use self::subjects::Borrow;
use crate::errors::Errors;
use crate::handles::Handle;
use crate::listing::vec_of;
use crate::paths::{is_library, local, private};
use crate::type_names::bare;
use crate::{bounds, nesting};

pub struct LiftedFunction {
    /// The function's own, and then the domain `__D`.
    pub generics: Generics,
    /// Each one's name and type, after the domain `cx`.
    pub parameters: Vec<(Ident, TokenStream)>,
    /// For each parameter, its [`types::inferable`] form.
    inferable: Vec<Option<[TokenStream; 2]>>,
    pub output: TokenStream,
    body: TokenStream,
}

impl LiftedFunction {
    /// Puts `statements` before the body.
    pub fn prepend(&mut self, statements: &TokenStream) {
        let body = &self.body;
        self.body = quote!(#statements #body);
    }

    /// `verdict` is a constant that is in error if the plain function is.
    pub fn function(&self, name: &Ident, verdict: Option<TokenStream>) -> TokenStream {
        let Self { generics, parameters, inferable, output, body } = self;
        let (cx, bounds) = (local("cx"), &generics.where_clause);
        let body = verdict.map_or(body.clone(), |verdict| {
            let (soa, result) = (private(), local("result"));
            let (names, types): (Vec<_>, Vec<_>) = parameters.iter().cloned().unzip();
            quote! {
                type __Checked<T> = <T as #soa::Given<#verdict>>::Same;
                let (#cx, #(#names),*): __Checked<(&__D, #(#types),*)> = (#cx, #(#names),*);
                let #result: __Checked<#output> = { #body };
                #result
            }
        });
        let (names, types) =
            (vec_of(parameters.iter().map(|(name, _)| name)), self.declared_types());
        let lets = names.iter().zip(inferable).filter_map(|(name, form)| {
            form.as_ref().map(|[_, function]| quote!(let #name = #function(#name);))
        });
        let lets = vec_of(lets);
        quote!(fn #name #generics (#cx: &__D, #(#names: #types),*) -> #output #bounds { #(#lets)* #body })
    }

    /// The parameters' types in its signature.
    pub fn declared_types(&self) -> Vec<&TokenStream> {
        let forms = self.parameters.iter().zip(&self.inferable);
        vec_of(forms.map(|((_, ty), form)| form.as_ref().map_or(ty, |[declared, _]| declared)))
    }

    /// Whether only a call tells all of its generic arguments.
    pub fn has_inferred_types(&self) -> bool {
        self.inferable.iter().any(Option::is_some)
    }
}

/// `block` is the `impl` block that the function is in.
pub fn lift(
    signature: &Signature,
    body: &Block,
    block: Option<&ItemImpl>,
    errors: &mut Errors,
) -> LiftedFunction {
    let outer = &block.map(|block| block.generics.clone()).unwrap_or_default();
    let before = errors.len();
    if let Some(keyword) = signature.asyncness {
        errors.on(keyword, "kernels do not wait; remove `async`");
    }
    if let Safety::Unsafe(keyword) = signature.safety {
        errors.on(keyword, "kernels cannot be or call `unsafe` functions");
    }
    for condition in analysis::conditions(signature, body) {
        errors.on(condition, "kernels cannot contain `#[cfg]`; test a `const` with `if`");
    }
    let mut lifter = Lifter {
        soa: private(),
        cx: local("cx"),
        name: &signature.ident,
        is_associated: block.is_some(),
        is_of_matrices: is_library() && outer.const_params().next().is_some(),
        scalar_parameters: bounds::scalar_parameters(&[outer, &signature.generics]),
        generic_parameters: types::generic_parameters(&[outer, &signature.generics]),
        usize_parameters: types::usize_parameters(&[outer, &signature.generics]),
        errors,
        bindings: Vec::new(),
        frozen: Vec::new(),
        parameter_types: Vec::new(),
        erased: erasure::Erased::default(),
        operand_forms: operand_forms::OperandForms::default(),
        name_checks: TokenStream::new(),
        frames: Vec::new(),
        guard: None,
        called: Called::default(),
        needed_counters: Vec::new(),
        unrolled: Vec::new(),
        left_body: None,
        names_made: 0,
    };
    let (parameters, mut statements) = lifter.parameters(signature);
    statements.extend(body.stmts.iter().cloned());
    let output = match &signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => lifter.result_type(ty),
    };
    let mut body = lifter.function_body(&statements, &output);
    // That shows only once all is lifted: a loop may use a variable before it puts a reference in it.
    if lifter.erased.is_any() && lifter.errors.len() == before && !is_library() {
        let names = vec_of(parameters.iter().map(|(name, _)| name.clone()));
        body = lifter.with_inferred_forms(&names, &statements, (&signature.output, &output));
    }
    if let Err(error) = nesting::check_lifted(&body, signature.ident.span()) {
        lifter.errors.push(error);
    }
    let (soa, items, checks) = (&lifter.soa, lifter.called.items(), &lifter.name_checks);
    let body = if lifter.errors.len() > before {
        quote!(::core::unreachable!())
    } else {
        let mut body = if is_library() { body } else { lifter.without_recursion(&body) };
        if lifter.is_of_matrices {
            let cx = &lifter.cx;
            body =
                quote!(#soa::matrix_function(#cx, #[inline(always)] move || -> #output { #body }));
        }
        quote!(#items #checks #body)
    };
    let mut generics = signature.generics.clone();
    generics.params.push(parse_quote!(__D: #soa::Domain));
    let records = bounds::record_parameters(&[outer, &signature.generics]);
    for record in &records {
        generics.make_where_clause().predicates.push(parse_quote! {
            #soa::Lifted<#record, __D>: #soa::Value<Domain = __D, Plain = #record> + ::core::marker::Copy
        });
    }
    let inferable = vec_of(lifter.parameter_types.iter().map(|ty| types::inferable(ty, &records)));
    LiftedFunction { generics, parameters, inferable, output, body }
}

struct Lifter<'a> {
    soa: TokenStream,
    /// The domain.
    cx: Ident,
    /// The function's own name, and whether it is in an `impl` block.
    name: &'a Ident,
    is_associated: bool,
    /// Whether it belongs to the library's vectors and matrices, whose sizes are const parameters.
    is_of_matrices: bool,
    /// Type parameters that stand for numbers.
    scalar_parameters: Vec<String>,
    /// All type and const parameters, and `Self`.
    generic_parameters: Vec<String>,
    /// The const parameters that are `usize`s.
    usize_parameters: Vec<String>,
    errors: &'a mut Errors,
    /// The names in scope, the innermost last.
    bindings: Vec<(Ident, Binding)>,
    frozen: Vec<frozen::Frozen>,
    /// The plain types of the first of those.
    parameter_types: Vec<syn::Type>,
    erased: erasure::Erased,
    operand_forms: operand_forms::OperandForms,
    /// Statements that compile only if names mean what they were taken to mean.
    name_checks: TokenStream,
    frames: Vec<Frame>,
    /// The `Guard` of the operators on the right of an `&&` or `||` that has no branch.
    guard: Option<TokenStream>,
    called: Called,
    /// The loop counters that something needs as constants.
    needed_counters: Vec<usize>,
    /// For each constant loop around the code being lifted, a const expression for its unrolled rounds.
    unrolled: Vec<TokenStream>,
    /// The body of the `for` whose iterator is being lifted, if rows may leave it early.
    left_body: Option<syn::Expr>,
    names_made: usize,
}

/// What a local name stands for in the lifted function.
#[derive(Clone)]
enum Binding {
    Constant(Constant),
    /// A varying value that is never assigned to.
    Fixed,
    /// A `&` reference.
    Shared,
    /// A `&mut` reference.
    Exclusive,
    /// A `let mut`, declared under this many masks.
    Variable {
        depth: usize,
    },
    /// `Rows<T>`, or an accumulator such as `&mut Sum<T>`. Its methods are those of its lifted type.
    Handle,
    /// A row's list or a range of it, and how the plain function borrows that.
    List(Borrow),
    /// A `&mut` to a place in an item of a list, or in an element whose index differs between rows. The
    /// lifted function has no such name.
    InItem(Box<lists::Alias>),
    /// The variable that has such an element. It is a macro that gives the variable, which no later
    /// name can shadow, and which borrows nothing.
    Outer,
}

impl Binding {
    /// Whether the name is used as it is, without a copy being read from it.
    fn is_passed_as_is(&self) -> bool {
        !matches!(self, Self::Constant(_) | Self::Variable { .. } | Self::InItem(_))
    }
}

impl Lifter<'_> {
    fn fresh(&mut self, stem: &str) -> Ident {
        self.names_made += 1;
        local(&format!("{stem}{}", self.names_made))
    }

    fn fresh_names<const N: usize>(&mut self, stems: [&str; N]) -> [Ident; N] {
        stems.map(|stem| self.fresh(stem))
    }

    fn bind(&mut self, name: &Ident, binding: Binding) {
        for (outer, _) in self.bindings.iter().filter(|(outer, _)| outer.unraw() == name.unraw()) {
            if !have_one_origin(outer, name) {
                self.name_checks.extend(must_differ(outer, name));
            }
        }
        let position = self.bindings.len();
        self.erased.positions.retain(|&erased| erased != position);
        self.bindings.push((name.clone(), binding));
    }

    /// The place among the bindings of the local that `expr` names, if it is a bare name.
    fn position(&self, expr: &syn::Expr) -> Option<usize> {
        let name = analysis::bare_name(expr)?.unraw();
        let bindings = self.bindings.iter().enumerate().rev();
        let mut spelled = bindings.filter(|(_, (bound, _))| bound.unraw() == name);
        let meant = spelled.clone().find(|(_, (bound, _))| have_one_origin(bound, &name));
        meant.or(spelled.next()).map(|(position, _)| position)
    }

    fn binding(&self, expr: &syn::Expr) -> Option<&Binding> {
        self.position(expr).map(|position| &self.bindings[position].1)
    }

    fn parameter_type(&self, expr: &syn::Expr) -> Option<&syn::Type> {
        self.parameter_types.get(self.position(expr)?)
    }

    /// Runs `lift`, and then forgets the names that it bound and the places that it froze.
    fn scoped<T>(&mut self, lift: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, frozen) = (self.bindings.len(), self.frozen.len());
        let result = lift(self);
        self.bindings.truncate(outer);
        self.frozen.truncate(frozen);
        result
    }

    /// Reports `tokens`, and returns something to put in their place.
    fn unsupported(&mut self, tokens: impl ToTokens, message: &str) -> TokenStream {
        self.errors.on(tokens, message);
        TokenStream::new()
    }

    /// The lifted function's parameters, and `let`s for those that are mutable or are patterns.
    fn parameters(&mut self, signature: &Signature) -> (Vec<(Ident, TokenStream)>, Vec<Stmt>) {
        let (mut parameters, mut statements) = (Vec::new(), Vec::new());
        for input in &signature.inputs {
            let (pattern, ty): (Pat, syn::Type) = match input {
                FnArg::Typed(input) => ((*input.pat).clone(), (*input.ty).clone()),
                FnArg::Receiver(receiver) => {
                    let ty = match &receiver.kind {
                        ReceiverKind::Reference(and, _, mutable) => {
                            parse_quote!(#and #mutable Self)
                        }
                        ReceiverKind::Value => parse_quote!(Self),
                        _ => {
                            self.errors.on(receiver, "write `self`, `&self` or `&mut self`");
                            parse_quote!(Self)
                        }
                    };
                    let (mutable, this) = (receiver.mutability, self_name());
                    (parse_quote!(#mutable #this), ty)
                }
            };
            let name = match &pattern {
                Pat::Ident(binding) if binding.mutability.is_none() => binding.ident.clone(),
                _ => {
                    let name = self.fresh("parameter");
                    statements.push(parse_quote!(let #pattern = #name;));
                    name
                }
            };
            let (list, borrow) = self.list_parameter(&ty).unzip();
            let binding = match bare(&ty) {
                _ if let Some(borrow) = borrow => Binding::List(borrow),
                ty if Handle::is_behind(ty) => Binding::Handle,
                syn::Type::Reference(reference) if reference.mutability.is_some() => {
                    Binding::Exclusive
                }
                syn::Type::Reference(_) => Binding::Shared,
                _ => Binding::Fixed,
            };
            self.bind(&name, binding);
            parameters.push((name, list.unwrap_or_else(|| self.lifted_type(&ty))));
            self.parameter_types.push(ty);
        }
        (parameters, statements)
    }

    fn function_body(&mut self, statements: &[Stmt], output: &TokenStream) -> TokenStream {
        let (statements, checks) = prepare::prepare(statements);
        let statements = named_closures::write_out(statements, self.errors);
        self.name_checks.extend(checks);
        let (frame, body) =
            self.in_frame(FrameKind::Function, None, |this| this.block(&statements));
        self.scope_with_result(&frame, &body, output)
    }

    /// `body`, which is refused if the function is running already. Only types tell which method a call means,
    /// so functions that call each other are found when the kernel is recorded.
    fn without_recursion(&self, body: &TokenStream) -> TokenStream {
        let (soa, cx, result) = (&self.soa, &self.cx, local("result"));
        let name = self.name.unraw().to_string();
        let enter = quote_spanned!(self.name.span()=> #soa::enter_function(#cx, #name, || ()));
        quote! {
            if const { <__D as #soa::Domain>::RECORDS } {
                #enter;
            }
            let #result = { #body };
            if const { <__D as #soa::Domain>::RECORDS } {
                #soa::Domain::leave_function(#cx);
            }
            #result
        }
    }
}

/// What `self` is called in a lifted function, where it is an ordinary parameter.
fn self_name() -> Ident {
    local("self")
}
