package io.gpuflux.samples;

import java.util.HashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** The flags that go to the reader, under the names that the service takes as query parameters. */
final class ReadFlags {
    final Map<String, String> given = new HashMap<>();

    @Option(
            names = "--column",
            paramLabel = "NAME",
            description = "The values; a.b for a nested field. Default: value.")
    void column(String name) {
        given.put("column", name);
    }

    @Option(names = "--key", paramLabel = "NAME", description = "Count each key of this column apart.")
    void key(String name) {
        given.put("key", name);
    }

    @Option(names = "--time", paramLabel = "NAME", description = "The column of times. With --window: timestamp.")
    void time(String name) {
        given.put("time", name);
    }

    @Option(names = "--no-header", description = "The first row is data, and columns go by number, from 1.")
    void noHeader(boolean absent) {
        given.put("no-header", Boolean.toString(absent));
    }

    @Option(names = "--decimal", paramLabel = "point|comma", description = "The decimal mark, if it is not clear.")
    void decimal(String mark) {
        given.put("decimal", mark);
    }

    @Option(
            names = "--dates",
            paramLabel = "ORDER",
            description = "day-first, month-first or year-first, for 01/02/24.")
    void dates(String order) {
        given.put("dates", order);
    }

    @Option(names = "--time-unit", paramLabel = "s|ms|us|ns|excel", description = "The unit of times that are numbers.")
    void timeUnit(String unit) {
        given.put("time-unit", unit);
    }

    @Option(names = "--zone", paramLabel = "ZONE", description = "The zone of times with no offset. Default: UTC.")
    void zone(String zone) {
        given.put("zone", zone);
    }

    @Option(names = "--encoding", paramLabel = "NAME", description = "For a file with no BOM. Default: UTF-8.")
    void encoding(String name) {
        given.put("encoding", name);
    }
}
