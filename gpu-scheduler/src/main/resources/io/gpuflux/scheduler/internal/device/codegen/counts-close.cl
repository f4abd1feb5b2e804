{
#if ${private}
#if GROUP_SIZE == 1
    for (int i = 0; i < waitingVectors${c} * ${W}; i++) {
        mine${c}[LANE(uint, waiting${c}, i)]++;
    }
#endif
    for (int slot = 0; slot < counterSlots; slot++) {
        uint count = 0;
        for (int copy = 0; copy < ${copies}; copy++) {
            count += mine${c}[slot * ${copies} + copy];
        }
        if (count > 0) {
            atomic_add(counts${c} + slot, count);
        }
    }
#else
    if (runLength${c} > 0) {
#if ${packed}
        add_packed(mine${c}, counts${c}, runSlot${c}, runLength${c});
#else
        atomic_add(mine${c} + runSlot${c}, runLength${c});
#endif
    }
#if ${local}
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int slot = get_local_id(0); slot < counterSlots; slot += GROUP_SIZE) {
#if ${packed}
        const uint count = packed_count(mine${c}, slot);
#else
        const uint count = mine${c}[slot];
#endif
        if (count > 0) {
            atomic_add(counts${c} + slot, count);
        }
    }
#endif
#endif
    Summary summary = {0, INFINITY, -INFINITY, UINT_MAX, -1};
#pragma unroll
    for (int lane = 0; lane < ${W}; lane++) {
        Summary one = {
            lane < ${A} ? LANE(double, sum${c}, lane % ${A}) : 0,
            LANE(double, min${c}, lane % ${A}), LANE(double, max${c}, lane % ${A}),
            LANE(uint, lowest${c}, lane), LANE(int, highest${c}, lane)};
        one.min = one.min == 0 ? as_double(LANE(long, anyBits${c}, lane % ${A}) & LONG_MIN) : one.min;
        one.max = one.max == 0 ? as_double(LANE(long, allBits${c}, lane % ${A}) & LONG_MIN) : one.max;
        summary = combine(summary, one);
    }
#if GROUP_SIZE > 1
    local Summary *summaries = (local Summary *) shared + get_local_id(0);
    *summaries = summary;
    for (int apart = GROUP_SIZE / 2; apart > 0; apart /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) < apart) {
            *summaries = summary = combine(summary, summaries[apart]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    if (get_local_id(0) == 0) {
        ((global Summary *) ${summaries})[firstGroup + get_group_id(0)] = summary;
    }
}
