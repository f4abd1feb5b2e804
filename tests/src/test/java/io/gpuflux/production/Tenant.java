package io.gpuflux.production;

import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import java.io.File;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** An application that shares its process: {@link HostTest} runs it beside other threads, or in a loader of its own. */
public final class Tenant implements Consumer<String> {
    private static volatile int zero;
    private static volatile int[] nothing;

    public static void main(String[] arguments) throws Exception {
        if (arguments[0].equals("beside-throwing-threads")) {
            besideThrowingThreads(arguments[1]);
        } else if (arguments[0].equals("redeploy-on-shared-scheduler")) {
            redeploy(Guest.class, arguments[1], true);
        } else {
            redeploy(Tenant.class, arguments[1], arguments[0].equals("redeploy-on-shared-libraries"));
        }
    }

    /** It is the first to use a scheduler that the container keeps open, and so starts that scheduler's threads. */
    public static final class Guest implements Consumer<String> {
        public record Call(double millis) {}

        @Override
        public void accept(String backend) {
            GpuScheduler scheduler =
                    GpuScheduler.builder().backend(Backend.valueOf(backend)).build();
            System.getProperties().put("the container's scheduler", scheduler);
            Flux<Call> slow = Flux.range(0, 2000)
                    .map(Call::new)
                    .transform(GpuOperators.on(scheduler).items(Call.class).filter(call -> call.millis() >= 1000));
            System.out.println("total " + slow.count().block());
        }
    }

    @Override
    public void accept(String backend) {
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.valueOf(backend)).build()) {
            var doubles = GpuOperators.on(scheduler).doubles();
            Flux<Long> totals = Flux.just(new double[1000])
                    .transform(doubles.fusedMap(x -> x + 1))
                    .transform(doubles.histogram(Bins.even(0, 2, 4)))
                    .map(histogram -> histogram.total());
            long total = GpuOperators.warmUp(totals).thenMany(totals).blockLast();
            SchedulerStats stats = scheduler.stats();
            System.out.println("total " + total + ", launched " + (stats.kernelLaunches() > 0) + ", built "
                    + (stats.kernelCompilations() + stats.diskCacheHits() > 0));
        }
        Schedulers.shutdownNow();
    }

    /** Each throw is a signal, which kills the process or is lost if it finds a runtime's handler. */
    private static void besideThrowingThreads(String backend) {
        for (int i = 0; i < 2; i++) {
            throwForEver(() -> zero = nothing.length);
            throwForEver(() -> zero = 7 / zero);
        }
        new Tenant().accept(backend);
    }

    private static void throwForEver(Runnable throwing) {
        Thread thread = new Thread(() -> {
            while (true) {
                try {
                    throwing.run();
                    Runtime.getRuntime().halt(7);
                } catch (NullPointerException | ArithmeticException expected) {
                    Thread.yield();
                }
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    /** With {@code shared}, all but the tests' classes stay in a parent loader, as in a container's own library folder. */
    private static void redeploy(Class<?> application, String backend, boolean shared) throws Exception {
        URL tests = Tenant.class.getProtectionDomain().getCodeSource().getLocation();
        List<URL> own = new ArrayList<>();
        List<URL> containers = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            URL url = new File(entry).toURI().toURL();
            (shared && !url.sameFile(tests) ? containers : own).add(url);
        }
        ClassLoader parent = new URLClassLoader(containers.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        if (application.equals(Guest.class)) {
            startReactorsThreads(parent);
        }
        WeakReference<ClassLoader> loader = deploy(application.getName(), own, parent, backend);
        for (int wait = 0; wait < 100 && loader.get() != null; wait++) {
            Thread.sleep(200);
            System.gc();
        }
        System.out.println("unloaded " + (loader.get() == null));
    }

    /** This is the manual's advice to a container, since those threads keep the loader of the code that starts them. */
    private static void startReactorsThreads(ClassLoader container) throws Exception {
        Object parallel = container
                .loadClass(Schedulers.class.getName())
                .getMethod("parallel")
                .invoke(null);
        Method schedule = container.loadClass(Scheduler.class.getName()).getMethod("schedule", Runnable.class);
        Runnable nothingToDo = () -> {};
        for (int thread = 0; thread < Schedulers.DEFAULT_POOL_SIZE; thread++) {
            schedule.invoke(parallel, nothingToDo);
        }
    }

    @SuppressWarnings("unchecked")
    private static WeakReference<ClassLoader> deploy(
            String application, List<URL> path, ClassLoader parent, String backend) throws Exception {
        try (URLClassLoader loader = new URLClassLoader(path.toArray(URL[]::new), parent)) {
            ((Consumer<String>) loader.loadClass(application).getConstructor().newInstance()).accept(backend);
            return new WeakReference<>(loader);
        }
    }
}
