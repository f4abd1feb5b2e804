// Java's exact operations on floats and doubles, where C has no operator for them.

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

//: abs (float double)
GF_INLINE ${T} gf_abs_${T}(${T} a) {
    return as_${T}(as_${U}(a) & (~(${U})(0) >> 1));
}

//: min (float double)
// Equal numbers' bits are joined, which makes unlike zeros -0.0; so are a NaN's, which stays one. No choice is made
// between two zeros, since a compiler may get that wrong when one is a constant.
GF_INLINE ${T} gf_min_${T}(${T} a, ${T} b) {
    return (a == b) | (a != a) ? as_${T}(as_${U}(a) | as_${U}(b)) : a < b ? a : b;
}

//: max (float double)
GF_INLINE ${T} gf_max_${T}(${T} a, ${T} b) {
    return -gf_min_${T}(-a, -b);
}

//: fmod remainder (float double)
// Four lanes at a time, since for some arguments PoCL's fmod of a wider vector never returns.
GF_INLINE ${T} gf_${name}_${T}(${T} a, ${T} b) {
#if ${width} == 16
    return (${T})(${name}(a.lo.lo, b.lo.lo), ${name}(a.lo.hi, b.lo.hi),
        ${name}(a.hi.lo, b.hi.lo), ${name}(a.hi.hi, b.hi.hi));
#elif ${width} == 8
    return (${T})(${name}(a.lo, b.lo), ${name}(a.hi, b.hi));
#else
    return ${name}(a, b);
#endif
}
