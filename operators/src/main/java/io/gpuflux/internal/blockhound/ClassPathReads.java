package io.gpuflux.internal.blockhound;

import reactor.blockhound.BlockHound;
import reactor.blockhound.integration.BlockHoundIntegration;

/**
 * Has BlockHound treat two reads from the class path as it treats class loading: a lambda's class file, when its first
 * operator is made, and the kernels' templates, for an explanation. Both callers need the answer before they return.
 */
public final class ClassPathReads implements BlockHoundIntegration {
    @Override
    public void applyTo(BlockHound.Builder builder) {
        builder.allowBlockingCallsInside("io.gpuflux.internal.lambda.ClassFiles", "read")
                .allowBlockingCallsInside("io.gpuflux.scheduler.internal.device.codegen.ClTemplate", "read");
    }
}
