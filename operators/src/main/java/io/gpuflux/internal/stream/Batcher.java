package io.gpuflux.internal.stream;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gpuflux.scheduler.internal.dispatch.Engine;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import io.gpuflux.scheduler.internal.plan.Grain;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides where one subscription's batches end. Small arrays share a batch and are never split; a large one is sliced
 * into batches of its own.
 *
 * <p>Upstream's thread adds elements, and timers and the drain send a batch that has waited. Most elements take the
 * fast path, straight into the {@link OpenBatch}. The lock is for the rest: one that opens, grows or fills a batch, or
 * is the first of a millisecond. Only bookkeeping runs under it. Clocks are read before, and what calls the engine, a
 * scheduler or the drain is put in a list of <em>effects</em>, which run after.
 */
final class Batcher implements Inlet.Feed {
    private static final int FEWEST_SLOTS = 16;

    /** Looking for stragglers costs timers, which only a stream of long batches wins back. */
    private static final int FEWEST_UNFENCED_SLOTS = 1024;

    /** New live values may be whole tables, so a batch that brings some weighs enough for so many to stop prefetching. */
    private static final int MOST_REVISIONS = 64;

    private static final long FIRST_STRAGGLER_NANOS = 100_000;
    private static final long LAST_STRAGGLER_NANOS = TimeUnit.DAYS.toNanos(1);

    private final LengthRule lengths;
    private final Inlet<?> inlet;
    private final long maxDelayNanos;
    private final boolean stamped;
    private final boolean allowsStragglers;
    private final Backlog backlog;
    private final ReactorThreads threads;
    private final BooleanSupplier upstreamPaused;
    private final ColumnPool pool = new ColumnPool();

    @GuardedBy("this")
    private final WindowClock clock;

    // These are written under the lock, and read without it to find out whether it is needed.
    private volatile @Nullable OpenBatch open;
    private volatile Chain.Prepared prepared;
    private volatile BatchLimits limits;
    private volatile long lastArrival;
    private volatile boolean overdue;

    /** The writer has asked for ticks, which may lag while it waits for demand. */
    private volatile boolean ticksOnDemand;

    /** An unfenced batch that was sealed for its delay. It and its columns stay until upstream next takes the lock. */
    @GuardedBy("this")
    private @Nullable OpenBatch unsettled;

    @GuardedBy("this")
    private Intake sealed = Intake.NONE;

    @GuardedBy("this")
    private int expectedSlots = FEWEST_SLOTS;

    @GuardedBy("this")
    private boolean delayArmed;

    /** When the timers that are set for ticks will run. Another is set only for a tick before them all. */
    @GuardedBy("this")
    private final Queue<Long> tickTimers = new PriorityQueue<>(2);

    /** Whether the next batch is the first to carry new live values. */
    @GuardedBy("this")
    private boolean revised;

    @GuardedBy("this")
    private boolean ended;

    /** All the arrays or rows that a subscription has taken in so far, and their weight. */
    record Intake(long elements, long weight) {
        static final Intake NONE = new Intake(0, 0);
    }

    Batcher(
            Chain<?, ?> chain,
            Chain.Prepared prepared,
            Backlog backlog,
            ReactorThreads threads,
            BooleanSupplier upstreamPaused,
            BooleanSupplier hasDiscardHook) {
        Trigger trigger = chain.outlet().trigger();
        this.prepared = prepared;
        this.lengths = new LengthRule(prepared.plan());
        this.inlet = chain.inlet();
        this.limits = prepared.limits().get();
        this.maxDelayNanos = chain.settings().maxDelayNanos();
        this.stamped = !(trigger instanceof Trigger.None);
        // A straggler would come after a tick that it was before, and a kept one could miss the discard hook.
        this.allowsStragglers = inlet.kind() == Inlet.Kind.ITEMS
                && !stamped
                && (inlet.kept() == Inlet.Kept.NOTHING
                        || (inlet.kept() == Inlet.Kept.ELEMENTS && !hasDiscardHook.getAsBoolean()));
        this.clock = new WindowClock(trigger);
        this.backlog = backlog;
        this.threads = threads;
        this.upstreamPaused = upstreamPaused;
    }

    @Override
    public Object newArray(Element element, int length) {
        return pool.take(element, length);
    }

    @Override
    public boolean addArray(Object array, int length) {
        lengths.require(length);
        OpenBatch batch = fastPath();
        return (batch != null && batch.tryAddArray(array, length))
                || admit(length, next -> next.tryAddArray(array, length));
    }

    @Override
    public boolean addArrays(Object[] columns, int length, @Nullable Object element, @Nullable Labels labels) {
        lengths.require(length);
        OpenBatch batch = fastPath();
        return (batch != null && batch.tryAddArrays(columns, length, element, labels))
                || admit(length, next -> next.tryAddArrays(columns, length, element, labels));
    }

    @Override
    public boolean addValue(long bits) {
        OpenBatch batch = fastPath();
        return (batch != null && batch.tryAddValue(bits)) || admit(1, next -> next.tryAddValue(bits));
    }

    @Override
    public boolean addRow(long[] bits, @Nullable Object item) {
        OpenBatch batch = fastPath();
        return (batch != null && batch.tryAddRow(bits, item)) || admit(1, next -> next.tryAddRow(bits, item));
    }

    @Override
    public boolean addItem(Object item) {
        OpenBatch batch = fastPath();
        return (batch != null && batch.tryAddItem(item)) || admit(1, next -> next.tryAddItem(item));
    }

    @Override
    public boolean addSample(long bits, Object key, long epochMillis) {
        OpenBatch batch = fastPath();
        return (batch != null && batch.tryAddSample(bits, key, epochMillis))
                || admit(1, next -> next.tryAddSample(bits, key, epochMillis));
    }

    /**
     * Sends the open batch, and gives later ones new live values. It is for upstream's thread, between two elements.
     *
     * @param channel that of the new plan, if the plan is new. It is closed if the stream has ended
     */
    void revise(Chain.Prepared next, Engine.@Nullable Channel channel) {
        try {
            lengths.follow(next.plan());
            decide(effects -> revise(next, channel, effects));
        } catch (VirtualMachineError full) {
            if (channel != null) {
                channel.close();
            }
            threads.fail(full);
        }
    }

    private synchronized void revise(Chain.Prepared next, Engine.@Nullable Channel channel, List<Runnable> effects) {
        if (!ended) {
            settle(effects);
            seal(effects);
            prepared = next;
            limits = next.limits().get();
            revised = true;
        }
        if (channel != null) {
            effects.add(ended ? channel::close : backlog.moveTo(channel));
        }
    }

    /** The end will send the first batch at once, so no timer need be set. Setting one wakes a thread. */
    synchronized void expectEndSoon() {
        delayArmed = true;
    }

    /** Has the clock tick at a time, or at once if that has passed. */
    void tickAt(long epochMillis) {
        if (epochMillis != Trigger.NEVER) {
            ticksOnDemand = true;
            decide(effects -> want(epochMillis, threads.epochMillis(), upstreamPaused.getAsBoolean(), effects));
        }
    }

    /** Upstream is about to be asked for more after a pause, so its silence begins only now. */
    void onResume() {
        if (stamped) {
            decide(effects -> wake(threads.epochMillis(), true, effects));
        }
    }

    /** Sends the open batch and then the end of the stream, unless it has ended already. */
    void end(@Nullable Throwable error) {
        try {
            if (ticksOnDemand) {
                tickAt(Long.MIN_VALUE);
            }
            decide(effects -> end(error, effects));
        } catch (VirtualMachineError full) {
            threads.fail(full);
        }
    }

    /** Takes no more, and returns the upstream elements that had not been sent. */
    synchronized List<Object> abandon() {
        OpenBatch batch = open;
        open = null;
        unsettled = null;
        ended = true;
        return batch == null ? List.of() : batch.elements(batch.seal());
    }

    /** Sends a batch that has waited long enough, if it can now be taken. Until then it grows. */
    void sendIfOverdue() {
        if (overdue && canSend()) {
            decide(this::sealIfOverdue);
        }
    }

    /** Takes back the columns of a result that has been emitted. */
    void recycle(PendingResult emitted) {
        if (limits.recycles()) {
            pool.give(emitted.batches.get(0));
        }
    }

    /** Returns the limits under which the latest batch was opened. */
    BatchLimits limits() {
        return limits;
    }

    synchronized Intake intake() {
        OpenBatch batch = open;
        return batch == null ? sealed : intakeWith(batch, batch.size());
    }

    /** The fast path records no arrival, so it is only for an element of the same millisecond as the one before. */
    @Nullable
    OpenBatch fastPath() {
        return !stamped || threads.epochMillis() == lastArrival ? open : null;
    }

    /** A full heap may leave a batch sealed but never started, so it fails the stream at once, and not in its turn. */
    private boolean admit(int length, Predicate<OpenBatch> add) {
        try {
            limits().requireFewSlices(grain().inArray(length));
            long nanos = threads.nanos();
            long millis = stamped ? threads.epochMillis() : 0;
            List<Runnable> effects = new ArrayList<>();
            try {
                return place(length, add, nanos, millis, effects);
            } finally {
                effects.forEach(Runnable::run);
            }
        } catch (VirtualMachineError full) {
            threads.fail(full);
            return false;
        }
    }

    private void decide(Consumer<List<Runnable>> decision) {
        List<Runnable> effects = new ArrayList<>();
        decision.accept(effects);
        effects.forEach(Runnable::run);
    }

    private synchronized boolean place(
            int length, Predicate<OpenBatch> add, long nanos, long millis, List<Runnable> effects) {
        if (ended) {
            return false;
        }
        settle(effects);
        if (stamped) {
            tick(clock.arrive(millis), effects);
            lastArrival = clock.now();
        }
        OpenBatch batch = open;
        if (batch == null || grain().inArray(length) > mostGrains() - grains(batch, batch.size())) {
            seal(effects);
            limits = prepared.limits().get();
            int slots = Math.min(expectedSlots, mostElements());
            batch = new OpenBatch(inlet, pool, slots, allowsStragglers && slots >= FEWEST_UNFENCED_SLOTS, nanos);
            open = batch;
        }
        batch.makeRoom(mostElements());
        if (stamped) {
            batch.arrivals.add(grains(batch, batch.size()) * grain().outputs(), lastArrival);
        }
        boolean added = add.test(batch);
        if (batch.size() >= mostElements() || grains(batch, batch.size()) >= mostGrains()) {
            seal(effects);
        } else {
            // The element that fills the batch must come this way, to send it.
            batch.limit(mostElements() - 1, grain().vector() ? Integer.MAX_VALUE : mostGrains() - 1);
            checkDelay(nanos, effects);
        }
        return added;
    }

    @GuardedBy("this")
    private int mostGrains() {
        return (int) Math.max(1, Math.min(limits.grains(), clock.samplesUntilCut() / Math.max(1, grain().outputs())));
    }

    @GuardedBy("this")
    private int mostElements() {
        return grain().vector() || inlet.kind() == Inlet.Kind.ITEMS ? mostGrains() : limits.elements();
    }

    private Grain grain() {
        return prepared.plan().grain();
    }

    private int grains(OpenBatch batch, int size) {
        return grain().vector() ? size : batch.rows(size);
    }

    @GuardedBy("this")
    private Intake intakeWith(OpenBatch batch, int size) {
        return new Intake(sealed.elements() + size, sealed.weight() + limits.weight(size, batch.rows(size)));
    }

    @GuardedBy("this")
    private void seal(List<Runnable> effects) {
        OpenBatch batch = open;
        open = null;
        overdue = false;
        int size = batch == null ? 0 : batch.seal();
        if (batch != null && size > 0) {
            expectedSlots = Math.max(FEWEST_SLOTS, size + size / 4);
            send(batch, size, effects);
        }
    }

    @GuardedBy("this")
    private void send(OpenBatch batch, int size, List<Runnable> effects) {
        int grains = grains(batch, size);
        boolean large =
                grains > limits.grains() || (grains > mostGrains() && grains >= WindowClock.SMALLEST_WINDOW_TO_CUT);
        List<Batch> batches = large && !prepared.plan().stages().isEmpty()
                ? slices(batch.typedColumns(), grains)
                : List.of(batch.whole(size, prepared, pass(grains * grain().outputs())));
        long weight = Math.max(limits.weight(size, batch.rows(size)), revised ? limits.budget() / MOST_REVISIONS : 0);
        revised = false;
        sealed = new Intake(sealed.elements() + size, sealed.weight() + weight);
        effects.add(backlog.add(new PendingResult(
                prepared.plan(), batches, weight, batch.elements(size), batch.labels(), batch.arrivals)));
    }

    /** Cuts the only array of a batch at the greatest size, and where count windows end. */
    @GuardedBy("this")
    private List<Batch> slices(List<Column> columns, int length) {
        // Slices tell the length of the whole from its array, and one that is being reused may be longer.
        List<Column> exact = columns.stream()
                .map(column -> Column.of(column.element(), column.element().resize(column.piece(0), length)))
                .toList();
        Batch.SlicedArray whole = new Batch.SlicedArray();
        List<Batch> slices = new ArrayList<>();
        int offset = 0;
        while (offset < length) {
            int size = Math.min(length - offset, mostGrains());
            slices.add(Batch.ofSlice(exact, prepared.captures(), offset, size, pass(size), whole));
            offset += size;
        }
        return slices;
    }

    /** Moves on by a batch's samples, and returns whether they all go to the same results. */
    @GuardedBy("this")
    private boolean pass(int samples) {
        return clock.pass(samples) && !prepared.plan().code().grouped();
    }

    private synchronized void end(@Nullable Throwable error, List<Runnable> effects) {
        if (!ended) {
            ended = true;
            settle(effects);
            seal(effects);
            effects.add(backlog.add(new Backlog.End(error)));
        }
    }

    /** One batch more than the workers can run may wait for demand. */
    private boolean canSend() {
        return backlog.running() < limits.concurrency() && backlog.held() <= limits.concurrency();
    }

    private synchronized void sealIfOverdue(List<Runnable> effects) {
        OpenBatch batch = open;
        if (batch != null && overdue && canSend()) {
            seal(effects);
            if (batch.unfenced) {
                unsettled = batch;
                watchForStragglers(batch, FIRST_STRAGGLER_NANOS, effects);
            }
        }
    }

    /** Upstream's thread may have lost its core at any point, so only its return ends the watch. The pauses double. */
    private synchronized void watchForStragglers(OpenBatch batch, long nanos, List<Runnable> effects) {
        if (batch.equals(unsettled)) {
            sendStragglers(batch, effects);
            long next = Math.min(2 * nanos, LAST_STRAGGLER_NANOS);
            effects.add(() -> threads.after(nanos, () -> decide(later -> watchForStragglers(batch, next, later))));
        }
    }

    /**
     * Ends the watch. Upstream's signals are serial, so inside one no row can be missed. A graceful disposal comes from
     * another thread, and misses the rows that are being added at that very moment. No row is taken after those.
     */
    @GuardedBy("this")
    private void settle(List<Runnable> effects) {
        if (unsettled != null) {
            sendStragglers(unsettled, effects);
            unsettled = null;
        }
    }

    @GuardedBy("this")
    private void sendStragglers(OpenBatch batch, List<Runnable> effects) {
        OpenBatch stragglers = batch.takeStragglers();
        if (stragglers != null) {
            send(stragglers, stragglers.seal(), effects);
        }
    }

    /** One timer serves all batches: under load it wakes once in maxDelay, rather than being set for each batch. */
    @GuardedBy("this")
    private void checkDelay(long nanos, List<Runnable> effects) {
        OpenBatch batch = open;
        if (batch == null || delayArmed) {
            return;
        }
        long left = maxDelayNanos - Math.max(0, nanos - batch.openedAtNanos);
        if (left > 0) {
            delayArmed = true;
            effects.add(() -> threads.after(left, () -> decide(later -> onDelay(threads.nanos(), later))));
        } else {
            overdue = true;
            sealIfOverdue(effects);
        }
    }

    private synchronized void onDelay(long nanos, List<Runnable> effects) {
        delayArmed = false;
        checkDelay(nanos, effects);
    }

    /** Sends a tick if one is due, after all that arrived before it, and sees to it that a timer is set for the next. */
    @GuardedBy("this")
    private void tick(boolean due, List<Runnable> effects) {
        if (due) {
            seal(effects);
            effects.add(backlog.add(clock.lastTick()));
        }
        long next = clock.nextTick();
        if (next < Objects.requireNonNullElse(tickTimers.peek(), Trigger.NEVER)) {
            tickTimers.add(next);
            long nanos = TimeUnit.MILLISECONDS.toNanos(next - clock.now());
            Runnable timer =
                    () -> decide(later -> onTick(next, threads.epochMillis(), upstreamPaused.getAsBoolean(), later));
            effects.add(() -> threads.after(nanos, timer));
        }
    }

    private synchronized void onTick(long setFor, long millis, boolean paused, List<Runnable> effects) {
        tickTimers.remove(setFor);
        wake(millis, paused, effects);
    }

    private synchronized void wake(long millis, boolean paused, List<Runnable> effects) {
        if (!ended) {
            tick(clock.wake(millis, paused), effects);
        }
    }

    private synchronized void want(long wanted, long millis, boolean paused, List<Runnable> effects) {
        clock.want(wanted);
        wake(millis, paused, effects);
    }
}
