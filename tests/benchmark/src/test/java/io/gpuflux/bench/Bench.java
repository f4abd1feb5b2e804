package io.gpuflux.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Statistics;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the chosen workloads, prints one table of ratios, and writes it as JSON and as a chart. */
@Command(name = "tests/bench", mixinStandardHelpOptions = true, description = "Times gpuflux beside its peers.")
public final class Bench implements Callable<Integer> {
    @Parameters(arity = "0..1", description = "Which workloads, as a regex. By default all but sweep-.*")
    private Pattern workloads = Pattern.compile("(?!sweep).*");

    @Option(names = "--contenders", description = "Which contenders beside the baselines, as a regex.")
    private Pattern contenders = Pattern.compile(".*");

    @Option(
            names = "--iteration",
            paramLabel = "MS",
            description = "The length of an iteration. Default: ${DEFAULT-VALUE}.")
    private int iterationMillis = 300;

    @Option(
            names = "--warm-up",
            paramLabel = "S",
            description = "The longest warm-up; it ends when the JIT falls quiet. Default: ${DEFAULT-VALUE}.")
    private int warmUpSeconds = 25;

    @Option(names = "--iterations", description = "Measured iterations. Default: ${DEFAULT-VALUE}.")
    private int iterations = 15;

    @Option(
            names = "--heat",
            description = "How many contenders take turns, each with 2 GiB of heap. Default: ${DEFAULT-VALUE}.")
    private int heatSize = 4;

    @Option(names = "--list", description = "Lists the workloads.")
    private boolean list;

    private final Path reports = Path.of(System.getProperty("gpuflux.reports", "reports"));
    private boolean failed;

    public static void main(String[] arguments) {
        // The contenders of a heat keep out of each other's way by themselves.
        System.setProperty("jmh.ignoreLock", "true");
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (list) {
            Workloads.all().forEach(workload -> System.out.println(workload.name + " " + workload.entrants.keySet()));
            Probes.NAMES.forEach(System.out::println);
            return 0;
        }
        Files.createDirectories(reports);
        List<Timing> timings = new ArrayList<>();
        for (Workload workload : Workloads.all()) {
            if (workloads.matcher(workload.name).matches()) {
                race(workload, timings);
            }
        }
        Map<String, Double> probed = new LinkedHashMap<>();
        for (String probe : Probes.NAMES) {
            if (workloads.matcher(probe).matches()) {
                System.err.println(probe);
                probed.putAll(Probes.run(probe));
            }
        }
        Report report = new Report(timings, probed);
        System.out.print(report.table());
        report.writeJson(reports.resolve("bench.json"));
        Files.writeString(reports.resolve("bench.svg"), Chart.of(report));
        System.err.println("Wrote bench.json and bench.svg in " + reports);
        return failed || (timings.isEmpty() && probed.isEmpty()) ? 1 : 0;
    }

    /** The default scheduler runs in the first heat, with the baselines that it is judged against. */
    private void race(Workload workload, List<Timing> timings) throws IOException, InterruptedException {
        List<String> chosen = workload.entrants.keySet().stream()
                .filter(label ->
                        isBaseline(workload, label) || contenders.matcher(label).matches())
                .sorted(Comparator.comparing(
                        label -> !isBaseline(workload, label) && !label.equals(OnGpuflux.DEFAULT.label())))
                .toList();
        long values = workload.values();
        for (int first = 0; first < chosen.size(); first += heatSize) {
            heat(workload, chosen.subList(first, Math.min(chosen.size(), first + heatSize)), values, timings);
        }
    }

    private static boolean isBaseline(Workload workload, String label) {
        return workload.entrants.get(label).role() == Workload.Role.BASELINE;
    }

    private void heat(Workload workload, List<String> labels, long values, List<Timing> timings)
            throws IOException, InterruptedException {
        Map<String, FutureTask<Timing>> runs = new LinkedHashMap<>();
        try (Turns turns = new Turns()) {
            for (String label : labels) {
                runs.put(label, new FutureTask<>(() -> time(workload, label, values, turns)));
                new Thread(runs.get(label)).start();
            }
            turns.deal(() ->
                    (int) runs.values().stream().filter(run -> !run.isDone()).count());
        }
        for (String label : labels) {
            try {
                Timing timing = runs.get(label).get();
                System.err.printf("%s, %s: %.3f ns %s%n", workload.name, label, timing.nanos(), timing.note());
                timings.add(timing);
            } catch (ExecutionException e) {
                System.err.println(workload.name + ", " + label + " failed:");
                e.getCause().printStackTrace();
                failed = true;
            }
        }
    }

    private Timing time(Workload workload, String contender, long values, Turns turns)
            throws IOException, RunnerException {
        Path note = Files.createTempFile("gpuflux-bench", ".txt");
        RunResult result = new Runner(new OptionsBuilder()
                        .include(Race.class.getName())
                        .param("workload", workload.name)
                        .param("contender", contender)
                        .param("noteFile", note.toString())
                        .param("mostWarmUpSeconds", Integer.toString(warmUpSeconds))
                        .param("turns", turns.address.toString())
                        .mode(Mode.AverageTime)
                        .timeUnit(TimeUnit.NANOSECONDS)
                        .warmupIterations(1)
                        .warmupTime(TimeValue.milliseconds(iterationMillis))
                        .measurementIterations(iterations)
                        .measurementTime(TimeValue.milliseconds(iterationMillis))
                        .forks(1)
                        .jvmArgsAppend("-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC")
                        .addProfiler(GCProfiler.class)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle();
        Statistics nanos = result.getPrimaryResult().getStatistics();
        double bytes = result.getSecondaryResults()
                .get("gc.alloc.rate.norm")
                .getStatistics()
                .getPercentile(50);
        String where = Files.readString(note);
        Files.delete(note);
        return new Timing(
                workload,
                contender,
                nanos.getPercentile(50) / values,
                nanos.getMax() / nanos.getMin() - 1,
                bytes / values,
                where);
    }
}
