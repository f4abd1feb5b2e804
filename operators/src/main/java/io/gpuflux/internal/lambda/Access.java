package io.gpuflux.internal.lambda;

import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One read on the path from a lambda to a value that it captured, such as a field of an object read before. It names
 * earlier reads by their step number. The lambda itself is step 0.
 */
sealed interface Access {
    /** Reads the value, boxed if it is primitive, given those of the earlier steps. */
    @Nullable
    Object read(List<@Nullable Object> earlier);

    /** Returns an earlier value that is known not to be null. */
    static Object at(List<@Nullable Object> earlier, int step) {
        return Objects.requireNonNull(earlier.get(step));
    }

    /** A string or null in the code. */
    record Literal(@Nullable String text) implements Access {
        @Override
        public @Nullable Object read(List<@Nullable Object> earlier) {
            return text;
        }
    }

    /** A lambda's {@link SerializedLambda}, which holds what it has captured. */
    record Description(int lambda, Method writeReplace) implements Access {
        @Override
        public Object read(List<@Nullable Object> earlier) {
            try {
                return writeReplace.invoke(at(earlier, lambda));
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("A lambda did not describe itself", e);
            }
        }
    }

    record Variable(int description, int index) implements Access {
        @Override
        public @Nullable Object read(List<@Nullable Object> earlier) {
            return ((SerializedLambda) at(earlier, description)).getCapturedArg(index);
        }
    }

    /** An accessible field. The owner is ignored if it is static. */
    record Member(int owner, Field field) implements Access {
        @Override
        public @Nullable Object read(List<@Nullable Object> earlier) {
            try {
                return field.get(earlier.get(owner));
            } catch (IllegalAccessException e) {
                throw new IllegalStateException(field + " was made accessible", e);
            }
        }
    }

    /** An array's entry. Past the end it reads as a marker, which differs from null and from any real entry. */
    record Entry(int array, int index) implements Access {
        private enum Marker {
            PAST_THE_END
        }

        @Override
        public @Nullable Object read(List<@Nullable Object> earlier) {
            Object entries = at(earlier, array);
            return index < Array.getLength(entries) ? Array.get(entries, index) : Marker.PAST_THE_END;
        }
    }

    /** A live value. A {@link CaptureReader} reads it through its view instead. */
    record Current(int live) implements Access {
        @Override
        public Object read(List<@Nullable Object> earlier) {
            return cell(earlier).get();
        }

        LiveCell<?> cell(List<@Nullable Object> earlier) {
            return (LiveCell<?>) at(earlier, live);
        }
    }

    record Length(int array) implements Access {
        @Override
        public Object read(List<@Nullable Object> earlier) {
            return Array.getLength(at(earlier, array));
        }
    }

    /** Whether an array is long enough to have an index. */
    record Has(int array, long index) implements Access {
        @Override
        public Object read(List<@Nullable Object> earlier) {
            return index < Array.getLength(at(earlier, array));
        }
    }

    record Ordinal(int constant) implements Access {
        @Override
        @SuppressWarnings("EnumOrdinal") // A switch on an enum is compiled to this call.
        public Object read(List<@Nullable Object> earlier) {
            return ((Enum<?>) at(earlier, constant)).ordinal();
        }
    }

    /** Whether two references are the same. */
    record Same(int left, int right) implements Access {
        @Override
        public Object read(List<@Nullable Object> earlier) {
            return earlier.get(left) == earlier.get(right);
        }
    }
}
