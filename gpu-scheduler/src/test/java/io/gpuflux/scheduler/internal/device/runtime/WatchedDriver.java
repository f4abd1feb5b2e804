package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Wraps a driver to keep an account of its calls, handles and memory, and lets a test disturb or replace any call. */
public final class WatchedDriver {
    public static final String ERROR = "CL_OUT_OF_RESOURCES (-5)";

    private static final Set<String> DISCOVERY =
            Set.of("platforms", "problems", "platformName", "devices", "text", "number");

    public interface Real {
        Object call() throws Throwable;
    }

    /** Stands in for a call. */
    public interface Interceptor {
        Object on(String method, Object[] arguments, Real real) throws Throwable;
    }

    /**
     * One call into the driver.
     *
     * @param device its index among those that this driver has listed, or -1 if it concerns none of them
     * @param number how many calls of this method came before
     */
    public record Call(String method, int device, int number) {
        public DeviceException failure() {
            return new DeviceException(method + " failed with " + ERROR);
        }
    }

    /** Runs before each call but those of discovery, and may throw or wait. */
    public interface Disturbance {
        void before(Call call) throws InterruptedException;
    }

    private record Made(String method, long bytes) {}

    /** The methods called, in order, but for those of discovery. */
    public final Queue<String> calls = new ConcurrentLinkedQueue<>();

    public volatile Interceptor interceptor = (method, arguments, real) -> real.call();

    private final Driver target;
    private volatile Disturbance disturbance = call -> {};

    private final Map<String, Integer> counts = new TreeMap<>();
    private final Map<Object, Integer> deviceOf = new IdentityHashMap<>();
    private final Map<Object, Made> live = new IdentityHashMap<>();
    private final Set<Object> released = Collections.newSetFromMap(new IdentityHashMap<>());
    private final List<String> misuses = new ArrayList<>();
    private long bytes;
    private long peakBytes;

    public WatchedDriver(Driver target) {
        this.target = target;
    }

    /** Returns a driver whose every call goes to an interceptor, with the target's as the real one. */
    public static Driver intercept(Driver target, Interceptor interceptor) {
        return (Driver) Proxy.newProxyInstance(
                Driver.class.getClassLoader(), new Class<?>[] {Driver.class}, (proxy, method, given) -> {
                    Object[] arguments = given == null ? new Object[0] : given;
                    return interceptor.on(method.getName(), arguments, () -> {
                        try {
                            return method.invoke(target, arguments);
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    });
                });
    }

    public Driver driver() {
        return intercept(target, this::watch);
    }

    public void disturb(Disturbance next) {
        disturbance = next;
    }

    public synchronized Map<String, Integer> counts() {
        return new TreeMap<>(counts);
    }

    public synchronized int count(String method) {
        return counts.getOrDefault(method, 0);
    }

    /** Returns the methods that made the handles which have not been released. */
    public synchronized List<String> liveHandles() {
        return live.values().stream().map(Made::method).toList();
    }

    /** Returns the calls that were given a handle after its release. */
    public synchronized List<String> misuses() {
        return List.copyOf(misuses);
    }

    public synchronized long bytes() {
        return bytes;
    }

    /** Returns the most memory that was allocated at once since the last call. */
    public synchronized long takePeakBytes() {
        long peak = peakBytes;
        peakBytes = bytes;
        return peak;
    }

    private Object watch(String method, Object[] arguments, Real real) throws Throwable {
        if (DISCOVERY.contains(method)) {
            Object answer = interceptor.on(method, arguments, real);
            if (method.equals("devices")) {
                listed((List<?>) answer);
            }
            return answer;
        }
        Call call = begin(method, arguments);
        if (method.equals("release")) {
            // A handle is gone even if its release fails.
            try {
                disturbance.before(call);
            } finally {
                interceptor.on(method, arguments, () -> release(arguments[0], real));
            }
            return null;
        }
        disturbance.before(call);
        Object result = interceptor.on(method, arguments, real);
        if (result instanceof Handle) {
            made(result, call, arguments[arguments.length - 1] instanceof Long size ? size : 0);
        }
        return result;
    }

    private synchronized void listed(List<?> devices) {
        for (int i = 0; i < devices.size(); i++) {
            deviceOf.put(devices.get(i), i);
        }
    }

    private synchronized Call begin(String method, Object[] arguments) {
        calls.add(method);
        int device = -1;
        for (int i = 0; i < arguments.length; i++) {
            if (released.contains(arguments[i])) {
                misuses.add(method + ", argument " + i);
                throw new IllegalStateException("A released handle was used");
            }
            device = Math.max(device, deviceOf.getOrDefault(arguments[i], -1));
        }
        if (method.equals("release")) {
            released.add(arguments[0]);
        }
        return new Call(method, device, counts.merge(method, 1, Integer::sum) - 1);
    }

    private synchronized void made(Object handle, Call call, long size) {
        deviceOf.put(handle, call.device());
        live.put(handle, new Made(call.method(), size));
        bytes += size;
        peakBytes = Math.max(peakBytes, bytes);
    }

    private Object release(Object handle, Real real) throws Throwable {
        try {
            return real.call();
        } finally {
            synchronized (this) {
                bytes -= live.remove(handle).bytes();
            }
        }
    }
}
