// Takes ${W} channel(s) at a time through all the frames, in order, with their state in registers.
KERNEL ${name}(
        ${parameters},
        const int frames, const int channels, const uint first) {
    ${open}
    EACH_TASK_OF_ITEM(w, 1, (channels + ${W} - 1) / ${W}) {
        const int lanes = min(channels - w.task * ${W}, ${W});
        const int${N} position = (int) first + w.task * ${W} + LANES_${W};
        ${loadState}
        for (int frame = 0; frame < frames; frame++) {
            const int at = frame * channels + w.task * ${W};
            ${load}
            ${row}
        }
        ${storeState}
    }
    ${close}
}
