// Arrays of one length need no column of positions.
int${N} position;
if (period == 0) {
    position = ((global const int${N} *) ${positions})[w.task];
} else if (period < ${W}) {
    position = as_int${N}((first + at + as_uint${N}(LANES_${W})) % period);
} else {
    const uint${N} ahead = (first + at) % period + as_uint${N}(LANES_${W});
    position = as_int${N}(ahead >= period ? ahead - period : ahead);
}
