// ${L} work-items share each row, over ${W} vector(s) at once, and add up their sums in a fixed tree.
KERNEL ${name}(
        ${parameters},
        ${matrix}) {
    local ${real}${N} partials[GROUP_SIZE];
    const int item = get_local_id(0);
    const int share = item % ${L};
    ${open}
    EACH_TASK_OF_GROUP(w, (vectors + ${W} - 1) / ${W}, tiles) {
        global const ${real}${N} *x = xs + w.block * columns;
        const int row = w.tile * (GROUP_SIZE / ${L}) + item / ${L};
        ${real}${N} sum = 0;
        if (row < rows) {
            IN_ORDER
            for (int entry = offsets[row] + share, end = offsets[row + 1]; entry < end; entry += ${L}) {
                sum += values[entry] * x[indexes[entry]];
            }
        }
        partials[item] = sum;
        for (int apart = ${L} / 2; apart > 0; apart /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (share < apart) {
                sum += partials[item + apart];
                partials[item] = sum;
            }
        }
        if (share == 0 && row < rows) {
            ${finishRow}
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    ${close}
}
