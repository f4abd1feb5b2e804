{
    const ${type}${N} stored = ${value};
#pragma unroll
    for (int lane = 0; lane < ${W}; lane++) {
        if (lane < lanes) {
            ((global ${type} *) ${to})[at + lane * allRows] = LANE(${type}, stored, lane);
        }
    }
}
