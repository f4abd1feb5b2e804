package io.gpuflux.scheduler.internal.device.runtime;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Bounds the device and staging memory of all of a scheduler's contexts.
 *
 * <p>A run reserves all that it needs at once, in its turn, so lanes cannot deadlock and a large run cannot starve. No
 * driver call is made under the lock, and what is evicted is freed by its own context's threads, so that a device that
 * hangs holds up no other. Memory counts until it has really been freed.
 */
public final class MemoryBudget {
    /** A resident costs an upload to bring back, so it outlasts a pooled block, which goes after one idle trim. */
    private static final int RESIDENT_IDLE_TRIMS = 3;

    /** How long a waiter counts on a free that makes no progress, before it evicts something else. */
    private static final long FREE_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** If no memory at all comes back for this long, it is held by a device that has stopped answering. */
    private static final long STALL_SECONDS = 60;

    private final long limit;
    private final Set<MemoryPool> pools = new HashSet<>();
    private final Deque<Object> turns = new ArrayDeque<>();
    private long lastReturn = System.nanoTime();

    private record Victim(MemoryPool pool, Allocation block) {}

    public MemoryBudget(long limit) {
        if (limit <= 0) {
            throw new IllegalArgumentException("The memory limit must be positive, but is " + limit);
        }
        this.limit = limit;
    }

    public long limit() {
        return limit;
    }

    /** Waits until a run's memory is free, and returns its blocks in the order of a {@link Reservation}. */
    List<Allocation> reserve(MemoryPool pool, Requirements needs) throws InterruptedException {
        return reserve(pool, () -> Reservation.of(pool, needs, limit));
    }

    /** Waits for room for a task that allocates host memory of its own, and frees it before it returns. */
    <T> T withRoom(MemoryPool pool, long bytes, Supplier<T> task) throws InterruptedException {
        List<Allocation> blocks;
        synchronized (this) {
            blocks = reserve(pool, () -> Reservation.ofHost(pool, bytes, limit));
            pool.borrowers++;
        }
        try {
            return task.get();
        } finally {
            free(pool, takeBack(pool, blocks, false));
            synchronized (this) {
                pool.borrowers--;
                notifyAll();
            }
        }
    }

    private synchronized List<Allocation> reserve(MemoryPool pool, Supplier<Reservation> claims)
            throws InterruptedException {
        Object turn = new Object();
        turns.add(turn);
        long since = System.nanoTime();
        try {
            while (!pool.closed) {
                Reservation claim = claims.get();
                if (turn.equals(turns.peek()) && makeRoom(pool, claim)) {
                    pools.add(pool);
                    List<Allocation> blocks = new ArrayList<>(claim.parts.size());
                    claim.parts.forEach(part -> blocks.add(pool.take(part)));
                    return blocks;
                }
                long now = System.nanoTime();
                if (Math.min(now - since, now - lastReturn) > TimeUnit.SECONDS.toNanos(STALL_SECONDS)) {
                    throw pool.session.device.failure("waited " + STALL_SECONDS + " s for " + claim.total
                            + " bytes, but the memory limit of " + limit + " bytes is held by work that does not end");
                }
                TimeUnit.NANOSECONDS.timedWait(this, FREE_PATIENCE_NANOS);
            }
            throw pool.session.device.failure("its context was closed");
        } finally {
            turns.remove(turn);
            notifyAll();
        }
    }

    /**
     * Takes a run's blocks back. After a failure, what is not worth keeping is freed before the run is tried again.
     * Otherwise that is left to another thread: the caller has a result, which a driver that hangs must not hold up.
     *
     * @param failed whether the driver failed, perhaps for want of memory: then all that is idle goes too
     */
    void release(MemoryPool pool, List<Allocation> blocks, boolean failed) {
        List<Allocation> doomed = takeBack(pool, blocks, failed);
        if (failed) {
            free(pool, doomed);
        } else {
            freeLater(pool, doomed);
        }
    }

    /** Returns the blocks that are not worth keeping, which the caller must free. */
    private synchronized List<Allocation> takeBack(MemoryPool pool, List<Allocation> blocks, boolean failed) {
        List<Allocation> doomed = new ArrayList<>(0);
        lastReturn = System.nanoTime();
        // In reverse, so that the next run gets each block in the same role, and kernels keep their arguments.
        for (int i = blocks.size() - 1; i >= 0; i--) {
            Allocation block = blocks.get(i);
            if (pool.giveBack(block, lastReturn) && (pool.closed || !block.ready())) {
                pool.remove(block);
                doomed.add(block);
            }
        }
        if (failed) {
            doomed.addAll(removeUnused(pool, block -> true));
        }
        notifyAll();
        return doomed;
    }

    synchronized void trim(MemoryPool pool) {
        pool.unused().forEach(block -> block.idleTrims++);
        freeLater(pool, removeUnused(pool, MemoryBudget::stale));
    }

    /** Refuses further runs, and returns the task that frees what none is using. */
    synchronized Runnable close(MemoryPool pool) {
        pool.closed = true;
        notifyAll();
        List<Allocation> unused = removeUnused(pool, block -> true);
        return () -> {
            free(pool, unused);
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

    private static boolean stale(Allocation block) {
        return block.key == null ? block.idleTrims > 1 : block.idleTrims > RESIDENT_IDLE_TRIMS || orphaned(block);
    }

    private static boolean orphaned(Allocation block) {
        return block.key != null && block.key.orphaned();
    }

    /** Returns whether a claim fits now. If not, starts evicting what stands in its way. */
    private boolean makeRoom(MemoryPool pool, Reservation claim) {
        if (claim.fresh == 0) {
            return true;
        }
        freeLater(pool, removeUnused(pool, MemoryBudget::orphaned));
        return fits(List.of(pool), Math.max(pool.share, claim.total), claim) && fits(pools, limit, claim);
    }

    private boolean fits(Collection<MemoryPool> among, long bound, Reservation claim) {
        long excess = claim.fresh - bound;
        long expected = 0;
        for (MemoryPool pool : among) {
            excess += pool.allocated;
            expected += System.nanoTime() - pool.leftAt < FREE_PATIENCE_NANOS ? pool.leaving : 0;
        }
        if (excess > expected) {
            evict(among, excess - expected, claim);
        }
        return excess <= 0;
    }

    /** Evicts pooled blocks before residents, and the least recently used first; or nothing, if all would not do. */
    private void evict(Collection<MemoryPool> among, long bytes, Reservation claim) {
        List<Victim> victims = among.stream()
                .flatMap(pool ->
                        pool.unused().filter(block -> !claim.uses(block)).map(block -> new Victim(pool, block)))
                .sorted(Comparator.comparing((Victim victim) -> victim.block().key != null && !orphaned(victim.block()))
                        .thenComparingLong(victim -> victim.block().lastUse))
                .toList();
        int count = 0;
        long found = 0;
        while (found < bytes && count < victims.size()) {
            found += victims.get(count++).block().cost();
        }
        if (found >= bytes) {
            List<Victim> chosen = victims.subList(0, count);
            for (MemoryPool pool : among) {
                freeLater(pool, removeUnused(pool, block -> chosen.contains(new Victim(pool, block))));
            }
        }
    }

    private static List<Allocation> removeUnused(MemoryPool pool, Predicate<Allocation> which) {
        List<Allocation> blocks = pool.unused().filter(which).toList();
        blocks.forEach(pool::remove);
        return blocks;
    }

    private void freeLater(MemoryPool pool, List<Allocation> blocks) {
        if (!blocks.isEmpty()) {
            pool.session.threads.execute(() -> free(pool, blocks));
        }
    }

    private void free(MemoryPool pool, List<Allocation> blocks) {
        for (Allocation block : blocks) {
            block.free();
            synchronized (this) {
                pool.freed(block);
                if (pool.allocated == 0) {
                    pools.remove(pool);
                }
                notifyAll();
            }
        }
    }
}
