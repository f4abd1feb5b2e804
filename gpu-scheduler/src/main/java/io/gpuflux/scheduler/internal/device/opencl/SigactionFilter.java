package io.gpuflux.scheduler.internal.device.opencl;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import io.gpuflux.scheduler.internal.support.Daemon;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Runs native code on a thread that cannot change signal handlers. Linux lets a thread give up a system call, with a
 * seccomp filter that binds no other thread and ends with it.
 */
final class SigactionFilter {
    private static final int PR_SET_SECCOMP = 22;
    private static final int PR_SET_NO_NEW_PRIVS = 38;
    private static final int SECCOMP_MODE_FILTER = 2;

    // The opcodes of classic BPF, and what a filter reads and returns.
    private static final int LOAD_WORD = 0x20;
    private static final int JUMP_IF_EQUAL = 0x15;
    private static final int RETURN = 0x06;
    private static final int NUMBER_OF_THE_CALL = 0;
    private static final int FAIL_WITH_EPERM = 0x0005_0001;
    private static final int ALLOW = 0x7fff_0000;

    /** The number of {@code rt_sigaction}, by JNA's name for the processor. */
    private static final Map<String, Integer> RT_SIGACTION = Map.of("x86-64", 13, "aarch64", 134);

    private SigactionFilter() {}

    /** Runs a task on such a thread, and waits for it. Where the system has no such filter, the task does not run. */
    static void tryToRun(Runnable task) {
        Integer call = Platform.isLinux() ? RT_SIGACTION.get(Platform.ARCH) : null;
        if (call != null) {
            Runnable filtered = () -> {
                if (forbid(call)) {
                    task.run();
                }
            };
            CompletableFuture.runAsync(
                            filtered, work -> Daemon.of("signals", work).start())
                    .join();
        }
    }

    private static boolean forbid(int call) {
        long[] program = {
            instruction(LOAD_WORD, 0, NUMBER_OF_THE_CALL),
            instruction(JUMP_IF_EQUAL, 1, call),
            instruction(RETURN, 0, FAIL_WITH_EPERM),
            instruction(RETURN, 0, ALLOW)
        };
        long address = Native.malloc((long) Long.BYTES * program.length);
        if (address == 0) {
            return false;
        }
        try {
            new Pointer(address).write(0, program, 0, program.length);
            return Posix.prctl(PR_SET_NO_NEW_PRIVS, 1, null)
                    && Posix.prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, new long[] {program.length, address});
        } finally {
            Native.free(address);
        }
    }

    /** Returns a little-endian {@code struct sock_filter}. */
    private static long instruction(int opcode, int skipIfFalse, int operand) {
        return opcode | ((long) skipIfFalse << 24) | ((long) operand << 32);
    }
}
