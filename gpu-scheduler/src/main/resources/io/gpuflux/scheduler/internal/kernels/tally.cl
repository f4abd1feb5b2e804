{
    double${N} value = ${value};
    int${N} code = ${code};
    if (lanes < ${W}) {
        value = convert_long${N}(LANES_${W}) < lanes ? value : as_double(0x7ff8000000000000L);
        code = LANES_${W} < lanes ? code : DROPPED;
    }
    sum${c} += value == value ? value : 0;
    min${c} = value < min${c} ? value : min${c};
    max${c} = value > max${c} ? value : max${c};
    // The signs tell which zero an extreme is. A value that does not count is a NaN with no sign.
    anyBits${c} |= as_long${N}(value);
    allBits${c} &= value == value ? as_long${N}(value) : -1;
    const int${N} bucket = code - FIRST_BUCKET;
    lowest${c} = as_uint${N}(bucket) < lowest${c} ? as_uint${N}(bucket) : lowest${c};
    highest${c} = bucket > highest${c} ? bucket : highest${c};
    const int${N} slots = bucket < 0 ? code : FIRST_BUCKET + (bucket & (ring - 1));
#pragma unroll
    for (int lane = 0; lane < ${W}; lane++) {
        const uint slot = LANE(int, slots, lane);
#if ${private}
        mine${c}[(size_t) slot * ${copies} + lane % ${copies}]++;
#else
        if (slot != runSlot${c} && runLength${c} > 0) {
            atomic_add(mine${c} + runSlot${c}, runLength${c});
            runLength${c} = 0;
        }
        runSlot${c} = slot;
        runLength${c}++;
#endif
    }
}
