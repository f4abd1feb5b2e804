// Sums each unit's part of the row that it leaves unfinished. A group that lies within one row also sums its units, so
// that a very long row is not added up by one work-item.
KERNEL ${name}(MATRIX(${real}, ${real}${N})) {
    const int groups = (units + GROUP_SIZE - 1) / GROUP_SIZE;
    EACH_TASK_OF_GROUP(w, (vectors + ${W} - 1) / ${W}, groups) {
        const int unit = w.unit * GROUP_SIZE + get_local_id(0);
        global const ${real}${N} *x = xs + w.block * columns;
        global ${real}${N} *ofUnit = carries + w.block * (units + groups);
        if (unit < units) {
            const int row = firstRows[unit + 1];
            const int end = min((unit + 1) * ${K} - row, offsets[rows]);
            ${real}${N} sum = 0;
            IN_ORDER
            for (int entry = max(offsets[row], unit * ${K} - firstRows[unit]); entry < end; entry++) {
                sum += values[entry] * x[indexes[entry]];
            }
            ofUnit[unit] = sum;
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
        const int leads = get_local_id(0) == 0 && unit + GROUP_SIZE <= units;
        if (leads && firstRows[unit + 1] == firstRows[unit + GROUP_SIZE]) {
            ${real}${N} sum = 0;
            IN_ORDER
            for (int i = 0; i < GROUP_SIZE; i++) {
                sum += ofUnit[unit + i];
            }
            ofUnit[units + w.unit] = sum;
        }
    }
}
