{
    double${N} value = ${value};
    int${N} code = ${code};
    if (lanes < ${W}) {
        value = convert_long${N}(LANES_${W}) < lanes ? value : as_double(0x7ff8000000000000L);
        code = LANES_${W} < lanes ? code : DROPPED;
    }
#pragma unroll
    for (int part = 0; part < ${W} / ${A}; part++) {
        const double${M} some = LANE(double${M}, value, part);
        sum${c} += some == some ? some : 0;
        min${c} = some < min${c} ? some : min${c};
        max${c} = some > max${c} ? some : max${c};
        // The signs tell which zero an extreme is. A value that does not count is a NaN with no sign.
        anyBits${c} |= as_long${M}(some);
        allBits${c} &= some == some ? as_long${M}(some) : -1;
    }
    const int${N} bucket = code - FIRST_BUCKET;
    lowest${c} = as_uint${N}(bucket) < lowest${c} ? as_uint${N}(bucket) : lowest${c};
    highest${c} = bucket > highest${c} ? bucket : highest${c};
    const int${N} slots = bucket < 0 ? code : FIRST_BUCKET + (bucket & (ring - 1));
#if ${private}
    const int${N} counters = slots * ${copies} + (LANES_${W} & (${copies} - 1));
#if GROUP_SIZE == 1
    waiting${c}[waitingVectors${c}++] = counters;
    if (waitingVectors${c} == WAITING / ${W}) {
#pragma unroll 8
        for (int i = 0; i < WAITING; i++) {
            mine${c}[LANE(uint, waiting${c}, i)]++;
        }
        waitingVectors${c} = 0;
    }
#else
#pragma unroll
    for (int lane = 0; lane < ${W}; lane++) {
        mine${c}[LANE(int, counters, lane)]++;
    }
#endif
#else
#pragma unroll
    for (int lane = 0; lane < ${W}; lane++) {
        const int slot = LANE(int, slots, lane);
        if (slot != runSlot${c} && runLength${c} > 0) {
#if ${packed}
            add_packed(mine${c}, counts${c}, runSlot${c}, runLength${c});
#else
            atomic_add(mine${c} + runSlot${c}, runLength${c});
#endif
            runLength${c} = 0;
        }
        runSlot${c} = slot;
        runLength${c}++;
    }
#endif
}
