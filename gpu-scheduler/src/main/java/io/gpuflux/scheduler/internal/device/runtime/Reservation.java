package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.device.runtime.Allocation.Kind;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The allocations that would serve one run, given what a pool holds at this moment. Some exist, and the rest are to be
 * made. Each has a name: a {@link Role}, the name of a scratch buffer, or a {@link Resident}.
 */
final class Reservation {
    private static final long SMALLEST_CLASS = 4096;

    /** A byte buffer's limit. */
    private static final long LARGEST_VIEW = Integer.MAX_VALUE;

    /** A pooled allocation serves requests down to this fraction of its size. */
    private static final int LOOSEST_FIT = 4;

    enum Role {
        INPUT,
        OUTPUT,
        /** Host memory that no kernel sees. A run stages its residents, then its input and then its output in it. */
        HOST
    }

    final Map<Object, Allocation> allocations = new LinkedHashMap<>();

    /** The cost of all the allocations. */
    long total;

    /** The cost of those that are to be made. */
    long fresh;

    private final MemoryPool pool;
    private final boolean exact;

    /**
     * Prefers size classes, which make allocations reusable, but takes exact sizes where only those fit.
     *
     * @throws UnfitException if the run could not fit even alone
     */
    static Reservation of(MemoryPool pool, Requirements requirements, long limit) {
        Reservation roomy = new Reservation(pool, false).addRun(requirements);
        if (roomy.total <= Math.min(limit, pool.share)) {
            return roomy;
        }
        Reservation exact = new Reservation(pool, true).addRun(requirements);
        exact.require(exact.total, limit, "memory, but the memory limit is");
        long onDevice = exact.allocations.values().stream()
                .filter(allocation -> allocation.kind == Kind.DEVICE || allocation.kind == Kind.SHARED)
                .mapToLong(allocation -> allocation.capacity)
                .sum();
        exact.require(onDevice, pool.context.device.info().memory(), "device memory, but the device has");
        return exact;
    }

    /** Reserves one allocation of host memory. */
    static Reservation ofHost(MemoryPool pool, long bytes, long limit) {
        Reservation reservation = new Reservation(pool, true);
        reservation.addPooled(Role.HOST, Kind.HOST, bytes);
        reservation.require(bytes, limit, "memory, but the memory limit is");
        return reservation;
    }

    /** Rounds up to one of four sizes in each power of two, so that less than a fifth of an allocation is wasted. */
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

    private Reservation addRun(Requirements requirements) {
        Transfer transfer = pool.context.opened().transfer();
        Kind crossing = transfer.stages() ? Kind.DEVICE : Kind.SHARED;
        addPooled(Role.INPUT, crossing, requirements.inputBytes());
        addPooled(Role.OUTPUT, crossing, requirements.outputBytes());
        requirements.scratchBytes().forEach((name, bytes) -> addPooled(name, Kind.DEVICE, bytes));
        long staged = Math.max(requirements.inputBytes(), requirements.outputBytes());
        for (Resident resident : requirements.residents()) {
            if (!addResident(crossing, resident)) {
                staged = Math.max(staged, Resident.chunkBytes(resident.bytes()));
            }
        }
        if (transfer.stages()) {
            addPooled(Role.HOST, transfer == Transfer.PINNED ? Kind.PINNED : Kind.HOST, staged);
        }
        return this;
    }

    boolean uses(Allocation allocation) {
        return allocations.containsValue(allocation);
    }

    private void addPooled(Object name, Kind kind, long bytes) {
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
        add(name, best, new Allocation(pool.context, kind, capacity, null));
    }

    /** Returns whether the data is on the device already. */
    private boolean addResident(Kind kind, Resident resident) {
        ResidentKey key = new ResidentKey(resident, pool.orphans);
        Allocation allocation = pool.residents.get(key);
        add(resident, allocation, new Allocation(pool.context, kind, checked(kind, resident.bytes()), key));
        return allocation != null && allocation.ready();
    }

    private void add(Object name, @Nullable Allocation existing, Allocation otherwise) {
        Allocation allocation = existing != null ? existing : otherwise;
        if (allocations.putIfAbsent(name, allocation) == null) {
            total += allocation.capacity;
            fresh += existing != null ? 0 : allocation.capacity;
        }
    }

    /** Returns the least capacity that serves: OpenCL has no empty buffer. */
    private long checked(Kind kind, long bytes) {
        require(bytes, largest(kind), "one buffer, but the largest allocation is");
        boolean wholeLines = kind == Kind.SHARED && pool.context.device.transfer() == Transfer.UNIFIED;
        return Rounding.roundUp(Math.max(1, bytes), wholeLines ? DeviceContext.CACHE_LINE : 1);
    }

    private long largest(Kind kind) {
        long largest = pool.context.device.limits().maxAllocation();
        return kind == Kind.DEVICE ? largest : Math.min(largest, LARGEST_VIEW);
    }

    private void require(long needed, long available, String what) {
        if (needed > available) {
            throw new UnfitException(pool.context.device.failure(
                    "one batch needs " + needed + " bytes of " + what + " " + available + " bytes"));
        }
    }
}
