package io.gpuflux.conformance.items;

import static io.gpuflux.conformance.items.Observed.agrees;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.GpuOperators;
import io.gpuflux.ItemOperators;
import io.gpuflux.UnsupportedLambdaException;
import io.gpuflux.function.ItemMap;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.publisher.Flux;

/** What a lambda may read from an item. Reading is the same for every back end, so one of them runs these. */
@ExtendWith(Invariants.class)
class ItemLambdasTest {
    private final GpuOperators gpu = Target.JVM_SCALAR.operators().batching(4, Observed.PATIENT);

    private enum Tier {
        FREE(0),
        PAID(2),
        STAFF(5) {
            @Override
            double bonus() {
                return 9;
            }
        };

        private final int weight;

        Tier(int weight) {
            this.weight = weight;
        }

        double bonus() {
            return 1;
        }
    }

    private record Address(short zip, Address forward) {
        int hops() {
            return forward == null ? 0 : 1 + forward.hops();
        }
    }

    private record User(
            String name,
            Tier tier,
            Address home,
            Address work,
            Integer age,
            Boolean active,
            Duration idle,
            OptionalDouble score,
            List<Long> ids) {
        boolean isAdmin() {
            return name.equals("root");
        }
    }

    private record Vector(double[] x, char[] letters, boolean[] flags, Address[] stops, int pick) {
        @Override
        public double[] x() {
            return x.clone();
        }
    }

    private interface Shape {
        double area();

        default double scaled(double factor) {
            return area() * factor;
        }
    }

    private record Square(double side) implements Shape {
        @Override
        public double area() {
            return side * side;
        }
    }

    private static class Bean implements Shape {
        private float size;
        private byte level;

        Bean(float size) {
            this.size = size;
            this.level = (byte) (size * 50);
        }

        @Override
        public double area() {
            return size;
        }

        final double plus(int more) {
            return level + more;
        }
    }

    private record Holder<V>(V value) {}

    private static final Address TOWN = new Address((short) -7, new Address((short) 3, null));
    private static final List<User> USERS = List.of(
            new User(
                    "root",
                    Tier.STAFF,
                    TOWN,
                    TOWN,
                    40,
                    true,
                    Duration.ofSeconds(3),
                    OptionalDouble.of(0.5),
                    List.of(1L)),
            new User(
                    "ann", Tier.FREE, TOWN.forward(), TOWN, 7, false, Duration.ZERO, OptionalDouble.empty(), List.of()),
            new User(
                    "bo", Tier.PAID, null, null, null, null, Duration.ofDays(1), OptionalDouble.of(2), List.of(4L, 5L)),
            new User("cy", null, TOWN, null, 1, true, Duration.ofDays(200_000), OptionalDouble.empty(), null),
            new User(null, Tier.PAID, TOWN, TOWN, 2, true, null, OptionalDouble.of(3), List.of()));
    private static final List<Vector> VECTORS = IntStream.of(3, 5, 4, 3, 300, 6, 2, 0)
            .mapToObj(n -> new Vector(
                    new Random(n).doubles(n).toArray(),
                    "\uffffab".toCharArray(),
                    new boolean[] {n > 3, true},
                    new Address[] {TOWN},
                    n % 3))
            .toList();
    private static final List<Shape> SHAPES = List.of(new Square(2), new Bean(3), new Square(0.5), new Bean(1) {
        @Override
        public double area() {
            return -1;
        }
    });

    @Test
    void nestedObjectsMayBeNull() {
        assertThat(users(u -> u.home() == null ? 0 : u.home().zip() * u.home().zip()))
                .containsExactly("item.home() == null (byte)", "item.home().zip() (short)");
        users(u -> (u.home() != null ? u.home() : TOWN).zip());
        users(u -> u.home() == u.work() ? 1 : Objects.isNull(u.work()) ? 2 : 3);
        users(u -> u.home().forward().zip());
        assertThat(Observed.of(Flux.fromIterable(USERS)
                                .transform(gpu.items(User.class)
                                        .filter(u -> u.home().zip() > 0)))
                        .error())
                .isInstanceOf(NullPointerException.class)
                .hasMessage("item.home() is null")
                .hasStackTraceContaining("ItemLambdasTest.java");
    }

    @Test
    void enumsAreComparedAndSwitchedOn() {
        Tier wanted = Tier.STAFF;
        users(u -> u.tier() == wanted ? 1 : Tier.PAID.equals(u.tier()) ? 2 : 3);
        users(u -> switch (u.tier()) {
            case FREE -> 0.5;
            case PAID -> u.tier().weight;
            case STAFF -> u.tier().bonus();
        });
        users(u -> u.tier().compareTo(Tier.PAID));
    }

    @Test
    void boxesAreUnboxed() {
        users(u -> Boolean.TRUE.equals(u.active()) ? u.age() : -1);
        users(User::age);
        agrees(gpu, Double.class, List.of(1.0, 2.0), Math::sqrt);
        agrees(gpu, Number.class, List.of(1, 2.5f), Number::doubleValue);
    }

    @Test
    void methodsThatCannotBeInlinedAreCalledOnTheHost() {
        assertThat(users(u -> u.idle().toNanos())).contains("item.idle().toNanos(), called on the host (long)");
        users(u -> u.ids().size() + u.name().length());
        users(u -> u.isAdmin() ? 1 : 0);
        users(u -> u.home() == null ? -1 : u.home().hops());
        users(u -> u.score().isPresent() ? u.score().getAsDouble() : 0);
        users(u -> u.score().getAsDouble());
        agrees(gpu, Shape.class, SHAPES, Shape::area);
    }

    @Test
    void classesAreTestedAndCast() {
        agrees(gpu, Shape.class, SHAPES, s -> s instanceof Bean bean ? bean.size + bean.plus(2) : ((Square) s).side());
        agrees(gpu, Shape.class, SHAPES, s -> ((Square) s).scaled(3));
        record Pair(Holder<Double> first, Holder<Square> second) {}
        agrees(
                gpu,
                Pair.class,
                List.of(new Pair(new Holder<>(2.0), new Holder<>(new Square(3)))),
                p -> p.first().value() + p.second().value().side());
    }

    @Test
    void arraysAreReadAtAnyIndex() {
        assertThat(vectors(v -> v.x()[2] + v.stops()[0].zip())).contains("item.x()[2] (double)");
        assertThat(vectors(v -> v.x()[v.x().length - 1])).contains("where item.x() starts in the batch's table (int)");
        vectors(v -> v.letters()[v.pick()] + (v.flags()[v.pick() & 1] ? 0.5 : 0));
        vectors(v -> v.x()[v.pick() - 1]);
        vectors(v -> v.pick() < v.x().length ? v.x()[v.pick()] : -1);
    }

    @Test
    void aLoopOverAnItemsArrayEndsWithTheCapturedOneThatItWalks() {
        double[] weights = {1, 2, 3, 4, 5};
        vectors(v -> {
            double sum = 0;
            for (int i = 0; i < v.x().length; i++) {
                sum += weights[i] * v.x()[i];
            }
            return sum;
        });
    }

    @Test
    void aBoundedIndexIsCheckedOnlyIfItsArrayIsTooShort() {
        for (int length : new int[] {8, 9, 7, 2, 8}) {
            double[] leaves = new Random(1).doubles(length).toArray();
            ItemMap<Integer> tree = i -> leaves[2 * Math.min(i & 7, 3) + (i > 4 ? 1 : 0)];
            List<Integer> items = IntStream.range(0, 9).boxed().toList();

            agrees(gpu, Integer.class, items, tree);
            agrees(gpu, Integer.class, items, i -> leaves[((i & 4) << 29) + (i & 1)]);
        }
        double[] four = new double[4];
        Flux<double[]> bounded = Flux.just(1).transform(gpu.items(Integer.class).fusedMap(i -> four[i & 3]));
        assertThat(GpuOperators.explain(bounded).summary()).doesNotContain("throw if");
    }

    @Test
    void aLambdaNeedNotReadAnything() {
        assertThat(users(u -> 7)).isEmpty();
        assertThat(Observed.of(Flux.fromIterable(USERS)
                                .transform(gpu.items(User.class).filter(u -> true)))
                        .values())
                .isEqualTo(USERS);
    }

    @Test
    void aCallThatHasThrownIsThenMadeOnlyWhereJavaWouldMakeIt() {
        AtomicInteger throwsSoFar = new AtomicInteger();
        class Reading {
            final int raw;

            Reading(int raw) {
                this.raw = raw;
            }

            int half() {
                return requireMultiple(2);
            }

            int sixth() {
                return requireMultiple(6);
            }

            private int requireMultiple(int of) {
                if (raw % of != 0) {
                    throwsSoFar.incrementAndGet();
                    throw new IllegalStateException();
                }
                return raw / of;
            }
        }
        ItemOperators<Reading> readings =
                Target.JVM_SCALAR.operators().batching(500, Observed.PATIENT).items(Reading.class);

        Observed sixths = Observed.of(Flux.range(0, 30_000)
                .map(Reading::new)
                .transform(readings.filter(r -> r.raw % 2 == 0))
                .transform(readings.fusedMap(r -> r.half() % 3 == 0 ? r.sixth() : -1)));

        assertThat(sixths).isEqualTo(Observed.of(Flux.range(0, 15_000).map(i -> i % 3 == 0 ? (double) (i / 3) : -1.0)));
        // Each worker may meet each of the two once, before it learns from another.
        assertThat(throwsSoFar.get()).isBetween(1, 2 * Runtime.getRuntime().availableProcessors());
    }

    @Test
    void aCallThatIsReachedGivesItsOwnException() {
        AssertionError own = new AssertionError("mine");
        Shape broken = () -> {
            throw own;
        };

        Observed areas = Observed.of(Flux.just(new Square(2), broken, new Square(3))
                .transform(gpu.items(Shape.class).fusedMap(Shape::area)));

        assertThat(areas).isEqualTo(new Observed(List.of(4.0), own));
    }

    @Test
    void refusalsGiveTheLineAndARemedy() {
        String remedy = "a method of the item that has no arguments";
        assertThat(refusal(User.class, u -> u.name().equals("root") ? 1 : 0))
                .contains("ItemLambdasTest.java:", "String.equals", remedy);
        assertThat(refusal(User.class, u -> "root".equals(u.name()) ? 1 : 0)).contains("String.equals", remedy);
        assertThat(refusal(User.class, u -> u.ids().get(0)))
                .contains("List.get", remedy)
                .doesNotContain("2. ");
        assertThat(refusal(User.class, u -> u.home() == TOWN ? 1 : 0)).contains("not an enum constant", remedy);
        assertThat(refusal(User.class, u -> u.ids().iterator().next())).contains("Iterator.next, which may change");
        assertThat(refusal(Vector.class, v -> v.stops()[v.pick()].zip())).contains("an index that varies", remedy);
        assertThat(refusal(Vector.class, v -> v.x()[0] = 1)).contains("writes to an array");
        assertThat(refusal(Shape.class, s -> s.scaled(2))).contains("Shape.scaled", "final");
        assertThat(refusal(Bean.class, b -> b.size++)).contains("writes to the field size");
        assertThatThrownBy(() -> gpu.items(int.class)).hasMessageContaining("box of int");
    }

    private List<String> users(ItemMap<User> function) {
        return agrees(gpu, User.class, USERS, function);
    }

    private List<String> vectors(ItemMap<Vector> function) {
        return agrees(gpu, Vector.class, VECTORS, function);
    }

    private <T> String refusal(Class<T> type, ItemMap<T> function) {
        return assertThatThrownBy(() -> gpu.items(type).fusedMap(function))
                .isInstanceOf(UnsupportedLambdaException.class)
                .actual()
                .getMessage();
    }
}
