// Exponentials and logarithms with no branch, table or call, within 1 ulp. Every step is one that IEEE 754 defines
// exactly, so they give the same bits at every width and on every device. The polynomials are minimax fits, weighted by
// the relative error of the result, whose coefficients were rounded one at a time with the rest fitted again. They are
// summed in pairs, because a CPU would spend Horner's rule waiting for one step after another.

//: exp_argument (double)
// Keeps an argument where exp has just overflowed or underflowed. NaN passes.
GF_INLINE ${T} gf_exp_argument_${T}(${T} x) {
    const ${T} raised = (${T})(-746.0) > x ? (${T})(-746.0) : x;
    return (${T})(710.0) < raised ? (${T})(710.0) : raised;
}

//: exp_reduce (double)
// Returns x - k ln 2 for the nearest integer k, with only the first 53 bits of ln 2 and so without rounding.
GF_INLINE ${T} gf_exp_reduce_${T}(${T} x, ${T} *k) {
    *k = gf_step_${T}(x, 0x1.71547652b82fep+0, 0x1.8p52) - 0x1.8p52;
    return gf_fma_${T}(*k, (${T})(-0x1.62e42fefa39efp-1), x);
}

//: exp_tail (double)
// Returns (exp(r) - 1 - r) / r^2 for |r| <= ln 2 / 2.
GF_INLINE ${T} gf_exp_tail_${T}(${T} r) {
    const ${T} r2 = r * r;
    ${T} p = gf_step_${T}(r, 0x1.ad942bc4c8e9ap-26, 0x1.28add96026b9bp-22);
    p = gf_fma_${T}(p, r2, gf_step_${T}(r, 0x1.71df1609732c3p-19, 0x1.a0199991d15e7p-16));
    p = gf_fma_${T}(p, r2, gf_step_${T}(r, 0x1.a01a0132b5a1dp-13, 0x1.6c16c18460b52p-10));
    p = gf_fma_${T}(p, r2, gf_step_${T}(r, 0x1.1111111125bd6p-7, 0x1.555555555071dp-5));
    return gf_fma_${T}(p, r2, gf_step_${T}(r, 0x1.5555555555505p-3, 0x1.000000000000ap-1));
}

//: scale (double)
// Returns x 2^k. The power comes as two factors, so that the product overflows and underflows as it should.
GF_INLINE ${T} gf_scale_${T}(${T} x, ${T} k) {
    // This sum has k and two exponent biases in its low bits; most CPUs cannot convert to a vector of longs.
    const ${U} both = as_${U}(k + (0x1.8p52 + 2046.0));
    const ${U} first = both >> 1;
    return x * as_${T}(first << 52) * as_${T}((both - first) << 52);
}

//: exp (double)
// exp(x) = 2^k (1 + r + r^2 p(r)), where x = k ln 2 + r.
GF_INLINE ${T} gf_exp_${T}(${T} x) {
    const ${T} one = (${T})(1);
    ${T} k;
    const ${T} rough = gf_exp_reduce_${T}(gf_exp_argument_${T}(x), &k);
    const ${T} r = gf_fma_${T}(k, (${T})(-0x1.abc9e3b39803fp-56), rough);
    return gf_scale_${T}(gf_fma_${T}(gf_fma_${T}(gf_exp_tail_${T}(r), r, one), r, one), k);
}

//: exp (float)
// The same steps in single precision, where a vector has twice the lanes and a GPU is many times faster.
GF_INLINE ${T} gf_exp_${T}(${T} a) {
    const ${T} raised = (${T})(-105.0f) > a ? (${T})(-105.0f) : a;
    const ${T} x = (${T})(89.0f) < raised ? (${T})(89.0f) : raised;
    // Adding this rounds to an integer, and leaves k and two exponent biases in the low bits.
    const float shift = 0x1.8p23f + 254.0f;
    const ${T} shifted = gf_step_${T}(x, 0x1.715476p+0f, shift);
    const ${T} k = shifted - shift;
    const ${T} r = gf_fma_${T}(k, (${T})(0x1.05c610p-29f), gf_fma_${T}(k, (${T})(-0x1.62e430p-1f), x));
    const ${T} r2 = r * r;
    ${T} p = gf_fma_${T}((${T})(0x1.6a4732p-10f), r2, gf_step_${T}(r, 0x1.1239a2p-7f, 0x1.5558b6p-5f));
    p = gf_fma_${T}(p, r2, gf_step_${T}(r, 0x1.555492p-3f, 0x1.fffffcp-2f));
    const ${T} near_one = gf_fma_${T}(gf_fma_${T}(p, r, (${T})(1)), r, (${T})(1));
    // 2^k comes as two factors, so that the product overflows and underflows as it should.
    const ${U} first = as_${U}(shifted) >> 1;
    const ${U} second = as_${U}(shifted) - first;
    return near_one * as_${T}(first << 23) * as_${T}(second << 23);
}

//: split (double)
// Writes a positive x as 2^e (1 + f), with 1 + f between the roots of 1/2 and 2, and returns f.
GF_INLINE ${T} gf_split_${T}(${T} x, ${T} *e) {
    const ulong root_half = 0x3fe6a09e667f3bcdUL;
    const ${T} normal = x < DBL_MIN ? x * 0x1p54 : x;
    const ${U} carried = as_${U}(normal) + (as_ulong(1.0) - root_half);
    // The exponent becomes the low bits of 2^52, which spares a conversion from longs.
    const ${T} bias = x < DBL_MIN ? (${T})(0x1p52 + 1023.0 + 54.0) : (${T})(0x1p52 + 1023.0);
    *e = as_${T}((carried >> 52) | as_ulong(0x1p52)) - bias;
    return as_${T}((carried & 0xfffffffffffffUL) + root_half) - 1.0;
}

//: log_tail (double)
// Returns log(1 + f) - (f - f^2 / 2), from log(1 + f) = 2 atanh(s) = 2 s + s^3 p(s^2), where s = f / (2 + f).
GF_INLINE ${T} gf_log_tail_${T}(${T} f) {
    const ${T} s = f / (2.0 + f);
    const ${T} s2 = s * s;
    const ${T} s4 = s2 * s2;
    ${T} p = gf_fma_${T}((${T})(0x1.2f0447cd14ca9p-3), s4, gf_step_${T}(s2, 0x1.39a1dc6ad2ecep-3, 0x1.74663d55ca3e1p-3));
    p = gf_fma_${T}(p, s4, gf_step_${T}(s2, 0x1.c71c5212b80a2p-3, 0x1.24924941e2c0cp-2));
    p = gf_fma_${T}(p, s4, gf_step_${T}(s2, 0x1.999999997ff0bp-2, 0x1.5555555555592p-1));
    return s * gf_fma_${T}(p, s2, 0.5 * f * f);
}

//: log_or_limit (float double)
// Returns a logarithm where its argument is positive and finite, and Java's answer elsewhere.
GF_INLINE ${T} gf_log_or_limit_${T}(${T} x, ${T} logarithm) {
    const ${T} limit = x == (${T})(0) ? (${T})(-INFINITY) : x < (${T})(0) ? (${T})(NAN) : x;
    return (x > (${T})(0)) & (x < (${T})(INFINITY)) ? logarithm : limit;
}

//: log_of_parts (double)
// Returns log(2^e (1 + f)) + low, where low is tiny.
GF_INLINE ${T} gf_log_of_parts_${T}(${T} e, ${T} f, ${T} low) {
    const ${T} tail = gf_fma_${T}(e, (${T})(0x1.ef35793c76730p-45), gf_log_tail_${T}(f) + low);
    return gf_fma_${T}(e, (${T})(0x1.62e42fefa38p-1), f + gf_fma_${T}(-0.5 * f, f, tail));
}

//: log (double)
GF_INLINE ${T} gf_log_${T}(${T} x) {
    ${T} e;
    const ${T} f = gf_split_${T}(x, &e);
    // Adding -0.0 changes no number, so the compiler drops it.
    return gf_log_or_limit_${T}(x, gf_log_of_parts_${T}(e, f, (${T})(-0.0)));
}

//: log1p (double)
GF_INLINE ${T} gf_log1p_${T}(${T} x) {
    const ${T} sum = 1.0 + x;
    ${T} e;
    const ${T} f = gf_split_${T}(sum, &e);
    // Near 1, x is f itself. Further off, what rounding took from the sum comes back through the derivative.
    const ${T} low = e == 0.0 ? (${T})(0) : (x - (sum - 1.0)) / sum;
    return x == 0.0 ? x : gf_log_or_limit_${T}(sum, gf_log_of_parts_${T}(e, e == 0.0 ? x : f, low));
}

//: log10 (double)
// Twice the digits are carried to the last sum, so that powers of ten give whole numbers.
GF_INLINE ${T} gf_log10_${T}(${T} x) {
    const ${T} log10_e = (${T})(0x1.bcb7b1526e50ep-2);
    ${T} e;
    const ${T} f = gf_split_${T}(x, &e);
    const ${T} high = gf_fma_${T}(-0.5 * f, f, f);
    const ${T} low = gf_fma_${T}(-0.5 * f, f, f - high) + gf_log_tail_${T}(f);
    const ${T} octaves = e * 0x1.34413509f8p-2;
    const ${T} sum = gf_fma_${T}(high, log10_e, octaves);
    ${T} rest = gf_fma_${T}(high, (${T})(0x1.95355baaafad3p-57), e * -0x1.80433b83b532ap-44);
    rest = gf_fma_${T}(low, log10_e, rest) + gf_fma_${T}(high, log10_e, octaves - sum);
    return gf_log_or_limit_${T}(x, sum + rest);
}

//: log (float)
// log(x) = e ln 2 + f - f^2 / 2 + f^3 p(f), where x = 2^e (1 + f). It has no division, which a GPU may round its own way.
GF_INLINE ${T} gf_log_${T}(${T} x) {
    const uint root_half = 0x3f3504f3U;
    const ${T} normal = x < FLT_MIN ? x * 0x1p24f : x;
    const ${U} carried = as_${U}(normal) + (as_uint(1.0f) - root_half);
    const ${T} bias = x < FLT_MIN ? (${T})(0x1p23f + 127.0f + 24.0f) : (${T})(0x1p23f + 127.0f);
    const ${T} e = as_${T}((carried >> 23) | as_uint(0x1p23f)) - bias;
    const ${T} f = as_${T}((carried & 0x7fffffU) + root_half) - 1.0f;
    const ${T} f2 = f * f;
    ${T} p = gf_step_${T}(f, 0x1.148558p-4f, -0x1.de10a6p-4f);
    p = gf_fma_${T}(p, f2, gf_step_${T}(f, 0x1.e6c068p-4f, -0x1.fc26a0p-4f));
    p = gf_fma_${T}(p, f2, gf_step_${T}(f, 0x1.233b76p-3f, -0x1.555c4ep-3f));
    p = gf_fma_${T}(p, f2, gf_step_${T}(f, 0x1.99a478p-3f, -0x1.000006p-2f));
    p = gf_fma_${T}(p, f, (${T})(0x1.555548p-2f));
    const ${T} tail = gf_fma_${T}(p * f, f2, e * 0x1.7f7d1cp-20f);
    const ${T} small = f + gf_fma_${T}(-0.5f * f, f, tail);
    return gf_log_or_limit_${T}(x, gf_fma_${T}(e, (${T})(0x1.62e4p-1f), small));
}

//: log10 (float)
GF_INLINE ${T} gf_log10_${T}(${T} x) {
    return convert_${T}(gf_log_double${n}(convert_double${n}(x)) * 0x1.bcb7b1526e50ep-2);
}

//: log1p (float)
GF_INLINE ${T} gf_log1p_${T}(${T} x) {
    return convert_${T}(gf_log1p_double${n}(convert_double${n}(x)));
}
