//! The loops on soa_derive and soa-rs, in each of the ways that their users write them. All inline
//! the physics, and write back only the fields that it changes.

/// One struct for each library, and a contender on it. `$track` is a pattern for a `Track`.
macro_rules! storage {
    (
        $job:ident { $($input:ident)* ; $($output:ident: $output_ty:ty),* };
        $($field:ident: $ty:ty),* ; $track:tt
    ) => {
        use soa_kernels::{Track, $job};

        use crate::{Contender, OnTracks};

        #[derive(Clone, Copy, soa_derive::StructOfArray)]
        pub struct Derived { $(pub $field: $ty,)* $(pub $input: f32,)* $(pub $output: $output_ty,)* }

        pub mod rs {
            use soa_rs::Soars;

            #[derive(Clone, Copy, Soars)]
            pub struct Row { $(pub $field: $ty,)* $(pub $input: f32,)* $(pub $output: $output_ty,)* }
        }

        storage!(@contender OnDerive, DerivedVec, Derived, as_slice, as_mut_slice, $job, $track;
            $($field)*; $($input)* $($output)*);
        storage!(@contender OnRs, soa_rs::Soa<rs::Row>, rs::Row, slices, slices_mut, $job, $track;
            $($field)*; $($input)* $($output)*);
    };
    (
        @contender $name:ident, $columns:ty, $row:ty, $slices:ident, $slices_mut:ident, $job:ident,
        { $($track:tt)* }; $($field:ident)*; $($extra:ident)*
    ) => {
        pub struct $name {
            start: $columns,
            now: $columns,
            walk: fn(&mut $columns),
        }

        impl $name {
            pub fn boxed(rows: &[(Track, $job)], walk: fn(&mut $columns)) -> Box<dyn OnTracks<$job>> {
                let join = |&(Track { $($track)* }, $job { $($extra),* })| {
                    type Row = $row;
                    Row { $($field,)* $($extra),* }
                };
                Box::new(Self { start: rows.iter().map(join).collect(), now: rows.iter().map(join).collect(), walk })
            }
        }

        impl Contender for $name {
            fn restore(&mut self) {
                let (now, start) = (self.now.$slices_mut(), self.start.$slices());
                $(now.$field.copy_from_slice(start.$field);)*
                $(now.$extra.copy_from_slice(start.$extra);)*
            }

            fn run(&mut self) {
                (self.walk)(&mut self.now);
            }
        }

        impl OnTracks<$job> for $name {
            fn rows(&self) -> Vec<(Track, $job)> {
                let now = self.now.$slices();
                let split = |row: usize| {
                    $(let $field = now.$field[row];)*
                    (Track { $($track)* }, $job { $($extra: now.$extra[row]),* })
                };
                (0..self.now.len()).map(split).collect()
            }
        }
    };
}

/// All peers of one kernel. `$changed` and `$kept` are a track's x and its parameters.
macro_rules! peers {
    (
        $kernel:ident, $job:ident { $($input:ident)* ; $($output:ident: $output_ty:ty),* };
        changed: $($changed:ident)*; kept: $($kept:ident)*; $x:ident $y:ident $z:ident $snp:ident $tgl:ident $q2pt:ident; $($c:ident)*
    ) => {
        #[allow(dead_code, reason = "the derives write more than is used")]
        pub mod $kernel {
            use crate::Peer;
            use crate::lanes::One;
            use crate::physics::{self, State};

            /// With a column for each covariance.
            mod flat {
                storage!($job { $($input)*; $($output: $output_ty),* };
                    $($changed: f32,)* $($kept: f32,)* $($c: f32,)* alpha: f32, abs_charge: u8, pid: u8, user: u16;
                    { $($changed,)* $($kept,)* c: [$($c),*], alpha, abs_charge, pid, user });
            }

            /// With the array as it is, which both libraries keep in one column.
            mod whole {
                storage!($job { $($input)*; $($output: $output_ty),* };
                    $($changed: f32,)* $($kept: f32,)* c: [f32; 15], alpha: f32, abs_charge: u8, pid: u8, user: u16;
                    { $($changed,)* $($kept,)* c, alpha, abs_charge, pid, user });
            }

            #[inline(always)]
            #[expect(clippy::too_many_arguments)]
            fn row($($changed: &mut f32,)* $($kept: f32,)* c: [&mut f32; 15], input: [f32; [$(stringify!($input)),*].len()], $($output: &mut $output_ty),*) {
                let [$($c),*] = c;
                let mut track = {
                    $(let $changed = *$changed;)*
                    State { x: $x, p: [$y, $z, $snp, $tgl, $q2pt], c: [$(*$c),*] }
                };
                #[allow(unused_parens, reason = "a kernel may have one output")]
                { ($(*$output),*) = physics::$kernel(One, &mut track, input); }
                [$(*$c),*] = track.c;
                let targets = [$($changed),*];
                let State { x: $x, p: [$y, $z, $snp, $tgl, $q2pt], .. } = track;
                let _ = ($($kept),*,);
                targets.into_iter().zip([$($changed),*]).for_each(|(target, value)| *target = value);
            }

            /// As arguments, the slices are known not to overlap. Cut to one length, they need no bounds checks.
            #[inline(never)]
            #[expect(clippy::too_many_arguments)]
            fn indexed($($changed: &mut [f32],)* $($kept: &[f32],)* $($c: &mut [f32],)* $($input: &[f32],)* $($output: &mut [$output_ty]),*) {
                let len = $x.len();
                $(let $changed = &mut $changed[..len];)*
                $(let $kept = &$kept[..len];)*
                $(let $c = &mut $c[..len];)*
                $(let $input = &$input[..len];)*
                $(let $output = &mut $output[..len];)*
                for i in 0..len {
                    row($(&mut $changed[i],)* $($kept[i],)* [$(&mut $c[i]),*], [$($input[i]),*], $(&mut $output[i]),*);
                }
            }

            macro_rules! styles {
                ($library:literal, $contender:ident, $slices_mut:ident) => {[
                    Peer { library: $library, style: "indexed slices", new: |rows| flat::$contender::boxed(rows, |all| {
                        let s = all.$slices_mut();
                        indexed($(s.$changed,)* $(s.$kept,)* $(s.$c,)* $(s.$input,)* $(s.$output),*);
                    }) },
                    Peer { library: $library, style: "iter_mut", new: |rows| flat::$contender::boxed(rows, |all| {
                        for r in all.iter_mut() {
                            row($(r.$changed,)* $(*r.$kept,)* [$(r.$c),*], [$(*r.$input),*], $(r.$output),*);
                        }
                    }) },
                    Peer { library: $library, style: "covariance in one column", new: |rows| whole::$contender::boxed(rows, |all| {
                        for r in all.iter_mut() {
                            row($(r.$changed,)* $(*r.$kept,)* r.c.each_mut(), [$(*r.$input),*], $(r.$output),*);
                        }
                    }) },
                ]};
            }

            pub fn peers() -> Vec<Peer<soa_kernels::$job>> {
                let (derive, rs) = (styles!("soa_derive", OnDerive, as_mut_slice), styles!("soa-rs", OnRs, slices_mut));
                derive.into_iter().chain(rs).collect()
            }
        }
    };
}

peers!(propagate, Step { to_x bz; ok: bool }; changed: x y z snp; kept: tgl q2pt;
    x y z snp tgl q2pt; c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11 c12 c13 c14);
peers!(update, Measurement { m_y m_z sigma_y2 sigma_yz sigma_z2; ok: bool, chi2: f32 };
    changed: y z snp tgl q2pt; kept: x;
    x y z snp tgl q2pt; c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11 c12 c13 c14);
