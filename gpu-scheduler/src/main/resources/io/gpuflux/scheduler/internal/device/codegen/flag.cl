for (int lane = 0; lane < ${W}; lane++) {
    if (LANE(int, failed, lane)) {
        atomic_or((global int *) ${flag}, 1);
    }
}
