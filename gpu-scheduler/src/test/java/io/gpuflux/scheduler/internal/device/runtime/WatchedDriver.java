package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** Wraps a driver to record its calls and its handles, and lets a test step in on any call. */
public final class WatchedDriver {
    public interface Real {
        Object call() throws Throwable;
    }

    public interface Interceptor {
        Object on(String method, Object[] arguments, Real real) throws Throwable;
    }

    public final Driver driver;
    public final List<String> calls = new CopyOnWriteArrayList<>();

    /** Uses of handles that were released already. */
    public final List<String> misuses = new CopyOnWriteArrayList<>();

    public final Set<Object> live = identitySet();
    public volatile Interceptor interceptor = (method, arguments, real) -> real.call();

    private final Set<Object> released = identitySet();

    public WatchedDriver(Driver target) {
        driver = (Driver) Proxy.newProxyInstance(
                Driver.class.getClassLoader(),
                new Class<?>[] {Driver.class},
                (proxy, method, arguments) -> handle(target, method, arguments == null ? new Object[0] : arguments));
    }

    public long count(String method) {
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
