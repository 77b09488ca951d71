//! A walk that knows what each name means, for [`named_closures`](super::named_closures).

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Block, Expr, ExprClosure, Item, Pat, PatIdent, Stmt, Token};

use super::analysis::{bare_name, is_capitalised, ungrouped};
use super::hygiene::have_one_origin;
use super::named_closures::Named;
use super::subjects::peel;
use crate::errors::Errors;
use crate::listing::vec_of;
use crate::walk::visit_mut::{self, VisitMut};

#[derive(Clone)]
pub enum Meaning {
    /// A variable, and what it is called now.
    Local { name: Ident, is_mutable: bool },
    /// The one of [`Resolver::closures`] with this index.
    Closure(usize),
    /// An item of a block.
    Item,
}

pub struct Entry {
    /// As it is written.
    pub name: Ident,
    pub meaning: Meaning,
}

pub struct Resolver<'a> {
    pub errors: &'a mut Errors,
    /// The names in scope, the innermost last.
    pub scope: Vec<Entry>,
    pub closures: Vec<Named>,
    pub names_made: usize,
    /// For each closure around the walk, the length of the scope outside it, and the names from there.
    capturing: Vec<(usize, Vec<Ident>)>,
    /// Whether the walk is in a pattern that cannot fail, where a name with a capital is no const.
    is_irrefutable: bool,
    /// In a `|` pattern, the length of the scope before it.
    alternatives: Option<usize>,
}

impl<'a> Resolver<'a> {
    pub fn new(errors: &'a mut Errors) -> Self {
        Self {
            errors,
            scope: vec![],
            closures: vec![],
            names_made: 0,
            capturing: vec![],
            is_irrefutable: false,
            alternatives: None,
        }
    }

    /// What a use of `name` means here. That is unknown for a parameter, or an item outside the function.
    pub fn meaning(&mut self, name: &Ident) -> Option<Meaning> {
        let entries = self.scope.iter().enumerate().rev();
        let mut spelled = entries.filter(|(_, entry)| entry.name.unraw() == name.unraw());
        let found = spelled.find(|(_, entry)| {
            matches!(entry.meaning, Meaning::Item) || have_one_origin(&entry.name, name)
        });
        let is_same = |other: &Ident| other == name && have_one_origin(other, name);
        for (outer, free) in &mut self.capturing {
            if found.is_none_or(|(position, _)| position < *outer) && !free.iter().any(is_same) {
                free.push(name.clone());
            }
        }
        found.map(|(_, entry)| entry.meaning.clone())
    }

    /// Resolves the names in `closure`, and returns those that it takes from around it.
    pub fn resolve_closure(&mut self, closure: &mut ExprClosure) -> Vec<Ident> {
        self.capturing.push((self.scope.len(), Vec::new()));
        self.scoped(|this| {
            for pattern in &mut closure.inputs {
                this.visit_irrefutable(pattern);
            }
            this.visit_expr_mut(&mut closure.body);
        });
        self.capturing.pop().expect("pushed above").1
    }

    /// An item that has come into scope after the closure `index`, and whose name is among `tokens`.
    pub fn item_since(&self, index: usize, tokens: TokenStream) -> Option<Ident> {
        let is_own =
            |entry: &&Entry| matches!(entry.meaning, Meaning::Closure(own) if own == index);
        let since = self.scope.iter().skip_while(|entry| !is_own(entry));
        let mut items = since.filter(|entry| matches!(entry.meaning, Meaning::Item)).peekable();
        let words = items.peek().map(|_| words(tokens))?;
        items.map(|item| item.name.clone()).find(|name| name == GLOB || words.contains(name))
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        visit(self);
        self.scope.truncate(outer);
    }

    fn visit_irrefutable(&mut self, pattern: &mut Pat) {
        self.is_irrefutable = true;
        self.visit_pat_mut(pattern);
        self.is_irrefutable = false;
    }

    /// Whether `binding` declares a variable, and so names no const or variant.
    fn declares(&self, binding: &PatIdent) -> bool {
        let is_shadowed =
            |entry: &Entry| entry.name == binding.ident && !matches!(entry.meaning, Meaning::Item);
        !is_capitalised(&binding.ident)
            || (self.is_irrefutable && self.alternatives.is_none())
            || binding.mutability.is_some()
            || binding.subpat.is_some()
            || self.scope.iter().any(is_shadowed)
    }

    fn bind(&mut self, binding: &mut PatIdent) {
        let name = binding.ident.clone();
        let earlier = &self.scope[self.alternatives.unwrap_or(self.scope.len())..];
        if let Some(Entry { meaning: Meaning::Local { name: same, .. }, .. }) =
            earlier.iter().find(|entry| entry.name == name)
        {
            if *same != name {
                binding.ident = same.clone();
            }
            return;
        }
        let is_captured = self.scope.iter().any(|entry| {
            matches!(entry.meaning, Meaning::Closure(index)
                if self.closures[index].free.iter().any(|free| free.unraw() == name.unraw()))
        });
        if is_captured {
            binding.ident = self.renamed(&name);
        }
        let is_mutable = binding.mutability.is_some();
        let meaning = Meaning::Local { name: binding.ident.clone(), is_mutable };
        self.scope.push(Entry { name, meaning });
    }
}

/// Stands for the names of a `use path::*`.
const GLOB: &str = "__any";

fn words(tokens: TokenStream) -> Vec<Ident> {
    let of_token = |token| match token {
        TokenTree::Ident(word) => vec![word],
        TokenTree::Group(group) => words(group.stream()),
        _ => Vec::new(),
    };
    vec_of(tokens.into_iter().flat_map(of_token))
}

/// The names that `item` declares.
fn declared(item: &Item) -> Vec<Ident> {
    fn imported(tree: &syn::UseTree) -> Vec<Ident> {
        match tree {
            syn::UseTree::Path(path) => imported(&path.tree),
            syn::UseTree::Name(last) => vec![last.ident.clone()],
            syn::UseTree::Rename(last) => vec![last.rename.clone()],
            syn::UseTree::Glob(glob) => vec![Ident::new(GLOB, glob.star_token.span)],
            syn::UseTree::Group(group) => vec_of(group.items.iter().flat_map(imported)),
        }
    }
    let name = match item {
        Item::Use(import) => return imported(&import.tree),
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Mod(item) => &item.ident,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return Vec::new(),
    };
    vec![name.clone()]
}

impl VisitMut for Resolver<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|this| {
            for statement in &block.stmts {
                let Stmt::Item(item) = statement else { continue };
                let names = declared(item).into_iter();
                this.scope.extend(names.map(|name| Entry { name, meaning: Meaning::Item }));
            }
            for mut statement in std::mem::take(&mut block.stmts) {
                if let Stmt::Local(local) = &statement
                    && let Some(statements) = this.definition(local)
                {
                    block.stmts.extend(statements);
                    continue;
                }
                this.visit_stmt_mut(&mut statement);
                block.stmts.push(statement);
            }
        });
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        if let Some(init) = &mut local.init {
            visit_mut::visit_local_init_mut(self, init);
        }
        match local.init.as_ref().is_some_and(|init| init.diverge.is_some()) {
            true => self.visit_pat_mut(&mut local.pat),
            false => self.visit_irrefutable(&mut local.pat),
        }
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        let outer = self.alternatives;
        if matches!(pattern, Pat::Or(_)) {
            self.alternatives = outer.or(Some(self.scope.len()));
        }
        visit_mut::visit_pat_mut(self, pattern);
        self.alternatives = outer;
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut PatIdent) {
        if self.declares(binding) {
            self.bind(binding);
        }
        visit_mut::visit_pat_ident_mut(self, binding);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        self.visit_pat_mut(&mut field.pat);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| visit_mut::visit_arm_mut(this, arm));
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(index) = self.closure_named(peel(expr).1) {
            *expr = Expr::Closure(self.copy(index, expr));
            return;
        }
        match expr {
            Expr::Path(_) => {
                let meaning = bare_name(expr).and_then(|name| self.meaning(name));
                if let Some(Meaning::Local { mut name, .. }) = meaning
                    && let Some(written) =
                        bare_name(expr).filter(|written| written.unraw() != name.unraw())
                {
                    name.set_span(name.span().located_at(written.span()));
                    *expr = parse_quote!(#name);
                }
            }
            Expr::Call(call) => {
                let function = &*call.func;
                match self.closure_named(function) {
                    // A call borrows the closure.
                    Some(index) => {
                        *call.func = Expr::Closure(self.copy(index, &parse_quote!(&#function)))
                    }
                    None => self.visit_expr_mut(&mut call.func),
                }
                for argument in &mut call.args {
                    self.visit_expr_mut(argument);
                }
                if let Expr::Closure(closure) = ungrouped(&call.func)
                    && closure.capture.is_none()
                {
                    *expr = self.called(closure, &vec_of(call.args.iter().cloned()));
                }
            }
            Expr::Closure(closure) => {
                if closure.capture.is_some() && self.moved_into(closure).is_empty() {
                    closure.capture = None;
                }
                self.resolve_closure(closure);
            }
            Expr::Let(test) => {
                self.visit_expr_mut(&mut test.expr);
                self.visit_pat_mut(&mut test.pat);
            }
            Expr::If(branch) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut branch.cond);
                    this.visit_block_mut(&mut branch.then_branch);
                });
                if let Some((_, rest)) = &mut branch.else_branch {
                    self.visit_expr_mut(rest);
                }
            }
            Expr::While(_) => self.scoped(|this| visit_mut::visit_expr_mut(this, expr)),
            Expr::ForLoop(each) => {
                self.visit_expr_mut(&mut each.expr);
                self.scoped(|this| {
                    this.visit_irrefutable(&mut each.pat);
                    this.visit_block_mut(&mut each.body);
                });
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    /// The only macros that are left for a kernel are assertions, which rustc just checks.
    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let mut has_closure = false;
        for word in words(call.tokens.clone()) {
            if let Some(Meaning::Closure(index)) = self.meaning(&word) {
                (self.closures[index].is_used, has_closure) = (true, true);
            }
        }
        if has_closure {
            call.tokens = TokenStream::new();
        } else if let Ok(mut arguments) =
            call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        {
            for argument in &mut arguments {
                self.visit_expr_mut(argument);
            }
            call.tokens = arguments.to_token_stream();
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
