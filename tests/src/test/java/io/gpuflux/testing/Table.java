package io.gpuflux.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The tables among the {@link RealData}, which have a header and no quoting. */
public final class Table {
    private Table() {}

    /** Returns the rows of a CSV or TSV file, each by the names of the columns. */
    public static List<Map<String, String>> read(String name) throws IOException {
        List<String[]> lines = Files.readAllLines(RealData.resolve(name)).stream()
                .map(line -> line.split(name.endsWith(".tsv") ? "\t" : ","))
                .toList();
        assertThat(lines.size()).as("lines in " + name).isGreaterThan(1);
        String[] header = lines.get(0);
        return lines.stream()
                .skip(1)
                .map(cells -> IntStream.range(0, header.length)
                        .boxed()
                        .collect(Collectors.toMap(column -> header[column], column -> cells[column])))
                .toList();
    }
}
