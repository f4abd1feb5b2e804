package io.gpuflux.samples;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.SampleOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.samples.read.BadInput;
import io.gpuflux.samples.read.ReadOptions;
import io.gpuflux.samples.read.Row;
import io.gpuflux.samples.read.Rows;
import io.gpuflux.samples.read.Tally;
import io.gpuflux.scheduler.GpuScheduler;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

@Command(name = "histogram", description = "Count a column of a CSV or NDJSON file.", sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class HistogramCommand implements Callable<Integer> {
    /** Longer than any two times that the reader takes are apart, so that no row is late. */
    private static final Duration NEVER_LATE = Duration.ofDays(950 * 365);

    /** With a limit on buckets, one stray tiny or huge value would coarsen every percentile. */
    private static final Bins DEFAULT_BINS = Bins.exponential(8);

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE", arity = "0..1", description = "Gzipped or not. Default: -, for standard input.")
    String file = "-";

    @Mixin
    ReadFlags flags;

    @Option(
            names = "--even",
            paramLabel = "LOWER,UPPER,N",
            converter = Converters.EvenBins.class,
            description = "N bins of equal width. Default: exponential bins.")
    @Nullable
    Bins even;

    @Option(
            names = "--scale",
            paramLabel = "N",
            converter = Converters.Scale.class,
            description = "Exponential bins, 2^N for each doubling, from -10 to 10. Default: 8.")
    @Nullable
    Bins scale;

    @Option(
            names = "--window",
            paramLabel = "SPAN",
            converter = Converters.Span.class,
            description = "Count each span of time apart: 500ms, 10s, 5m, 1h, 7d. Rows may be in any order.")
    @Nullable
    Duration window;

    @Option(
            names = "--align",
            paramLabel = "TIME",
            description = "Where a window starts, in --zone: 2024-01-01T06:00. Default: 1970, in UTC.")
    @Nullable
    String align;

    @Option(
            names = "--lateness",
            paramLabel = "SPAN",
            converter = Converters.Span.class,
            description = "Print and free a window once a row is this far past it; report later rows for it as late.")
    @Nullable
    Duration lateness;

    @Option(names = "--max-keys", paramLabel = "N", description = "Further keys are counted together. Default: 100000.")
    int maxKeys = 100_000;

    @Option(names = "--skip-bad", description = "Count and report bad rows, and go on.")
    boolean skipBad;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        ReadOptions options;
        EventWindow spans;
        try {
            options = options();
            spans = spans(options);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage(), e);
        }
        PrintWriter out = spec.commandLine().getOut();
        Tally tally = skipBad ? Tally.lenient() : Tally.strict();
        String name = file.equals("-") ? "standard input" : file;
        try (InputStream input = open()) {
            Flux<Row> rows = stream(Rows.ofText(input, options, tally));
            try (GpuScheduler scheduler = GpuScheduler.create()) {
                Report report =
                        json ? new JsonReport(out, binsOr(Bins.exponential())) : new TextReport(out, name, isSplit());
                long late = count(rows, spans, GpuOperators.on(scheduler), report);
                report.finish(tally, late);
            }
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            eraseProgress();
            Throwable cause = Exceptions.unwrap(e);
            if (cause instanceof BadInput bad) {
                throw new IOException(name + ", line " + bad.line() + ": " + bad.getMessage(), e);
            } else if (cause instanceof IOException) {
                String reason = cause instanceof EOFException ? "the gzip data is cut short" : cause.getMessage();
                throw new IOException(name + ": " + reason, e);
            } else if (cause instanceof OutOfMemoryError || cause.toString().contains("maxSeries")) {
                throw new IOException(name + ": " + heapTooSmall(), e);
            }
            throw e;
        }
        if (tally.taken() == 0 && tally.refused() > 0) {
            throw new IOException(name + ": no row was counted, and " + tally.refused() + " refused");
        }
        return ExitCode.OK;
    }

    /** The library's own remedy is a method of a window, so this lists those flags that would help this run. */
    private String heapTooSmall() {
        StringJoiner remedies = new StringJoiner(", or ").add("raise -Xmx in JAVA_OPTS");
        if (window != null) {
            remedies.add("widen --window");
            remedies.add(lateness == null ? "give --lateness if the rows are in order of time" : "lower --lateness");
        }
        if (flags.given.containsKey("key")) {
            remedies.add("lower --max-keys");
        }
        if (even == null && isSplit()) {
            remedies.add("lower --scale");
        }
        return "the heap of " + (Runtime.getRuntime().maxMemory() >> 20) + " MiB is too small; " + remedies;
    }

    /** Reports each histogram as it comes, and returns the number of late rows. */
    private long count(Flux<Row> rows, @Nullable EventWindow spans, GpuOperators operators, Report report) {
        Bins bins = binsOr(DEFAULT_BINS);
        if (!isSplit()) {
            DoubleOperators gpu = operators.doubles();
            Histogram all = rows.transform(gpu.pack(Row::value))
                    .transform(gpu.histogram(bins))
                    .single()
                    .blockOptional()
                    .orElseThrow();
            eraseProgress();
            report.add(null, null, all);
            return 0;
        }
        SampleOperators gpu = operators.samples();
        Flux<Samples<String>> samples = rows.transform(gpu.pack(Row::key, Row::epochMillis, Row::value));
        Flux<Windowed<KeyedHistograms<String>>> windows = samples.transform(
                spans == null
                        ? gpu.histogram(bins, Window.count(Long.MAX_VALUE), maxKeys)
                        : gpu.histogram(bins, spans, maxKeys));
        if (lateness == null) {
            // Open windows come before an error. Those of a file that failed halfway would be wrong.
            windows = windows.collectList().flatMapIterable(all -> all);
        }
        long late = 0;
        for (Windowed<KeyedHistograms<String>> each : windows.toIterable(1)) {
            eraseProgress();
            Windowed<?> span = window == null ? null : each;
            boolean keyed = flags.given.containsKey("key");
            each.value().byKey().forEach((key, histogram) -> report.add(span, keyed ? key : null, histogram));
            if (each.value().other().total() > 0) {
                report.add(
                        span,
                        "(keys after the first " + maxKeys + ")",
                        each.value().other());
            }
            late += each.late();
        }
        return late;
    }

    /** Reads on a thread that may block, and only as fast as the operators ask. */
    private static Flux<Row> stream(Rows rows) {
        return Flux.<Row>generate(sink -> {
                    try {
                        Row row = rows.next();
                        if (row == null) {
                            sink.complete();
                        } else {
                            sink.next(row);
                        }
                    } catch (IOException | OutOfMemoryError e) {
                        // Reactor would throw the second on this thread, and leave the command waiting.
                        sink.error(e);
                    }
                })
                .subscribeOn(Schedulers.boundedElastic());
    }

    private Bins binsOr(Bins usual) {
        return even != null ? even : scale != null ? scale : usual;
    }

    private boolean isSplit() {
        return window != null || flags.given.containsKey("key");
    }

    private ReadOptions options() {
        if (window != null) {
            flags.given.putIfAbsent("time", "timestamp");
        } else if (lateness != null || align != null) {
            throw new IllegalArgumentException((align != null ? "--align" : "--lateness") + " needs --window");
        }
        if (even != null && scale != null) {
            throw new IllegalArgumentException("--scale is for exponential bins, so it cannot go with --even");
        }
        if (maxKeys < 1) {
            throw new IllegalArgumentException("--max-keys must be at least 1");
        }
        return ReadOptions.ofFlags(flags.given);
    }

    private @Nullable EventWindow spans(ReadOptions options) {
        if (window == null) {
            return null;
        }
        EventWindow spans = Window.eventTime(window).lateness(lateness == null ? NEVER_LATE : lateness);
        return align == null ? spans : spans.alignedTo(options.readTime("align", align));
    }

    private InputStream open() throws IOException {
        InputStream input = System.in;
        long size = 0;
        if (!file.equals("-")) {
            Path path = Path.of(file);
            if (!Files.isReadable(path) || Files.isDirectory(path)) {
                throw new IOException(Files.exists(path) ? "not a file that can be read" : "no such file");
            }
            size = Files.size(path);
            // Unlike a channel's stream, this one also reads named pipes.
            input = new FileInputStream(file);
        }
        return Progress.isWanted()
                ? new Progress(input, size, spec.commandLine().getErr())
                : input;
    }

    private void eraseProgress() {
        if (Progress.isWanted()) {
            Progress.erase(spec.commandLine().getErr());
        }
    }
}
