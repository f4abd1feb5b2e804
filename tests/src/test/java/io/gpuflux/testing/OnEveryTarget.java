package io.gpuflux.testing;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a test once for each {@link Target}, and checks the {@link Invariants} after it. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(Target.class)
@ExtendWith(Invariants.class)
public @interface OnEveryTarget {}
