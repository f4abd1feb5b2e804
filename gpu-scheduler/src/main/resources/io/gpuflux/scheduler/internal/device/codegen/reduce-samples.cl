// Distances are from the chunk's first finite sample, so that the work-items' sums can simply be added.
typedef struct {
    double pivot, distances, squares, sum, min, max;
    int count, nonFinite;
} Moments;

static inline Moments add_moments(Moments a, Moments b) {
    a.distances += b.distances;
    a.squares += b.squares;
    a.sum += b.sum;
    a.min = least(a.min, b.min);
    a.max = greatest(a.max, b.max);
    a.count += b.count;
    a.nonFinite += b.nonFinite;
    return a;
}

KERNEL reduce_samples(CHUNK_PARAMETERS, const int samples, const int results) {
    global const double *sample = (global const double *) (out + samples);
    EACH_CHUNK(w) {
        Moments m = {INFINITY, 0, 0, 0, INFINITY, -INFINITY, 0, 0};
        for (int i = BOUND(w, 0), end = BOUND(w, 1); i < end && !isfinite(m.pivot); i++) {
            m.pivot = sample[ROW(i)];
        }
        EACH_PLACE(i, w) {
            const double value = sample[ROW(i)];
            if (isfinite(value)) {
                const double distance = value - m.pivot;
                m.distances += distance;
                m.squares += distance * distance;
                m.sum += value;
                m.min = least(m.min, value);
                m.max = greatest(m.max, value);
                m.count++;
            } else if (value == value) {
                m.nonFinite++;
            }
        }
        REDUCE(Moments, m, add_moments, results, w)
    }
}
