//! Fills in the templates of `catalogue`.

use rand::seq::IndexedRandom;

use super::catalogue::templates;
use super::choices::admits;
use super::closures::Item;
use super::places::Use;
use super::{Access, Generator};
use crate::forms::Form;
use crate::tree::{Kind, Node};
use crate::types::{Bindings, Ty, split};

/// The type of a template's value, and its text.
fn sides(template: &'static str) -> (Ty, &'static str) {
    let (ty, text) = template.split_once(" = ").expect("a template starts with its type");
    (Ty::parse(ty), text)
}

/// `bindings` with what makes `pattern` into `ty`, if anything does.
fn matched(pattern: &Ty, ty: &Ty, mut bindings: Bindings) -> Option<Bindings> {
    let is_admitted =
        |(variable, ty): &(Ty, Ty)| variable.variable().is_some_and(|letter| admits(letter, ty));
    (pattern.matches(ty, &mut bindings) && bindings.iter().all(is_admitted)).then_some(bindings)
}

impl Generator {
    /// A `ty` from a template of one of the program's forms.
    pub(super) fn templated(&mut self, ty: &Ty) -> Option<Node> {
        let mut found = Vec::new();
        for &form in &self.forms {
            let fitting = templates(form).iter().map(|template| sides(template)).filter_map(
                |(pattern, text)| {
                    let varies = ["«|", "«mut", "«iter", "match", "&", "if let"]
                        .iter()
                        .any(|mark| text.contains(mark));
                    let bindings = matched(&pattern, ty, Bindings::new())?;
                    (!varies || !self.scope.is_constant).then_some((text, bindings))
                },
            );
            found.push((form, Vec::from_iter(fitting)));
        }
        found.retain(|(_, fitting)| !fitting.is_empty());
        let (form, fitting) = (!found.is_empty()).then(|| self.one_of(&found))?;
        let (text, bindings) = self.one_of(&fitting);
        Some(self.filled(Kind::Expression(ty.clone()), text, bindings)?.showing(form))
    }

    /// Any template of `form`, as a statement that keeps its value.
    pub(super) fn templated_statement(&mut self, form: Form) -> Option<Node> {
        let template = templates(form).choose(&mut self.rng)?;
        let ((pattern, text), mut bindings) = (sides(template), Bindings::new());
        if pattern == Ty::Tuple(Vec::new()) {
            return Some(statement!("§;", self.filled(Kind::Part, text, bindings)?).showing(form));
        }
        let (ty, name) = (self.instance(&pattern, &mut bindings), self.name());
        let value = self.filled(Kind::Expression(ty.clone()), text, bindings)?;
        self.declare(&name, &ty, Access::Mutable);
        Some(statement!("let mut {name} = §;", value.showing(form)))
    }

    fn filled(
        &mut self,
        kind: Kind,
        template: &'static str,
        mut bindings: Bindings,
    ) -> Option<Node> {
        let mark = if template.starts_with("matches!") { '¶' } else { '§' };
        self.scoped(|this| {
            let (mut text, mut children) = (String::new(), Vec::new());
            for (at, piece) in template.split(['«', '»']).enumerate() {
                if at % 2 == 1 {
                    children.push(this.hole(piece, &mut bindings)?);
                    text.push(mark);
                    continue;
                }
                let mut pieces = piece.split('$');
                text.extend(pieces.next());
                for (letter, rest) in pieces.map(|piece| piece.split_at(1)) {
                    text += &format!("{}{rest}", this.instance(&Ty::parse(letter), &mut bindings));
                }
            }
            Some(Node::new(kind, text, children))
        })
    }

    fn hole(&mut self, hole: &'static str, bindings: &mut Bindings) -> Option<Node> {
        if let Some((inputs, output)) =
            hole.strip_prefix('|').and_then(|rest| rest.split_once("| "))
        {
            let items = Vec::from_iter(split(inputs, ',').into_iter().map(|input| {
                let ty = self.instance(&Ty::parse(input.trim_start_matches('&')), bindings);
                input.matches('&').fold(Item::One(ty, Access::Fixed), |item, _| item.borrowed())
            }));
            let output = self.instance(&Ty::parse(output), bindings);
            return Some(self.held_closure(&items, &output));
        }
        let words = ["mut ", "iter ", "any ", "divisor ", "index "];
        let word = words.into_iter().find(|word| hole.starts_with(word)).unwrap_or_default();
        let pattern = Ty::parse(&hole[word.len()..]);
        if word == "mut " {
            let fits = |ty: &Ty| matched(&pattern, ty, bindings.clone());
            let ((place, owner), ty) = self.some_place(Use::Write, |ty| fits(ty).is_some())?;
            *bindings = fits(&ty)?;
            self.borrow(&owner, false);
            return Some(place);
        }
        Some(match (word, self.instance(&pattern, bindings)) {
            ("index ", Ty::Size(len)) => self.index(len),
            ("", ty @ Ty::List(_)) => {
                let ((list, owner), _) = self.some_list(Use::Read, |list| *list == ty)?;
                self.borrow(&owner, false);
                list
            }
            ("iter ", ty) => self.values(&ty)?,
            ("any ", ty) => self.operand(&ty),
            ("divisor ", ty) => self.divisor(&ty),
            (_, ty) => self.expression(&ty),
        })
    }
}
