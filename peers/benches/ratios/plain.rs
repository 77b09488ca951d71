//! Every kernel on `Aos`, and `fit` on `Soa` too, beside its plain function over `Vec`s.

use soa_core::prelude::*;
use soa_core::raw::Input;
use soa_core::workload::Arguments;
use soa_core::{AnyLayout, KernelHandle};
use soa_kernels as k;

use crate::report::{Goal, Report};
use crate::turns::{contender, race_alike};
use crate::{SIZES, WORKLOADS, input, workload};

/// A kernel's arguments, which are put back without a new allocation.
trait Restore: Arguments + Clone {
    fn restore(&mut self, start: &Self);
}

macro_rules! restore {
    ($(($($t:ident $i:tt)*))*) => {$(
        impl<$($t: Clone),*> Restore for ($($t,)*) where Self: Arguments {
            fn restore(&mut self, start: &Self) {
                $(self.$i.clone_from(&start.$i);)*
            }
        }
    )*};
}
restore!((A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5));

struct Section<'a> {
    report: &'a mut Report,
    seen: Vec<String>,
}

impl Section<'_> {
    /// The handle only gives `plain` its types.
    fn add<D: Restore>(&mut self, name: &str, _: KernelHandle<D>, plain: impl Fn(&mut D)) {
        self.add_typed(name, plain);
    }

    fn add_typed<D: Restore>(&mut self, name: &str, plain: impl Fn(&mut D)) {
        let is_track = ["propagate", "rotate", "update", "fit"].contains(&name);
        let mut layouts = vec![("Aos", if is_track { Goal::Speed(2.0) } else { Goal::Time(1.05) })];
        layouts.extend((name == "fit").then_some(("Soa", Goal::Speed(2.0))));
        self.seen.push(name.into());
        if self.report.wants(name) {
            // In cache, every kernel gets about the bytes that the tracks have.
            let in_cache = SIZES[0] * workload("propagate").row_size() / workload(name).row_size();
            let mut sizes = Vec::from(
                [in_cache.max(SIZES[0]), SIZES[1]].map(|rows| workload(name).capped(rows)),
            );
            sizes.dedup();
            for rows in sizes {
                let input = input(name, rows);
                let start: D = input.typed();
                let mut theirs = contender(start.clone(), |now| now.restore(&start), &plain);
                for &(layout, target) in &layouts {
                    self.race(name, &input, layout, &mut theirs, target);
                }
                let result = input.output_of(&theirs.state).and_then(|output| output.check());
                result.expect("the plain function is right");
            }
        }
    }

    fn race(
        &mut self,
        name: &str,
        input: &Input<'_>,
        layout: &str,
        theirs: &mut dyn soa_peers::Contender,
        target: Goal,
    ) {
        let cpu = Device::open("cpu").expect("there is a processor");
        let staged = input.stage(&cpu, &layout.parse::<AnyLayout>().expect("a layout"));
        let mut ours = contender(
            staged.expect("memory for the tables"),
            |staged| staged.restore().expect("no fault"),
            |staged| staged.launch().expect("the CPU runs every kernel"),
        );
        let [a, b] = race_alike(input.rows(), [&mut ours, theirs]);
        ours.state.download().and_then(|output| output.check()).expect("the kernel is right");
        let what = format!("`{name}` on `{layout}`");
        self.report.compare((what, &a), input.rows(), ("the plain function", &b), target);
    }

    fn in_precision<R: Real>(&mut self, suffix: &str, mass: &str) {
        self.add(&format!("propagate{suffix}"), k::propagate::kernel::<R>(), |(a, b)| {
            a.iter_mut().zip(b).for_each(|(track, step)| k::propagate(track, step));
        });
        self.add(&format!("rotate{suffix}"), k::rotate::kernel::<R>(), |(a, b)| {
            a.iter_mut().zip(b).for_each(|(track, turn)| k::rotate(track, turn));
        });
        self.add(&format!("update{suffix}"), k::update::kernel::<R>(), |(a, b)| {
            a.iter_mut().zip(b).for_each(|(track, point)| k::update(track, point));
        });
        self.add(&format!("fit{suffix}"), k::fit::kernel::<R>(), |(a, b, all)| {
            a.iter_mut().zip(b).for_each(|(track, task)| k::fit(track, task, Rows::from(&*all)));
        });
        self.add(mass, k::pair_mass::kernel::<R>(), |(a, b)| {
            a.iter().zip(b).for_each(|(pair, mass)| k::pair_mass(pair, mass));
        });
    }
}

fn numbered<I: IntoIterator>(rows: I) -> impl Iterator<Item = (I::Item, RowIndex)> {
    rows.into_iter().enumerate().map(|(row, item)| (item, RowIndex::from(row as u32)))
}

pub fn measure(report: &mut Report) {
    let mut all = Section { report, seen: Vec::new() };
    all.in_precision::<f32>("", "pair_mass_f32");
    all.in_precision::<f64>("_f64", "pair_mass");
    all.add("select_tracks", k::select_tracks::kernel(), |(tracks, cuts, list)| {
        let mut list = Append::from(list);
        numbered(&*tracks).for_each(|(t, row)| k::select_tracks(t, row, *cuts, &mut list));
    });
    all.add("pt_histogram", k::pt_histogram::kernel(), |(tracks, axis, spectrum)| {
        tracks.iter().for_each(|track| k::pt_histogram(track, *axis, spectrum));
    });
    all.add("unpack_clusters", k::unpack_clusters::kernel(), |(a, b)| {
        a.iter().zip(b).for_each(|(packed, cluster)| k::unpack_clusters(packed, cluster));
    });
    all.add_typed(
        "find_clusters",
        |(digits, shape, map, cuts, list): &mut (Vec<_>, _, Vec<_>, _, Vec<_>)| {
            let mut cells = Scatter::from(&mut *map);
            digits.iter().for_each(|digit| k::map_digits(digit, *shape, &mut cells));
            let (map, mut list) = (Rows::from(&*map), Append::from(list));
            digits.iter().for_each(|digit| k::cluster_peaks(digit, *shape, map, *cuts, &mut list));
        },
    );
    all.add("project_errors", k::project_errors::kernel(), |(rows, projection)| {
        rows.iter_mut().for_each(|errors| k::project_errors(errors, *projection));
    });
    all.add("project_errors_f16", k::project_errors_f16::kernel(), |(rows, projection)| {
        rows.iter_mut().for_each(|errors| k::project_errors_f16(errors, *projection));
    });
    all.add("classify_clusters", k::classify_clusters::kernel(), |(windows, weights)| {
        windows.iter_mut().for_each(|window| k::classify_clusters(window, Rows::from(&*weights)));
    });
    all.add("triad", k::triad::kernel(), |(triples, scale)| {
        let scale = *scale;
        triples.iter_mut().for_each(|triple| k::triad(triple, scale));
    });
    all.add("pos_vel", k::pos_vel::kernel(), |(all,)| all.iter_mut().for_each(k::pos_vel));
    all.add("wide_sums", k::wide_sums::kernel(), |(a, b)| {
        a.iter().zip(b).for_each(|(wide, sums)| k::wide_sums(wide, sums));
    });
    all.add("one_of_many", k::one_of_many::kernel(), |(all,)| {
        all.iter_mut().for_each(k::one_of_many)
    });
    all.add("mixed_add", k::mixed_add::kernel(), |(all,)| all.iter_mut().for_each(k::mixed_add));
    all.add("strided_gather", k::strided_gather::kernel(), |(records, terms)| {
        numbered(records).for_each(|(one, row)| k::strided_gather(one, row, Rows::from(&*terms)));
    });
    all.add("stencil", k::stencil::kernel(), |(nodes, line)| {
        numbered(nodes).for_each(|(node, row)| k::stencil(node, row, Rows::from(&*line)));
    });
    all.add("nbody", k::nbody::kernel(), |(bodies, others)| {
        bodies.iter_mut().for_each(|body| k::nbody(body, Rows::from(&*others)));
    });
    all.add("count_inside", k::count_inside::kernel(), |(points, total)| {
        let mut inside = *total;
        points.iter().for_each(|point| k::count_inside(point, &mut inside));
        *total = inside;
    });
    all.add("argmax", k::argmax::kernel(), |(samples, total)| {
        let mut largest = *total;
        numbered(&*samples).for_each(|(sample, row)| k::argmax(sample, row, &mut largest));
        *total = largest;
    });
    let kernels = WORKLOADS.iter().filter(|workload| !workload.is_pipeline());
    for workload in kernels.filter(|w| !all.seen.iter().any(|seen| seen == w.name())) {
        eprintln!("`{}` has no plain loop in {}", workload.name(), file!());
    }
}
