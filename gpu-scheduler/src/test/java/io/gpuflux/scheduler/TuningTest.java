package io.gpuflux.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TuningTest {
    private static final Tuning NONE = Tuning.defaults();

    @Test
    void eachKnobIsSetInACopy() {
        Tuning all = NONE.withShape(Tuning.Shape.GPU)
                .withGroupSize(64)
                .withItemsPerWorkItem(3)
                .withVectorWidth(16)
                .withCounters(Tuning.Counters.LOCAL)
                .withSpmvKernel(Tuning.SpmvKernel.LANES)
                .withLanesPerRow(8)
                .withWorkers(5);

        assertThat(all.shape()).hasValue(Tuning.Shape.GPU);
        assertThat(all.groupSize()).hasValue(64);
        assertThat(all.itemsPerWorkItem()).hasValue(3);
        assertThat(all.vectorWidth()).hasValue(16);
        assertThat(all.counters()).hasValue(Tuning.Counters.LOCAL);
        assertThat(all.spmvKernel()).hasValue(Tuning.SpmvKernel.LANES);
        assertThat(all.lanesPerRow()).hasValue(8);
        assertThat(all.workers()).hasValue(5);
        assertThat(NONE.shape()).isEmpty();
        assertThat(NONE.groupSize()).isEmpty();
        assertThat(NONE).hasToString("Tuning[]");
    }

    @Test
    void isAValueWhateverTheOrderOfItsKnobs() {
        Tuning tuning = NONE.withVectorWidth(2).withGroupSize(8).withVectorWidth(4);
        Tuning same = NONE.withGroupSize(8).withVectorWidth(4);

        assertThat(tuning).isEqualTo(same).hasSameHashCodeAs(same).hasToString("Tuning[groupSize=8, vectorWidth=4]");
        assertThat(tuning).isNotEqualTo(NONE.withGroupSize(4).withVectorWidth(8));
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MIN_VALUE, -1, 0, 3, 1 << 25})
    void sizesMustBePowersOfTwo(int size) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NONE.withGroupSize(size))
                .withMessageContainingAll("groupSize", "not " + size);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NONE.withLanesPerRow(size))
                .withMessageContaining("lanesPerRow");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NONE.withVectorWidth(size))
                .withMessageContaining("vectorWidth");
    }

    @Test
    void otherBadValuesAreRefusedByName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NONE.withVectorWidth(32))
                .withMessageContaining("1 to 16");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NONE.withItemsPerWorkItem(0))
                .withMessageContaining("itemsPerWorkItem");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NONE.withWorkers(0))
                .withMessageContaining("1 to 64");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NONE.withWorkers(65))
                .withMessageContaining("workers");
        assertThatNullPointerException().isThrownBy(() -> NONE.withShape(null)).withMessage("shape");
    }
}
