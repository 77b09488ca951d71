//! `classify_clusters`: a small neural network scores a window of charge. Wide array fields.

use std::array::from_fn;

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::{close, each_row, epsilons};

/// The cells of a window of 5 time bins by 5 pads.
const CELLS: usize = 25;

/// The neurons of the network that is used when none is given.
const DEFAULT_NEURONS: usize = 16;

/// The charges around a peak, and what the network makes of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Window {
    /// One time bin after the other, so the peak is `charge[12]`.
    pub charge: [f32; CELLS],
    /// The result, from 0 to 1. NaN if a charge or a weight is not finite, or a sum overflows.
    pub score: f32,
}

/// One neuron of the hidden layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Neuron {
    /// Its weight for each cell.
    pub weight: [f32; CELLS],
    /// What it adds before the rectifier.
    pub bias: f32,
    /// Its weight in the output.
    pub output: f32,
}

/// Scores each window with one hidden layer of rectifiers and a logistic output. The inputs are
/// the charges over that of the peak, taken as at least 1.
#[kernel]
#[inline]
pub fn classify_clusters(window: &mut Window, weights: Rows<Neuron>) {
    let scale = 1.0 / window.charge[CELLS / 2].max(1.0);
    let mut logit = 0.0_f32;
    for index in 0..weights.len() {
        let neuron = weights.get(index);
        let mut sum = neuron.weight[0] * window.charge[0];
        for cell in 1..CELLS {
            sum += neuron.weight[cell] * window.charge[cell];
        }
        // Unlike `max`, this rectifier keeps what is not finite.
        let half = 0.5 * (scale * sum + neuron.bias);
        logit += neuron.output * (half + half.abs());
    }
    let score = 1.0 / (1.0 + (-logit).exp());
    window.score = if logit.is_finite() { score } else { f32::NAN };
}

type Tables = (Vec<Window>, Vec<Neuron>);

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("classify_clusters", classify_clusters::kernel(), generate, check)
        .about("a small neural network scores 5 x 5 windows of charge")
        .prepare(&["weights"], prepare)
        .results(&["score"]);
    vec![workload]
}

/// Gaussian blobs on noise.
fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let window = |_| {
        let height = 4.0 - 30.0 * rng.uniform(1.0, 0.0).ln();
        let [along_time, along_pad]: [[f64; 5]; 2] = from_fn(|_| {
            let (centre, width) = (rng.uniform(1.5, 2.5), rng.uniform(0.4, 1.2));
            from_fn(|i| (-0.5 * ((i as f64 - centre) / width).powi(2)).exp())
        });
        let charge =
            |i: usize| height * along_time[i / 5] * along_pad[i % 5] + rng.uniform(0.0, 1.0);
        Window { charge: from_fn(charge).map(|charge| charge as f32), score: 0.0 }
    };
    ((0..rows).map(window).collect(), Vec::new())
}

fn prepare((windows, weights): &mut Tables) -> Result<(), String> {
    if weights.is_empty() {
        let mut rng = Rng::new(0);
        let mut weight = || rng.uniform(-0.7, 0.7) as f32;
        weights.resize_with(DEFAULT_NEURONS, || Neuron {
            weight: from_fn(|_| weight()),
            bias: weight(),
            output: weight(),
        });
    }
    let is_sound = |values: &[f32]| values.iter().all(|value| value.is_finite());
    if let Some(row) = windows.iter().position(|window| !is_sound(&window.charge)) {
        return Err(format!("row {row} has a charge that is not finite"));
    }
    match weights.iter().position(|n| !is_sound(&n.weight) || !is_sound(&[n.bias, n.output])) {
        Some(row) => Err(format!("row {row} of `weights` has a value that is not finite")),
        None => Ok(()),
    }
}

/// Multiplies the matrices in `f64`.
fn check((before, weights): &Tables, (after, _): &Tables) -> Result<(), Mismatch> {
    let matrix: Vec<[f64; CELLS]> = weights.iter().map(|n| n.weight.map(f64::from)).collect();
    let lengths: Vec<f64> = matrix.iter().map(|weights| dot(weights, weights).sqrt()).collect();
    each_row(before.len(), |row| {
        let charge = before[row].charge.map(f64::from);
        let input = charge.map(|cell| cell / charge[12].max(1.0));
        let input_length = dot(&input, &input).sqrt();
        let (mut logit, mut terms) = (0.0, 0.0);
        for ((neuron, weights), length) in weights.iter().zip(&matrix).zip(&lengths) {
            let (bias, output) = (f64::from(neuron.bias), f64::from(neuron.output));
            logit += output * (dot(weights, &input) + bias).max(0.0);
            terms += output.abs() * (length * input_length + bias.abs());
        }
        // The logistic function's slope is at most 1/4.
        let roundings = (CELLS + weights.len()) as f64 / 2.0 + 4.0;
        let allowed = epsilons::<f32>(1.0, roundings * terms / 4.0 + 8.0);
        close(row, "score", after[row].score, 0.5 + 0.5 * (logit / 2.0).tanh(), allowed)
    })
}

fn dot(a: &[f64; CELLS], b: &[f64; CELLS]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn the_check_rejects_small_errors() {
    let mut input = generate(50, &mut Rng::new(1));
    prepare(&mut input).unwrap();
    crate::check::assert_rejects(
        input,
        |(windows, weights)| {
            windows.iter_mut().for_each(|window| classify_clusters(window, (&*weights).into()));
        },
        check,
        &[
            |(windows, _)| windows[49].score += 1e-4,
            |(windows, weights)| {
                let all_but_the_last = weights[..DEFAULT_NEURONS - 1].into();
                windows.iter_mut().for_each(|window| classify_clusters(window, all_but_the_last));
            },
        ],
    );
}
