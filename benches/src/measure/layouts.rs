//! The layouts that are compared.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use soa_core::{AnyLayout, Grouped, Schema};

/// Those that need no attributes.
pub(crate) static USUAL: LazyLock<[AnyLayout; 4]> = LazyLock::new(|| {
    let blocks = |rows| AnyLayout::Aosoa(NonZeroUsize::new(rows).expect("it is not 0"));
    [AnyLayout::Aos, AnyLayout::Soa, blocks(8), blocks(32)]
});

/// `named`, unless there are none: then the usual ones and `grouped`.
pub(crate) fn named_or_all(named: &[AnyLayout]) -> Vec<AnyLayout> {
    match named {
        [] => [&USUAL[..], &[AnyLayout::Grouped(Grouped::default())]].concat(),
        _ => named.to_vec(),
    }
}

/// A layout for all tables of a kernel, or for those of one record, with the others as AoS.
#[derive(Clone)]
pub(crate) struct Entrant {
    pub name: String,
    pub layout: AnyLayout,
    pub only: Option<&'static Schema>,
}

impl Entrant {
    pub(crate) fn all(layouts: &[AnyLayout]) -> Vec<Self> {
        let entrant = |layout: &AnyLayout| Self {
            name: layout.to_string(),
            layout: layout.clone(),
            only: None,
        };
        layouts.iter().map(entrant).collect()
    }

    pub(super) fn layout_of(&self, record: &Schema) -> AnyLayout {
        if self.only.is_none_or(|only| only == record) {
            self.layout.clone()
        } else {
            AnyLayout::Aos
        }
    }
}
