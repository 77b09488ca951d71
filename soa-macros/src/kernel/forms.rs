//! How one parameter of a kernel appears in each of its entry points.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Index;

use super::parameters::{Parameter, Role};
use crate::handles::{Handle, Kind};
use crate::paths::{local, private};

#[derive(Default)]
pub struct Forms {
    pub binding: TokenStream,
    /// What the lifted function is given.
    pub passed: TokenStream,
    /// Its type in a `KernelHandle`.
    pub data: TokenStream,
    /// A statement that compiles only if the type is what its name suggests.
    pub check: TokenStream,
    pub host_parameter: TokenStream,
    pub host_argument: TokenStream,
    /// A statement that ends `run`.
    pub extension: TokenStream,
    pub device_parameter: TokenStream,
    pub device_argument: TokenStream,
}

impl Forms {
    /// `position` counts the parameters that have forms: all but the row index.
    pub fn new(position: usize, &Parameter { name, role, ty }: &Parameter<'_>) -> Option<Self> {
        let (soa, values, index) = (private(), local("values"), Index::from(position));
        let table = |binding: TokenStream, passed: TokenStream, writes: bool| {
            let (borrow, rows) = if writes {
                (quote!(&mut), quote!(HostRowsMut))
            } else {
                (quote!(&), quote!(HostRows))
            };
            Self {
                binding: quote!(#soa::#binding<#ty>),
                passed: quote!(#passed #values.#index),
                data: quote!(::std::vec::Vec<#ty>),
                host_parameter: quote!(#name: #borrow impl #soa::#rows<Record = #ty>),
                host_argument: quote!(#soa::host_table(#name)),
                device_parameter: quote!(#name: #borrow #soa::DeviceTable<#ty, impl #soa::Layout>),
                device_argument: quote!(#soa::device_table(#name)),
                ..Self::default()
            }
        };
        let accumulator = match role {
            Role::RowIndex => return None,
            Role::Row => return Some(table(quote!(Row), quote!(&), false)),
            Role::RowMut => return Some(table(quote!(RowMut), quote!(&mut), true)),
            Role::Handle(Handle { kind: Kind::Rows, .. }) => {
                return Some(table(quote!(Lookup), quote!(), false));
            }
            Role::Uniform => {
                return Some(Self {
                    data: quote!(#ty),
                    host_parameter: quote!(#name: #ty),
                    host_argument: quote!(#soa::uniform(&#name)),
                    device_parameter: quote!(#name: #ty),
                    device_argument: quote!(#soa::uniform(&#name)),
                    ..table(quote!(Uniform), quote!(), false)
                });
            }
            Role::Handle(accumulator) => accumulator,
        };

        let (scatter, appended) =
            (table(quote!(Scattering), quote!(&mut), true), local("appended"));
        let forms = match accumulator.kind {
            Kind::Append => Self {
                binding: quote!(#soa::Appending<#ty>),
                host_parameter: quote!(#name: &mut #soa::Table<#ty, impl #soa::Layout>),
                extension: quote!(unsafe { #soa::extend(#name, &#appended, #position) }?;),
                device_parameter: quote!(#name: &mut #soa::DeviceList<#ty, impl #soa::Layout>),
                device_argument: quote!(#soa::device_list(#name)),
                ..scatter
            },
            Kind::Reduction | Kind::Histogram => {
                let (kind, element) = (accumulator.name, accumulator.element.iter());
                let total = quote!(#soa::#kind #(<#element>)*);
                Self {
                    binding: total.clone(),
                    host_parameter: quote!(#name: &mut #total),
                    host_argument: quote!(#soa::host_total(#name)),
                    device_parameter: quote!(#name: &mut #soa::DeviceTotal<#total>),
                    device_argument: quote!(#soa::device_total(#name)),
                    data: total,
                    ..scatter
                }
            }
            Kind::Rows | Kind::Scatter => scatter,
        };
        let (written, binding) = (accumulator.ty, &forms.binding);
        Some(Self {
            check: quote_spanned!(accumulator.name.span()=> #soa::must_be_accumulator::<#written, #binding>();),
            ..forms
        })
    }
}
