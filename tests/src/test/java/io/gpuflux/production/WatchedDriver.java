package io.gpuflux.production;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import io.gpuflux.scheduler.internal.device.runtime.DeviceProperty;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The real driver, as two devices, with an account of its calls, handles and memory, and a way to disturb any call. */
final class WatchedDriver {
    static final String ERROR = "CL_OUT_OF_RESOURCES (-5)";

    /** A posing device still claims to be a CPU too, which is what vouches for its float division. */
    private static final long TYPE_GPU = 1 << 2;

    private static final long TYPE_CPU = 1 << 1;

    /** What the devices claim to be. A GPU gets its own shape of kernel, and transfers through pinned memory. */
    enum Pose {
        CPU,
        GPU
    }

    /**
     * One call into the driver.
     *
     * @param device 0 or 1, or -1 if it concerns only the host
     * @param number how many calls of this method came before
     */
    record Call(String method, int device, int number) {
        DeviceException failure() {
            return new DeviceException(method + " failed with " + ERROR);
        }
    }

    /** Runs before each call, and may throw or wait. */
    interface Disturbance {
        void before(Call call) throws InterruptedException;
    }

    private record Listed(int index, Handle real) implements Handle {}

    private record Made(String method, int device, long bytes) {}

    private final Pose pose;
    private final Driver real = OpenCl.load();
    private volatile Disturbance disturbance = call -> {};

    private final Map<String, Integer> counts = new TreeMap<>();
    private final Map<Object, Made> live = new IdentityHashMap<>();
    private final List<String> misuses = new ArrayList<>();
    private long bytes;
    private long peakBytes;

    WatchedDriver(Pose pose) {
        this.pose = pose;
    }

    Driver driver() {
        return (Driver) Proxy.newProxyInstance(
                Driver.class.getClassLoader(),
                new Class<?>[] {Driver.class},
                (proxy, method, arguments) -> handle(method, arguments == null ? new Object[0] : arguments));
    }

    void disturb(Disturbance next) {
        disturbance = next;
    }

    synchronized Map<String, Integer> counts() {
        return new TreeMap<>(counts);
    }

    /** Returns the methods that made the handles which have not been released. */
    synchronized List<String> liveHandles() {
        return live.values().stream().map(Made::method).toList();
    }

    /** Returns the calls that were given a handle after its release. */
    synchronized List<String> misuses() {
        return List.copyOf(misuses);
    }

    synchronized long bytes() {
        return bytes;
    }

    /** Returns the most memory that was allocated at once since the last call. */
    synchronized long takePeakBytes() {
        long peak = peakBytes;
        peakBytes = bytes;
        return peak;
    }

    private Object handle(Method method, Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "platforms" ->
                real.platforms().stream()
                        .filter(platform -> !real.devices(platform).isEmpty())
                        .limit(1)
                        .toList();
            case "devices" -> twoDevices((Handle) arguments[0]);
            case "number" ->
                arguments[1] == DeviceProperty.TYPE
                        ? (Object) (pose == Pose.GPU ? TYPE_GPU | TYPE_CPU : TYPE_CPU)
                        : invoke(method, arguments);
            case "platformName", "text" -> invoke(method, arguments);
            default -> watch(method, arguments);
        };
    }

    /** A runtime with one device lists it twice: each gets a context of its own all the same. */
    private List<Handle> twoDevices(Handle platform) {
        List<Handle> devices = real.devices(platform);
        if (real.platformName(platform).startsWith("Portable") && System.getenv("POCL_DEVICES") != null) {
            return List.of(new Listed(0, devices.get(0)), new Listed(1, devices.get(1)));
        }
        return List.of(new Listed(0, devices.get(0)), new Listed(1, devices.get(devices.size() - 1)));
    }

    private Object watch(Method method, Object[] arguments) throws Throwable {
        Call call = begin(method.getName(), arguments);
        if (call.method().equals("release")) {
            // A handle is gone even if its release fails.
            try {
                disturbance.before(call);
            } finally {
                invoke(method, arguments);
                released(arguments[0]);
            }
            return null;
        }
        disturbance.before(call);
        Object result = invoke(method, arguments);
        if (result instanceof Handle) {
            long size = arguments[arguments.length - 1] instanceof Long asked ? asked : 0;
            made(result, new Made(call.method(), call.device(), size));
        }
        return result;
    }

    private synchronized Call begin(String method, Object[] arguments) {
        int device = -1;
        for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] instanceof Listed listed) {
                device = listed.index();
            } else if (live.containsKey(arguments[i])) {
                device = Math.max(device, live.get(arguments[i]).device());
            } else if (arguments[i] instanceof Handle && !method.equals("createContext")) {
                misuses.add(method + ", argument " + i);
                throw new IllegalStateException("A released handle was used");
            }
        }
        return new Call(method, device, counts.merge(method, 1, Integer::sum) - 1);
    }

    private synchronized void made(Object handle, Made made) {
        live.put(handle, made);
        bytes += made.bytes();
        peakBytes = Math.max(peakBytes, bytes);
    }

    private synchronized void released(Object handle) {
        bytes -= live.remove(handle).bytes();
    }

    private Object invoke(Method method, Object[] arguments) throws Throwable {
        Object[] unwrapped = arguments.clone();
        for (int i = 0; i < unwrapped.length; i++) {
            if (unwrapped[i] instanceof Listed listed) {
                unwrapped[i] = listed.real();
            }
        }
        try {
            return method.invoke(real, unwrapped);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
