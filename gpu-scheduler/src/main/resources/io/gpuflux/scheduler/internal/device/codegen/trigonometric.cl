// Sine, cosine and tangent, in the manner of exp-log.cl. Angles of 2^30 or more need far more bits of pi, and are left to
// the driver.

//: quadrant (double)
// Writes x as q pi/2 + r, with |r| <= pi/4. Gives the sine and cosine of r, and returns q in the low bits.
GF_INLINE ${U} gf_quadrant_${T}(${T} x, ${T} *sine, ${T} *cosine) {
    const ${T} shifted = gf_step_${T}(x, 0x1.45f306dc9c883p-1, 0x1.8p52);
    const ${T} q = shifted - 0x1.8p52;
    // Three parts of pi/2 leave enough bits in r and r_low, however near to a multiple x lies.
    const ${T} rough = gf_fma_${T}(q, (${T})(-0x1.921fb54442d18p+0), x);
    const ${T} second = (${T})(-0x1.1a62633145c07p-54);
    const ${T} correction = q * second;
    const ${T} r = rough + correction;
    const ${T} lost = ((rough - r) + correction) + gf_fma_${T}(q, second, -correction);
    const ${T} r_low = gf_fma_${T}(q, (${T})(0x1.f1976b7ed8fbcp-110), lost);
    const ${T} r2 = r * r;
    const ${T} r4 = r2 * r2;
    const ${T} parabola = gf_fma_${T}(-0.5 * r, r, (${T})(1));

    ${T} s = gf_step_${T}(r2, 0x1.5d93834e5af43p-33, -0x1.ae5e68385bef8p-26);
    s = gf_fma_${T}(s, r4, gf_step_${T}(r2, 0x1.71de357aab183p-19, -0x1.a01a019c15b31p-13));
    s = gf_fma_${T}(gf_fma_${T}(s, r2, (${T})(0x1.111111110f8a4p-7)), r2, (${T})(-0x1.5555555555549p-3));
    *sine = x == 0.0 ? x : r + gf_fma_${T}(s, r2 * r, r_low * parabola);

    ${T} c = gf_step_${T}(r2, -0x1.8fb10bb15cc84p-37, 0x1.1ee9f112cb36dp-29);
    c = gf_fma_${T}(c, r4, gf_step_${T}(r2, -0x1.27e4f812673adp-22, 0x1.a01a019cbf0e7p-16));
    c = gf_fma_${T}(c, r4, gf_step_${T}(r2, -0x1.6c16c16c1521dp-10, 0x1.555555555554cp-5));
    const ${T} parabola_low = gf_fma_${T}(-0.5 * r, r, 1.0 - parabola);
    *cosine = parabola + gf_fma_${T}(c, r4, gf_fma_${T}(-r, r_low, parabola_low));
    return as_${U}(shifted);
}

//: turned (double)
// Returns the sine of an angle after q more right angles.
GF_INLINE ${T} gf_turned_${T}(${T} sine, ${T} cosine, ${U} q) {
    return as_${T}(as_${U}((q & 1) == 0 ? sine : cosine) ^ ((q >> 1) << 63));
}

//: near_sin (double)
GF_INLINE ${T} gf_near_sin_${T}(${T} x) {
    ${T} sine, cosine;
    const ${U} q = gf_quadrant_${T}(x, &sine, &cosine);
    return gf_turned_${T}(sine, cosine, q);
}

//: near_cos (double)
GF_INLINE ${T} gf_near_cos_${T}(${T} x) {
    ${T} sine, cosine;
    const ${U} q = gf_quadrant_${T}(x, &sine, &cosine);
    return gf_turned_${T}(sine, cosine, q + 1);
}

//: near_tan (double)
GF_INLINE ${T} gf_near_tan_${T}(${T} x) {
    ${T} sine, cosine;
    const ${U} q = gf_quadrant_${T}(x, &sine, &cosine);
    return gf_turned_${T}(sine, cosine, q) / gf_turned_${T}(sine, cosine, q + 1);
}

//: sin cos tan (double)
GF_INLINE ${T} gf_${name}_${T}(${T} x) {
    // All bits are set for a scalar too, since any() reads sign bits.
    const ${I} large = gf_abs_${T}(x) >= 0x1p30 ? (${I})(-1) : (${I})(0);
    const ${T} result = gf_near_${name}_${T}(x);
    if (any(large)) {
        return large ? gf_device_${name}_${T}(x) : result;
    }
    return result;
}

//: sin cos tan (float)
GF_INLINE ${T} gf_${name}_${T}(${T} x) {
    return convert_${T}(gf_${name}_double${n}(convert_double${n}(x)));
}
