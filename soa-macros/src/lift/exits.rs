//! `return`, `break` and `continue`.
//!
//! An exit hands the live rows to the scope that it names. Other rows may still be waiting for the
//! other arm of an `if`, so it really jumps only to the end of the innermost frame.

use proc_macro2::{Ident, TokenStream};
use syn::{Block, Expr, Label, Lifetime};

use super::Lifter;
use crate::paths::local;

#[derive(Clone, Copy, PartialEq)]
pub enum FrameKind {
    /// What `return` leaves.
    Function,
    /// What `break` leaves. A `Round` is directly inside.
    Loop,
    /// What `continue` leaves.
    Round,
    /// A block with a label.
    Block,
    /// An arm of a varying `if`.
    Arm,
}

pub struct Frame {
    kind: FrameKind,
    user_label: Option<Lifetime>,
    /// The label of the Rust block that the frame's code is in.
    pub label: Lifetime,
    /// The variable for the rows that have left, and that for the value they left with.
    pub scope: Ident,
    pub result: Ident,
    /// Whether an exit names this frame, and whether one does so with a value.
    pub targeted: bool,
    pub has_result: bool,
    /// Whether an exit passes through it.
    pub crossed: bool,
    /// Whether code in it jumps to its end.
    jumped: bool,
    /// The label of a block around its value, if code in it gives up.
    given_up: Option<Lifetime>,
    /// Whether rows that are live outside it may be off inside it, and come back.
    masks: bool,
}

impl Lifter<'_> {
    pub(super) fn in_frame<T>(
        &mut self,
        kind: FrameKind,
        label: Option<&Label>,
        lift: impl FnOnce(&mut Self) -> T,
    ) -> (Frame, T) {
        let name = self.fresh("frame");
        let frame = Frame {
            kind,
            user_label: label.map(|label| label.name.clone()),
            label: Lifetime::new(&format!("'{name}"), name.span()),
            scope: self.fresh("scope"),
            result: self.fresh("result"),
            targeted: false,
            has_result: false,
            crossed: false,
            jumped: false,
            given_up: None,
            masks: true,
        };
        self.frames.push(frame);
        let lifted = self.scoped(lift);
        (self.frames.pop().expect("pushed above"), lifted)
    }

    /// Notes that the innermost frame runs with all rows that are live outside it.
    pub(super) fn frame_masks_nothing(&mut self) {
        if let Some(frame) = self.frames.last_mut() {
            frame.masks = false;
        }
    }

    /// The number of masks around the code being lifted.
    pub(super) fn depth(&self) -> usize {
        self.frames.iter().filter(|frame| frame.masks).count()
    }

    /// Skips the rest of the innermost frame.
    pub(super) fn jump(&mut self) -> TokenStream {
        let Some(frame) = self.frames.last_mut() else { return TokenStream::new() };
        frame.jumped = true;
        let label = &frame.label;
        quote!(break #label)
    }

    /// Skips the rest of the innermost frame, once all live rows have faulted.
    pub(super) fn give_up(&mut self) -> TokenStream {
        let (soa, cx) = (&self.soa, &self.cx);
        match self.frames.last_mut() {
            // Unlike a jump, this costs the frame's value no variable.
            Some(frame) if matches!(frame.kind, FrameKind::Function | FrameKind::Block) => {
                let label = Lifetime::new(&format!("{}_value", frame.label), frame.label.span());
                let label = &*frame.given_up.insert(label);
                quote!(break #label (#soa::unassigned(#cx)))
            }
            _ => self.jump(),
        }
    }

    pub(super) fn exit(&mut self, exit: &Expr) -> TokenStream {
        let (kind, label, value) = match exit {
            Expr::Break(exit) => (FrameKind::Loop, exit.label.as_ref(), exit.expr.as_deref()),
            Expr::Continue(exit) => (FrameKind::Round, exit.label.as_ref(), None),
            Expr::Return(exit) => (FrameKind::Function, None, exit.expr.as_deref()),
            _ => unreachable!("called for exits only"),
        };
        let value = value.map(|value| self.kept_value(value));
        let target = self.frames.iter().rposition(|frame| match label {
            Some(label) => {
                frame.user_label.as_ref() == Some(label)
                    && (frame.kind == kind
                        || (kind, frame.kind) == (FrameKind::Loop, FrameKind::Block))
            }
            None => frame.kind == kind,
        });
        // rustc reports a stray exit in the plain function.
        let Some(target) = target else { return self.jump() };
        self.frames[target + 1..].iter_mut().for_each(|frame| frame.crossed = true);
        let jump = self.jump();
        let (soa, cx, frame) = (&self.soa, &self.cx, &mut self.frames[target]);
        frame.targeted = true;
        frame.has_result |= value.is_some();
        let (scope, result) = (&frame.scope, &frame.result);
        let name = local("value");
        let keep =
            value.map(|value| quote!(let #name = #value; #soa::assign(#cx, &mut #result, #name);));
        quote!({ #keep #soa::Domain::exit(#cx, &mut #scope); #jump })
    }

    /// `body`, in a scope that the exits of `frame` lead to the end of. Its value has the type `ty`.
    pub(super) fn scope_with_result(
        &mut self,
        frame: &Frame,
        body: &TokenStream,
        ty: &TokenStream,
    ) -> TokenStream {
        let body =
            frame.given_up.as_ref().map_or(body.clone(), |label| quote!((#label: { #body })));
        if !frame.targeted && !frame.jumped {
            return body;
        }
        let (value, leave) = (local("value"), self.leave_if_all_left(frame.crossed));
        let (soa, cx, Frame { label, scope, result, crossed, .. }) = (&self.soa, &self.cx, frame);
        quote!({
            let mut #result: #ty = #soa::unassigned(#cx);
            let mut #scope = #soa::Domain::open(#cx);
            #label: {
                let #value = #body;
                #soa::assign(#cx, &mut #result, #value);
            }
            #soa::Domain::close(#cx, #scope, #crossed);
            #leave
            #soa::read(#cx, #result)
        })
    }

    pub(super) fn labelled_block(&mut self, label: &Label, block: &Block) -> TokenStream {
        let (frame, body) =
            self.in_frame(FrameKind::Block, Some(label), |this| this.block(&block.stmts));
        self.scope_with_result(&frame, &body, &quote!(_))
    }

    /// What follows a construct that rows may have left from.
    pub(super) fn leave_if_all_left(&mut self, crossed: bool) -> Option<TokenStream> {
        let jump = crossed.then(|| self.jump())?;
        let (soa, cx) = (&self.soa, &self.cx);
        Some(quote!(if #soa::Domain::all_left(#cx) { #jump; }))
    }
}
