package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.DeviceInfo;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One context's allocations. It is not thread-safe: it is part of the {@link MemoryBudget}'s guarded state. */
final class MemoryPool {
    /** A small table costs the driver far more than its bytes, so their number has a limit of its own. */
    static final int MOST_UNUSED_RESIDENTS = 4096;

    /** Freeing wakes a thread, which one table would not be worth. */
    private static final int EVICTED_TOGETHER = 64;

    final DeviceContext context;

    /** What the pool keeps under, to leave room for the device's other users. One run alone may take more. */
    final long share;

    /** Allocations that any run may take, in the order in which they came back. */
    final List<Allocation> idle = new ArrayList<>();

    /** Residents, in use or not. */
    final Map<ResidentKey, Allocation> residents = new HashMap<>();

    /** The keys of residents whose owners have been collected. */
    final ReferenceQueue<Object> orphans = new ReferenceQueue<>();

    /** The residents that no run is using, the least recently used first. */
    private final Set<Allocation> unusedResidents = new LinkedHashSet<>();

    /** The cost of all allocations that have not been freed. */
    long allocated;

    /** The part of that which is being freed. */
    long leaving;

    /** When freeing last began or made progress. */
    long leftAt;

    /** The tasks that hold memory outside any run, such as the sharing probe. Closing waits for them. */
    int borrowers;

    boolean closed;

    /** The first of those that were removed, and that no thread frees yet. They hold the links, so a full heap loses none. */
    private @Nullable Allocation doomed;

    MemoryPool(DeviceContext context) {
        this.context = context;
        DeviceInfo info = context.device.info();
        this.share = info.kind() == DeviceInfo.Kind.CPU ? info.memory() / 2 : info.memory() / 4 * 3;
    }

    Stream<Allocation> unused() {
        return Stream.concat(idle.stream(), unusedResidents.stream());
    }

    /** Returns what an eviction of so many bytes may choose from. The time does not depend on how many residents stay. */
    List<Allocation> evictable(long bytes, Predicate<Allocation> spared) {
        List<Allocation> found = new ArrayList<>(idle);
        found.removeIf(spared);
        long left = bytes;
        for (Iterator<Allocation> oldestFirst = unusedResidents.iterator(); left > 0 && oldestFirst.hasNext(); ) {
            Allocation resident = oldestFirst.next();
            if (!spared.test(resident)) {
                found.add(resident);
                left -= resident.capacity;
            }
        }
        return found;
    }

    /** Removes the unused residents that have lost their owners, and the oldest of too many. */
    void removeSurplusResidents(Predicate<Allocation> spared) {
        for (Reference<?> key = orphans.poll(); key instanceof ResidentKey orphan; key = orphans.poll()) {
            Allocation resident = residents.get(orphan);
            if (resident != null && resident.runs == 0) {
                remove(resident);
            }
        }
        List<Allocation> oldest = unusedResidents.size() <= MOST_UNUSED_RESIDENTS
                ? List.of()
                : unusedResidents.stream()
                        .filter(spared.negate())
                        .limit(EVICTED_TOGETHER)
                        .toList();
        oldest.forEach(this::remove);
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
            unusedResidents.remove(allocation);
            context.meters.bytesInUse.addAndGet(allocation.capacity);
        }
    }

    /** Takes an allocation back from a run, and returns whether it is now unused. */
    boolean giveBack(Allocation allocation, long now) {
        // What may find the heap full comes first, so that the call can be repeated.
        if (allocation.runs == 1) {
            (allocation.key == null ? idle : unusedResidents).add(allocation);
        }
        if (--allocation.runs > 0) {
            return false;
        }
        allocation.lastUse = now;
        allocation.idleTrims = 0;
        context.meters.bytesInUse.addAndGet(-allocation.capacity);
        return true;
    }

    /** Puts an unused allocation out of reach, until {@link #takeDoomed}. */
    void remove(Allocation allocation) {
        if (allocation.key == null) {
            idle.remove(allocation);
        } else {
            residents.remove(allocation.key);
            unusedResidents.remove(allocation);
        }
        allocation.nextDoomed = doomed;
        doomed = allocation;
        leaving += allocation.capacity;
        leftAt = System.nanoTime();
    }

    boolean hasDoomed() {
        return doomed != null;
    }

    /** Returns the first removed allocation, linked to the others. The caller must free each, and call {@link #freed}. */
    @Nullable
    Allocation takeDoomed() {
        Allocation first = doomed;
        doomed = null;
        return first;
    }

    void freed(Allocation allocation) {
        allocated -= allocation.capacity;
        leaving -= allocation.capacity;
        leftAt = System.nanoTime();
        context.meters.bytesAllocated.addAndGet(-allocation.capacity);
    }
}
