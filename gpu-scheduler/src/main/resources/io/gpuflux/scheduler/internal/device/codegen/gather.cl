${type}${N} in${column};
#pragma unroll
for (int lane = 0; lane < ${W}; lane++) {
    const int vector = w.block * ${W} + min(lane, lanes - 1);
    LANE(${type}, in${column}, lane) =
        ((global const ${element} *) (COLUMNS + ${column} * (long) columnBytes))[vector * columns + w.unit];
}
