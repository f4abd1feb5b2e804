// Packs the values that a body has marked as kept, in order within each chunk. Each work-item takes a run of the chunk's
// rows, and a prefix sum of their counts gives it its place. A chunk then claims its room in the packed array with one
// atomic addition, so chunks lie there in any order, and no group waits for another. `spans` says where each lies.
KERNEL reduce_survivors(
        CHUNK_PARAMETERS, const int values, const int kept, const int spans,
        const int claimed, const int packed, const int valueBytes, const int places) {
    global const uchar *marks = out + kept;
    local int *sums = (local int *) shared;
    const int item = get_local_id(0);
    EACH_CHUNK(w) {
        const int first = BOUND(w, 0);
        const int run = (BOUND(w, 1) - first + GROUP_SIZE - 1) / GROUP_SIZE;
        const int from = first + item * run;
        const int end = min(from + run, BOUND(w, 1));
        int count = 0;
        for (int row = from; row < end; row++) {
            count += marks[row];
        }
        int upToHere = count;
#if GROUP_SIZE > 1
        for (int apart = 1; apart < GROUP_SIZE; apart *= 2) {
            sums[item] = upToHere;
            barrier(CLK_LOCAL_MEM_FENCE);
            upToHere += item >= apart ? sums[item - apart] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
#endif
        int start = 0;
        if (item == GROUP_SIZE - 1) {
            start = upToHere == 0 ? 0 : atomic_add((volatile global int *) (out + claimed), upToHere);
            ((global int2 *) (out + spans))[w.task] = (int2)(start, upToHere);
        }
#if GROUP_SIZE > 1
        sums[item] = start;
        barrier(CLK_LOCAL_MEM_FENCE);
        start = sums[GROUP_SIZE - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        const int last = start + upToHere;
        for (int to = last - count, row = from; to < last;) {
            if (row + 8 <= end && as_ulong(vload8(0, marks + row)) == 0) {
                row += 8;
                continue;
            }
            // What is kept may be a coin toss, so every row is written, and one that is dropped is then overwritten.
            for (const int stop = row + 8; row < stop && to < last; to += marks[row++]) {
                if (valueBytes == 8) {
                    ((global ulong *) (out + packed))[to] = ((global const ulong *) (out + values))[row];
                } else {
                    ((global uint *) (out + packed))[to] = ((global const uint *) (out + values))[row];
                }
                if (places >= 0) {
                    ((global ushort *) (out + places))[to] = row - first;
                }
            }
        }
    }
}
