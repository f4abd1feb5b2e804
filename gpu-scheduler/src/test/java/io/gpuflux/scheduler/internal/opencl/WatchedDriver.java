package io.gpuflux.scheduler.internal.opencl;

import io.gpuflux.scheduler.internal.opencl.Driver.Handle;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** Wraps a driver to record its calls and its handles, and lets a test step in on any call. */
final class WatchedDriver {
    interface Real {
        Object call() throws Throwable;
    }

    interface Interceptor {
        Object on(String method, Object[] arguments, Real real) throws Throwable;
    }

    final Driver driver;
    final List<String> calls = new CopyOnWriteArrayList<>();

    /** Uses of handles that were released already. */
    final List<String> misuses = new CopyOnWriteArrayList<>();

    final Set<Object> live = identitySet();
    volatile Interceptor interceptor = (method, arguments, real) -> real.call();

    private final Set<Object> released = identitySet();

    WatchedDriver(Driver target) {
        driver = (Driver) Proxy.newProxyInstance(
                Driver.class.getClassLoader(),
                new Class<?>[] {Driver.class},
                (proxy, method, arguments) -> handle(target, method, arguments == null ? new Object[0] : arguments));
    }

    long count(String method) {
        return calls.stream().filter(method::equals).count();
    }

    private Object handle(Driver target, Method method, Object[] arguments) throws Throwable {
        calls.add(method.getName());
        for (Object argument : arguments) {
            if (released.contains(argument)) {
                misuses.add(method.getName() + " of " + argument.getClass().getSimpleName());
                throw new IllegalStateException("A released handle was used");
            }
        }
        if (method.getName().equals("release")) {
            released.add(arguments[0]);
        }
        Object result = interceptor.on(method.getName(), arguments, () -> {
            try {
                return method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            } finally {
                if (method.getName().equals("release")) {
                    live.remove(arguments[0]);
                }
            }
        });
        if (result instanceof Handle) {
            live.add(result);
        }
        return result;
    }

    private static Set<Object> identitySet() {
        return Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
    }
}
