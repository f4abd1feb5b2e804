package io.gpuflux.scheduler.internal.device.opencl;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.sun.jna.Function;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Keeps the process's signal handlers its own.
 *
 * <p>The JVM lives on signals: safepoints and null checks are SIGSEGV, and division by zero is SIGFPE. OpenCL runtimes
 * that compile in-process replace those handlers. There are three defences. The environment turns off what can be turned
 * off. LLVM is made to believe that its handlers are in place ({@link #disarmLlvm}). Whatever still changes is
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

    /** The libraries of OpenCL runtimes and their compilers. Any other's handler, such as a profiler's, is left alone. */
    private static final Pattern RUNTIME =
            Pattern.compile("(?i)llvm|clang|opencl|pocl|intelocl|oclgrind|ocl_?cpu|cpu_device"
                    + "|task_executor|libig(c|drcl|dfcl)|amdocl|amd_comgr|hsa-runtime|libnvidia-|libcuda\\.");

    /** {@code llvm::sys::SetInterruptFunction}, which given null does nothing but register the handlers. */
    private static final String LLVM_REGISTER = "_ZN4llvm3sys20SetInterruptFunctionEPFvvE";

    @GuardedBy("this")
    private final byte[][] saved = new byte[LAST_SIGNAL + 1][ACTION_BYTES];

    @GuardedBy("this")
    private final byte[] current = new byte[ACTION_BYTES];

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
            Posix.sigaction(signal, null, saved[signal]);
        }
    }

    /** Puts back each handler that a runtime has replaced, and remembers all others. Returns whether any was put back. */
    synchronized boolean restore() {
        boolean restored = restore(SIGSEGV);
        for (int signal = 1; signal <= LAST_SIGNAL; signal++) {
            restored |= restore(signal);
        }
        return restored;
    }

    /** Does the same if either of the two handlers that the JVM needs most has changed. Cheap enough to poll. */
    synchronized void patrol() {
        if (changed(SIGSEGV) || changed(SIGFPE)) {
            restore();
        }
    }

    /**
     * LLVM registers its handlers in its first build, and never again while it believes that they are in place. It does
     * not check that registering worked. So have it register now, on a thread where that fails. Without such a thread,
     * undo it at once: the handlers are then live for a moment, and not for a whole build.
     */
    synchronized void disarmLlvm() {
        for (String library : Posix.loadedLibraries("libLLVM")) {
            if (disarmed.add(library)) {
                try {
                    Function register = Posix.function(library, LLVM_REGISTER);
                    SigactionFilter.tryToRun(() -> register.invokeVoid(new Object[] {null}));
                    registerAndUndo(register);
                } catch (UnsatisfiedLinkError e) {
                    LOG.log(Level.DEBUG, "The signal handlers of " + library + " will be undone as they appear", e);
                }
            }
        }
    }

    @GuardedBy("this")
    private void registerAndUndo(Function register) {
        Object[] noFunction = {null};
        // A signal that arrives meanwhile makes LLVM unregister, so go on until registering has no effect.
        int quiet = 0;
        for (int round = 0; round < 20 && quiet < 3; round++) {
            restore();
            register.invokeVoid(noFunction);
            Posix.sigaction(SIGSEGV, saved[SIGSEGV], current);
            Posix.sigaction(SIGFPE, saved[SIGFPE], null);
            if (handler(current) != handler(saved[SIGSEGV])) {
                runtimeHandlers.add(handler(current));
            }
            quiet = restore() ? 0 : quiet + 1;
        }
    }

    @GuardedBy("this")
    private boolean changed(int signal) {
        return Posix.sigaction(signal, null, current) && handler(current) != handler(saved[signal]);
    }

    @GuardedBy("this")
    private boolean restore(int signal) {
        if (!changed(signal)) {
            return false;
        }
        if (isRuntimes(signal, handler(current))) {
            return Posix.sigaction(signal, saved[signal], null);
        }
        System.arraycopy(current, 0, saved[signal], 0, ACTION_BYTES);
        return false;
    }

    @GuardedBy("this")
    private boolean isRuntimes(int signal, long handler) {
        if (handler == SIG_DFL || handler == SIG_IGN) {
            // A runtime's one-shot handler leaves the default behind, which no JVM can want for these two.
            return signal == SIGSEGV || signal == SIGFPE;
        }
        if (!runtimeHandlers.contains(handler)
                && RUNTIME.matcher(Posix.libraryAt(handler)).find()) {
            runtimeHandlers.add(handler);
        }
        return runtimeHandlers.contains(handler);
    }

    static long handler(byte[] action) {
        return ByteBuffer.wrap(action).order(ByteOrder.nativeOrder()).getLong();
    }
}
