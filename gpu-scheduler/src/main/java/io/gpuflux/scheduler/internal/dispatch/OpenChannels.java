package io.gpuflux.scheduler.internal.dispatch;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The channels whose streams have not ended, oldest stream first. They hold the links, so a full heap cannot stop a walk. */
final class OpenChannels {
    private @Nullable ChannelState first;
    private @Nullable ChannelState last;

    /** How many of them still take batches. */
    private int live;

    boolean isEmpty() {
        return first == null;
    }

    boolean hasLive() {
        return live > 0;
    }

    List<ChannelState> list() {
        List<ChannelState> all = new ArrayList<>();
        for (ChannelState state = first; state != null; state = state.next) {
            all.add(state);
        }
        return all;
    }

    /** Puts a channel straight after an earlier one of its stream, or with null after all the others. */
    void add(ChannelState state, @Nullable ChannelState earlier) {
        ChannelState before = earlier == null ? last : earlier;
        ChannelState after = before == null ? null : before.next;
        state.previous = before;
        state.next = after;
        if (before == null) {
            first = state;
        } else {
            before.next = state;
        }
        if (after == null) {
            last = state;
        } else {
            after.previous = state;
        }
        state.closed = false;
        live++;
    }

    /** Stops a channel's batches. It stays listed, since its stream may yet need help to end. */
    void close(ChannelState state) {
        live -= state.closed ? 0 : 1;
        state.closed = true;
    }

    void remove(ChannelState state) {
        close(state);
        ChannelState before = state.previous;
        ChannelState after = state.next;
        if (before != null) {
            before.next = after;
        } else if (state.equals(first)) {
            first = after;
        }
        if (after != null) {
            after.previous = before;
        } else if (state.equals(last)) {
            last = before;
        }
        state.previous = null;
        state.next = null;
    }

    /** Marks the channels that have batches under way, or all of them, as lost. It allocates nothing. */
    void markLost(VirtualMachineError cause, boolean idleToo) {
        for (ChannelState state = first; state != null; state = state.next) {
            if (idleToo || state.unfinished.get() > 0) {
                state.lostTo = cause;
            }
        }
    }

    /** Returns the first of those that are marked as lost, linked to the others. It allocates nothing. */
    @Nullable
    ChannelState linkLost() {
        ChannelState head = null;
        for (ChannelState state = last; state != null; state = state.previous) {
            if (state.lostTo != null) {
                state.nextLost = head;
                head = state;
            }
        }
        return head;
    }
}
