package io.gpuflux.bench;

import io.gpuflux.bench.Entrant.Role;
import io.gpuflux.bench.Heat.Starter;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.GpuScheduler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the chosen workloads, and reports them in Markdown, in JSON and as a chart. */
@Command(
        name = "tests/bench",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        description = "Times gpuflux beside its peers.")
public final class Bench implements Callable<Integer> {
    private static final String FIRST_RUNS = "first-runs";

    @Parameters(
            arity = "0..1",
            description = "Which workloads, as a regex. By default those with targets, start-up, latency and memory.")
    private Pattern workloads;

    @Option(names = "--list", description = "Lists the workloads and their contenders.")
    private boolean list;

    @Option(
            names = "--set-ups",
            split = ",",
            paramLabel = "NAME",
            description =
                    "Where gpuflux runs: plain (no OpenCL, no flag), vector (no OpenCL, the Vector API) and opencl."
                            + " By default all three.")
    private Set<SetUp> setUps = EnumSet.allOf(SetUp.class);

    @Option(
            names = "--contenders",
            paramLabel = "REGEX",
            description = "Which contenders beside the baselines. By default those that --list shows without brackets.")
    private Pattern contenders;

    @Option(
            names = "--against",
            paramLabel = "BUILD",
            description = "Also runs gpuflux from another build: a compiled checkout, or a class path.")
    private String otherBuild;

    @Option(names = "--jvm-flag", paramLabel = "FLAG", description = "A flag for every JVM. May be repeated.")
    private List<String> flags = new ArrayList<>();

    @Option(
            names = "--warm-up",
            paramLabel = "S",
            description = "The most that a contender runs before it is timed. Default: ${DEFAULT-VALUE}.")
    private double warmUpSeconds = 3;

    @Option(names = "--turns", paramLabel = "N", description = "Timed turns. Default: ${DEFAULT-VALUE}.")
    private int turns = 9;

    @Option(names = "--turn", paramLabel = "MS", description = "The least length of a turn. Default: ${DEFAULT-VALUE}.")
    private int turnMillis = 200;

    @Option(
            names = "--jvms",
            paramLabel = "N",
            description = "New JVMs for each contender in " + FIRST_RUNS + ". Default: ${DEFAULT-VALUE}.")
    private int jvms = 5;

    @Option(
            names = "--heat",
            paramLabel = "N",
            description = "How many take turns with the baselines, each with 1 GiB of heap. Default: ${DEFAULT-VALUE}.")
    private int heatSize = 8;

    @Option(
            names = "--values",
            paramLabel = "POWER",
            description = "A run takes 2 to this power of values, from 14 up. Default: ${DEFAULT-VALUE}.")
    private int valuesPower = 23;

    @Option(names = "--no-build", description = "Skips Maven, and runs the classes as they are.")
    private boolean noBuild;

    private final Path reports = Path.of(System.getProperty("gpuflux.reports", "reports"));
    private final Set<String> skipped = new LinkedHashSet<>();
    private List<DeviceInfo> devices;
    private Launcher launcher;
    private Optional<Launcher> other;
    private boolean failed;

    public static void main(String[] arguments) {
        Fork.endWithThisProcess();
        System.exit(new CommandLine(new Bench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (list) {
            list();
            return 0;
        }
        if (Math.min(turns, Math.min(jvms, heatSize)) < 1 || valuesPower < 14 || valuesPower > 30) {
            System.err.println("--turns, --jvms and --heat must be positive, and --values from 14 to 30.");
            return 2;
        }
        System.setProperty(Data.VALUES_PROPERTY, Integer.toString(1 << valuesPower));
        Files.createDirectories(reports);
        Files.deleteIfExists(reports.resolve(Launcher.LOG));
        launcher = new Launcher(flags, System.getProperty("java.class.path"), reports);
        try {
            other = Optional.ofNullable(otherBuild).map(launcher::with);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            return 2;
        }
        Results results = measure();
        if (results.isEmpty()) {
            System.err.println("Nothing was measured. --list shows what there is.");
            return 1;
        }
        Report report = new Report(conditions(), results);
        System.out.print(report.markdown());
        Files.writeString(reports.resolve("bench.md"), report.markdown());
        report.writeJson(reports.resolve("bench.json"));
        Files.writeString(reports.resolve("bench.svg"), Chart.of(Comparison.all(results)));
        System.err.println("Wrote bench.md, bench.json, bench.svg and " + Launcher.LOG + " in " + reports);
        return failed ? 1 : 0;
    }

    private static void list() {
        for (Workload workload : Workloads.all()) {
            List<String> labels = workload.entrants.values().stream()
                    .map(entrant -> entrant.usual() ? entrant.label() : "(" + entrant.label() + ")")
                    .toList();
            System.out.println(workload.name + ": " + String.join("; ", labels));
        }
        System.out.println(FIRST_RUNS);
        Probes.NAMES.forEach(System.out::println);
    }

    private Results measure() throws IOException, InterruptedException {
        Results results = new Results();
        for (Workload workload : Workloads.all()) {
            if (isChosen(workload.name, Comparison.isCompared(workload.name))) {
                for (List<Starter> starters : heats(workload)) {
                    results.races.add(race(workload, starters));
                }
            }
        }
        if (workloads == null) {
            Matrices.HEADLINE.stream()
                    .filter(name -> !Matrices.all().containsKey(name))
                    .forEach(name -> skip("spmv-" + name, "its file is not in the data folder"));
        }
        if (isChosen(FIRST_RUNS, true)) {
            Workload workload = Workloads.named("score-bins");
            results.firstRuns.addAll(firstRuns(workload, starters(workload, false)));
        }
        for (String probe : Probes.NAMES) {
            for (OnGpuflux.Setting setting : Probes.SETTINGS) {
                if (isChosen(probe, true) && setUps.contains(setting.setUp()) && isPossible(setting.setUp())) {
                    System.err.println(probe + ", " + setting.label());
                    try {
                        results.probed.addAll(Probes.run(probe, setting, launcher));
                    } catch (IOException e) {
                        System.err.println(probe + ", " + setting.label() + " FAILED: " + e.getMessage());
                        failed = true;
                    }
                }
            }
        }
        return results;
    }

    private boolean isChosen(String name, boolean usual) {
        return workloads == null ? usual : workloads.matcher(name).matches();
    }

    /** Every heat has the baselines, so that no ratio compares one time of day with another. */
    private List<List<Starter>> heats(Workload workload) {
        List<Starter> starters = starters(workload, true);
        List<Starter> baselines = starters.stream()
                .filter(starter -> starter.entrant().role() == Role.BASELINE)
                .toList();
        List<Starter> rest = new ArrayList<>(starters);
        rest.removeAll(baselines);
        List<List<Starter>> heats = new ArrayList<>();
        for (int first = 0; !baselines.isEmpty() && (first == 0 || first < rest.size()); first += heatSize) {
            heats.add(
                    Stream.concat(baselines.stream(), rest.stream().skip(first).limit(heatSize))
                            .toList());
        }
        return heats;
    }

    private List<Starter> starters(Workload workload, boolean withPeers) {
        List<Starter> starters = new ArrayList<>();
        for (Entrant entrant : workload.entrants.values()) {
            if ((withPeers || entrant.role() != Role.PEER) && isChosen(entrant) && isPossible(entrant)) {
                starters.add(new Starter(entrant.label(), entrant, launcher));
                if (entrant.role() == Role.GPUFLUX) {
                    other.ifPresent(
                            build -> starters.add(new Starter(entrant.label() + ", other build", entrant, build)));
                }
            }
        }
        return starters;
    }

    private boolean isChosen(Entrant entrant) {
        boolean named = contenders == null
                ? entrant.usual()
                : contenders.matcher(entrant.label()).matches();
        return switch (entrant.role()) {
            case BASELINE -> true;
            case PEER -> named;
            case GPUFLUX -> named && setUps.contains(entrant.setUp());
        };
    }

    private boolean isPossible(Entrant entrant) {
        Optional<NativePeer> missing = entrant.library().filter(library -> !library.isPresent());
        missing.ifPresent(library -> skip("the peer " + library, library.whyMissing));
        return missing.isEmpty() && isPossible(entrant.setUp());
    }

    private boolean isPossible(SetUp setUp) {
        if (setUp != SetUp.OPENCL) {
            return true;
        }
        if (devices == null) {
            try (GpuScheduler scheduler = GpuScheduler.create()) {
                devices = scheduler.devices();
            }
        }
        if (devices.isEmpty()) {
            skip("OpenCL", "there is no device");
        }
        return !devices.isEmpty();
    }

    private void skip(String what, String why) {
        String sentence = "Skipped " + what + ": " + why + ".";
        if (skipped.add(sentence)) {
            System.err.println(sentence);
        }
    }

    private Results.Race race(Workload workload, List<Starter> starters) throws IOException, InterruptedException {
        Map<Starter, Timing> timings = new HashMap<>();
        try (Heat heat = new Heat(workload, starters)) {
            heat.round((starter, fork) -> timings.put(
                    starter,
                    new Timing(starter.label(), starter.entrant().role(), fork.awaitData(), new ArrayList<>())));
            heat.round((starter, fork) -> fork.warmUp(Math.round(1000 * warmUpSeconds)));
            for (int turn = 0; turn < turns; turn++) {
                heat.round((starter, fork) -> timings.get(starter).turns().add(fork.turn(turnMillis)));
            }
            List<Timing> checked = heat.finish().stream().map(timings::get).toList();
            failed |= checked.size() < starters.size();
            checked.forEach(timing ->
                    System.err.printf(Locale.ROOT, "%s, %s: %.3f ns%n", workload.name, timing.label(), timing.nanos()));
            return new Results.Race(workload.name, checked);
        }
    }

    private List<FirstRuns> firstRuns(Workload workload, List<Starter> starters)
            throws IOException, InterruptedException {
        Map<Starter, FirstRuns> runs = new HashMap<>();
        starters.forEach(starter -> runs.put(starter, new FirstRuns(starter.label(), new ArrayList<>())));
        List<Starter> sound = starters;
        for (int jvm = 0; jvm < jvms && !sound.isEmpty(); jvm++) {
            System.err.println(FIRST_RUNS + ", JVM " + (jvm + 1) + " of " + jvms);
            try (Heat heat = new Heat(workload, sound)) {
                heat.round((starter, fork) -> fork.awaitData());
                heat.round((starter, fork) -> runs.get(starter).jvms().add(fork.firstRuns()));
                sound = heat.finish();
            }
        }
        failed |= sound.size() < starters.size();
        return sound.stream().map(runs::get).toList();
    }

    private List<String> conditions() {
        List<String> sentences = new ArrayList<>();
        sentences.add(AllCores.COUNT + " cores, Java " + Runtime.version() + ".");
        if (devices != null && !devices.isEmpty()) {
            sentences.add("OpenCL devices: " + devices + ".");
        }
        sentences.add("2^" + valuesPower + " values, at most " + warmUpSeconds + " s of warm-up, and the median of "
                + turns + " turns of " + turnMillis + " ms.");
        if (!flags.isEmpty()) {
            sentences.add("Every JVM has " + String.join(" ", flags) + ".");
        }
        sentences.addAll(skipped);
        if (failed) {
            sentences.add("Some contenders FAILED, and are left out.");
        }
        return sentences;
    }
}
