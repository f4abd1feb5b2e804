#if ${W} > 1
if (lanes == ${W}) {
    vstore${W}(${value}, 0, (global ${type} *) ${to} + at);
} else
#endif
{
    const ${type}${N} stored = ${value};
#pragma unroll
    for (int lane = 0; lane < ${W}; lane++) {
        if (lane < lanes) {
            ((global ${type} *) ${to})[at + lane] = LANE(${type}, stored, lane);
        }
    }
}
