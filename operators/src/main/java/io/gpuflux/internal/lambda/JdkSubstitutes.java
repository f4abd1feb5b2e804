package io.gpuflux.internal.lambda;

/**
 * Code that {@link JdkIntrinsics} inlines in place of the JDK's method of the same name and parameters, where the JDK's
 * has a loop that depends on its arguments, or is slow once both sides of its branches run. This code is only
 * translated and never called: a throw marks where the real method throws.
 */
final class JdkSubstitutes {
    /** Any base but 0, 1 and -1 overflows a long with an exponent of more bits. */
    private static final int EXPONENT_BITS = 6;

    private static final int SCALE_STEP = 1000;

    private JdkSubstitutes() {}

    static int numberOfTrailingZeros(int x) {
        return Integer.bitCount(~x & (x - 1));
    }

    static int numberOfTrailingZeros(long x) {
        return Long.bitCount(~x & (x - 1));
    }

    static long multiplyExact(long x, long y) {
        long product = x * y;
        if (Math.multiplyHigh(x, y) != product >> (Long.SIZE - 1)) {
            throw new ArithmeticException();
        }
        return product;
    }

    static int checkIndex(int index, int length) {
        return (int) checkIndex((long) index, (long) length);
    }

    static long checkIndex(long index, long length) {
        if (index < 0 || index >= length) {
            throw new IndexOutOfBoundsException();
        }
        return index;
    }

    /** Scales by the remainder first. If that rounds and a whole step follows, the result is 0 in any case. */
    static double scalb(double x, int scale) {
        int bounded = Math.max(-3 * SCALE_STEP + 1, Math.min(scale, 3 * SCALE_STEP - 1));
        double step = scale < 0 ? powerOfTwo(-SCALE_STEP) : powerOfTwo(SCALE_STEP);
        double scaled = x * powerOfTwo(bounded % SCALE_STEP);
        scaled *= Math.abs(bounded) >= SCALE_STEP ? step : 1;
        return scaled * (Math.abs(bounded) >= 2 * SCALE_STEP ? step : 1);
    }

    static int powExact(int x, int n) {
        return Math.toIntExact(power(x, n, false));
    }

    static long powExact(long x, int n) {
        return power(x, n, false);
    }

    static int unsignedPowExact(int x, int n) {
        long power = power(Integer.toUnsignedLong(x), n, true);
        if (power >>> Integer.SIZE != 0) {
            throw new ArithmeticException();
        }
        return (int) power;
    }

    static long unsignedPowExact(long x, int n) {
        return power(x, n, true);
    }

    private static long power(long x, int n, boolean unsigned) {
        boolean grows = x != 0 && x != 1 && (unsigned || x != -1);
        if (n < 0 || (grows && n >> EXPONENT_BITS != 0)) {
            throw new ArithmeticException();
        }
        long power = x == 0 && n != 0 ? 0 : 1;
        for (int bit = EXPONENT_BITS - 1; bit >= 0; bit--) {
            power = product(product(power, power, unsigned), (n >> bit & 1) == 0 ? 1 : x, unsigned);
        }
        return power;
    }

    private static long product(long x, long y, boolean unsigned) {
        if (!unsigned) {
            return multiplyExact(x, y);
        }
        if (Math.multiplyHigh(x, y) + (x < 0 ? y : 0) + (y < 0 ? x : 0) != 0) {
            throw new ArithmeticException();
        }
        return x * y;
    }

    private static double powerOfTwo(int exponent) {
        return Double.longBitsToDouble((long) (exponent + Double.MAX_EXPONENT) << 52);
    }
}
