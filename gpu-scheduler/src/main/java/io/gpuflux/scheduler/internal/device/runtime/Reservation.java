package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.device.runtime.Allocation.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The blocks that would serve one run, given what a pool holds at this moment: some there already, the rest to be made.
 * Their order is input, output, scratch, residents, and last, if one is needed, the residents' way to the device.
 */
final class Reservation {
    private static final long SMALLEST_CLASS = 4096;

    /** A byte buffer's limit. */
    private static final long LARGEST_VIEW = Integer.MAX_VALUE;

    /** A pooled block serves requests down to this fraction of its size. */
    private static final int LOOSEST_FIT = 4;

    /** A block that exists, or else what to make. */
    record Part(
            @Nullable Allocation block,
            Kind kind,
            long capacity,
            @Nullable ResidentKey key) {}

    final List<Part> parts = new ArrayList<>();

    /** The cost of all the parts. */
    long total;

    /** The cost of those that are to be made. */
    long fresh;

    private final MemoryPool pool;
    private final boolean exact;

    /**
     * Prefers size classes, which make blocks reusable, but takes exact sizes where only those fit.
     *
     * @throws UnfitException if the run could not fit even alone
     */
    static Reservation of(MemoryPool pool, Requirements needs, long limit) {
        Reservation roomy = new Reservation(pool, false).addRun(needs);
        if (roomy.total <= Math.min(limit, pool.share)) {
            return roomy;
        }
        Reservation exact = new Reservation(pool, true).addRun(needs);
        exact.require(exact.total, limit, "memory, but the memory limit is");
        long onDevice = exact.parts.stream()
                .filter(part -> part.kind() != Kind.HOST)
                .mapToLong(Part::capacity)
                .sum();
        exact.require(onDevice, pool.session.device.info().memory(), "device memory, but the device has");
        return exact;
    }

    /** Claims one block of host memory. */
    static Reservation ofHost(MemoryPool pool, long bytes, long limit) {
        Reservation claim = new Reservation(pool, true);
        claim.addPooled(Kind.HOST, bytes);
        claim.require(bytes, limit, "memory, but the memory limit is");
        return claim;
    }

    /** Rounds up to one of four sizes in each power of two, so that less than a fifth of a block is wasted. */
    static long sizeClass(long bytes) {
        if (bytes <= SMALLEST_CLASS) {
            return SMALLEST_CLASS;
        }
        long step = Long.highestOneBit(bytes) / 4;
        return (bytes + step - 1) & -step;
    }

    private Reservation(MemoryPool pool, boolean exact) {
        this.pool = pool;
        this.exact = exact;
    }

    private Reservation addRun(Requirements needs) {
        boolean shared = pool.session.opened().transfer() == Transfer.SHARED;
        addPooled(shared ? Kind.SHARED : Kind.STAGED, needs.inputBytes());
        addPooled(shared ? Kind.SHARED : Kind.STAGED, needs.outputBytes());
        for (long bytes : needs.scratchBytes()) {
            addPooled(Kind.DEVICE, bytes);
        }
        long largestUpload = -1;
        for (Resident resident : needs.residents()) {
            if (!addResident(shared ? Kind.SHARED : Kind.DEVICE, resident)) {
                largestUpload = Math.max(largestUpload, resident.bytes());
            }
        }
        if (!shared && largestUpload >= 0) {
            addPooled(Kind.HOST, largestUpload);
        }
        return this;
    }

    @SuppressWarnings("ReferenceEquality")
    boolean uses(Allocation block) {
        for (Part part : parts) {
            if (part.block() == block) {
                return true;
            }
        }
        return false;
    }

    private void addPooled(Kind kind, long bytes) {
        long needed = checked(kind, bytes);
        long capacity = exact ? needed : Math.min(sizeClass(needed), largest(kind));
        long loosest = exact ? needed : capacity * LOOSEST_FIT;
        // The tightest fit, and of equals the last used, which is the likeliest to be in a cache.
        Allocation best = null;
        for (Allocation idle : pool.idle) {
            boolean fits = idle.kind == kind && idle.capacity >= needed && idle.capacity <= loosest;
            if (fits && (best == null || idle.capacity <= best.capacity) && !uses(idle)) {
                best = idle;
            }
        }
        add(new Part(best, kind, best == null ? capacity : best.capacity, null));
    }

    /** Returns whether the data is on the device already. */
    private boolean addResident(Kind kind, Resident resident) {
        ResidentKey key = new ResidentKey(resident);
        Allocation block = pool.residents.get(key);
        Part part = new Part(block, kind, checked(kind, resident.bytes()), key);
        if (parts.contains(part)) {
            parts.add(part);
        } else {
            add(part);
        }
        return block != null && block.ready();
    }

    private void add(Part part) {
        parts.add(part);
        long cost = part.kind().cost(part.capacity());
        total += cost;
        fresh += part.block() == null ? cost : 0;
    }

    /** Returns the least capacity that serves: OpenCL has no empty buffer. */
    private long checked(Kind kind, long bytes) {
        require(bytes, largest(kind), "one buffer, but the largest allocation is");
        return Math.max(1, bytes);
    }

    private long largest(Kind kind) {
        long largest = pool.session.device.limits().maxAllocation();
        return kind == Kind.DEVICE ? largest : Math.min(largest, LARGEST_VIEW);
    }

    private void require(long needed, long available, String what) {
        if (needed > available) {
            throw new UnfitException(pool.session.device.failure(
                    "one batch needs " + needed + " bytes of " + what + " " + available + " bytes"));
        }
    }
}
