// The position of the highest bit that is set.
fn top_bit_$F(x: $U) -> u32 {
    let upper = u32((x >> 16u) >> 16u);
    return select(firstLeadingBit(u32(x) | 1u), 32u + firstLeadingBit(upper | 1u), upper != 0u);
}

// The exponent field, which for a subnormal number goes on below 1.
fn exponent_$F(x: $F) -> i32 {
    let size = magnitude_$F(x);
    let field = i32(u32(size >> $FRACTION_BITS));
    return select(field, i32(top_bit_$F(size)) + 1 - i32($FRACTION_BITS), field == 0);
}

// The significand, with its leading 1 in the top bit.
fn significand_$F(x: $F) -> $U {
    let size = magnitude_$F(x);
    return (size << ($BITS - 1u - min(top_bit_$F(size), $FRACTION_BITS))) | $SIGN;
}

// The low and the high word of a * b.
fn product_$F(a: $U, b: $U) -> vec2<$U> {
    let half = $BITS / 2u;
    let low = ~$U(0) >> half;
    let lower = (a >> half) * (b & low) + (((a & low) * (b & low)) >> half);
    let upper = (a & low) * (b >> half) + (lower & low);
    return vec2<$U>(a * b, (a >> half) * (b >> half) + (lower >> half) + (upper >> half));
}

// Two words whose top bit is 0, shifted right. The last bit is set if any that falls off is.
fn shifted_$F(words: vec2<$U>, count: u32) -> vec2<$U> {
    let is_long = count >= $BITS;
    let n = min(count, 2u * $BITS - 1u) % $BITS;
    let low = select(words.x, words.y, is_long);
    let high = select(words.y, $U(0), is_long);
    let is_inexact = (is_long & (words.x != 0)) | (((low << 1u) << ($BITS - 1u - n)) != 0);
    let crossing = (high << 1u) << ($BITS - 1u - n);
    return vec2<$U>((low >> n) | crossing | select($U(0), $U(1), is_inexact), high >> n);
}

// Two words, negated if asked.
fn with_sign_$F(words: vec2<$U>, is_negated: bool) -> vec2<$U> {
    let low = select(words.x, ~words.x + 1, is_negated);
    return vec2<$U>(low, select(words.y, ~words.y + select($U(0), $U(1), low == 0), is_negated));
}

// The bits of the float nearest to two words, whose third bit from the top has this exponent field.
fn nearest_$F(words: vec2<$U>, exponent: i32) -> $U {
    let top = i32(select(top_bit_$F(words.x), $BITS + top_bit_$F(words.y), words.y != 0));
    let field = exponent + top - i32(2u * $BITS - 3u);
    // Two bits stay after the last place.
    let count = top - i32($FRACTION_BITS + 2u) + max(1 - field, 0);
    let kept = shifted_$F(words, u32(max(count, 0))).x << u32(max(-count, 0));
    let rounded = (kept + 1 + ((kept >> 2u) & 1)) >> 2u;
    let bits = ($U(u32(max(field, 1) - 1)) << $FRACTION_BITS) + rounded;
    return select(bits, $INFINITY, field > i32(2u * $BIAS));
}

// a * b + c with one rounding, in integers. WGSL's fma may round twice.
fn mul_add_$F(a: $F, b: $F, c: $F) -> $F {
    let least = min(magnitude_$F(a), magnitude_$F(b));
    let most = max(magnitude_$F(a), magnitude_$F(b));
    let addend = magnitude_$F(c);
    let product_sign = (bitcast<$U>(a) ^ bitcast<$U>(b)) & $SIGN;
    let addend_sign = bitcast<$U>(c) & $SIGN;
    let subtracts = product_sign != addend_sign;
    // Both terms start two or three bits from the top, and end in zeros. So a term loses bits only
    // if it is far smaller than the other, and then they cannot cancel.
    let product_exponent = exponent_$F(a) + exponent_$F(b) + 1 - i32($BIAS);
    let addend_exponent = select(exponent_$F(c), product_exponent, addend == 0);
    let exponent = max(product_exponent, addend_exponent);
    let product = product_$F(significand_$F(a), significand_$F(b) >> 2u);
    let words = vec2<$U>($U(0), select(significand_$F(c) >> 2u, $U(0), addend == 0));
    let x = shifted_$F(product, u32(exponent - product_exponent));
    let y = with_sign_$F(shifted_$F(words, u32(exponent - addend_exponent)), subtracts);
    let sum = vec2<$U>(x.x + y.x, x.y + y.y + select($U(0), $U(1), x.x + y.x < x.x));
    let addend_wins = sum.y >= $SIGN;
    var bits = nearest_$F(with_sign_$F(sum, addend_wins), exponent);
    bits = select(bits | select(product_sign, addend_sign, addend_wins), $U(0), (sum.x | sum.y) == 0);
    // Zeros, infinities and NaN.
    bits = select(bits, bitcast<$U>(c), (least == 0) | (addend == $INFINITY));
    bits = select(bits, product_sign & addend_sign, (least | addend) == 0);
    bits = select(bits, product_sign | $INFINITY, most == $INFINITY);
    let is_undefined = (most == $INFINITY) & ((least == 0) | (subtracts & (addend == $INFINITY)));
    return from_bits_$F(select(bits, ~$SIGN, is_undefined | (max(most, addend) > $INFINITY)));
}
