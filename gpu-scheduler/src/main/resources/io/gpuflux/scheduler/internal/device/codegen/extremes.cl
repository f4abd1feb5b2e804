// As in Java, -0.0 is less than 0.0. Neither takes a NaN.
static inline double least(double a, double b) {
    return a == b ? as_double(as_long(a) | as_long(b)) : b < a ? b : a;
}

static inline double greatest(double a, double b) {
    return a == b ? as_double(as_long(a) & as_long(b)) : b > a ? b : a;
}
