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

// The way of one work-item or group through `blocks` times `tiles` tasks: a contiguous span of them on a CPU,
// and on a GPU every so many, so that neighbours touch neighbouring memory. It divides only once.
typedef struct {
    int task, end, step, block, tile, tiles, blockStep, tileStep;
} Walk;

// Not forced inline: Oclgrind cannot run what that makes of a function that returns a struct.
static inline Walk walk(int walker, int walkers, int blocks, int tiles) {
    const int tasks = blocks * tiles;
    Walk w;
#if CONTIGUOUS_SPANS
    w.task = (long) tasks * walker / walkers;
    w.end = (long) tasks * (walker + 1) / walkers;
    w.step = 1;
#else
    w.task = walker;
    w.end = tasks;
    w.step = walkers;
#endif
    w.tiles = tiles;
    w.block = w.task / tiles;
    w.tile = w.task % tiles;
    w.blockStep = w.step / tiles;
    w.tileStep = w.step % tiles;
    return w;
}

GF_INLINE void advance(Walk *w) {
    w->task += w->step;
    w->tile += w->tileStep;
    const int wraps = w->tile >= w->tiles;
    w->tile -= wraps ? w->tiles : 0;
    w->block += w->blockStep + wraps;
}

#define EACH_TASK_OF_ITEM(w, blocks, tiles) \
    for (Walk w = walk(get_global_id(0), GROUPS * GROUP_SIZE, blocks, tiles); w.task < w.end; advance(&w))
#define EACH_TASK_OF_GROUP(w, blocks, tiles) \
    for (Walk w = walk(get_group_id(0), GROUPS, blocks, tiles); w.task < w.end; advance(&w))

${includes}

${kernels}
