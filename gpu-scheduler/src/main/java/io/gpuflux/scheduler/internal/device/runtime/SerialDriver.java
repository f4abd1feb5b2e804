package io.gpuflux.scheduler.internal.device.runtime;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/** Lets one call at a time, in the whole process, into Oclgrind, whose runtime keeps unguarded global state. */
final class SerialDriver {
    private SerialDriver() {}

    static Driver around(Driver driver) {
        return (Driver) Proxy.newProxyInstance(
                Driver.class.getClassLoader(), new Class<?>[] {Driver.class}, (proxy, method, arguments) -> {
                    synchronized (SerialDriver.class) {
                        try {
                            return method.invoke(driver, arguments);
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    }
                });
    }
}
