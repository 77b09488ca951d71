//! Tracks and their jobs in the columns of soa_derive and of soa-rs.

/// A row's struct for each library, and the contenders `OnDerive` and `OnRs` that hold such rows.
///
/// A row has each `$field` of a track, and then those of its `$job`. `$track` is what follows
/// `Track` in a pattern or a literal that names every `$field`.
macro_rules! storage {
    (
        $job:ident { $($input:ident)*; $($output:ident: $output_ty:ty),* };
        $($field:ident: $ty:ty),*;
        $track:tt
    ) => {
        use soa_kernels::{Track, $job};

        use crate::{Contender, OnTracks};

        #[derive(Clone, Copy, soa_derive::StructOfArray)]
        pub struct Derived {
            $(pub $field: $ty,)*
            $(pub $input: f32,)*
            $(pub $output: $output_ty,)*
        }

        pub mod rs {
            use soa_rs::Soars;

            #[derive(Clone, Copy, Soars)]
            pub struct Row {
                $(pub $field: $ty,)*
                $(pub $input: f32,)*
                $(pub $output: $output_ty,)*
            }
        }

        contender! {
            OnDerive, DerivedVec, Derived, as_slice, as_mut_slice;
            $track from $($field)*;
            $job from $($input)* $($output)*
        }
        contender! {
            OnRs, soa_rs::Soa<rs::Row>, rs::Row, slices, slices_mut;
            $track from $($field)*;
            $job from $($input)* $($output)*
        }
    };
}

/// A contender on `$columns` of `$row`s, which the methods `$slices` and `$slices_mut` lend.
macro_rules! contender {
    (
        $name:ident, $columns:ty, $row:ty, $slices:ident, $slices_mut:ident;
        { $($track:tt)* } from $($field:ident)*;
        $job:ident from $($extra:ident)*
    ) => {
        pub struct $name {
            start: $columns,
            now: $columns,
            walk: fn(&mut $columns),
        }

        impl $name {
            pub fn boxed(
                rows: &[(Track, $job)],
                walk: fn(&mut $columns),
            ) -> Box<dyn OnTracks<$job>> {
                let join = |&(Track { $($track)* }, $job { $($extra),* })| {
                    type Row = $row;
                    Row { $($field,)* $($extra),* }
                };
                Box::new(Self {
                    start: rows.iter().map(join).collect(),
                    now: rows.iter().map(join).collect(),
                    walk,
                })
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
