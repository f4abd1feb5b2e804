package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.DeviceInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One session's blocks. All of its state is guarded by the lock of the {@link MemoryBudget}. */
final class MemoryPool {
    final DeviceContext session;

    /** What the pool keeps under, to leave room for the device's other users. One run alone may take more. */
    final long share;

    /** Blocks that any run may take, in the order in which they came back. */
    final List<Allocation> idle = new ArrayList<>();

    /** Residents, in use or not. */
    final Map<ResidentKey, Allocation> residents = new HashMap<>();

    /** The cost of all blocks that have not been freed. */
    long allocated;

    /** The part of that which is being freed. */
    long leaving;

    /** When freeing last began or made progress. */
    long leftAt;

    /** The tasks that hold room outside any run. Closing waits for them, as no lane does. */
    int borrowers;

    boolean closed;

    MemoryPool(DeviceContext session) {
        this.session = session;
        DeviceInfo info = session.device.info();
        this.share = info.kind() == DeviceInfo.Kind.CPU ? info.memory() / 2 : info.memory() / 4 * 3;
    }

    Stream<Allocation> unused() {
        return Stream.concat(idle.stream(), residents.values().stream().filter(block -> block.runs == 0));
    }

    /** Marks a part's block as in use by one more run, making it if need be. */
    Allocation take(Reservation.Part part) {
        ResidentKey key = part.key();
        Allocation block = key == null ? part.block() : residents.get(key);
        if (block == null) {
            block = new Allocation(session, part.kind(), part.capacity(), key);
            allocated += block.cost();
            session.meters.bytesAllocated.addAndGet(block.cost());
            if (key != null) {
                residents.put(key, block);
            }
        } else if (key == null) {
            idle.remove(block);
        }
        if (block.runs++ == 0) {
            session.meters.bytesInUse.addAndGet(block.cost());
        }
        return block;
    }

    /** Takes a block back from a run, and returns whether it is now unused. */
    boolean giveBack(Allocation block, long now) {
        if (--block.runs > 0) {
            return false;
        }
        block.lastUse = now;
        block.idleTrims = 0;
        session.meters.bytesInUse.addAndGet(-block.cost());
        if (block.key == null) {
            idle.add(block);
        }
        return true;
    }

    /** Puts an unused block out of reach. The caller must free it, and then call {@link #freed}. */
    void remove(Allocation block) {
        if (block.key == null) {
            idle.remove(block);
        } else {
            residents.remove(block.key);
        }
        leaving += block.cost();
        leftAt = System.nanoTime();
    }

    void freed(Allocation block) {
        allocated -= block.cost();
        leaving -= block.cost();
        leftAt = System.nanoTime();
        session.meters.bytesAllocated.addAndGet(-block.cost());
    }
}
