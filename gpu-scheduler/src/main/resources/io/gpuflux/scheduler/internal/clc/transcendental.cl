// The transcendental functions that rest on the device's own, with the cases that Java makes exact and OpenCL does not.

//: log1p asin acos atan sinh cosh (float double)
GF_INLINE ${T} gf_${name}_${T}(${T} a) {
    return gf_device_${name}_${T}(a);
}

//: sin cos tan (double)
GF_INLINE ${T} gf_${name}_${T}(${T} a) {
    return gf_device_${name}_${T}(a);
}

//: sin cos tan log10 (float)
GF_INLINE ${T} gf_${name}_${T}(${T} a) {
    return convert_${T}(gf_${name}_double${n}(convert_double${n}(a)));
}

//: atan2 (float double)
GF_INLINE ${T} gf_atan2_${T}(${T} a, ${T} b) {
    return gf_device_atan2_${T}(a, b);
}

//: hypot (float double)
GF_INLINE ${T} gf_hypot_${T}(${T} a, ${T} b) {
    return gf_device_hypot_${T}(a, b);
}

//: signed_like (float double)
// Gives a magnitude the sign of another number.
GF_INLINE ${T} gf_signed_like_${T}(${T} magnitude, ${T} other) {
    return as_${T}(as_${U}(magnitude) | (as_${U}(other) & ~(~(${U})(0) >> 1)));
}

//: cbrt (float double)
GF_INLINE ${T} gf_cbrt_${T}(${T} a) {
    return gf_signed_like_${T}(gf_device_cbrt_${T}(gf_abs_${T}(a)), a);
}

//: expm1 (float double)
GF_INLINE ${T} gf_expm1_${T}(${T} a) {
    const ${T} result = gf_device_expm1_${T}(a);
    return (a < (${T})(-38)) | (result < (${T})(-1)) ? (${T})(-1) : result;
}

//: tanh (float double)
GF_INLINE ${T} gf_tanh_${T}(${T} a) {
    const ${T} x = gf_abs_${T}(a);
    const ${T} result = gf_device_tanh_${T}(x);
    return gf_signed_like_${T}((x > (${T})(20)) | (result > (${T})(1)) ? (${T})(1) : result, a);
}

//: any (int long)
// Whether a condition holds in some lane. The built-in reads sign bits, which a scalar's true does not have.
GF_INLINE bool gf_any_${T}(${T} condition) {
    return any(condition ? (${T})(-1) : (${T})(0));
}

//: whole_power (double)
// Returns a^b where both are integers and squaring gets there without rounding, and otherwise the estimate.
GF_INLINE ${T} gf_whole_power_${T}(${T} a, ${T} b, ${T} estimate) {
    const ${T} zero = (${T})(0);
    const ${I} whole = (gf_rint_${T}(a) == a) & (gf_rint_${T}(b) == b) & (gf_abs_${T}(b) <= 1074.0);
    ${T} square = b < 0.0 ? 1.0 / a : a;
    ${I} square_exact = (b > 0.0) | (gf_fma_${T}(square, a, (${T})(-1)) == zero);
    ${T} power = (${T})(1);
    ${I} exact = whole;
    for (${I} rest = convert_${I}(whole ? gf_abs_${T}(b) : zero); gf_any_${I}(rest != 0); rest >>= 1) {
        const ${I} odd = (rest & 1) != 0;
        const ${T} product = power * square;
        exact &= !odd | (square_exact & (gf_fma_${T}(power, square, -product) == zero));
        power = odd ? product : power;
        square_exact &= gf_fma_${T}(square, square, -(square * square)) == zero;
        square *= square;
    }
    return exact ? power : estimate;
}

//: pow (double)
GF_INLINE ${T} gf_pow_${T}(${T} a, ${T} b) {
    // The commonest power, and a constant 2 leaves nothing else of this function.
    if (!gf_any_${I}(b != 2.0)) {
        return a * a;
    }
    const ${T} power = gf_whole_power_${T}(a, b, gf_device_pow_${T}(a, b));
    const ${I} undefined = (b != b) | ((gf_abs_${T}(a) == 1.0) & (gf_abs_${T}(b) == (${T})(INFINITY)));
    return undefined ? (${T})(NAN) : b == 1.0 ? a : b == 2.0 ? a * a : power;
}

//: pow (float)
GF_INLINE ${T} gf_pow_${T}(${T} a, ${T} b) {
    return convert_${T}(gf_pow_double${n}(convert_double${n}(a), convert_double${n}(b)));
}
