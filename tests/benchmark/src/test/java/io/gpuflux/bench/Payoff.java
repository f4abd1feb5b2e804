package io.gpuflux.bench;

import com.sun.management.OperatingSystemMXBean;
import io.gpuflux.bench.Heat.Starter;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The bundle's benchmark: says for each workload whether a device beats gpuflux's own JVM back end on all cores. It has
 * a time limit, so it takes the most valuable workloads first, and writes each line as soon as it has it. A second run
 * goes on where the first stopped.
 */
@Command(name = "payoff", mixinStandardHelpOptions = true)
public final class Payoff implements Callable<Integer> {
    static final String FILE = "payoff.md";

    /** The contenders, in the order of their columns. The first two have no device. */
    private static final List<String> LABELS = Stream.concat(
                    OnGpuflux.DEFAULTS.stream(), Stream.of(OnGpuflux.ONLY_OPENCL))
            .map(OnGpuflux.Setting::label)
            .toList();

    /** Runs of one machine differ by about this much. */
    private static final double NOISE = 1.1;

    private static final int OVERTIME_SECONDS = 10;
    private static final int LEAST_PATIENCE_SECONDS = 75;
    private static final int TURNS = 3;
    private static final int TURN_MILLIS = 250;

    /** 512 MiB of doubles outlasts the start of a stream, and is more than any cache holds. */
    private static final int LARGE = 26;

    private static final int USUAL = 23;
    private static final long MEMORY_FOR_LARGE = 24L << 30;

    @Parameters(arity = "0..1", description = "Which workloads, as a regex. By default all.")
    private Pattern workloads = Pattern.compile(".*");

    @Option(names = "--seconds", required = true, description = "Starts no workload that would end later than this.")
    private int seconds;

    @Option(names = "--values", paramLabel = "POWER", description = "Gives every workload 2 to this power of values.")
    private Integer valuesPower;

    @Option(names = "--warm-up", paramLabel = "MS", description = "After the first run, which builds the kernels.")
    private int warmUpMillis = 1500;

    private final Path reports = Path.of(System.getProperty("gpuflux.reports", "reports"));
    private final Set<String> overArrays = Stream.of(StreamWorkloads.headline(), SpmvWorkloads.all(), Limits.all())
            .flatMap(List::stream)
            .map(workload -> workload.name)
            .filter(name -> !name.startsWith("small-"))
            .collect(Collectors.toSet());

    public static void main(String[] arguments) {
        Fork.endWithThisProcess();
        System.exit(new CommandLine(new Payoff()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        long start = System.nanoTime();
        Path file = Files.createDirectories(reports).resolve(FILE);
        if (Files.notExists(file)) {
            Files.writeString(file, header());
        }
        String done = Files.readString(file);
        List<String> left = new ArrayList<>();
        double latest = 0;
        boolean failed = false;
        for (Workload workload : inOrderOfValue()) {
            double spent = (System.nanoTime() - start) / 1e9;
            if (!workloads.matcher(workload.name).matches() || done.contains("\n| " + workload.name + " |")) {
                continue;
            } else if (!left.isEmpty() || spent + latest > seconds) {
                left.add(workload.name);
                continue;
            }
            // A workload that hangs must not take the others' time.
            double toTheEnd = seconds + OVERTIME_SECONDS - spent;
            double mostForOne = Math.max(LEAST_PATIENCE_SECONDS, seconds / 4.0);
            CompletableFuture<Boolean> late = new CompletableFuture<Boolean>()
                    .completeOnTimeout(true, (long) Math.min(toTheEnd, mostForOne), TimeUnit.SECONDS);
            late.thenRun(Fork::endAll);
            Results.Race race = race(workload);
            if (!late.cancel(false) && toTheEnd < mostForOne) {
                left.add(workload.name);
                continue;
            }
            String lines = isLimit(workload) ? limitLines(workload, race) : line(workload, power(workload), race);
            failed |= lines.contains("FAILED");
            Files.writeString(file, lines, StandardOpenOption.APPEND);
            System.out.print(lines);
            latest = (System.nanoTime() - start) / 1e9 - spent;
        }
        System.out.println(left.isEmpty() ? "Every workload was reached." : "Not reached in the time: " + left);
        return failed ? 1 : 0;
    }

    /** Returns the limits, and every workload that gpuflux runs with a device. */
    static List<Workload> inOrderOfValue() {
        return Workloads.all().stream()
                .filter(workload -> isLimit(workload)
                        || workload.entrants
                                .keySet()
                                .containsAll(List.of(OnGpuflux.PLAIN.label(), OnGpuflux.WITH_OPENCL.label())))
                .sorted(Comparator.comparingInt(Payoff::rank))
                .toList();
    }

    /** Score and bins says most about a device. Of the workloads with targets, one matrix stands for the rest at first. */
    private static int rank(Workload workload) {
        String name = workload.name;
        if (name.equals("score-bins")) {
            return 0;
        } else if (isLimit(workload)) {
            return 1;
        } else if (name.equals("spmv-" + Matrices.typicalName())) {
            return 2;
        } else if (Comparison.isCompared(name)) {
            return name.startsWith("spmv-") ? 4 : 3;
        }
        return 5;
    }

    private static boolean isLimit(Workload workload) {
        return workload.name.startsWith("limit-");
    }

    private static String header() {
        return "gpuflux on " + AllCores.COUNT + " cores, in ns for each value or item: the median of " + TURNS
                + " turns. Results were checked against plain Java's.\n"
                + "The gain is the faster JVM's time over that of the faster of the two that used the device.\n\n"
                + "| Workload | Verdict | Gain | JVM | JVM, Vector API | AUTO | Device alone | AUTO's batches on the device | Values |\n"
                + "| --- | --- |" + " ---: |".repeat(7) + "\n";
    }

    static String line(Workload workload, int power, Results.Race race) {
        List<Optional<Timing>> timings = LABELS.stream().map(race::find).toList();
        Optional<Double> onJvm = fastest(timings.subList(0, 2));
        // AUTO may have left the device idle, and then its time says nothing of the device.
        Optional<Double> onDevice = fastest(timings.subList(2, 4).stream()
                .map(timing -> timing.filter(ran -> deviceShare(ran) > 0.1))
                .toList());
        Optional<Double> gain = onDevice.flatMap(nanos -> onJvm.map(jvm -> jvm / nanos));
        boolean whole = LABELS.stream()
                .filter(workload.entrants::containsKey)
                .allMatch(label -> race.find(label).isPresent());
        List<String> cells =
                new ArrayList<>(List.of(workload.name, whole ? verdict(gain, timings) : "FAILED", number(gain)));
        timings.forEach(timing -> cells.add(number(timing.map(Timing::nanos))));
        cells.add(timings.get(2)
                .map(auto -> Math.round(100 * deviceShare(auto)) + "%")
                .orElse(""));
        cells.add("2^" + power);
        return "| " + String.join(" | ", cells) + " |\n";
    }

    private static String verdict(Optional<Double> gain, List<Optional<Timing>> timings) {
        String verdict = gain.orElse(0.0) > NOISE ? "pays" : "does not pay";
        boolean harms = timings.get(2).orElseThrow().nanos()
                > NOISE * timings.get(0).orElseThrow().nanos();
        return harms ? verdict + "; AUTO is slower with it" : verdict;
    }

    private static double deviceShare(Timing timing) {
        return Turn.deviceShare(timing.turns()).orElse(0);
    }

    private static Optional<Double> fastest(List<Optional<Timing>> timings) {
        return timings.stream().flatMap(Optional::stream).map(Timing::nanos).min(Double::compare);
    }

    private static String number(Optional<Double> value) {
        return value.map(number -> String.format(Locale.ROOT, number < 10 ? "%.3f" : "%.1f", number))
                .orElse("");
    }

    private static String limitLines(Workload limit, Results.Race race) {
        StringBuilder lines = new StringBuilder();
        for (Timing timing : race.timings()) {
            String rate = limit.name.equals(Limits.LAUNCH)
                    ? String.format(Locale.ROOT, "%.1f us", timing.nanos() / 1000)
                    : String.format(
                            Locale.ROOT, "%.3f ns a double, %.1f GB/s", timing.nanos(), Double.BYTES / timing.nanos());
            lines.append("| " + limit.name + " | " + timing.label() + ": " + rate + " |" + " |".repeat(7) + "\n");
        }
        return lines.isEmpty() ? "| " + limit.name + " | FAILED |" + " |".repeat(7) + "\n" : lines.toString();
    }

    /** Items cost the host tens of times what an array's values do, so fewer of them make a run as long. */
    private int power(Workload workload) {
        if (valuesPower != null) {
            return valuesPower;
        }
        long memory =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        return overArrays.contains(workload.name) && memory >= MEMORY_FOR_LARGE ? LARGE : USUAL;
    }

    private Results.Race race(Workload workload) throws IOException, InterruptedException {
        int power = power(workload);
        List<String> flags = new ArrayList<>(List.of("-D" + Data.VALUES_PROPERTY + "=" + (1 << power)));
        if (power > USUAL) {
            flags.addAll(List.of("-Xms2g", "-Xmx2g"));
        }
        Launcher launcher = new Launcher(flags, System.getProperty("java.class.path"), reports);
        // Plain Java comes first. It only gives the right results, and is not timed.
        Entrant reference = workload.entrants.values().stream()
                .filter(entrant -> entrant.role() == Entrant.Role.BASELINE)
                .findFirst()
                .orElseThrow();
        List<Starter> starters = Stream.concat(
                        Stream.of(reference),
                        workload.entrants.values().stream()
                                .filter(entrant -> isLimit(workload) || LABELS.contains(entrant.label())))
                .distinct()
                .map(entrant -> new Starter(entrant.label(), entrant, launcher))
                .toList();
        Map<Starter, Timing> timings = new HashMap<>();
        try (Heat heat = new Heat(workload, starters)) {
            heat.round((starter, fork) -> {
                Timing timing =
                        new Timing(starter.label(), starter.entrant().role(), fork.awaitData(), new ArrayList<>());
                if (isLimit(workload) || LABELS.contains(starter.label())) {
                    timings.put(starter, timing);
                }
            });
            heat.round((starter, fork) -> {
                fork.warmUp(timings.containsKey(starter) ? 1 : 0);
                if (timings.containsKey(starter)) {
                    fork.turn(isLimit(workload) ? TURN_MILLIS : warmUpMillis);
                }
            });
            for (int turn = 0; turn < TURNS; turn++) {
                heat.round((starter, fork) -> {
                    if (timings.containsKey(starter)) {
                        timings.get(starter).turns().add(fork.turn(TURN_MILLIS));
                    }
                });
            }
            List<Starter> sound = heat.finish();
            return new Results.Race(
                    workload.name,
                    sound.stream()
                            .filter(timings::containsKey)
                            .map(timings::get)
                            .toList());
        }
    }
}
