use soa_core::workload::Rng;
use soa_core::{Error, Schema};

use super::{CallTime, Options, Proposal, Timer, search};
use crate::choice::{Choice, Place};

/// Each step's name, its tables, and its time from the names of their layouts.
type Step = (&'static str, &'static [&'static str], fn(&[&str]) -> f64);

struct Model {
    steps: Vec<Step>,
    conversion_ns: f64,
    /// A time is off by up to this share.
    noise: f64,
    rng: Rng,
    runs: usize,
    most_runs: usize,
}

impl Timer for Model {
    fn time(&mut self, choice: &Choice) -> Result<Option<Vec<CallTime>>, Error> {
        self.runs += 1;
        let (mut now, mut calls) = (choice.clone(), Vec::new());
        for &(name, tables, cost) in &self.steps {
            let mut ns = 0.0;
            for &table in tables {
                let place = Place { table: table.into(), step: Some(name.into()) };
                if let Some(layout) = choice.exceptions.get(&place) {
                    now.set(table, layout);
                    ns += self.conversion_ns;
                }
            }
            let layouts = Vec::from_iter(tables.iter().map(|table| now.of(table).to_string()));
            ns += cost(&Vec::from_iter(layouts.iter().map(String::as_str)));
            if ns.is_nan() {
                return Ok(None);
            }
            ns *= 1.0 + self.noise * self.rng.uniform(-1.0, 1.0);
            calls.push(CallTime { step: Some(name), name, tables: tables.to_vec(), ns });
        }
        Ok(Some(calls))
    }

    fn has_time(&self) -> bool {
        self.runs < self.most_runs
    }
}

impl Model {
    fn of(steps: &[Step]) -> Self {
        let (steps, rng) = (steps.to_vec(), Rng::new(1));
        Self { steps, conversion_ns: 10.0, noise: 0.02, rng, runs: 0, most_runs: usize::MAX }
    }

    fn search(&mut self) -> Option<Proposal> {
        let tables = crate::lists::distinct(self.steps.iter().flat_map(|step| step.1));
        let records = [Schema::of::<u8>(), Schema::of::<u16>(), Schema::of::<u32>()];
        let options = tables.into_iter().zip(records).map(|(&table, record)| Options {
            table,
            record,
            layouts: ["aos", "soa", "aosoa8", "grouped/x"].map(|l| l.parse().unwrap()).into(),
            steps: self
                .steps
                .iter()
                .filter(|s| s.1.contains(&table))
                .map(|s| s.0)
                .skip(1)
                .collect(),
        });
        let options = options.collect();
        search(self, &["soa", "aos"].map(|name| name.parse().unwrap()), |_| options).unwrap()
    }

    fn best(&mut self) -> String {
        self.search().unwrap().choice.to_string()
    }
}

/// 100 with these layouts, and 200 with any others.
fn likes(found: &[&str], liked: &[&str]) -> f64 {
    if found == liked { 100.0 } else { 200.0 }
}

#[test]
fn each_table_gets_its_layout_even_beside_a_step_whose_noise_is_greater_than_the_gain() {
    let mut model = Model::of(&[
        ("a", &["cells"], |l| likes(l, &["grouped/x"])),
        ("b", &["points"], |l| likes(l, &["aosoa8"])),
        ("c", &["seeds"], |l| 100.0 * likes(l, &["aos"])),
    ]);
    assert_eq!(model.best(), "aos+cells=grouped/x+points=aosoa8");
}

#[test]
fn tables_that_share_no_call_are_tried_in_the_same_runs() {
    let step = |name, tables| -> Step { (name, tables, |l| likes(l, &["soa"])) };
    let mut one = Model::of(&[step("a", &["cells"])]);
    let mut three = Model::of(&[step("a", &["cells"]), step("b", &["points"]), step("c", &["x"])]);
    assert_eq!([one.best(), three.best()], ["soa", "soa"]);
    assert_eq!(one.runs, three.runs);
}

#[test]
fn tables_that_only_gain_together_are_changed_together() {
    let mut model =
        Model::of(&[
            ("a", &["cells", "points"], |l| {
                if l[0] == l[1] { likes(l, &["aosoa8"; 2]) } else { 300.0 }
            }),
            ("b", &["seeds"], |l| likes(l, &["soa"])),
        ]);
    assert_eq!(model.best(), "soa+cells=aosoa8+points=aosoa8");
}

#[test]
fn a_table_is_converted_only_where_that_pays() {
    let mut model = Model::of(&[
        ("make", &["points"], |l| likes(l, &["aos"])),
        ("pair", &["points"], |l| likes(l, &["soa"])),
        ("fit", &["points"], |l| likes(l, &["soa"])),
    ]);
    assert_eq!(model.best(), "soa+points=aos+points@pair=soa");
    model.conversion_ns = 150.0;
    assert_eq!(model.best(), "soa");
}

#[test]
fn noise_seldom_earns_an_exception() {
    let mut model = Model::of(&[("a", &["cells"], |_| 100.0), ("b", &["points"], |_| 100.0)]);
    model.noise = 0.1;
    let fooled = (0..40).filter(|_| model.best().contains('+')).count();
    assert!(fooled <= 6, "{fooled} of 40");
}

#[test]
fn a_layout_that_the_device_cannot_run_costs_no_other_its_turn() {
    let mut model = Model::of(&[
        ("a", &["cells"], |l| if l == ["aosoa8"] { f64::NAN } else { likes(l, &["soa"]) }),
        ("b", &["points"], |l| likes(l, &["aosoa8"])),
    ]);
    assert_eq!(model.best(), "soa+points=aosoa8");
    assert!(Model::of(&[("a", &["cells"], |_| f64::NAN)]).search().is_none());
}

#[test]
fn the_search_ends_when_its_time_is_over() {
    let mut model = Model::of(&[
        ("a", &["cells"], |l| likes(l, &["aos"])),
        ("b", &["cells", "points"], |l| likes(&l[..1], &["aos"]) / 10.0),
        ("c", &["points"], |l| 10.0 * likes(l, &["soa"])),
    ]);
    model.most_runs = 10;
    let short = model.search().unwrap();
    assert!(short.is_cut_short && short.choice.exceptions.is_empty() && model.runs < 20);
    model.most_runs = usize::MAX;
    let whole = model.search().unwrap();
    assert!(!whole.is_cut_short && whole.choice.to_string() == "soa+cells=aos");
}
