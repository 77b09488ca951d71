//! The methods and operators of each form, as templates: `type = text`. The type `()` makes a statement.
//!
//! `choices::admits` says what each variable of a type can stand for.
//!
//! | in the text | is |
//! |---|---|
//! | `«A»` | an expression of that type |
//! | `«any A»` | the same, where Rust infers the type, so that a literal needs no suffix |
//! | `«mut A»` | a place that can be changed |
//! | `«divisor I»`, `«index N»` | an integer that is seldom 0, and one that is seldom `N` or more |
//! | `«\|A, &B\| bool»` | a closure |
//! | `«iter A»` | an iterator |
//! | `$A` | the type itself |

mod numbers;
mod operators;
mod options;
mod vectors;

use crate::forms::Form;

pub fn templates(form: Form) -> &'static [&'static str] {
    match form {
        Form::Options => options::OPTIONS,
        Form::Variants => options::VARIANTS,
        Form::Consumers => options::CONSUMERS,
        Form::Lists => options::LISTS,
        Form::Methods => numbers::METHODS,
        Form::Ordering => numbers::ORDERING,
        Form::Checked => numbers::CHECKED,
        Form::Halves => numbers::HALVES,
        Form::Operators => operators::OPERATORS,
        Form::Comparisons => operators::COMPARISONS,
        Form::Wrapping => operators::WRAPPING,
        Form::Bitflags => operators::BITFLAGS,
        Form::Linalg => vectors::LINALG,
        Form::Foreign => vectors::FOREIGN,
        Form::StoredAs => vectors::STORED_AS,
        Form::LargeArrays => &["i32 = SQUARES[«index 100»]"],
        _ => &[],
    }
}
