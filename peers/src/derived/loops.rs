//! The ways to walk the columns.

/// The module `$kernel`, whose `peers()` are each way on each library.
///
/// `$job` has the kernel's inputs, which are floats, and its outputs. `changed` and `kept` divide
/// the names of `state`, which are a track's x and its parameters in order.
macro_rules! peers {
    (
        $kernel:ident, $job:ident { $($input:ident)*; $($output:ident: $output_ty:ty),* };
        changed: $($changed:ident)*;
        kept: $($kept:ident)*;
        state: $x:ident $y:ident $z:ident $snp:ident $tgl:ident $q2pt:ident;
        covariance: $($c:ident)*
    ) => {
        #[allow(dead_code, reason = "the derives write more than is used")]
        pub mod $kernel {
            use crate::Peer;
            use crate::lanes::One;
            use crate::physics::{self, State};

            /// With a column for each covariance.
            mod flat {
                storage! {
                    $job { $($input)*; $($output: $output_ty),* };
                    $($changed: f32,)* $($kept: f32,)* $($c: f32,)*
                    alpha: f32, abs_charge: u8, pid: u8, user: u16;
                    { $($changed,)* $($kept,)* c: [$($c),*], alpha, abs_charge, pid, user }
                }
            }

            /// With the array as it is, which both libraries keep in one column.
            mod whole {
                storage! {
                    $job { $($input)*; $($output: $output_ty),* };
                    $($changed: f32,)* $($kept: f32,)* c: [f32; 15],
                    alpha: f32, abs_charge: u8, pid: u8, user: u16;
                    { $($changed,)* $($kept,)* c, alpha, abs_charge, pid, user }
                }
            }

            #[inline(always)]
            #[expect(clippy::too_many_arguments)]
            fn row(
                $($changed: &mut f32,)*
                $($kept: f32,)*
                c: [&mut f32; 15],
                input: [f32; [$(stringify!($input)),*].len()],
                $($output: &mut $output_ty),*
            ) {
                let [$($c),*] = c;
                let mut track = {
                    $(let $changed = *$changed;)*
                    State { x: $x, p: [$y, $z, $snp, $tgl, $q2pt], c: [$(*$c),*] }
                };
                #[allow(unused_parens, reason = "a kernel may have one output")]
                {
                    ($(*$output),*) = physics::$kernel(One, &mut track, input);
                }
                [$(*$c),*] = track.c;

                // The new values take the names of the references, so those are set aside first.
                let targets = [$($changed),*];
                let State { x: $x, p: [$y, $z, $snp, $tgl, $q2pt], .. } = track;
                let _ = ($($kept),*,);
                targets
                    .into_iter()
                    .zip([$($changed),*])
                    .for_each(|(target, value)| *target = value);
            }

            /// As arguments, the slices are known not to overlap. Cut to one length, they need no
            /// bounds checks.
            #[inline(never)]
            #[expect(clippy::too_many_arguments)]
            fn indexed(
                $($changed: &mut [f32],)*
                $($kept: &[f32],)*
                $($c: &mut [f32],)*
                $($input: &[f32],)*
                $($output: &mut [$output_ty]),*
            ) {
                let len = $x.len();
                $(let $changed = &mut $changed[..len];)*
                $(let $kept = &$kept[..len];)*
                $(let $c = &mut $c[..len];)*
                $(let $input = &$input[..len];)*
                $(let $output = &mut $output[..len];)*
                for i in 0..len {
                    row(
                        $(&mut $changed[i],)* $($kept[i],)* [$(&mut $c[i]),*],
                        [$($input[i]),*], $(&mut $output[i]),*
                    );
                }
            }

            macro_rules! styles {
                ($library:literal, $contender:ident, $slices_mut:ident) => {[
                    Peer {
                        library: $library,
                        style: "indexed slices",
                        new: |rows| flat::$contender::boxed(rows, |all| {
                            let s = all.$slices_mut();
                            indexed(
                                $(s.$changed,)* $(s.$kept,)* $(s.$c,)*
                                $(s.$input,)* $(s.$output),*
                            );
                        }),
                    },
                    Peer {
                        library: $library,
                        style: "iter_mut",
                        new: |rows| flat::$contender::boxed(rows, |all| {
                            for r in all.iter_mut() {
                                row(
                                    $(r.$changed,)* $(*r.$kept,)* [$(r.$c),*],
                                    [$(*r.$input),*], $(r.$output),*
                                );
                            }
                        }),
                    },
                    Peer {
                        library: $library,
                        style: "covariance in one column",
                        new: |rows| whole::$contender::boxed(rows, |all| {
                            for r in all.iter_mut() {
                                row(
                                    $(r.$changed,)* $(*r.$kept,)* r.c.each_mut(),
                                    [$(*r.$input),*], $(r.$output),*
                                );
                            }
                        }),
                    },
                ]};
            }

            pub fn peers() -> Vec<Peer<soa_kernels::$job>> {
                let derive = styles!("soa_derive", OnDerive, as_mut_slice);
                let rs = styles!("soa-rs", OnRs, slices_mut);
                derive.into_iter().chain(rs).collect()
            }
        }
    };
}
