// Java's casts. C leaves a float that is NaN or out of range undefined, and not every driver's _sat forms are right.

//: to_double (int long float)
GF_INLINE double${n} gf_to_double_${T}(${T} a) {
    return convert_double${n}(a);
}

//: to_float (int double)
GF_INLINE float${n} gf_to_float_${T}(${T} a) {
    return convert_float${n}(a);
}

//: to_float (long)
// Some drivers go by way of double, and round twice. The bits that a double would drop are first gathered into the last
// one that it keeps, which makes that way exact.
GF_INLINE float${n} gf_to_float_${T}(${T} a) {
    const ${T} sticky = (a | ((a & 0x7ff) + 0x7ff)) & ~0x7ffL;
    return convert_float${n}((a > (1L << 53)) | (a < -(1L << 53)) ? sticky : a);
}

//: to_long (int)
GF_INLINE long${n} gf_to_long_${T}(${T} a) {
    return convert_long${n}(a);
}

//: to_long (float)
GF_INLINE long${n} gf_to_long_${T}(${T} a) {
    const ${T} number = a == a ? a : (${T})(0);
    const ${T} raised = number > -0x1p63f ? number : (${T})(-0x1p63f);
    const long${n} whole = convert_long${n}(raised < 0x1p63f ? raised : (${T})(0));
    return convert_long${n}(raised < 0x1p63f) ? whole : (long${n})(LONG_MAX);
}

//: to_long (double)
GF_INLINE long${n} gf_to_long_${T}(${T} a) {
    const ${T} number = a == a ? a : (${T})(0);
    const ${T} raised = number > -0x1p63 ? number : (${T})(-0x1p63);
    const ${I} whole = convert_${I}(raised < 0x1p63 ? raised : (${T})(0));
    return raised < 0x1p63 ? whole : (${I})(LONG_MAX);
}

//: to_int (long)
GF_INLINE int${n} gf_to_int_${T}(${T} a) {
    return as_int${n}(convert_uint${n}(as_${U}(a)));
}

//: to_int (float)
GF_INLINE int${n} gf_to_int_${T}(${T} a) {
    const ${T} number = a == a ? a : (${T})(0);
    const ${T} raised = number > -0x1p31f ? number : (${T})(-0x1p31f);
    const ${I} whole = convert_${I}(raised < 0x1p31f ? raised : (${T})(0));
    return raised < 0x1p31f ? whole : (${I})(INT_MAX);
}

//: to_int (double)
GF_INLINE int${n} gf_to_int_${T}(${T} a) {
    const ${T} number = a == a ? a : (${T})(0);
    const ${T} raised = number > (${T})(INT_MIN) ? number : (${T})(INT_MIN);
    return convert_int${n}(raised < (${T})(INT_MAX) ? raised : (${T})(INT_MAX));
}
