package io.gpuflux.samples.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.gpuflux.samples.read.Lines.Line;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Splits NDJSON: one object on each line. Its fields are columns, and a nested one is named as in {@code data.value}. */
final class JsonCells implements Cells.Source {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private final Lines lines;
    private final ReadOptions options;
    private final Tally tally;
    private final List<String> paths;
    private List<String> lastNames = List.of();
    private @Nullable Header header;

    JsonCells(Lines lines, ReadOptions options, Tally tally) {
        this.lines = lines;
        this.options = options;
        this.tally = tally;
        paths = Stream.of(options.value, options.key, options.time)
                .map(column -> Header.looseName(column.name()))
                .toList();
    }

    @Override
    public boolean favoursPoint() {
        return true;
    }

    @Override
    public @Nullable Cells next() throws IOException {
        for (Line line = lines.next(); line != null; line = lines.next()) {
            try {
                if (Lines.isComment(line.text())) {
                    tally.countComment();
                } else if (!line.text().isBlank()) {
                    return split(Cells.trim(line.text()), line.number());
                }
            } catch (BadInput bad) {
                tally.refuse(bad);
            }
        }
        return null;
    }

    private Cells split(String text, long line) {
        Map<String, JsonNode> fields = new LinkedHashMap<>();
        flatten("", object(text, line), fields);
        List<String> names = List.copyOf(fields.keySet());
        List<JsonNode> values = List.copyOf(fields.values());
        if (header == null || !names.equals(lastNames)) {
            header = Header.of(names, line, options);
            lastNames = names;
        }
        int value = header.value();
        return header.pick(line, at -> text(values.get(at), at == value, line), false);
    }

    /** Opens only the objects on the way to a wanted column. A field with a dot in its own name wins over a nested one. */
    private void flatten(String prefix, JsonNode object, Map<String, JsonNode> fields) {
        object.forEachEntry((name, value) -> fields.putIfAbsent(prefix + name, value));
        object.forEachEntry((name, value) -> {
            if (value.isObject()
                    && paths.stream().anyMatch(path -> path.startsWith(Header.looseName(prefix + name + '.')))) {
                flatten(prefix + name + '.', value, fields);
            }
        });
    }

    private static JsonNode object(String text, long line) {
        String cause = "";
        try {
            JsonNode node = JSON.readTree(text);
            if (node.isObject()) {
                return node;
            }
        } catch (JsonProcessingException e) {
            cause = ": " + BadInput.printable(e.getOriginalMessage().split(" \\(|: ", 2)[0]);
        }
        throw new BadInput(line, text, "is not one JSON object" + cause);
    }

    private static String text(JsonNode node, boolean isValue, long line) {
        if (node.isContainerNode()) {
            throw new BadInput(line, node.toString(), "is not a number or a string");
        }
        // A JSON number has one meaning, whichever decimal mark the column's strings have, so 1.234 goes on as 1234e-3.
        if (isValue && node.isDouble() && Double.isFinite(node.doubleValue())) {
            return node.decimalValue().unscaledValue() + "e"
                    + -node.decimalValue().scale();
        }
        return node.isNull() ? "" : Cells.trim(node.asText());
    }
}
