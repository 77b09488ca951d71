//! The macro that turns a table of lifted methods into a trait.

/// A trait with each method under its name with `__soa_` in front, and as a function with `__soa_fn_`.
///
/// The types are the lifted ones, in the domain `D`. A group of methods is for the types with its
/// bound, of those in the brackets if there are any. The braces hold more items of the trait.
macro_rules! lifted_methods {
    ($(#[$meta:meta])* trait $trait:ident for $types:tt { $($item:tt)* }
     $cx:ident, $x:ident; $($bound:ident {
        $($name:ident($($argument:ident: $ty:ty),*) -> $output:ty = $body:expr;)*
    })*) => { pastey::paste! {
        $(#[$meta])*
        #[expect(missing_docs, reason = "each is the plain type's method of that name")]
        pub trait $trait: $crate::scalar::Scalar {
            $($(
                #[inline(always)]
                fn [<__soa_ $name>]<D: Domain>(
                    self,
                    $cx: &D,
                    &$x: &Val<Self, D>,
                    $($argument: $ty),*
                ) -> $output
                where
                    Self: $bound,
                {
                    $body
                }

                #[inline(always)]
                fn [<__soa_fn_ $name>]<D: Domain>(
                    $cx: &D,
                    $x: Val<Self, D>,
                    $($argument: $ty),*
                ) -> $output
                where
                    Self: $bound,
                {
                    Self::BLANK.[<__soa_ $name>]($cx, &$x, $($argument),*)
                }
            )*)*

            $($item)*
        }

        $($($crate::kernel::lifted::method_table::takes_ref!($types $bound $name);)*)*
    }};
}
pub(super) use lifted_methods;

macro_rules! takes_ref {
    ([] $bound:ident $name:ident) => {
        impl<T: $bound> TakesRef<{ method_id!($name) }> for T {}
    };
    ([$($(#[$condition:meta])? $ty:path),+] $bound:ident $name:ident) => {
        $($(#[$condition])? impl TakesRef<{ method_id!($name) }> for $ty {})+
    };
}
pub(super) use takes_ref;
