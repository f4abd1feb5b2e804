// Java's exact operations on floats and doubles, where C has no operator for them.

//: sqrt floor ceil rint (float double)
GF_INLINE ${T} gf_${name}_${T}(${T} a) {
    return ${name}(a);
}

//: fma (float double)
GF_INLINE ${T} gf_fma_${T}(${T} a, ${T} b, ${T} c) {
    return fma(a, b, c);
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
    return -gf_min_${T}(-a, -b);
}

//: remainder (float double)
GF_INLINE ${T} gf_remainder_${T}(${T} a, ${T} b) {
    return gf_device_fmod_${T}(a, b);
}

//: ieee_remainder (float double)
GF_INLINE ${T} gf_ieee_remainder_${T}(${T} a, ${T} b) {
    return gf_device_remainder_${T}(a, b);
}
