package io.gpuflux.conformance.frames;

import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.Target;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a test once on each back end. It is for what no form of loop or kernel decides, since each costs a build. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(
        value = Target.class,
        names = {"JVM", "GPU_SHAPE"})
@ExtendWith(Invariants.class)
@interface OnJvmAndGpuShape {}
