// Each chunk has a ring of counters of its own. The host checks that the chunk did not go round it.
KERNEL reduce_buckets(
        CHUNK_PARAMETERS,
        const int codes, const int summands, const int counters, const int summaries, const int ring) {
    EACH_CHUNK(w) {
        global uint *counts = (global uint *) (out + counters) + w.task * (FIRST_BUCKET + ring);
        for (int slot = get_local_id(0); slot < FIRST_BUCKET + ring; slot += GROUP_SIZE) {
            counts[slot] = 0;
        }
#if GROUP_SIZE > 1
        barrier(CLK_GLOBAL_MEM_FENCE);
#endif
        Summary summary = {0, INFINITY, -INFINITY, UINT_MAX, -1};
        EACH_PLACE(i, w) {
            const int code = ((global const int *) (out + codes))[ROW(i)];
            const double value = ((global const double *) (out + summands))[ROW(i)];
            if (value == value) {
                summary.sum += value;
                summary.min = least(summary.min, value);
                summary.max = greatest(summary.max, value);
            }
            const int bucket = code - FIRST_BUCKET;
            summary.lowest = min(summary.lowest, as_uint(bucket));
            summary.highest = max(summary.highest, bucket);
            const int slot = bucket < 0 ? code : FIRST_BUCKET + (bucket & (ring - 1));
#if GROUP_SIZE > 1
            atomic_inc(counts + slot);
#else
            counts[slot]++;
#endif
        }
        REDUCE(Summary, summary, combine, summaries, w)
    }
}
