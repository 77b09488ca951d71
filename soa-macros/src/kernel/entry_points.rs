//! A kernel's `::run`, `::launch` and `::kernel`, and the `Definition` behind them.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Index, ItemFn};

use super::parameters::{Parameter, Role};
use crate::paths::{generic_names, local, private};

pub fn emit(function: &ItemFn, parameters: &[Parameter<'_>]) -> TokenStream {
    let soa = private();
    let (visibility, name, generics) = (&function.vis, &function.sig.ident, &function.sig.generics);
    let (declared, used, bounds) = generics.split_for_impl();
    let turbofish = used.as_turbofish();
    let type_parameters = generics.type_params().map(|parameter| &parameter.ident);
    let generic_arguments = generic_names(generics);

    let label = name.unraw().to_string();
    let labels = parameters.iter().map(|parameter| parameter.name.unraw().to_string());
    let forms: Vec<_> = parameters
        .iter()
        .enumerate()
        .map(|(index, parameter)| Forms::new(index, parameter))
        .collect();
    let each = |form: fn(&Forms) -> &TokenStream| {
        let forms = forms.iter().map(form);
        quote!(#(#forms,)*)
    };
    let (bindings, passed, data) = (each(|f| &f.binding), each(|f| &f.passed), each(|f| &f.data));
    let (host_parameters, host_arguments) =
        (each(|f| &f.host_parameter), each(|f| &f.host_argument));
    let (device_parameters, device_arguments) =
        (each(|f| &f.device_parameter), each(|f| &f.device_argument));

    let (cx, values) = (local("cx"), local("values"));
    let device = syn::Ident::new("device", proc_macro2::Span::mixed_site());
    let run_doc = format!(
        "Runs [`{label}()`] on every row, in place on the host, with SIMD and threads.\n\n\
         # Errors\n\nIf the per-row tables differ in length, or a row faults."
    );
    let launch_doc = format!(
        "Starts [`{label}()`] on a device, and does not wait for it.\n\n\
         # Errors\n\nIf the arguments do not go together, or the device cannot run the kernel. \
         A row's fault comes from the next `sync` or `download`."
    );
    quote! {
        struct __Definition #declared (::core::marker::PhantomData<(#(#type_parameters,)*)>) #bounds;

        impl #declared #soa::Definition for __Definition #used #bounds {
            const NAME: &'static ::core::primitive::str = #label;
            const PARAMETERS: &'static [&'static ::core::primitive::str] = &[#(#labels),*];
            type Bindings = (#bindings);

            #[inline(always)]
            fn call<__D: #soa::Domain>(
                #cx: &__D,
                #values: &mut <Self::Bindings as #soa::Bindings>::Values<__D>,
            ) {
                #name::__soa_lifted::<#(#generic_arguments,)* __D>(#cx, #passed);
            }
        }

        const _: () = {
            // A constant of the user's would turn the parameter into a pattern. A function does not.
            fn #device() {}

            impl #name {
                #[doc = #run_doc]
                #visibility fn run #declared (#host_parameters) -> ::core::result::Result<(), #soa::Error> #bounds {
                    unsafe { #soa::run(Self::kernel #turbofish (), &[#host_arguments]) }
                }

                #[doc = #launch_doc]
                #visibility fn launch #declared (#device: &#soa::Device, #device_parameters)
                    -> ::core::result::Result<(), #soa::Error> #bounds
                {
                    unsafe { #soa::launch(Self::kernel #turbofish (), #device, &[#device_arguments]) }
                }

                /// The kernel as a value, for benchmarks.
                #[inline(never)] // Keeps the SIMD code in this crate, and out of each that calls it.
                #visibility fn kernel #declared () -> #soa::KernelHandle<(#data)> #bounds {
                    #soa::handle::<__Definition #used, _>()
                }
            }
        };
    }
}

/// How one parameter appears in each place.
struct Forms {
    binding: TokenStream,
    passed: TokenStream,
    data: TokenStream,
    host_parameter: TokenStream,
    host_argument: TokenStream,
    device_parameter: TokenStream,
    device_argument: TokenStream,
}

impl Forms {
    fn new(index: usize, &Parameter { name, role, ty }: &Parameter<'_>) -> Self {
        let (soa, values, index) = (private(), local("values"), Index::from(index));
        let (binding, passed) = match role {
            Role::Row => (quote!(Row), quote!(&#values.#index)),
            Role::RowMut => (quote!(RowMut), quote!(&mut #values.#index)),
            Role::Lookup => (quote!(Lookup), quote!(#values.#index)),
            Role::Uniform => (quote!(Uniform), quote!(#values.#index)),
        };
        let binding = quote!(#soa::#binding<#ty>);
        if role == Role::Uniform {
            let (parameter, argument) = (quote!(#name: #ty), quote!(#soa::uniform(&#name)));
            return Self {
                binding,
                passed,
                data: quote!(#ty),
                host_parameter: parameter.clone(),
                host_argument: argument.clone(),
                device_parameter: parameter,
                device_argument: argument,
            };
        }
        let (borrow, rows) = match role {
            Role::RowMut => (quote!(&mut), quote!(HostRowsMut)),
            _ => (quote!(&), quote!(HostRows)),
        };
        Self {
            binding,
            passed,
            data: quote!(::std::vec::Vec<#ty>),
            host_parameter: quote!(#name: #borrow impl #soa::#rows<Record = #ty>),
            host_argument: quote!(#soa::host_table(#name)),
            device_parameter: quote!(#name: #borrow #soa::DeviceTable<#ty, impl #soa::Layout>),
            device_argument: quote!(#soa::device_table(#name)),
        }
    }
}
