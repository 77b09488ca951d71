use soa_core::prelude::*;

#[derive(Clone, Copy, Default, Record)]
struct Hit {
    x: f32,
}

fn view() -> View<'static, Hit> {
    let hits = Table::new();
    hits.view(..)
}

fn field() -> &'static mut f32 {
    let mut hits = Table::<Hit>::new();
    hits.iter_mut().next().unwrap().x
}

fn shared_beyond_the_borrow<'a>(hits: &ViewMut<'a, Hit>) -> View<'a, Hit> {
    hits.as_view()
}

fn main() {}
