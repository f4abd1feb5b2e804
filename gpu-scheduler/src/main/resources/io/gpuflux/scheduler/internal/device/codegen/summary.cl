#define WAITING 256

// What a histogram keeps beside its counts. `lowest` and `highest` are the buckets touched, from FIRST_BUCKET.
typedef struct {
    double sum, min, max;
    uint lowest;
    int highest;
} Summary;

static inline Summary combine(Summary a, Summary b) {
    a.sum += b.sum;
    a.min = least(a.min, b.min);
    a.max = greatest(a.max, b.max);
    a.lowest = min(a.lowest, b.lowest);
    a.highest = max(a.highest, b.highest);
    return a;
}
