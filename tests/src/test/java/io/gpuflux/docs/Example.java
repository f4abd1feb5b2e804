package io.gpuflux.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A block of Java in a Markdown page: statements, perhaps after imports, or one expression. */
record Example(String page, int line, String code) {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^[ >]*```+ *java\\b.*?\\n(.*?)^[ >]*```");
    private static final Pattern IMPORT = Pattern.compile("(?m)^ *import .*;");
    private static final String COMMON_IMPORTS = """
            io.gpuflux io.gpuflux.export io.gpuflux.function io.gpuflux.histogram io.gpuflux.measure io.gpuflux.scheduler
            io.gpuflux.scheduler.micrometer io.gpuflux.sparse io.opentelemetry.api.common io.opentelemetry.sdk.metrics
            io.prometheus.metrics.model.registry java.nio java.nio.file java.time java.util java.util.concurrent.atomic
            java.util.function reactor.core.publisher reactor.core.scheduler
            """.replaceAll("(\\S+)\\s", "import $1.*;")
            + "import reactor.core.Disposable; import io.prometheus.metrics.model.snapshots.Labels;"
            + "import static io.opentelemetry.api.common.AttributeKey.stringKey;";

    static List<Example> in(Path page) throws IOException {
        String text = Files.readString(page);
        List<Example> examples = new ArrayList<>();
        for (Matcher block = BLOCK.matcher(text); block.find(); ) {
            int line = (int) text.substring(0, block.start(1)).lines().count() + 1;
            examples.add(new Example(page.getFileName().toString(), line, block.group(1)));
        }
        return examples;
    }

    String className() {
        return "Example_" + toString().replaceAll("\\W", "_");
    }

    /** Returns a subclass of {@link Setting} in which the code has the line numbers that it has in its page. */
    String source() {
        String imports =
                IMPORT.matcher(code).results().map(found -> found.group()).collect(Collectors.joining());
        String body = IMPORT.matcher(code).replaceAll("").replace("Path.of(", "file(");
        return COMMON_IMPORTS + imports + "public class " + className() + " extends " + Setting.class.getName()
                + " { protected void example() throws Exception {" + "\n".repeat(line - 1) + body + "; } }";
    }

    @Override
    public String toString() {
        return page + ":" + line;
    }
}
