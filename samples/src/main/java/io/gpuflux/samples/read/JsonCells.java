package io.gpuflux.samples.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Splits NDJSON: one object on each line, whose fields are named as a CSV file's columns are. */
final class JsonCells implements Cells.Source {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private final Lines lines;
    private final ReadOptions options;
    private final Tally tally;
    private @Nullable String first;
    private List<String> lastNames = List.of();
    private @Nullable Header lastHeader;

    JsonCells(String first, Lines lines, ReadOptions options, Tally tally) {
        this.first = first;
        this.lines = lines;
        this.options = options;
        this.tally = tally;
    }

    @Override
    public Numbers.Mark usualMark() {
        return Numbers.Mark.POINT;
    }

    @Override
    public @Nullable Cells next() throws IOException {
        while (true) {
            String line = first != null ? first : lines.nextWithText();
            first = null;
            if (line == null) {
                return null;
            }
            try {
                if (!Lines.isRemark(line)) {
                    return split(Cells.trim(line));
                }
            } catch (BadInput bad) {
                tally.refuse(bad);
            }
        }
    }

    private Cells split(String line) {
        List<String> names = new ArrayList<>();
        List<JsonNode> values = new ArrayList<>();
        for (Map.Entry<String, JsonNode> field : object(line).properties()) {
            names.add(field.getKey());
            values.add(field.getValue());
        }
        if (lastHeader == null || !names.equals(lastNames)) {
            lastHeader = Header.of(names, lines.number(), options);
            lastNames = names;
        }
        Header header = lastHeader;
        return new Cells(
                lines.number(),
                header.key() < 0 ? "" : text(values.get(header.key())),
                header.time() < 0 ? null : text(values.get(header.time())),
                text(values.get(header.value())),
                false);
    }

    private JsonNode object(String line) {
        String cause = "";
        try {
            JsonNode node = JSON.readTree(line);
            if (node.isObject()) {
                return node;
            }
        } catch (JsonProcessingException e) {
            cause = ": " + BadInput.printable(e.getOriginalMessage().split(" \\(|: ", 2)[0]);
        }
        throw new BadInput(lines.number(), BadInput.quote(line) + " is not one JSON object" + cause);
    }

    private String text(JsonNode node) {
        if (node.isContainerNode()) {
            throw new BadInput(lines.number(), BadInput.quote(node.toString()) + " is not a number or a string");
        }
        return node.isNull() ? "" : Cells.trim(node.asText());
    }
}
