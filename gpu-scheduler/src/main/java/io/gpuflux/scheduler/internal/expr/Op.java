package io.gpuflux.scheduler.internal.expr;

/**
 * The operations of the expression language. Each means what Java's operator or {@code Math} method of that name
 * means, except that none throws: integer division by zero gives 0, and a {@link Check} says when Java would have
 * thrown. So both arms of a branch can always be computed. {@link Arithmetic} is the definition.
 *
 * <p>Operands have the type of the result, unless stated here.
 */
public enum Op {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    NEGATE,
    ABS,
    MIN,
    MAX,

    // On booleans, ints and longs.
    AND,
    OR,
    XOR,
    NOT,

    // On ints and longs. The distance is an int.
    SHIFT_LEFT,
    SHIFT_RIGHT,
    SHIFT_RIGHT_UNSIGNED,

    // From an int or a long to an int.
    BIT_COUNT,
    LEADING_ZEROS,

    /** The high half of the signed product of two longs. */
    MULTIPLY_HIGH,

    // From two numbers of one type to a boolean.
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_OR_EQUAL,

    /** {@code condition ? a : b}, for any type. */
    SELECT,
    /** A {@link #SELECT} whose condition is nearly always true, so that a back end may put off computing {@code b}. */
    USUALLY,
    /** Java's cast between two different numeric types. */
    CAST,
    /** The same raw bits as the other type of that size: int and float, or long and double. */
    REINTERPRET,

    // Exact, on floats and doubles.
    SQRT,
    FMA,
    FLOOR,
    CEIL,
    RINT,
    IEEE_REMAINDER,

    // Transcendental, on floats and doubles.
    EXP,
    EXPM1,
    LOG,
    LOG10,
    LOG1P,
    POW,
    SIN,
    COS,
    TAN,
    ASIN,
    ACOS,
    ATAN,
    ATAN2,
    SINH,
    COSH,
    TANH,
    CBRT,
    HYPOT;

    public boolean selects() {
        return this == SELECT || this == USUALLY;
    }

    public boolean shifts() {
        return this == SHIFT_LEFT || this == SHIFT_RIGHT || this == SHIFT_RIGHT_UNSIGNED;
    }

    /** Whether only the JVM can run this as it is. Portable math replaces it by operations that any back end can. */
    public boolean isTranscendental() {
        return compareTo(EXP) >= 0;
    }
}
