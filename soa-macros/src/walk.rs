//! syn's walks over a syntax tree, compiled once for all visitors.
//!
//! Each type that implements a trait of syn's gets its own copy of some hundred functions, and every
//! user has to build those. The traits here have the same methods, but only those that some visitor
//! replaces, and the walk calls them through `dyn`.

/// A trait like syn's of the same name, and for each method a function that visits the node's children.
/// The `others` are nodes at which a walk may start, and which no visitor replaces.
macro_rules! walk {
    ($module:ident::$trait:ident $(<$lifetime:lifetime>)?;
     methods: $($method:ident($node:ty)),*;
     $(leaves: $leaf:ident($tokens:ty);)?
     others: $($other:ident($start:ty)),*;) => {
        pub mod $module {
            pub trait $trait: AsDyn {
                $(fn $method(&mut self, node: $node) {
                    $method(self.as_dyn(), node);
                })*

                $(fn $leaf(&mut self, _: $tokens) {})?
            }

            pub trait AsDyn {
                fn as_dyn(&mut self) -> &mut dyn $trait;
            }

            impl<V: $trait> AsDyn for V {
                fn as_dyn(&mut self) -> &mut dyn $trait {
                    self
                }
            }

            struct Shared<'a>(&'a mut dyn $trait);

            impl syn::$module::$trait $(<$lifetime>)? for Shared<'_> {
                $(fn $method(&mut self, node: $node) {
                    self.0.$method(node);
                })*

                $(fn $leaf(&mut self, node: $tokens) {
                    self.0.$leaf(node);
                })?
            }

            $(pub fn $method(visitor: &mut dyn $trait, node: $node) {
                syn::$module::$method(&mut Shared(visitor), node);
            })*

            $(pub fn $other(visitor: &mut dyn $trait, node: $start) {
                syn::$module::$other(&mut Shared(visitor), node);
            })*
        }
    };
}

walk! {
    visit::Visit<'_>;
    methods:
        visit_attribute(&syn::Attribute),
        visit_expr(&syn::Expr),
        visit_item(&syn::Item),
        visit_macro(&syn::Macro),
        visit_pat(&syn::Pat),
        visit_pat_ident(&syn::PatIdent);
    others:
        visit_block(&syn::Block),
        visit_derive_input(&syn::DeriveInput),
        visit_signature(&syn::Signature);
}

walk! {
    visit_mut::VisitMut;
    methods:
        visit_arm_mut(&mut syn::Arm),
        visit_block_mut(&mut syn::Block),
        visit_expr_block_mut(&mut syn::ExprBlock),
        visit_expr_break_mut(&mut syn::ExprBreak),
        visit_expr_closure_mut(&mut syn::ExprClosure),
        visit_expr_continue_mut(&mut syn::ExprContinue),
        visit_expr_for_loop_mut(&mut syn::ExprForLoop),
        visit_expr_loop_mut(&mut syn::ExprLoop),
        visit_expr_mut(&mut syn::Expr),
        visit_expr_path_mut(&mut syn::ExprPath),
        visit_expr_repeat_mut(&mut syn::ExprRepeat),
        visit_expr_while_mut(&mut syn::ExprWhile),
        visit_field_pat_mut(&mut syn::FieldPat),
        visit_field_value_mut(&mut syn::FieldValue),
        visit_generic_argument_mut(&mut syn::GenericArgument),
        visit_item_mut(&mut syn::Item),
        visit_local_mut(&mut syn::Local),
        visit_macro_mut(&mut syn::Macro),
        visit_pat_ident_mut(&mut syn::PatIdent),
        visit_pat_mut(&mut syn::Pat),
        visit_path_mut(&mut syn::Path),
        visit_stmt_mut(&mut syn::Stmt),
        visit_type_mut(&mut syn::Type);
    leaves: visit_token_stream_mut(&mut proc_macro2::TokenStream);
    others:
        visit_derive_input_mut(&mut syn::DeriveInput),
        visit_expr_group_mut(&mut syn::ExprGroup),
        visit_fn_arg_mut(&mut syn::FnArg),
        visit_generics_mut(&mut syn::Generics),
        visit_impl_item_fn_mut(&mut syn::ImplItemFn),
        visit_local_init_mut(&mut syn::LocalInit),
        visit_return_type_mut(&mut syn::ReturnType);
}
