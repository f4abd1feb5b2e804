// Runs the body on each value of the vectors, and lays them out ${W} abreast for one pass over the matrix.
KERNEL ${name}(
        ${parameters},
        const int vectors, const int columns) {
    ${open}
    EACH_TASK_OF_ITEM(w, (vectors + ${W} - 1) / ${W}, columns) {
        const int at = w.task * ${W};
        const int lanes = min(vectors - w.block * ${W}, ${W});
        const int${N} position = w.tile;
        ${load}
        ${row}
    }
    ${close}
}
