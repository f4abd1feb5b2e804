package io.gpuflux.samples;

import io.gpuflux.samples.read.BadInput;
import io.gpuflux.samples.serve.ServeCommand;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;
import reactor.core.Exceptions;

/** The entry point of {@code samples/run}. */
@Command(
        name = "samples/run",
        description = "With no command, finds the sensors that leave their baseline in a generated stream of frames.",
        subcommands = {HistogramCommand.class, SpmvCommand.class, ServeCommand.class, DevicesCommand.class},
        footer = {
            "  kafka      Count exactly across machines, on Kafka.",
            "",
            "GPUFLUX_BACKEND (auto, gpu, opencl or jvm) and GPUFLUX_DEVICE choose where batches run."
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class Main implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    Main() {}

    public static void main(String[] args) {
        System.setProperty("reactor.logging.fallback", "JDK");
        System.setProperty("java.util.logging.SimpleFormatter.format", "%4$s: %5$s%n");
        Logger.getLogger("").setLevel(Level.WARNING);
        System.exit(commandLine()
                .setOut(new PrintWriter(System.out, true, StandardCharsets.UTF_8))
                .setErr(new PrintWriter(System.err, true, StandardCharsets.UTF_8))
                .execute(args));
    }

    /** Returns the commands, set to report any failure in one line. */
    static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((e, args) -> {
                    CommandLine command = e.getCommandLine();
                    String name = command.getCommandSpec().qualifiedName();
                    command.getErr().println(BadInput.printable(e.getMessage() + " (see " + name + " --help)"));
                    return ExitCode.USAGE;
                })
                .setExecutionExceptionHandler((e, command, parsed) -> {
                    Throwable cause = Exceptions.unwrap(e);
                    String message = cause.getMessage() != null ? cause.getMessage() : cause.toString();
                    command.getErr().println(BadInput.printable(message.replace('\n', ' ')));
                    return ExitCode.SOFTWARE;
                });
    }

    @Override
    public Integer call() {
        SensorDemo.run(spec.commandLine().getOut());
        return ExitCode.OK;
    }
}
