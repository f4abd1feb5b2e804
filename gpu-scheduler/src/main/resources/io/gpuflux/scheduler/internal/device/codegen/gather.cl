${type}${N} in${c};
#pragma unroll
for (int lane = 0; lane < ${W}; lane++) {
    const int vector = w.block * ${W} + min(lane, lanes - 1);
    LANE(${type}, in${c}, lane) = ((global const ${element} *) ${column})[vector * columns + w.tile];
}
