// What the kernels share that reduce the rows which a body has stored. A group takes one chunk at a time. A chunk is a
// range of the rows, or where `sorted` is not negative, of the list of rows at that offset in the input.
#define CHUNK_PARAMETERS \
    global const uchar *restrict in, global uchar *out, local long *shared, \
    const int chunks, const int bounds, const int sorted

#define EACH_CHUNK(w) EACH_TASK_OF_GROUP(w, 1, chunks)
#define BOUND(w, end) ((global const int *) (in + bounds))[2 * w.task + end]
#define EACH_PLACE(i, w) for (int i = BOUND(w, 0) + get_local_id(0), end = BOUND(w, 1); i < end; i += GROUP_SIZE)
#define ROW(i) (sorted < 0 ? i : ((global const int *) (in + sorted))[i])

// Combines a value of each work-item in a fixed tree, and stores the result as the chunk's.
#if GROUP_SIZE == 1
#define REDUCE(type, value, combine, results, w) ((global type *) (out + results))[w.task] = value;
#else
#define REDUCE(type, value, combine, results, w) \
    local type *partial = (local type *) shared + get_local_id(0); \
    *partial = value; \
    for (int apart = GROUP_SIZE / 2; apart > 0; apart /= 2) { \
        barrier(CLK_LOCAL_MEM_FENCE); \
        if (get_local_id(0) < apart) { \
            *partial = combine(*partial, partial[apart]); \
        } \
    } \
    if (get_local_id(0) == 0) { \
        ((global type *) (out + results))[w.task] = *partial; \
    } \
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
