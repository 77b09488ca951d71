//! Correctly rounded sums by Shewchuk's method, which shares nothing with the library's limbs.

/// Floats that do not overlap, from the smallest up, whose sum is exactly that of `terms`.
fn partials(terms: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut partials = Vec::<f64>::new();
    for mut term in terms {
        partials.retain_mut(|partial| {
            let (large, small) =
                if term.abs() < partial.abs() { (*partial, term) } else { (term, *partial) };
            term = large + small;
            *partial = small - (term - large);
            *partial != 0.0
        });
        partials.push(term);
    }
    partials
}

/// An `f64` next to the sum of `terms`, and the sign of what it leaves out.
fn with_rest(terms: &[f64]) -> (f64, f64) {
    let near: f64 = partials(terms.iter().copied()).iter().sum();
    let rest = partials(terms.iter().copied().chain([-near]));
    (near, rest.into_iter().rfind(|&partial| partial != 0.0).map_or(0.0, f64::signum))
}

/// What a sum with an infinity or a NaN is.
fn special(terms: &[f64]) -> Option<f64> {
    terms.iter().copied().filter(|term| !term.is_finite()).reduce(|sum, term| sum + term)
}

pub fn sum_f32(terms: &[f32]) -> f32 {
    let terms = Vec::from_iter(terms.iter().map(|&term| f64::from(term)));
    // Rounding to an odd `f64` first cannot make a tie.
    special(&terms).unwrap_or_else(|| match with_rest(&terms) {
        (near, 1.0) if near.to_bits() % 2 == 0 => near.next_up(),
        (near, -1.0) if near.to_bits() % 2 == 0 => near.next_down(),
        (near, _) => near + 0.0,
    }) as f32
}

/// No partial sum may overflow.
pub fn sum_f64(terms: &[f64]) -> f64 {
    special(terms).unwrap_or_else(|| {
        let (near, rest) = with_rest(terms);
        let other = if rest > 0.0 { near.next_up() } else { near.next_down() };
        // Twice the sum, less both candidates, has the sign of the side that is nearer.
        let twice = terms.iter().map(|term| 2.0 * term).chain([-near, -other]);
        match partials(twice).into_iter().rfind(|&partial| partial != 0.0) {
            _ if rest == 0.0 => near + 0.0,
            Some(excess) if excess.signum() == rest => other,
            None if near.to_bits() % 2 == 1 => other,
            _ => near,
        }
    })
}

/// Equal bits, or two NaNs.
pub fn is_same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}
