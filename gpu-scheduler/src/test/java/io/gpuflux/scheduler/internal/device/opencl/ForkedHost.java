package io.gpuflux.scheduler.internal.device.opencl;

import com.sun.jna.Pointer;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.device.runtime.CommandQueue;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRuntime;
import io.gpuflux.scheduler.internal.device.runtime.DiskCache;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.MemoryBudget;
import io.gpuflux.scheduler.internal.device.runtime.Rig;
import io.gpuflux.scheduler.internal.support.Daemon;
import java.io.File;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The applications that {@link ForkedJvmTest} starts. Each prints what it saw. */
final class ForkedHost {
    private static volatile int zero;
    private static volatile Object sink;

    private ForkedHost() {}

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "discover" -> discover();
            case "signals" -> signals();
            case "profiler" -> profiler();
            case "job" -> job(new DiskCache(Path.of(arguments[1]), OpenCl::userId));
            case "exit" -> exit(Boolean.parseBoolean(arguments[1]));
            case "guard" -> exitUnderGuard();
            case "drain" -> drain();
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    private static void discover() {
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                System.out.println(Discovery.find(OpenCl.load()));
            } catch (DeviceException e) {
                System.out.println(e.getMessage());
            }
        }
        System.out.println("litter " + List.of(new File(System.getProperty("java.io.tmpdir")).list()));
    }

    private static void job(DiskCache disk) {
        Meters meters = new Meters();
        try (DeviceRuntime context = context(disk, meters);
                CommandQueue queue = context.openQueue()) {
            Rig.job(queue, Rig.SOURCE, 3);
        }
        System.out.println("compiled " + meters.kernelCompilations + ", loaded " + meters.diskCacheHits);
    }

    private static void signals() throws Exception {
        for (int i = 0; i < 2; i++) {
            Daemon.of("busy", ForkedHost::allocateAndDivide).start();
        }
        List<Long> before = handlers();
        try (DeviceRuntime context = context(null, new Meters());
                CommandQueue queue = context.openQueue()) {
            Rig.job(queue, Rig.variant(0), 1);
            System.out.println("handlers kept " + handlers().equals(before));

            var building = context.prepare(Rig.variant(1));
            CountDownLatch handled = handleUsr1();
            building.join();
            Rig.job(queue, Rig.variant(1), 1);
            com.sun.jna.Function.getFunction("c", "raise").invokeInt(new Object[] {10});
            System.out.println("own handler ran " + handled.await(60, TimeUnit.SECONDS));
        }
        System.out.println("division throws " + divisionThrows());
    }

    /** Some library's function stands in for the handler of a profiler that attaches during a build. */
    private static void profiler() {
        int sigprof = 27;
        long handler = Pointer.nativeValue(Posix.function("libc.so.6", "getpid"));
        ProcessGuard guard = new ProcessGuard();
        guard.call(() -> Posix.sigaction(
                sigprof,
                ByteBuffer.allocate(256)
                        .order(ByteOrder.nativeOrder())
                        .putLong(handler)
                        .array(),
                null));
        guard.call(() -> true);
        System.out.println("the profiler's handler is kept " + (handlers().get(sigprof - 1) == handler));

        byte[] ignore = ByteBuffer.allocate(256)
                .order(ByteOrder.nativeOrder())
                .putLong(1)
                .array();
        SigactionFilter.tryToRun(
                () -> System.out.println("a filtered thread sets one " + Posix.sigaction(sigprof, ignore, null)));
        System.out.println("any other does " + Posix.sigaction(sigprof, ignore, null));
    }

    /** Exits while one thread compiles and another launches. */
    private static void exit(boolean abruptly) throws InterruptedException {
        DeviceRuntime context = context(null, new Meters());
        CountDownLatch running = new CountDownLatch(1);
        Daemon.of("launcher", () -> {
                    CommandQueue queue = context.openQueue();
                    while (true) {
                        Rig.job(queue, Rig.SOURCE, 1);
                        running.countDown();
                    }
                })
                .start();
        running.await();
        Daemon.of("compiler", () -> {
                    for (int i = 0; ; i++) {
                        Rig.job(context.openQueue(), Rig.variant(i), 1);
                    }
                })
                .start();
        Thread.sleep(100);
        System.out.println("leaving");
        if (abruptly) {
            System.exit(0);
        }
    }

    /** A crash at exit is a matter of chance, so this shows the waiting itself, with a call that outlasts main. */
    private static void exitUnderGuard() {
        ProcessGuard guard = new ProcessGuard();
        CompletableFuture<Boolean> entered = new CompletableFuture<>();
        Daemon.of(
                        "compiler",
                        () -> guard.call(() -> {
                            entered.complete(true);
                            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
                            System.out.println("the call ended");
                            return true;
                        }))
                .start();
        entered.join();
    }

    /** Does its first work in a shutdown hook, as a server does that drains its streams there. */
    private static void drain() {
        DeviceRuntime context = context(null, new Meters());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try (context;
                    CommandQueue queue = context.openQueue()) {
                Rig.job(queue, Rig.SOURCE, 1);
            }
            System.out.println("drained");
        }));
    }

    private static DeviceRuntime context(DiskCache disk, Meters meters) {
        Driver driver = OpenCl.load();
        FoundDevice device = Rig.choose(Discovery.find(driver)).orElseThrow();
        return new DeviceRuntime(driver, device, new MemoryBudget(1 << 24), disk, meters);
    }

    private static void allocateAndDivide() {
        while (divisionThrows()) {
            for (int i = 0; i < 100_000; i++) {
                sink = new byte[256];
            }
        }
        Runtime.getRuntime().halt(7);
    }

    private static boolean divisionThrows() {
        try {
            sink = 7 / zero;
            return false;
        } catch (ArithmeticException e) {
            return true;
        }
    }

    private static List<Long> handlers() {
        List<Long> handlers = new ArrayList<>();
        byte[] action = new byte[256];
        for (int signal = 1; signal < 32; signal++) {
            Posix.sigaction(signal, null, action);
            handlers.add(SignalHandlers.handler(action));
        }
        return handlers;
    }

    /** Through reflection, since javac's --release hides sun.misc. */
    private static CountDownLatch handleUsr1() throws ReflectiveOperationException {
        CountDownLatch handled = new CountDownLatch(1);
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        Object counting = Proxy.newProxyInstance(
                ForkedHost.class.getClassLoader(), new Class<?>[] {handler}, (proxy, method, arguments) -> {
                    handled.countDown();
                    return null;
                });
        signal.getMethod("handle", signal, handler)
                .invoke(null, signal.getConstructor(String.class).newInstance("USR1"), counting);
        return handled;
    }
}
