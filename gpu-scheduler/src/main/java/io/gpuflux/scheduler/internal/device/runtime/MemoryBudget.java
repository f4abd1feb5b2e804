package io.gpuflux.scheduler.internal.device.runtime;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the device and staging memory of all of a scheduler's contexts.
 *
 * <p>Runs queue up, and each reserves all that it needs at once, so workers cannot deadlock and a large run cannot
 * starve. No driver call is made under the lock, and what is evicted is freed by its own context's threads, so that a
 * device that hangs holds up no other. Memory counts until it has really been freed.
 */
public final class MemoryBudget {
    /** A resident costs an upload to bring back, so it outlasts a pooled allocation, which goes after one idle trim. */
    private static final int RESIDENT_IDLE_TRIMS = 3;

    /** If freeing makes no progress for this long, a run that waits for it evicts something else. */
    private static final long FREE_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** If no memory at all comes back for this long, it is held by a device that has stopped answering. */
    private static final long STALL_SECONDS = 60;

    private final long limit;

    @GuardedBy("this")
    private final Set<MemoryPool> pools = new HashSet<>();

    @GuardedBy("this")
    private final Deque<Object> turns = new ArrayDeque<>();

    @GuardedBy("this")
    private long lastReturn = System.nanoTime();

    public MemoryBudget(long limit) {
        if (limit <= 0) {
            throw new IllegalArgumentException("The memory limit must be positive, but is " + limit);
        }
        this.limit = limit;
    }

    /**
     * Waits until a run's memory is free, and returns its allocations by the names that a {@link Reservation} gives.
     *
     * @param held gets each allocation as it is taken, and must be released even if this throws
     */
    Map<Object, Allocation> reserve(MemoryPool pool, Requirements requirements, List<Allocation> held)
            throws InterruptedException {
        return reserve(pool, () -> Reservation.of(pool, requirements, limit), held);
    }

    /** Waits for room for a task that allocates host memory of its own, and frees it before it returns. */
    <T> T withRoom(MemoryPool pool, long bytes, Supplier<T> task) throws InterruptedException {
        List<Allocation> allocations = new ArrayList<>();
        synchronized (this) {
            reserve(pool, () -> Reservation.ofHost(pool, bytes, limit), allocations);
            pool.borrowers++;
        }
        try {
            return task.get();
        } finally {
            takeBack(pool, allocations, false);
            free(pool);
            synchronized (this) {
                pool.borrowers--;
                notifyAll();
            }
        }
    }

    private synchronized Map<Object, Allocation> reserve(
            MemoryPool pool, Supplier<Reservation> reservations, List<Allocation> held) throws InterruptedException {
        Object turn = new Object();
        turns.add(turn);
        long since = System.nanoTime();
        try {
            while (!pool.closed) {
                Reservation reservation = reservations.get();
                if (turn.equals(turns.peek()) && makeRoom(pool, reservation)) {
                    pools.add(pool);
                    reservation.allocations.values().forEach(allocation -> take(pool, allocation, held));
                    return reservation.allocations;
                }
                long now = System.nanoTime();
                if (Math.min(now - since, now - lastReturn) > TimeUnit.SECONDS.toNanos(STALL_SECONDS)) {
                    throw pool.context.device.failure("waited " + STALL_SECONDS + " s for " + reservation.total
                            + " bytes, but the memory limit of " + limit + " bytes is held by work that does not end");
                }
                TimeUnit.NANOSECONDS.timedWait(this, FREE_PATIENCE_NANOS);
            }
            throw pool.context.device.failure("its context was closed");
        } finally {
            turns.remove(turn);
            notifyAll();
        }
    }

    /** If the heap is full, the allocation is neither taken nor listed. */
    private static void take(MemoryPool pool, Allocation allocation, List<Allocation> held) {
        held.add(allocation);
        try {
            pool.take(allocation);
        } catch (VirtualMachineError full) {
            held.remove(held.size() - 1);
            throw full;
        }
    }

    /**
     * Takes a run's allocations out of its list, and may be repeated. After a failure, what is not worth keeping is freed before the run is tried again.
     * Otherwise that is left to another thread: the caller has a result, which a driver that hangs must not hold up.
     *
     * @param failed whether the driver failed, perhaps for want of memory: then all that is idle goes too
     */
    void release(MemoryPool pool, List<Allocation> allocations, boolean failed) {
        takeBack(pool, allocations, failed);
        if (failed) {
            free(pool);
        } else {
            freeLater(pool);
        }
    }

    /** Removes the allocations that are not worth keeping, which the caller must have freed. */
    private synchronized void takeBack(MemoryPool pool, List<Allocation> allocations, boolean failed) {
        lastReturn = System.nanoTime();
        // In reverse, so that the next run gets each allocation in the same role, and kernels keep their arguments.
        for (int i = allocations.size() - 1; i >= 0; i--) {
            Allocation allocation = allocations.get(i);
            boolean unused = pool.giveBack(allocation, lastReturn);
            allocations.remove(i);
            if (unused && (pool.closed || !allocation.ready())) {
                pool.remove(allocation);
            }
        }
        if (failed) {
            removeUnused(pool, allocation -> true);
        }
        notifyAll();
    }

    synchronized void trim(MemoryPool pool) {
        pool.unused().forEach(allocation -> allocation.idleTrims++);
        removeUnused(pool, MemoryBudget::stale);
        pools.forEach(this::freeLater);
    }

    /** Refuses further runs, and returns the task that frees what none is using. */
    synchronized Runnable close(MemoryPool pool) {
        pool.closed = true;
        notifyAll();
        removeUnused(pool, allocation -> true);
        return () -> {
            free(pool);
            awaitFrees(pool);
        };
    }

    private synchronized void awaitFrees(MemoryPool pool) {
        try {
            while (pool.leaving > 0 || pool.borrowers > 0) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static boolean stale(Allocation allocation) {
        return allocation.key == null
                ? allocation.idleTrims > 1
                : allocation.idleTrims > RESIDENT_IDLE_TRIMS || orphaned(allocation);
    }

    private static boolean orphaned(Allocation allocation) {
        return allocation.key != null && allocation.key.orphaned();
    }

    /** Returns whether a reservation fits now. If not, starts evicting what stands in its way. */
    @GuardedBy("this")
    private boolean makeRoom(MemoryPool pool, Reservation reservation) {
        if (reservation.fresh == 0) {
            return true;
        }
        pool.removeSurplusResidents(reservation::uses);
        boolean room = fits(List.of(pool), Math.max(pool.share, reservation.total), reservation)
                && fits(pools, limit, reservation);
        pools.forEach(this::freeLater);
        return room;
    }

    @GuardedBy("this")
    private boolean fits(Collection<MemoryPool> among, long bound, Reservation reservation) {
        long excess = reservation.fresh - bound;
        long expected = 0;
        for (MemoryPool pool : among) {
            excess += pool.allocated;
            expected += System.nanoTime() - pool.leftAt < FREE_PATIENCE_NANOS ? pool.leaving : 0;
        }
        if (excess > expected) {
            evict(among, excess - expected, reservation);
        }
        return excess <= 0;
    }

    /** Evicts pooled allocations before residents, and the least recently used first; or nothing, if all would not do. */
    @GuardedBy("this")
    private void evict(Collection<MemoryPool> among, long bytes, Reservation reservation) {
        List<Allocation> victims = among.stream()
                .flatMap(pool -> pool.evictable(bytes, reservation::uses).stream())
                .sorted(Comparator.comparing((Allocation victim) -> victim.key != null && !orphaned(victim))
                        .thenComparingLong(victim -> victim.lastUse))
                .toList();
        int count = 0;
        long found = 0;
        while (found < bytes && count < victims.size()) {
            found += victims.get(count++).capacity;
        }
        if (found >= bytes) {
            for (MemoryPool pool : among) {
                victims.subList(0, count).stream()
                        .filter(victim -> victim.belongsTo(pool))
                        .forEach(pool::remove);
            }
        }
    }

    @GuardedBy("this")
    private void removeUnused(MemoryPool pool, Predicate<Allocation> which) {
        pool.unused().filter(which).toList().forEach(pool::remove);
    }

    private synchronized void freeLater(MemoryPool pool) {
        try {
            if (pool.hasDoomed()) {
                pool.context.threads.execute(() -> free(pool));
            }
        } catch (VirtualMachineError noThread) {
            // The allocations stay listed, so the next trim, or run that needs memory, asks again.
        }
    }

    private void free(MemoryPool pool) {
        Allocation allocation = takeDoomed(pool);
        while (allocation != null) {
            try {
                allocation.free();
            } catch (VirtualMachineError full) {
                // A second release could crash the driver, and the other allocations must still be freed.
            }
            synchronized (this) {
                pool.freed(allocation);
                if (pool.allocated == 0) {
                    pools.remove(pool);
                }
                notifyAll();
                Allocation next = allocation.nextDoomed;
                allocation.nextDoomed = null;
                allocation = next;
            }
        }
    }

    private synchronized @Nullable Allocation takeDoomed(MemoryPool pool) {
        return pool.takeDoomed();
    }
}
