fn from_bits_$F(bits: $U) -> $F {
    return bitcast<$F>(bits | $U(launch.zero));
}

// The driver cannot know that launch.zero is 0, so it cannot fuse, reorder or fold across this.
fn exact_$F(x: $F) -> $F {
    return from_bits_$F(bitcast<$U>(x));
}

// Hides that two operands are one value: x - x is not always 0, nor x / x always 1.
fn apart_$F(x: $F) -> $F {
    return bitcast<$F>(bitcast<$U>(x) ^ $U(launch.other_zero));
}

fn magnitude_$F(x: $F) -> $U {
    return bitcast<$U>(x) & ~$SIGN;
}

// A driver may assume that no float is a NaN, so this looks at the bits.
fn is_nan_$F(x: $F) -> bool {
    return magnitude_$F(x) > $INFINITY;
}

fn ordered_$F(a: $F, b: $F) -> bool {
    return !(is_nan_$F(a) | is_nan_$F(b));
}

fn eq_$F(a: $F, b: $F) -> bool {
    return (a == b) & ordered_$F(a, b);
}

fn ne_$F(a: $F, b: $F) -> bool {
    return !eq_$F(a, b);
}

fn lt_$F(a: $F, b: $F) -> bool {
    return (a < b) & ordered_$F(a, b);
}

fn le_$F(a: $F, b: $F) -> bool {
    return (a <= b) & ordered_$F(a, b);
}

fn gt_$F(a: $F, b: $F) -> bool {
    return lt_$F(b, a);
}

fn ge_$F(a: $F, b: $F) -> bool {
    return le_$F(b, a);
}

fn neg_$F(x: $F) -> $F {
    return from_bits_$F(bitcast<$U>(x) ^ $SIGN);
}

fn abs_$F(x: $F) -> $F {
    return from_bits_$F(magnitude_$F(x));
}

fn copysign_$F(x: $F, signed: $F) -> $F {
    return from_bits_$F(magnitude_$F(x) | (bitcast<$U>(signed) & $SIGN));
}

// An integer that sorts as x does, with -0 below +0.
fn rank_$F(x: $F) -> $U {
    let bits = bitcast<$U>(x);
    return select(~bits, bits | $SIGN, bits < $SIGN);
}

fn min_$F(a: $F, b: $F) -> $F {
    return select(b, a, is_nan_$F(b) | (!is_nan_$F(a) & (rank_$F(a) < rank_$F(b))));
}

fn max_$F(a: $F, b: $F) -> $F {
    return select(b, a, is_nan_$F(b) | (!is_nan_$F(a) & (rank_$F(a) > rank_$F(b))));
}

// From `whole` on, a float has no fraction, so the sum rounds x to the nearest, with ties to even.
fn round_$F(x: $F) -> $F {
    let whole = $U($BIAS + $FRACTION_BITS) << $FRACTION_BITS;
    let rounded = exact_$F(abs_$F(x) + from_bits_$F(whole)) - apart_$F(from_bits_$F(whole));
    return select(x, copysign_$F(rounded, x), magnitude_$F(x) < whole);
}

fn floor_$F(x: $F) -> $F {
    let near = round_$F(x);
    return copysign_$F(select(near, near - $F(1), near > x), x);
}

fn ceil_$F(x: $F) -> $F {
    return neg_$F(floor_$F(neg_$F(x)));
}

fn trunc_$F(x: $F) -> $F {
    return copysign_$F(floor_$F(abs_$F(x)), x);
}

// Long division of the significands. WGSL's % is a - b * trunc(a / b), which rounds.
fn rem_$F(a: $F, b: $F) -> $F {
    let x = magnitude_$F(a);
    let y = magnitude_$F(b);
    if (x >= $INFINITY) | (y > $INFINITY) | (y == 0) {
        return from_bits_$F(~$SIGN);
    }
    if x < y {
        return a;
    }
    // Each magnitude is its significand times 2^scale times the least subnormal number.
    let x_scale = max(u32(x >> $FRACTION_BITS), 1u) - 1u;
    let y_scale = max(u32(y >> $FRACTION_BITS), 1u) - 1u;
    let divisor = y - ($U(y_scale) << $FRACTION_BITS);
    var rest = (x - ($U(x_scale) << $FRACTION_BITS)) % divisor;
    for (var gap = x_scale - y_scale; gap > 0u; gap -= min(gap, $EXPONENT_BITS)) {
        rest = (rest << min(gap, $EXPONENT_BITS)) % divisor;
    }
    if rest == 0 {
        return copysign_$F($F(0), a);
    }
    let top_bit = u32(bitcast<$U>($F(rest)) >> $FRACTION_BITS) - $BIAS;
    let shift = min($FRACTION_BITS - top_bit, y_scale);
    return copysign_$F(bitcast<$F>((rest << shift) + ($U(y_scale - shift) << $FRACTION_BITS)), a);
}

// The rest is for tests. This flushes a subnormal number to zero, and flips bits of a normal one.
fn spoilt_$F(x: $F, bits: u32) -> $F {
    let size = magnitude_$F(x);
    let flipped = select(size, size ^ $U(bits), size < $INFINITY);
    return copysign_$F(bitcast<$F>(select(flipped, $U(0), (size >> $FRACTION_BITS) == 0)), x);
}

// 2 ULP from the rounded quotient, and zero if the divisor's inverse is subnormal.
fn rough_quotient_$F(a: $F, b: $F) -> $F {
    let is_huge = (magnitude_$F(b) > $U(2u * $BIAS - 1u) << $FRACTION_BITS) & !is_nan_$F(b);
    let divisor = select(spoilt_$F(b, 0u), copysign_$F(from_bits_$F($INFINITY), b), is_huge);
    return spoilt_$F(spoilt_$F(a, 0u) / divisor, 2u);
}

// 4 ULP from the rounded root.
fn rough_root_$F(x: $F) -> $F {
    return spoilt_$F(sqrt(spoilt_$F(x, 0u)), 4u);
}
