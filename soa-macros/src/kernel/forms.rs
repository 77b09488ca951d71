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
    /// A statement that starts `run`.
    pub host_setup: TokenStream,
    pub host_argument: TokenStream,
    /// `||` and a test of whether `run` must count what each row appends.
    pub is_jagged: TokenStream,
    /// A statement that ends `run`.
    pub extension: TokenStream,
    pub device_parameter: TokenStream,
    /// A statement that starts `launch`.
    pub device_setup: TokenStream,
    pub device_argument: TokenStream,
    /// What `launch` passes in place of an argument, for a list that it appends to.
    pub device_output: TokenStream,
}

impl Forms {
    /// The offsets of a list, which the library takes as a parameter of their own, before its items.
    pub fn offsets(position: usize) -> Self {
        let (soa, offsets) = (private(), local(&format!("table{position}")));
        Self {
            binding: quote!(#soa::Row<#soa::Offsets>),
            host_argument: quote!(#offsets),
            device_argument: quote!(#offsets),
            ..Self::default()
        }
    }

    /// `position` counts the library's parameters, among which the row index is not.
    pub fn new(position: usize, &Parameter { name, role, ty }: &Parameter<'_>) -> Option<Self> {
        let (soa, values, index) = (private(), local("values"), Index::from(position));
        let table = |binding: TokenStream, passed: TokenStream, writes: bool| {
            let (borrow, rows, length) = if writes {
                (quote!(&mut), quote!(HostRowsMut), quote!(Writable))
            } else {
                (quote!(&), quote!(HostRows), quote!(Readable))
            };
            Self {
                binding: quote!(#soa::#binding<#ty>),
                passed: quote!(#passed #values.#index),
                data: quote!(::std::vec::Vec<#ty>),
                host_parameter: quote!(#name: #borrow impl #soa::#rows<Record = #ty>),
                host_argument: quote!(#soa::host_table(#name)),
                device_parameter: quote!(#name: #borrow #soa::DeviceTable<#ty, impl #soa::Layout, impl #soa::#length>),
                device_argument: quote!(#soa::device_table(#name)),
                ..Self::default()
            }
        };
        let accumulator = match role {
            Role::RowIndex => return None,
            Role::Row => return Some(table(quote!(Row), quote!(&), false)),
            Role::RowMut => return Some(table(quote!(RowMut), quote!(&mut), true)),
            Role::List(is_mutable) => {
                let [offsets, items] =
                    [position - 1, position].map(|nth| local(&format!("table{nth}")));
                let (cx, before) = (local("cx"), Index::from(position - 1));
                let borrow = if is_mutable { quote!(&mut) } else { quote!(&) };
                return Some(Self {
                    binding: quote!(#soa::Items<#ty, #is_mutable>),
                    passed: quote!(#values.#index.list(#cx, &#values.#before)),
                    data: quote!(::std::vec::Vec<::std::vec::Vec<#ty>>),
                    host_parameter: quote!(#name: #borrow impl #soa::HostLists<Record = #ty>),
                    host_setup: quote!(let [#offsets, #items] = #soa::HostLists::tables(&*#name);),
                    host_argument: quote!(#items),
                    device_parameter: quote!(#name: #borrow impl #soa::UploadedLists<Record = #ty>),
                    device_setup: quote!(let [#offsets, #items] = #soa::UploadedLists::tables(&*#name)?;),
                    device_argument: quote!(#items),
                    ..Self::default()
                });
            }
            Role::Handle(Handle { kind: Kind::Rows, .. }) => {
                return Some(table(quote!(Lookup), quote!(), false));
            }
            Role::Uniform => {
                return Some(Self {
                    data: quote!(#ty),
                    host_parameter: quote!(#name: #ty),
                    host_argument: quote!(#soa::uniform(&#soa::Stored::new(&#name))),
                    device_parameter: quote!(#name: #ty),
                    device_argument: quote!(#soa::uniform(&#soa::Stored::new(&#name))),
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
                host_parameter: quote!(#name: &mut impl #soa::HostOutput<Record = #ty>),
                host_argument: quote!(#soa::HostOutput::items(&*#name)),
                is_jagged: quote!(|| #soa::HostOutput::is_jagged(&*#name)),
                extension: quote!(unsafe { #soa::HostOutput::receive(#name, &#appended, #position) }?;),
                device_parameter: quote!(#name: &mut impl #soa::DeviceOutput<Record = #ty>),
                device_argument: TokenStream::new(),
                device_output: quote!(#soa::DeviceOutput::output(#name)),
                ..scatter
            },
            Kind::Reduction | Kind::Histogram if accumulator.is_read => {
                let total = accumulator.total();
                Self {
                    binding: quote!(#soa::Reading<#total>),
                    passed: quote!(&#values.#index),
                    host_parameter: quote!(#name: &#total),
                    host_argument: quote!(#soa::host_total_to_read(#name)),
                    device_parameter: quote!(#name: &#soa::DeviceTotal<#total>),
                    device_argument: quote!(#soa::device_total(#name)),
                    data: total,
                    ..Self::default()
                }
            }
            Kind::Reduction | Kind::Histogram => {
                let total = accumulator.total();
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
            Kind::Scatter if let Some(operation) = accumulator.mode => {
                Self { binding: quote!(#soa::Combining<#ty, #operation>), ..scatter }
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
