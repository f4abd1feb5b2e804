// A work-item for each row, over ${W} vector(s) at once.
KERNEL ${name}(
        ${parameters},
        ${matrix}) {
    ${open}
    EACH_TASK_OF_ITEM(w, (vectors + ${W} - 1) / ${W}, rows) {
        global const ${real}${N} *x = xs + w.block * columns;
        const int row = w.tile;
        ${real}${N} sum = 0;
        IN_ORDER
        for (int entry = offsets[row], end = offsets[row + 1]; entry < end; entry++) {
            sum += values[entry] * x[indexes[entry]];
        }
        ${finishRow}
    }
    ${close}
}
