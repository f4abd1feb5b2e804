// Histogram ${c}. Buckets share a ring of counters; the host checks that the batch did not go round it.
global uint *counts${c} = (global uint *) ${counters};
// These are no wider than a register, or they would all live in memory.
double${M} sum${c} = 0, min${c} = INFINITY, max${c} = -INFINITY;
long${M} anyBits${c} = 0, allBits${c} = -1;
uint${N} lowest${c} = UINT_MAX;
int${N} highest${c} = -1;
#if ${private}
// Lanes take turns among copies, so that equal neighbours do not wait for each other's increments.
global uint *mine${c} = privateCounters + (get_global_id(0) * ${histograms} + ${c}) * counterSlots * ${copies};
for (int i = 0; i < counterSlots * ${copies}; i++) {
    mine${c}[i] = 0;
}
// Counting a few vectors later keeps the increments from waiting for their addresses. Only a lone work-item may: in a
// group, PoCL 7 lets the first decide for all whether any are left to count.
#if GROUP_SIZE == 1
int${N} waiting${c}[WAITING / ${W}];
int waitingVectors${c} = 0;
#endif
#else
// A run of equal buckets is one atomic addition.
int runSlot${c} = DROPPED;
uint runLength${c} = 0;
#if ${local}
const int words${c} = ${packed} ? counterSlots / 2 : counterSlots;
local uint *mine${c} = (local uint *) ((local Summary *) shared + GROUP_SIZE) + ${c} * words${c};
for (int i = get_local_id(0); i < words${c}; i += GROUP_SIZE) {
    mine${c}[i] = 0;
}
barrier(CLK_LOCAL_MEM_FENCE);
#else
global uint *mine${c} = counts${c};
#endif
#endif
