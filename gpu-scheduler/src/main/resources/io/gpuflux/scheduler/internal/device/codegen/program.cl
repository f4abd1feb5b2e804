${library}

#define GROUP_SIZE ${groupSize}
#if ${groups}
#define GROUPS ${groups}
#define KERNEL __kernel void
#else
#define GROUPS get_num_groups(0)
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#endif
#define CONTIGUOUS_SPANS ${contiguous}
#define FIRST_BUCKET ${firstBucket}
#define DROPPED ${dropped}

#define LANE(type, vector, lane) (((type *) &(vector))[lane])
#define LANES_1 0
#define LANES_2 (int2)(0, 1)
#define LANES_4 (int4)(LANES_2, LANES_2 + 2)
#define LANES_8 (int8)(LANES_4, LANES_4 + 4)
#define LANES_16 (int16)(LANES_8, LANES_8 + 8)

// What every kernel takes.
//   in      the captured scalars, then the columns
//   out     a flag that Java would have thrown, then the results
//   target  scratch: the next matrix's vectors, or private counters
//   stride  the rows in each column of results
//   ring    the buckets that have counters, a power of two
#define FRAME                                                                                       \
    global const uchar *restrict in, global uchar *restrict out, global uchar *restrict target,     \
    local long *shared, const int stride, const int ring, const int firstGroup
#define COLUMNS (in + ${scalarBytes})
#define RESULTS (out + ${flagBytes})

// One worker's way through `blocks` times `units` tasks: a contiguous span of them on a CPU, and on a GPU every so
// many, so that neighbours touch neighbouring memory. It divides only once.
typedef struct {
    int task, end, step, block, unit, units, blockStep, unitStep;
} Walk;

// Not forced inline: Oclgrind cannot run what that makes of a function that returns a struct.
static inline Walk walk(int worker, int workers, int blocks, int units) {
    const int tasks = blocks * units;
    Walk w;
#if CONTIGUOUS_SPANS
    w.task = (long) tasks * worker / workers;
    w.end = (long) tasks * (worker + 1) / workers;
    w.step = 1;
#else
    w.task = worker;
    w.end = tasks;
    w.step = workers;
#endif
    w.units = units;
    w.block = w.task / units;
    w.unit = w.task % units;
    w.blockStep = w.step / units;
    w.unitStep = w.step % units;
    return w;
}

GF_INLINE void advance(Walk *w) {
    w->task += w->step;
    w->unit += w->unitStep;
    const int wraps = w->unit >= w->units;
    w->unit -= wraps ? w->units : 0;
    w->block += w->blockStep + wraps;
}

#define EACH_TASK_OF_ITEM(w, blocks, units) \
    for (Walk w = walk(get_global_id(0), GROUPS * GROUP_SIZE, blocks, units); w.task < w.end; advance(&w))
#define EACH_TASK_OF_GROUP(w, blocks, units) \
    for (Walk w = walk(get_group_id(0), GROUPS, blocks, units); w.task < w.end; advance(&w))

${kernels}
