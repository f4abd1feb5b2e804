package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.DeviceInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One context's allocations. It is not thread-safe: it is part of the {@link MemoryBudget}'s guarded state. */
final class MemoryPool {
    final DeviceContext context;

    /** What the pool keeps under, to leave room for the device's other users. One run alone may take more. */
    final long share;

    /** Allocations that any run may take, in the order in which they came back. */
    final List<Allocation> idle = new ArrayList<>();

    /** Residents, in use or not. */
    final Map<ResidentKey, Allocation> residents = new HashMap<>();

    /** The cost of all allocations that have not been freed. */
    long allocated;

    /** The part of that which is being freed. */
    long leaving;

    /** When freeing last began or made progress. */
    long leftAt;

    /** The tasks that hold memory outside any run, such as the sharing probe. Closing waits for them. */
    int borrowers;

    boolean closed;

    MemoryPool(DeviceContext context) {
        this.context = context;
        DeviceInfo info = context.device.info();
        this.share = info.kind() == DeviceInfo.Kind.CPU ? info.memory() / 2 : info.memory() / 4 * 3;
    }

    Stream<Allocation> unused() {
        return Stream.concat(idle.stream(), residents.values().stream().filter(allocation -> allocation.runs == 0));
    }

    /** Marks an allocation as in use by one more run. One that is new to the pool counts from now on. */
    void take(Allocation allocation) {
        boolean known = allocation.key == null
                ? idle.remove(allocation)
                : residents.putIfAbsent(allocation.key, allocation) != null;
        if (!known) {
            allocated += allocation.capacity;
            context.meters.bytesAllocated.addAndGet(allocation.capacity);
        }
        if (allocation.runs++ == 0) {
            context.meters.bytesInUse.addAndGet(allocation.capacity);
        }
    }

    /** Takes an allocation back from a run, and returns whether it is now unused. */
    boolean giveBack(Allocation allocation, long now) {
        if (--allocation.runs > 0) {
            return false;
        }
        allocation.lastUse = now;
        allocation.idleTrims = 0;
        context.meters.bytesInUse.addAndGet(-allocation.capacity);
        if (allocation.key == null) {
            idle.add(allocation);
        }
        return true;
    }

    /** Puts an unused allocation out of reach. The caller must free it, and then call {@link #freed}. */
    void remove(Allocation allocation) {
        if (allocation.key == null) {
            idle.remove(allocation);
        } else {
            residents.remove(allocation.key);
        }
        leaving += allocation.capacity;
        leftAt = System.nanoTime();
    }

    void freed(Allocation allocation) {
        allocated -= allocation.capacity;
        leaving -= allocation.capacity;
        leftAt = System.nanoTime();
        context.meters.bytesAllocated.addAndGet(-allocation.capacity);
    }
}
