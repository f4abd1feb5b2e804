package io.gpuflux.scheduler.internal.device.opencl;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.sun.jna.Function;
import com.sun.jna.Memory;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Keeps the process's signal handlers its own.
 *
 * <p>The JVM lives on signals: safepoints and null checks are SIGSEGV, and division by zero is SIGFPE. OpenCL runtimes
 * that compile in-process replace those handlers. There are three defences. The environment turns off what can be turned
 * off. LLVM is made to register its handlers at a moment of our choosing ({@link #disarmLlvm}). Whatever still changes is
 * put back ({@link #restore}).
 */
final class SignalHandlers {
    private static final System.Logger LOG = System.getLogger(SignalHandlers.class.getName());
    private static final int LAST_SIGNAL = 31;
    private static final int SIGFPE = 8;
    private static final int SIGSEGV = 11;
    private static final long SIG_DFL = 0;
    private static final long SIG_IGN = 1;

    /** More than any system's {@code struct sigaction}, which everywhere starts with the handler's address. */
    private static final int ACTION_BYTES = 256;

    private static final Pattern RUNTIME = Pattern.compile("(?i)llvm|clang|opencl|pocl|intelocl|oclgrind");

    /** {@code llvm::sys::SetInterruptFunction}, which given null does nothing but register the handlers. */
    private static final String LLVM_REGISTER = "_ZN4llvm3sys20SetInterruptFunctionEPFvvE";

    @GuardedBy("this")
    private final Memory[] saved = new Memory[LAST_SIGNAL + 1];

    @GuardedBy("this")
    private final Memory current = new Memory(ACTION_BYTES);

    /** Addresses known to be a runtime's, since looking one up in a library of LLVM's size takes a millisecond. */
    @GuardedBy("this")
    private final Set<Long> runtimeHandlers = new HashSet<>();

    @GuardedBy("this")
    private final Set<String> disarmed = new HashSet<>();

    /** Must come before the first OpenCL call. */
    SignalHandlers() {
        Posix.setDefault("CL_DISABLE_STACK_TRACE", "1");
        Posix.setDefault("POCL_SIGFPE_HANDLER", "0");
        for (int signal = 1; signal <= LAST_SIGNAL; signal++) {
            saved[signal] = new Memory(ACTION_BYTES);
            saved[signal].clear();
            Posix.sigaction(signal, null, saved[signal]);
        }
    }

    /**
     * Puts back each handler that a runtime has replaced, and remembers those that the application has.
     *
     * @param suspect whether a runtime has been at work since the last call, and so is to blame for an unknown handler
     * @return whether any was put back
     */
    synchronized boolean restore(boolean suspect) {
        boolean restored = restore(SIGSEGV, suspect);
        for (int signal = 1; signal <= LAST_SIGNAL; signal++) {
            restored |= restore(signal, suspect);
        }
        return restored;
    }

    /** Does the same if either of the two handlers that the JVM needs most has changed. Cheap enough to poll. */
    synchronized void patrol() {
        if (changed(SIGSEGV) || changed(SIGFPE)) {
            restore(true);
        }
    }

    /**
     * LLVM registers its handlers in its first build, and never again while it believes that they are in place. So have
     * it register now, and undo that at once: they are then live for a moment, once, and not for a whole build.
     */
    synchronized void disarmLlvm() {
        for (String library : Posix.loadedLibraries("libLLVM")) {
            if (disarmed.add(library)) {
                try {
                    disarm(Posix.function(library, LLVM_REGISTER));
                } catch (UnsatisfiedLinkError e) {
                    LOG.log(Level.DEBUG, "The signal handlers of " + library + " will be undone as they appear", e);
                }
            }
        }
    }

    @GuardedBy("this")
    private void disarm(Function register) {
        Object[] noFunction = {null};
        // A signal that arrives meanwhile makes LLVM unregister, so go on until registering has no effect.
        int quiet = 0;
        for (int round = 0; round < 20 && quiet < 3; round++) {
            restore(true);
            register.invokeVoid(noFunction);
            Posix.sigaction(SIGSEGV, saved[SIGSEGV], current);
            Posix.sigaction(SIGFPE, saved[SIGFPE], null);
            if (current.getLong(0) != saved[SIGSEGV].getLong(0)) {
                runtimeHandlers.add(current.getLong(0));
            }
            quiet = restore(true) ? 0 : quiet + 1;
        }
    }

    @GuardedBy("this")
    private boolean changed(int signal) {
        return Posix.sigaction(signal, null, current) && current.getLong(0) != saved[signal].getLong(0);
    }

    @GuardedBy("this")
    private boolean restore(int signal, boolean suspect) {
        if (!changed(signal)) {
            return false;
        }
        if (isRuntimes(signal, current.getLong(0), suspect)) {
            return Posix.sigaction(signal, saved[signal], null);
        }
        saved[signal].write(0, current.getByteArray(0, ACTION_BYTES), 0, ACTION_BYTES);
        return false;
    }

    @GuardedBy("this")
    private boolean isRuntimes(int signal, long handler, boolean suspect) {
        if (handler == SIG_DFL || handler == SIG_IGN) {
            // A runtime's one-shot handler leaves the default behind, which no JVM can want for these two.
            return signal == SIGSEGV || signal == SIGFPE;
        }
        if (runtimeHandlers.contains(handler)) {
            return true;
        }
        String library = Posix.libraryAt(handler);
        // What Java code installs, through sun.misc.Signal, is a function of the JVM's.
        return suspect
                ? !library.startsWith("libjvm")
                : RUNTIME.matcher(library).find();
    }
}
