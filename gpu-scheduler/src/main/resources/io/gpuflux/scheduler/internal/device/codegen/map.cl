// Runs the body on ${W} row(s) at a time. The last vector is padded, so no row takes another path than the rest.
KERNEL ${name}(
        ${parameters},
        const int rows, const uint period, const uint first) {
    ${open}
    EACH_TASK_OF_ITEM(w, 1, (rows + ${W} - 1) / ${W}) {
        const int at = w.task * ${W};
        const int lanes = min(rows - at, ${W});
        ${load}
        ${row}
    }
    ${close}
}
