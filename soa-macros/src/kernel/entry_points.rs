//! A kernel's `::run`, `::launch` and `::kernel`, and the `Definition` behind them.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ItemFn;
use syn::ext::IdentExt;

use super::forms::Forms;
use super::opaque::Opaques;
use super::parameters::{Parameter, Role};
use crate::paths::{generic_names, local, private};

pub fn emit(function: &ItemFn, parameters: &[Parameter<'_>]) -> TokenStream {
    let soa = private();
    let (visibility, name, generics) = (&function.vis, &function.sig.ident, &function.sig.generics);
    let (declared, used, bounds) = generics.split_for_impl();
    let turbofish = used.as_turbofish();
    let type_parameters = generics.type_params().map(|parameter| &parameter.ident);
    let (names, opaques) = (generic_names(generics), Opaques::of(generics));
    let (generic_arguments, with_rooms) =
        (opaques.substituted(quote!(#(#names,)*)), opaques.with_rooms(generics));
    let (all_declared, all_used, _) = with_rooms.split_for_impl();

    let label = name.unraw().to_string();
    // The caller passes nothing for the row index, so it is no parameter to the library.
    let (mut labels, mut forms, mut passed) = (Vec::new(), Vec::new(), Vec::new());
    for parameter in parameters {
        if let Role::List(_) = parameter.role {
            labels.push(format!("{}.offsets", parameter.name.unraw()));
            forms.push(Forms::offsets(forms.len()));
        }
        let Some(form) = Forms::new(forms.len(), parameter) else {
            let cx = local("cx");
            passed.push(quote!(#soa::row_index(#cx)));
            continue;
        };
        labels.push(parameter.name.unraw().to_string());
        passed.push(form.passed.clone());
        forms.push(form);
    }
    let takes_row_index =
        parameters.iter().any(|parameter| matches!(parameter.role, Role::RowIndex));
    let (host_setups, device_setups) =
        (forms.iter().map(|f| &f.host_setup), forms.iter().map(|f| &f.device_setup));
    let (checks, extensions) = (forms.iter().map(|f| &f.check), forms.iter().map(|f| &f.extension));
    let each = |form: fn(&Forms) -> &TokenStream| {
        let forms = forms.iter().map(form).filter(|tokens| !tokens.is_empty());
        quote!(#(#forms,)*)
    };
    let (bindings, data) = (each(|f| &f.binding), each(|f| &f.data));
    let (host_parameters, host_arguments) =
        (each(|f| &f.host_parameter), each(|f| &f.host_argument));
    let (device_parameters, device_arguments) =
        (each(|f| &f.device_parameter), each(|f| &f.device_argument));

    let (are_jagged, outputs) = (forms.iter().map(|f| &f.is_jagged), each(|f| &f.device_output));
    let (launch, outputs) = match outputs.is_empty() {
        true => (quote!(launch), outputs),
        false => (quote!(launch_appending), quote!(&mut [#outputs])),
    };

    let (compiled, handle) =
        (opaques.substituted(bindings.clone()), opaques.handle(generics, &data));
    let describe = (!opaques.is_empty()).then(|| {
        quote! {
            fn describe() -> #soa::Description {
                #soa::described_as::<(#bindings), Self::Bindings>()
            }
        }
    });

    let (cx, values, appended) = (local("cx"), local("values"), local("appended"));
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
        struct __Definition #all_declared (::core::marker::PhantomData<(#(#type_parameters,)*)>) #bounds;

        impl #all_declared #soa::Definition for __Definition #all_used #bounds {
            const NAME: &'static ::core::primitive::str = #label;
            const PARAMETERS: &'static [&'static ::core::primitive::str] = &[#(#labels),*];
            const TAKES_ROW_INDEX: ::core::primitive::bool = #takes_row_index;
            type Bindings = (#compiled);
            #describe

            #[inline(always)]
            fn call<__D: #soa::Domain>(
                #cx: &__D,
                #values: &mut <Self::Bindings as #soa::Bindings>::Values<__D>,
            ) {
                #name::__soa_lifted::<#generic_arguments __D>(#cx, #(#passed),*);
            }
        }

        const _: () = {
            // A constant of the user's would turn the parameter into a pattern. A function does not.
            fn #device() {}

            impl #name {
                #[doc = #run_doc]
                #visibility fn run #declared (#host_parameters) -> ::core::result::Result<(), #soa::Error> #bounds {
                    #(#host_setups)*
                    let #appended = unsafe { #soa::run(Self::kernel #turbofish (), &[#host_arguments], false #(#are_jagged)*) }?;
                    #(#extensions)*
                    ::core::result::Result::Ok(())
                }

                #[doc = #launch_doc]
                #visibility fn launch #declared (#device: &#soa::Device, #device_parameters)
                    -> ::core::result::Result<(), #soa::Error> #bounds
                {
                    #(#device_setups)*
                    unsafe { #soa::#launch(Self::kernel #turbofish (), #device, &[#device_arguments], #outputs) }
                }

                /// The kernel as a value, for benchmarks.
                #[inline(never)] // Keeps the SIMD code in this crate, and out of each that calls it.
                #visibility fn kernel #declared () -> #soa::KernelHandle<(#data)> #bounds {
                    #(#checks)*
                    #handle
                }
            }
        };
    }
}
