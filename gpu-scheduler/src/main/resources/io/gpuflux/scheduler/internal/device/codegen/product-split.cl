// Rows plus entries are cut into tiles of ${K}, and each tile finishes the rows that end in it, over ${W} vector(s) at
// once. With carries, it starts from what earlier tiles summed of its first row; without, it sums that row whole.
KERNEL ${name}(
        ${parameters},
        ${matrix}) {
    ${open}
    EACH_TASK_OF_ITEM(w, (vectors + ${W} - 1) / ${W}, tiles) {
        global const ${real}${N} *x = xs + w.block * columns;
        const int endRow = firstRows[w.tile + 1];
        int row = firstRows[w.tile];
        int entry = offsets[row];
        ${real}${N} sum = 0;
#if ${carries}
        if (row < endRow) {
            const int groups = (tiles + GROUP_SIZE - 1) / GROUP_SIZE;
            global const ${real}${N} *ofTile = carries + w.block * (tiles + groups);
            IN_ORDER
            for (int tile = (entry + row) / ${K}; tile < w.tile;) {
                const int wholeGroup = tile % GROUP_SIZE == 0 && tile + GROUP_SIZE <= w.tile;
                sum += ofTile[wholeGroup ? tiles + tile / GROUP_SIZE : tile];
                tile += wholeGroup ? GROUP_SIZE : 1;
            }
            entry = w.tile * ${K} - row;
        }
#endif
        for (; row < endRow; row++) {
            IN_ORDER
            for (const int end = offsets[row + 1]; entry < end; entry++) {
                sum += values[entry] * x[indexes[entry]];
            }
            ${finishRow}
            sum = 0;
        }
    }
    ${close}
}
