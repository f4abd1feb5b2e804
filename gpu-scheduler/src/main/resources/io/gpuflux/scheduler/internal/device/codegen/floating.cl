// Java's exact operations on floats and doubles, where C has no operator for them, and some small parts of others.

//: sqrt (float double)
GF_INLINE ${T} gf_sqrt_${T}(${T} a) {
    return sqrt(a);
}

//: floor ceil (float double)
GF_INLINE ${T} gf_${name}_${T}(${T} a) {
#ifdef GF_ROUNDING_INSTRUCTIONS
    return __builtin_elementwise_${name}(a);
#else
    return ${name}(a);
#endif
}

//: rint (float double)
GF_INLINE ${T} gf_rint_${T}(${T} a) {
#ifdef GF_ROUNDING_INSTRUCTIONS
    return __builtin_elementwise_roundeven(a);
#else
    return rint(a);
#endif
}

//: fma (float double)
GF_INLINE ${T} gf_fma_${T}(${T} a, ${T} b, ${T} c) {
    return fma(a, b, c);
}

//: step (float)
GF_INLINE ${T} gf_step_${T}(${T} x, float slope, float offset) {
    return gf_fma_${T}(x, (${T})(slope), (${T})(offset));
}

//: step (double)
GF_INLINE ${T} gf_step_${T}(${T} x, double slope, double offset) {
    return gf_fma_${T}(x, (${T})(slope), (${T})(offset));
}

//: signed_like (float double)
// Gives a magnitude the sign of another number.
GF_INLINE ${T} gf_signed_like_${T}(${T} magnitude, ${T} other) {
    return as_${T}(as_${U}(magnitude) | (as_${U}(other) & ~(~(${U})(0) >> 1)));
}

//: abs (float double)
GF_INLINE ${T} gf_abs_${T}(${T} a) {
    return as_${T}(as_${U}(a) & (~(${U})(0) >> 1));
}

//: min (float double)
// The two choices differ only for unlike zeros, whose bits join to -0.0, and for a NaN, which stays one.
GF_INLINE ${T} gf_min_${T}(${T} a, ${T} b) {
    return as_${T}(as_${U}(a < b ? a : b) | as_${U}(b < a ? b : a));
}

//: max (float double)
GF_INLINE ${T} gf_max_${T}(${T} a, ${T} b) {
    const ${T} greater = as_${T}(as_${U}(a > b ? a : b) & as_${U}(b > a ? b : a));
    return (a != a) | (b != b) ? (${T})(NAN) : greater;
}

//: remainder (float double)
GF_INLINE ${T} gf_remainder_${T}(${T} a, ${T} b) {
    return gf_device_fmod_${T}(a, b);
}

//: ieee_remainder (float double)
GF_INLINE ${T} gf_ieee_remainder_${T}(${T} a, ${T} b) {
    return gf_device_remainder_${T}(a, b);
}
