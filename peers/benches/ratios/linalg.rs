//! The example's Kalman update, in vectors and matrices, beside `update`.

#[path = "../../../examples/kalman.rs"]
#[allow(dead_code, reason = "its `main`")]
mod example;

use soa_peers::OnTracks;

use crate::SIZES;
use crate::report::{Goal, Report};
use crate::tracks::Ours;
use crate::turns::race_alike;

pub fn measure(report: &mut Report) {
    if !report.wants("update") {
        return;
    }
    for rows in SIZES {
        let mut matrices = Ours::new("update", rows, "soa", |(a, b)| example::update::run(a, b));
        let mut elements =
            Ours::new("update", rows, "soa", |(a, b)| soa_kernels::update::run(a, b));
        let [ours, theirs] = race_alike(rows, [&mut matrices, &mut elements]);
        for (found, expected) in matrices.rows().into_iter().zip(elements.rows()) {
            example::assert_same(found, expected);
        }
        let ours = ("a Kalman update with `linalg`", &ours);
        report.compare(ours, rows, ("`update` on `Soa`", &theirs), Goal::Time(1.1));
    }
}
