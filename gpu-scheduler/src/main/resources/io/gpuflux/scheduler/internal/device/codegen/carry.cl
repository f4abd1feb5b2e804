// Sums each tile's part of the row that it leaves unfinished. A group that lies within one row also sums its tiles, so
// that a very long row is not added up by one work-item.
KERNEL ${name}(
        ${matrix}) {
    const int groups = (tiles + GROUP_SIZE - 1) / GROUP_SIZE;
    EACH_TASK_OF_GROUP(w, (vectors + ${W} - 1) / ${W}, groups) {
        const int tile = w.tile * GROUP_SIZE + get_local_id(0);
        global const ${real}${N} *x = xs + w.block * columns;
        global ${real}${N} *ofTile = carries + w.block * (tiles + groups);
        if (tile < tiles) {
            const int row = firstRows[tile + 1];
            const int end = min((tile + 1) * ${K} - row, offsets[rows]);
            ${real}${N} sum = 0;
            IN_ORDER
            for (int entry = max(offsets[row], tile * ${K} - firstRows[tile]); entry < end; entry++) {
                sum += values[entry] * x[indexes[entry]];
            }
            ofTile[tile] = sum;
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
        const int leads = get_local_id(0) == 0 && tile + GROUP_SIZE <= tiles;
        if (leads && firstRows[tile + 1] == firstRows[tile + GROUP_SIZE]) {
            ${real}${N} sum = 0;
            IN_ORDER
            for (int i = 0; i < GROUP_SIZE; i++) {
                sum += ofTile[tile + i];
            }
            ofTile[tiles + w.tile] = sum;
        }
    }
}
