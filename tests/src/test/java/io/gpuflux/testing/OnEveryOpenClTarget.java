package io.gpuflux.testing;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Does what {@link OnEveryTarget} does, for a test that means nothing on the JVM. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(value = Target.class, names = "JVM.*", mode = EnumSource.Mode.MATCH_NONE)
@ExtendWith(Invariants.class)
public @interface OnEveryOpenClTarget {}
