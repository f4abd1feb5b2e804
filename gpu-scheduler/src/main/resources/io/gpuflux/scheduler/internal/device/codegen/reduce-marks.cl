static inline int plus(int a, int b) {
    return a + b;
}

KERNEL reduce_marks(CHUNK_PARAMETERS, const int marks, const int totals) {
    EACH_CHUNK(w) {
        int total = 0;
        EACH_PLACE(i, w) {
            total += (out + marks)[ROW(i)];
        }
        REDUCE(int, total, plus, totals, w)
    }
}
