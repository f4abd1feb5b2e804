// Java's integer operations. Signed overflow is undefined in C, so whatever can overflow is computed unsigned.

//: add (int long)
GF_INLINE ${T} gf_add_${T}(${T} a, ${T} b) {
    return as_${T}(as_${U}(a) + as_${U}(b));
}

//: subtract (int long)
GF_INLINE ${T} gf_subtract_${T}(${T} a, ${T} b) {
    return as_${T}(as_${U}(a) - as_${U}(b));
}

//: multiply (int long)
GF_INLINE ${T} gf_multiply_${T}(${T} a, ${T} b) {
    return as_${T}(as_${U}(a) * as_${U}(b));
}

//: negate (int long)
GF_INLINE ${T} gf_negate_${T}(${T} a) {
    return as_${T}(-as_${U}(a));
}

//: divisor (int long)
// On a CPU, x / 0 and MIN / -1 end the process. For a constant, the compiler removes this guard.
GF_INLINE ${T} gf_divisor_${T}(${T} b) {
    return (b == 0) | (b == -1) ? (${T})(1) : b;
}

//: divide (int long)
GF_INLINE ${T} gf_divide_${T}(${T} a, ${T} b) {
    const ${T} quotient = a / gf_divisor_${T}(b);
    return b == 0 ? b : b == -1 ? gf_negate_${T}(a) : quotient;
}

//: remainder (int long)
GF_INLINE ${T} gf_remainder_${T}(${T} a, ${T} b) {
    return a % gf_divisor_${T}(b);
}

//: abs (int long)
GF_INLINE ${T} gf_abs_${T}(${T} a) {
    return a < 0 ? gf_negate_${T}(a) : a;
}

//: min (int long)
GF_INLINE ${T} gf_min_${T}(${T} a, ${T} b) {
    return a < b ? a : b;
}

//: max (int long)
GF_INLINE ${T} gf_max_${T}(${T} a, ${T} b) {
    return a > b ? a : b;
}

//: shift_left (int long)
GF_INLINE ${T} gf_shift_left_${T}(${T} a, int${n} distance) {
    return as_${T}(as_${U}(a) << convert_${U}(distance & (${bits} - 1)));
}

//: shift_right (int long)
GF_INLINE ${T} gf_shift_right_${T}(${T} a, int${n} distance) {
    return a >> convert_${T}(distance & (${bits} - 1));
}

//: shift_right_unsigned (int long)
GF_INLINE ${T} gf_shift_right_unsigned_${T}(${T} a, int${n} distance) {
    return as_${T}(as_${U}(a) >> convert_${U}(distance & (${bits} - 1)));
}

//: bit_count (int long)
GF_INLINE int${n} gf_bit_count_${T}(${T} a) {
    return convert_int${n}(popcount(as_${U}(a)));
}

//: leading_zeros (int long)
GF_INLINE int${n} gf_leading_zeros_${T}(${T} a) {
    return convert_int${n}(clz(as_${U}(a)));
}

//: multiply_high (long)
GF_INLINE ${T} gf_multiply_high_${T}(${T} a, ${T} b) {
    return mul_hi(a, b);
}
