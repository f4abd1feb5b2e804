// Powers, in the manner of exp-log.cl. The error is under 1 ulp, so a power that can be represented is exact.

//: log_pair (double)
// Returns log(x) and its next bits, 64 in all, since an exponent multiplies their error. As in log_tail,
// log(1 + f) = 2 s + s^3 (2/3 + s^2 p(s^2)). A name that ends in _low is what rounding took from its namesake.
GF_INLINE ${T} gf_log_pair_${T}(${T} x, ${T} *low) {
    ${T} e;
    const ${T} f = gf_split_${T}(x, &e);
    const ${T} divisor = 2.0 + f;
    const ${T} inverse = 1.0 / divisor;
    const ${T} s = f * inverse;
    const ${T} s_low = gf_fma_${T}(-s, (2.0 - divisor) + f, gf_fma_${T}(-s, divisor, f)) * inverse;
    const ${T} s2 = s * s;
    const ${T} s3 = s2 * s;
    const ${T} s3_low = gf_fma_${T}(gf_fma_${T}(s, s, -s2), s, gf_fma_${T}(s2, s, -s3));
    const ${T} s4 = s2 * s2;

    ${T} p = gf_step_${T}(s2, 0x1.eac634e7c63efp-4, 0x1.de3d644c97090p-4);
    p = gf_fma_${T}(p, s4, gf_step_${T}(s2, 0x1.11206f6da18bap-3, 0x1.3b1364c809104p-3));
    p = gf_fma_${T}(p, s4, gf_step_${T}(s2, 0x1.745d18295992cp-3, 0x1.c71c71c5968cbp-3));
    p = gf_fma_${T}(gf_fma_${T}(p, s2, (${T})(0x1.2492492492f51p-2)), s2, (${T})(0x1.9999999999996p-2));
    const ${T} two_thirds = (${T})(0x1.5555555555555p-1);
    const ${T} factor = gf_fma_${T}(p, s2, two_thirds);
    const ${T} factor_low = gf_fma_${T}(p, s2, two_thirds - factor) + 0x1.5555555555555p-55;

    const ${T} octaves = e * 0x1.62e42fefa38p-1;
    const ${T} linear = octaves + 2.0 * s;
    const ${T} sum = gf_fma_${T}(s3, factor, linear);
    ${T} rest = gf_fma_${T}(s3, factor_low, s3_low * factor);
    rest = gf_fma_${T}(2.0 * s_low, 1.0 + s2 + s4, rest);
    rest += ((octaves - linear) + 2.0 * s) + gf_fma_${T}(s3, factor, linear - sum);
    *low = gf_fma_${T}(e, (${T})(0x1.ef35793c76730p-45), rest);
    return gf_log_or_limit_${T}(x, sum);
}

//: exp_pair (double)
// Returns exp(x + low), and rounds only once at full size.
GF_INLINE ${T} gf_exp_pair_${T}(${T} x, ${T} low) {
    const ${T} kept = gf_exp_argument_${T}(x);
    ${T} k;
    const ${T} rough = gf_exp_reduce_${T}(kept, &k);
    const ${T} correction = gf_fma_${T}(k, (${T})(-0x1.abc9e3b39803fp-56), kept == x ? low : (${T})(0));
    const ${T} r = rough + correction;
    const ${T} linear = 1.0 + r;
    const ${T} rest = gf_fma_${T}((rough - r) + correction, linear, (1.0 - linear) + r);
    return gf_scale_${T}(linear + gf_fma_${T}(gf_exp_tail_${T}(r), r * r, rest), k);
}

//: signed_power (float double)
// Returns a^b, given exp(b log |a|). That is already NaN for 1^NaN and 1^Infinity, as Java wants and C does not.
GF_INLINE ${T} gf_signed_power_${T}(${T} a, ${T} b, ${T} magnitude) {
    const ${T} zero = (${T})(0);
    const ${T} halved = b * (${T})(0.5f);
    const ${I} whole = gf_rint_${T}(b) == b;
    const ${I} odd = whole & (gf_rint_${T}(halved) != halved);
    const ${I} complex_root = !whole & (a < zero) & (a > (${T})(-INFINITY));
    const ${T} power = complex_root ? (${T})(NAN) : gf_signed_like_${T}(magnitude, odd ? a : zero);
    // The square is the commonest power, and a constant 2 leaves nothing else to compute.
    return b == (${T})(2) ? a * a : b == zero ? (${T})(1) : power;
}

//: pow (double)
GF_INLINE ${T} gf_pow_${T}(${T} a, ${T} b) {
    ${T} low;
    const ${T} logarithm = gf_log_pair_${T}(gf_abs_${T}(a), &low);
    const ${T} product = b * logarithm;
    const ${T} product_low = gf_fma_${T}(b, low, gf_fma_${T}(b, logarithm, -product));
    return gf_signed_power_${T}(a, b, gf_exp_pair_${T}(product, product_low));
}

//: pow (float)
GF_INLINE ${T} gf_pow_${T}(${T} a, ${T} b) {
    const double${n} logarithm = gf_log_double${n}(convert_double${n}(gf_abs_${T}(a)));
    return gf_signed_power_${T}(a, b, convert_${T}(gf_exp_double${n}(convert_double${n}(b) * logarithm)));
}
