// A frame may start at any address, and its last vector must not reach into the next frame.
${type}${N} in${c};
#if ${W} > 1
if (lanes == ${W}) {
    in${c} = ${widen}(vload${W}(0, (global const ${element} *) ${column} + at));
} else
#endif
{
#pragma unroll
    for (int lane = 0; lane < ${W}; lane++) {
        LANE(${type}, in${c}, lane) = ((global const ${element} *) ${column})[at + min(lane, lanes - 1)];
    }
}
