// Rows plus entries are cut into units of ${K}, and each unit finishes the rows that end in it, over ${W} vector(s) at
// once. With carries, it starts from what earlier units summed of its first row; without, it sums that row whole.
KERNEL ${name}(FRAME, MATRIX(${real}, ${real}${N})${tables}) {
    ${open}
    EACH_TASK_OF_ITEM(w, (vectors + ${W} - 1) / ${W}, units) {
        global const ${real}${N} *x = xs + w.block * columns;
        const int endRow = firstRows[w.unit + 1];
        int row = firstRows[w.unit];
        int entry = offsets[row];
        ${real}${N} sum = 0;
#if ${carries}
        if (row < endRow) {
            const int groups = (units + GROUP_SIZE - 1) / GROUP_SIZE;
            global const ${real}${N} *ofUnit = carries + w.block * (units + groups);
            IN_ORDER
            for (int unit = (entry + row) / ${K}; unit < w.unit;) {
                const int wholeGroup = unit % GROUP_SIZE == 0 && unit + GROUP_SIZE <= w.unit;
                sum += ofUnit[wholeGroup ? units + unit / GROUP_SIZE : unit];
                unit += wholeGroup ? GROUP_SIZE : 1;
            }
            entry = w.unit * ${K} - row;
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
