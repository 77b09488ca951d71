//! The rewriting that comes before a body is analysed.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, Stmt};

use super::matches::open_matches;
use super::self_name;
use crate::type_names::bare;

/// Gives `self` the name that it has in a twin, and opens `matches!`, so that all can see into it.
pub fn prepare(mut stmt: Stmt) -> Stmt {
    struct Prepare;
    impl VisitMut for Prepare {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            if let Expr::Macro(call) = expr
                && let Some(choice) = open_matches(&call.mac)
            {
                *expr = choice;
            }
            match expr {
                Expr::Path(path) if path.path.is_ident("self") => path.path = self_name().into(),
                // `<$ty>::max` is how a macro has to write `f32::max`.
                Expr::Path(syn::ExprPath { qself, path, .. })
                    if let Some(syn::QSelf { ty, position: 0, .. }) = &*qself
                        && let syn::Type::Path(owner) = bare(ty)
                        && owner.qself.is_none()
                        && owner
                            .path
                            .segments
                            .iter()
                            .all(|segment| segment.arguments.is_none()) =>
                {
                    let (owner, rest) = (&owner.path, &path.segments);
                    *path = syn::parse_quote!(#owner::#rest);
                    *qself = None;
                }
                _ => visit_mut::visit_expr_mut(self, expr),
            }
        }

        fn visit_item_mut(&mut self, _: &mut Item) {}
    }
    Prepare.visit_stmt_mut(&mut stmt);
    stmt
}
