package io.gpuflux.conformance.frames;

import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import org.junit.jupiter.api.Tag;

/** Random chains on frames equal a plain loop. */
class RandomChainsTest {
    private static final long SEED = Long.getLong("gpuflux.chains.seed", 1);

    @Tag("oclgrind")
    @OnEveryTarget
    void equalAPlainLoop(Target target) {
        // On OpenCL each chain is a program to build.
        int chains = Integer.getInteger("gpuflux.chains.count", target.isOpenCl() ? 2 : 25);
        for (int chain = 0; chain < chains; chain++) {
            new RandomChain(SEED + 1000L * target.ordinal() + chain).verify(target.operators());
        }
    }
}
