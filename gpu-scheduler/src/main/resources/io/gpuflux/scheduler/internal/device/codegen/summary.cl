#define WAITING 256

// What a histogram keeps beside its counts. `lowest` and `highest` are the buckets touched, from FIRST_BUCKET.
typedef struct {
    double sum, min, max;
    uint lowest;
    int highest;
} Summary;

// As in Java, -0.0 is less than 0.0.
static inline Summary combine(Summary a, Summary b) {
    a.sum += b.sum;
    a.min = a.min == b.min ? as_double(as_long(a.min) | as_long(b.min)) : b.min < a.min ? b.min : a.min;
    a.max = a.max == b.max ? as_double(as_long(a.max) & as_long(b.max)) : b.max > a.max ? b.max : a.max;
    a.lowest = min(a.lowest, b.lowest);
    a.highest = max(a.highest, b.highest);
    return a;
}
