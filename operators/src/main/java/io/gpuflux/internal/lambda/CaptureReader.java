package io.gpuflux.internal.lambda;

import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads what a lambda has captured, with its live values as one view has them. It is for one thread. */
final class CaptureReader {
    private final LiveView view;
    private final UnaryOperator<Object> fixedArrays;

    /** The steps that were reached through a live value. */
    private final BitSet live = new BitSet();

    /** Takes a function that gives the array to read in place of one that belongs to no live value. */
    CaptureReader(LiveView view, UnaryOperator<Object> fixedArrays) {
        this.view = view;
        this.fixedArrays = fixedArrays;
    }

    /** Returns one that reads everything as it is now. */
    static CaptureReader current() {
        return new CaptureReader(new LiveView(), UnaryOperator.identity());
    }

    /** Returns the value of the step after the earlier ones. */
    @Nullable
    Object read(Access access, List<@Nullable Object> earlier) {
        if (access instanceof Access.Current current) {
            live.set(earlier.size());
            return view.valueOf(current.cell(earlier));
        }
        boolean isLive = live.get(holder(access));
        live.set(earlier.size(), isLive);
        Object value = access.read(earlier);
        return value != null && !isLive && value.getClass().isArray() ? fixedArrays.apply(value) : value;
    }

    /** Returns the step of the object that an access takes another object out of. */
    private static int holder(Access access) {
        if (access instanceof Access.Member member) {
            return member.owner();
        } else if (access instanceof Access.Entry entry) {
            return entry.array();
        } else if (access instanceof Access.Variable variable) {
            return variable.description();
        }
        return access instanceof Access.Description description ? description.lambda() : CapturedValues.LAMBDA;
    }
}
