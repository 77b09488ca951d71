//! A choice for a pipeline, as Rust to paste.

use soa_core::AnyLayout;
use soa_core::workload::Workload;

use crate::choice::{Choice, Place, TableLayout, named};

/// The statement that makes its `Context`.
pub(crate) fn as_context(workload: &Workload, choice: &Choice) -> String {
    let mut text = format!("let cx = Context::new(&device, {})", of_name(&choice.default));
    for (Place { table, step }, layout, _) in choice.exceptions_in(workload) {
        let layout = expression(layout);
        text += &match step {
            Some(step) => format!("\n    .with_conversion({table:?}, {step:?}, {layout})"),
            None => format!("\n    .with_layout({table:?}, {layout})"),
        };
    }
    text + ";\n"
}

fn expression(layout: &TableLayout) -> String {
    let groups = match layout {
        TableLayout::Named(layout) => return of_name(layout),
        TableLayout::Groups(groups) => named(groups),
    };
    let lines = groups.map(|(name, paths)| format!("        ({name:?}, &{paths:?}),\n"));
    format!("AnyLayout::Grouped(Grouped::of_fields(&[\n{}    ]))", String::from_iter(lines))
}

fn of_name(layout: &AnyLayout) -> String {
    match layout {
        AnyLayout::Aos => "AnyLayout::Aos".into(),
        AnyLayout::Soa => "AnyLayout::Soa".into(),
        other => format!("\"{other}\".parse()?"),
    }
}

#[cfg(test)]
mod tests {
    use soa_core::workload::{Context, Workload};
    use soa_core::{AnyLayout, Device, DeviceTable, Error, Grouped, Record};

    use crate::choice::Choice;

    #[derive(Clone, Copy, Record)]
    struct Hit {
        x: f32,
        y: f32,
        time: f32,
        module: u32,
    }

    /// Runs the statement, and gives its text.
    macro_rules! compiled {
        ($text:ident, $($statement:tt)*) => {
            $($statement)*
            let $text = stringify!($($statement)*);
        };
    }

    #[test]
    fn what_is_printed_compiles_and_gives_the_layouts_of_the_choice() -> Result<(), Error> {
        let device = Device::open("cpu")?;
        compiled! { text,
            let cx = Context::new(&device, AnyLayout::Soa)
                .with_layout("copies", "aosoa8".parse()?)
                .with_conversion("copies", "fit", AnyLayout::Aos)
                .with_layout("hits", AnyLayout::Grouped(Grouped::of_fields(&[
                    ("hot1", &["x", "y"]),
                    ("hot2", &["time"]),
                ])));
        }
        let copy = |cx: &Context, hits: &DeviceTable<Hit, AnyLayout>| {
            cx.named("copies", hits.try_clone()?).map(drop)
        };
        let generate = |_, _: &mut _| (Vec::<Hit>::new(),);
        let workload = Workload::pipeline("copy", copy, &["hits"], generate, |_, _| Ok(()));
        let choice: Choice =
            "soa+hits=grouped/x:y/time+copies=aosoa8+copies@fit=aos".parse().unwrap();

        let tokens = |text: &str| text.replace(char::is_whitespace, "");
        assert_eq!(tokens(&super::as_context(&workload, &choice)), tokens(text));
        for table in ["hits", "copies", "any other"] {
            assert_eq!(cx.layout(table), *choice.layouts(&workload)?.of(table));
        }
        Ok(())
    }
}
