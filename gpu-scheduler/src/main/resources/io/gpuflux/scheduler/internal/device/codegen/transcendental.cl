// The transcendental functions that rest on the device's own, with what Java promises and OpenCL does not.

//: asin acos atan sinh cosh (float double)
GF_INLINE ${T} gf_${name}_${T}(${T} a) {
    return gf_device_${name}_${T}(a);
}

//: atan2 hypot (float double)
GF_INLINE ${T} gf_${name}_${T}(${T} a, ${T} b) {
    return gf_device_${name}_${T}(a, b);
}

//: cbrt (float double)
GF_INLINE ${T} gf_cbrt_${T}(${T} a) {
    return gf_signed_like_${T}(gf_device_cbrt_${T}(gf_abs_${T}(a)), a);
}

//: expm1 (float double)
GF_INLINE ${T} gf_expm1_${T}(${T} a) {
    // Past this point, the nearest number to the true result is the limit.
    const ${T} saturated = (${T})(${bits} == 64 ? -37.42995f : -17.32868f);
    const ${T} result = gf_device_expm1_${T}(a);
    return (a < saturated) | (result < (${T})(-1)) ? (${T})(-1) : result;
}

//: tanh (float double)
GF_INLINE ${T} gf_tanh_${T}(${T} a) {
    // Past this point, the nearest number to the true result is the limit.
    const ${T} saturated = (${T})(${bits} == 64 ? 19.06155f : 9.010914f);
    const ${T} x = gf_abs_${T}(a);
    const ${T} result = gf_device_tanh_${T}(x);
    return gf_signed_like_${T}((x > saturated) | (result > (${T})(1)) ? (${T})(1) : result, a);
}
