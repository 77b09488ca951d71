//! The ways to walk the columns.

/// Runs `$pass` with the const `$first` true, and with it false if that says that it has left rows.
macro_rules! passes {
    ($first:ident => $pass:expr) => {{
        let has_left_rows = {
            const $first: bool = true;
            $pass
        };
        if has_left_rows {
            const $first: bool = false;
            $pass;
        }
    }};
}

/// The module `$kernel`, whose `peers()` are each way on each library.
///
/// `$job` has the kernel's inputs, which are floats, and its outputs. `changed` and `kept` divide
/// the names of `state`, which are a track's x and its parameters in order. `charge` names the
/// track's charge, if the kernel reads it, and `deferred` the output that marks a row for a second pass.
macro_rules! peers {
    (
        $kernel:ident, $job:ident { $($input:ident)*; $($output:ident: $output_ty:ty),* };
        changed: $($changed:ident)*;
        kept: $($kept:ident)*;
        charge: $($charge:ident)?;
        deferred: $($mark:ident)?;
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

            /// Returns whether it has left the row for a second pass.
            #[inline(always)]
            #[expect(clippy::too_many_arguments)]
            fn row<const FIRST: bool>(
                $($changed: &mut f32,)*
                $($kept: f32,)*
                $($charge: u8,)?
                c: [&mut f32; 15],
                input: [f32; [$(stringify!($input)),*].len()],
                $($output: &mut $output_ty),*
            ) -> bool {
                $(if !FIRST && *$mark != physics::DEFERRED {
                    return false;
                })?
                let [$($c),*] = c;
                let mut track = {
                    $(let $changed = *$changed;)*
                    State { x: $x, p: [$y, $z, $snp, $tgl, $q2pt], c: [$(*$c),*] }
                };
                #[allow(unused_parens, reason = "a kernel may have one output")]
                {
                    ($(*$output),*) = physics::$kernel(One::<FIRST>, &mut track, input $(, $charge == 0)?);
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
                false $(| (*$mark == physics::DEFERRED))?
            }

            /// As arguments, the slices are known not to overlap. Cut to one length, they need no
            /// bounds checks.
            #[inline(never)]
            #[expect(clippy::too_many_arguments)]
            fn indexed<const FIRST: bool>(
                $($changed: &mut [f32],)*
                $($kept: &[f32],)*
                $($charge: &[u8],)?
                $($c: &mut [f32],)*
                $($input: &[f32],)*
                $($output: &mut [$output_ty]),*
            ) -> bool {
                let len = $x.len();
                $(let $changed = &mut $changed[..len];)*
                $(let $kept = &$kept[..len];)*
                $(let $charge = &$charge[..len];)?
                $(let $c = &mut $c[..len];)*
                $(let $input = &$input[..len];)*
                $(let $output = &mut $output[..len];)*
                let mut has_left_rows = false;
                for i in 0..len {
                    has_left_rows |= row::<FIRST>(
                        $(&mut $changed[i],)* $($kept[i],)* $($charge[i],)? [$(&mut $c[i]),*],
                        [$($input[i]),*], $(&mut $output[i]),*
                    );
                }
                has_left_rows
            }

            macro_rules! styles {
                ($library:literal, $contender:ident, $slices_mut:ident) => {[
                    Peer {
                        library: $library,
                        style: "indexed slices",
                        new: |rows| flat::$contender::boxed(rows, |all| {
                            let s = all.$slices_mut();
                            passes!(FIRST => indexed::<FIRST>(
                                $(s.$changed,)* $(s.$kept,)* $(s.$charge,)? $(s.$c,)*
                                $(s.$input,)* $(s.$output),*
                            ));
                        }),
                    },
                    Peer {
                        library: $library,
                        style: "iter_mut",
                        new: |rows| flat::$contender::boxed(rows, |all| {
                            passes!(FIRST => {
                                let mut has_left_rows = false;
                                for r in all.iter_mut() {
                                    has_left_rows |= row::<FIRST>(
                                        $(r.$changed,)* $(*r.$kept,)* $(*r.$charge,)? [$(r.$c),*],
                                        [$(*r.$input),*], $(r.$output),*
                                    );
                                }
                                has_left_rows
                            });
                        }),
                    },
                    Peer {
                        library: $library,
                        style: "covariance in one column",
                        new: |rows| whole::$contender::boxed(rows, |all| {
                            passes!(FIRST => {
                                let mut has_left_rows = false;
                                for r in all.iter_mut() {
                                    has_left_rows |= row::<FIRST>(
                                        $(r.$changed,)* $(*r.$kept,)* $(*r.$charge,)? r.c.each_mut(),
                                        [$(*r.$input),*], $(r.$output),*
                                    );
                                }
                                has_left_rows
                            });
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
