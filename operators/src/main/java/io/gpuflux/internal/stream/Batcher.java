package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides where one subscription's batches end. Small arrays share a batch and are never split; a large one is sliced
 * into batches of its own.
 *
 * <p>The monitor is shared by upstream's thread and the timers, and no code of the user's runs under it.
 */
final class Batcher implements Inlet.Feed {
    /** Count windows below this size share a batch and are counted on the host: a launch for each would cost more. */
    private static final int SMALLEST_WINDOW_TO_CUT = 8192;

    private final Plan plan;
    private final BatchLimits limits;
    private final Cuts cuts;
    private final long maxDelayNanos;
    private final Backlog backlog;
    private final Timers timers;
    private final OpenBatch tray;
    private final boolean stamped;
    private final boolean vectors;
    private final boolean cutsWindows;

    private int units;
    private int samples;
    private long weight;
    private long openedAtNanos;
    private Arrivals arrivals = new Arrivals();
    private Size last = Size.ROW;
    private long heaviest = 1;
    private boolean ended;

    /** The samples from the start of the open batch to the end of its first count window. */
    private long windowLeft;

    private long clockMillis = Long.MIN_VALUE;
    private long lastArrival = Long.MIN_VALUE;
    private long lastTick = Long.MIN_VALUE;
    private long laneMillis;
    private boolean delayArmed;
    private boolean tickArmed;
    private volatile boolean overdue;

    private record Size(int units, int samples, int weight) {
        static final Size ROW = new Size(1, 1, 1);
    }

    /** The subscription's view of time. Tasks run on another thread, later. */
    interface Timers {
        long nanos();

        long epochMillis();

        void after(long nanos, Runnable task);

        /** Whether upstream is silent only because nothing has been requested of it. */
        boolean isPaused();
    }

    Batcher(Chain<?, ?> chain, Plan plan, BatchLimits limits, Backlog backlog, Timers timers) {
        this.plan = plan;
        this.limits = limits;
        this.cuts = chain.outlet().cuts();
        this.maxDelayNanos = chain.settings().maxDelayNanos();
        this.backlog = backlog;
        this.timers = timers;
        this.tray = new OpenBatch(chain.inlet().format(), limits.capacity());
        this.stamped = cuts.stamped();
        this.vectors = !plan.matrices().isEmpty();
        this.cutsWindows = cuts.samples() >= SMALLEST_WINDOW_TO_CUT;
        this.windowLeft = cuts.samples() > 0 ? cuts.samples() : Long.MAX_VALUE;
    }

    @Override
    public boolean addArray(Object array, int length) {
        return (isSameMoment() && tray.tryAddArray(array, length)) || admitArrays(new Object[] {array}, length);
    }

    @Override
    public boolean addArrays(Object[] columns, int length) {
        return (isSameMoment() && tray.tryAddArrays(columns, length)) || admitArrays(columns, length);
    }

    @Override
    public boolean addValue(long bits) {
        return (isSameMoment() && tray.tryAddValue(bits)) || admitRow(new long[] {bits}, null);
    }

    @Override
    public boolean addRow(long[] bits, @Nullable Object reference) {
        return (isSameMoment() && tray.tryAddRow(bits, reference)) || admitRow(bits, reference);
    }

    private boolean isSameMoment() {
        return !stamped || timers.epochMillis() == laneMillis;
    }

    private synchronized boolean admitArrays(Object[] columns, int length) {
        catchUp();
        if (ended) {
            return false;
        }
        if (vectors) {
            requireColumns(length);
        }
        arrive();
        int addedUnits = vectors ? 1 : length;
        int addedSamples = vectors ? plan.outputLength(length) : length;
        int addedWeight = Math.max(length, limits.leastWeight());
        heaviest = Math.max(heaviest, addedWeight);
        boolean straddles = cutsWindows && addedSamples > windowLeft - samples;
        if (straddles || addedUnits > limits.capacity() - units) {
            seal();
            boolean large = addedUnits > limits.capacity() || (straddles && addedUnits >= SMALLEST_WINDOW_TO_CUT);
            if (large && !plan.stages().isEmpty()) {
                slice(columns, length);
                return true;
            }
        }
        boolean first = tray.isEmpty();
        tray.addArrays(columns, length);
        added(first, length, new Size(addedUnits, addedSamples, addedWeight));
        return true;
    }

    private synchronized boolean admitRow(long[] bits, @Nullable Object reference) {
        catchUp();
        if (ended) {
            return false;
        }
        arrive();
        boolean first = tray.isEmpty();
        tray.addRow(bits, reference);
        added(first, 1, Size.ROW);
        return true;
    }

    /** Sends the open batch and then the end of the stream, unless it has ended already. */
    synchronized void end(@Nullable Throwable error) {
        if (!ended) {
            ended = true;
            seal();
            backlog.add(PendingResult.end(error));
        }
    }

    /** Stops, and returns what had not been sent. */
    synchronized @Nullable PendingResult abandon() {
        catchUp();
        ended = true;
        return tray.isEmpty() ? null : tray.take(plan, false, 0, arrivals);
    }

    /** Takes back the memory of work that has been emitted. Without stages, that memory is what was emitted. */
    void recycle(PendingResult work) {
        if (!work.batches.isEmpty()
                && work.batches.get(0).itemwise()
                && !plan.stages().isEmpty()) {
            tray.recycle(work.columns[0][0]);
        }
    }

    /** Returns how many more arrays or rows may be prefetched, if each is as heavy as the heaviest yet. */
    synchronized long room() {
        catchUp();
        long free = limits.budget() - backlog.weight() - weight;
        // Two elements may always be under way, however large, so that one's transfer overlaps the other's results.
        long least = free > 0 || backlog.held() < 2 ? 1 : 0;
        return ended ? 0 : Math.max(least, free / heaviest);
    }

    /** Sends a batch that has waited long enough, if it can now be taken. Until then it grows. */
    void sendIfOverdue() {
        if (overdue) {
            synchronized (this) {
                if (overdue && backlog.running() < limits.concurrency() && backlog.held() < limits.depth()) {
                    seal();
                }
            }
        }
    }

    private void requireColumns(int length) {
        int columns = plan.matrices().get(0).columns();
        if (length != columns) {
            throw new IllegalArgumentException("spmv needs vectors of length " + columns
                    + ", the matrix's columns, but got one of length " + length);
        }
    }

    private void arrive() {
        if (stamped) {
            long now = readClock();
            if (cuts.separates(Math.max(lastArrival, lastTick), now)) {
                tick(now);
            }
            lastArrival = now;
            if (!tickArmed) {
                armTick();
            }
        }
    }

    private void added(boolean first, int length, Size size) {
        if (stamped) {
            arrivals.add(samples, lastArrival);
        }
        last = size;
        count(1);
        // A batch of near-empty arrays leaves at half the budget, so that there is always room to prefetch or work to
        // do.
        if (units >= limits.capacity() || 2 * weight > limits.budget() || (cutsWindows && samples >= windowLeft)) {
            seal();
        } else if (first) {
            openedAtNanos = timers.nanos();
            if (!delayArmed) {
                checkDelay(0);
            }
        }
        if (!tray.isEmpty()) {
            laneMillis = lastArrival;
            tray.openLane(moreLikeLast(), length);
        }
    }

    /** Returns how many more elements like the last would leave the batch open. */
    private long moreLikeLast() {
        long more = (limits.budget() / 2 - weight) / last.weight();
        more = Math.min(more, (limits.capacity() - units - 1) / Math.max(1, last.units()));
        return cutsWindows ? Math.min(more, (windowLeft - samples - 1) / Math.max(1, last.samples())) : more;
    }

    private void catchUp() {
        count(tray.closeLane());
    }

    private void count(int elements) {
        units += elements * last.units();
        samples += elements * last.samples();
        weight += (long) elements * last.weight();
    }

    private void seal() {
        catchUp();
        overdue = false;
        if (!tray.isEmpty()) {
            PendingResult work = tray.take(plan, passWindows(samples), weight, arrivals);
            arrivals = new Arrivals();
            units = 0;
            samples = 0;
            weight = 0;
            backlog.add(work);
        }
    }

    private void slice(Object[] arrays, int length) {
        Object[][] columns =
                Arrays.stream(arrays).map(array -> new Object[] {array}).toArray(Object[][]::new);
        Batch.SlicedArray whole = new Batch.SlicedArray();
        List<Batch> slices = new ArrayList<>();
        int offset = 0;
        while (offset < length) {
            int size = Math.min(length - offset, limits.capacity());
            if (cutsWindows) {
                size = (int) Math.min(size, windowLeft);
            }
            slices.add(Batch.ofSlice(
                    OpenBatch.typed(plan, columns), plan.captures(), offset, size, passWindows(size), whole));
            offset += size;
        }
        Arrivals arrival = new Arrivals();
        arrival.add(0, lastArrival);
        backlog.add(PendingResult.of(slices, columns, length, arrival));
    }

    /** Moves on by a batch's samples, and returns whether they all go to one histogram. */
    private boolean passWindows(int passed) {
        boolean inOneWindow = passed <= windowLeft;
        if (cuts.samples() > 0) {
            windowLeft = Math.floorMod(windowLeft - passed - 1, cuts.samples()) + 1;
        }
        return inOneWindow && !cuts.keyed();
    }

    /** One timer serves all batches: under load it wakes once in maxDelay, rather than being set for each batch. */
    private void checkDelay(long waitedNanos) {
        if (waitedNanos >= maxDelayNanos) {
            overdue = true;
            sendIfOverdue();
        } else {
            delayArmed = true;
            timers.after(maxDelayNanos - waitedNanos, this::onDelay);
        }
    }

    private synchronized void onDelay() {
        delayArmed = false;
        if (!tray.isEmpty()) {
            checkDelay(timers.nanos() - openedAtNanos);
        }
    }

    private void armTick() {
        long due = cuts.nextTick(lastArrival, lastTick);
        if (due != Cuts.NEVER) {
            tickArmed = true;
            timers.after(TimeUnit.MILLISECONDS.toNanos(due - clockMillis), this::onTick);
        }
    }

    private synchronized void onTick() {
        tickArmed = false;
        if (ended) {
            return;
        }
        long now = readClock();
        catchUp();
        if (cuts.idleMillis() > 0 && timers.isPaused()) {
            lastArrival = now;
        } else if (now >= cuts.nextTick(lastArrival, lastTick)) {
            tick(now);
        }
        armTick();
    }

    private void tick(long now) {
        lastTick = now;
        seal();
        backlog.add(PendingResult.tick(now));
    }

    /** A wall clock can be set back, and windows must still come in order. */
    private long readClock() {
        clockMillis = Math.max(clockMillis, timers.epochMillis());
        return clockMillis;
    }
}
