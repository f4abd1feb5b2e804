package io.gpuflux.samples.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Named.named;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.input.BrokenInputStream;
import org.apache.commons.io.input.InfiniteCircularInputStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReaderTest {
    private static final String HEADER = "timestamp,key,value\n";
    private static final String FIRST = "2024-01-02T03:04:05Z,café,1.125\n";
    private static final String SECOND = "2024-01-13T00:00:00Z,db,-2000.5\n";
    private static final String CLEAN = HEADER + FIRST + SECOND;
    private static final List<Row> ROWS =
            List.of(new Row("café", 1_704_164_645_000L, 1.125), new Row("db", 1_705_104_000_000L, -2000.5));

    private final Tally tally = Tally.lenient();

    static Stream<Named<byte[]>> savedForms() throws IOException {
        String json = "{\"timestamp\":1704164645,\"key\":\"café\",\"value\":1.125}\n\n"
                + "{\"Value\":\"-2000.5\",\"KEY\":\"db\",\"timestamp\":\"2024-01-13\",\"more\":[1]}";
        return Stream.of(
                form("clean", CLEAN),
                form("BOM", "\uFEFF" + CLEAN),
                named("UTF-16LE", ("\uFEFF" + CLEAN.replace(',', '\t').replace("\n", "\r\n")).getBytes(UTF_16LE)),
                named("UTF-16BE", ("\uFEFF" + CLEAN).getBytes(UTF_16BE)),
                named("gzip in two members", gzip(HEADER + FIRST, SECOND)),
                form("CRLF", CLEAN.replace("\n", "\r\n")),
                form("CR", CLEAN.replace('\n', '\r')),
                form("no last line end", CLEAN.strip()),
                form("semicolons and decimal commas", CLEAN.replace(',', ';').replace('.', ',')),
                form("semicolons and points", CLEAN.replace(',', ';')),
                form("tabs and decimal commas", CLEAN.replace(',', '\t').replace('.', ',')),
                form("pipes", "sep=|\n" + CLEAN.replace(',', '|')),
                form("quotes and spaces", CLEAN.replaceAll("[^,\n]+", " \"$0\" ")),
                form("thousands", CLEAN.replace("-2000.5", "\"\u22122,000.5\"")),
                form("header's case", " TimeStamp, KEY ,Value\n" + FIRST + SECOND),
                form("wrapped header", "\"Time\nstamp\",key,value\n" + FIRST + SECOND),
                form("header as a comment", "# made today\n# " + CLEAN),
                form("titles", "The 5\" disks; all\nValue,,\n\n,,\n" + CLEAN),
                form("a title like the column", "Value\nOf today\n\n31.01.2024\n" + CLEAN),
                form("a title that starts like the column", "Value, by key, today\n" + CLEAN),
                form("a title and a wrapped header", "# value\n\"Time\nstamp\",key,value\n" + FIRST + SECOND),
                form("rows as comments", HEADER + "# " + FIRST + "//" + FIRST + FIRST + "# a,\"b\n# value\n" + SECOND),
                form("joined under a comment", HEADER + FIRST + "# value,key,timestamp\n-2000.5,db,2024-01-13\n"),
                form("empty rows", HEADER + "\n,,\n" + FIRST + "  \n" + SECOND + "\n\n"),
                form("trailing separators", CLEAN.replace("\n", ",\n")),
                form("remarks", "```csv\n" + HEADER + FIRST + "# a, b\n" + SECOND + "```\n"),
                form("joined files", HEADER + FIRST + "\uFEFFvalue,key,timestamp\n-2000.5,db,2024-01-13\n"),
                form("separate accents", CLEAN.replace("é", "e\u0301")),
                form("day first", HEADER + "02/01/2024 03:04:05,café,1.125\n13/01/2024,db,-2000.5\n"),
                form("month first", HEADER + "1/2/24 3:04:05 AM,café,1.125\n1/13/24 12:00 AM,db,-2000.5\n"),
                form("NDJSON", json),
                form("NDJSON with remarks", "// today\n" + json + "\n```"));
    }

    @ParameterizedTest
    @MethodSource("savedForms")
    void everyFormGivesTheSameRowsHoweverItsBytesArrive(byte[] file) throws IOException {
        assertThat(read(new ByteArrayInputStream(file), Map.of("time", "timestamp")))
                .isEqualTo(ROWS);
        assertThat(read(byteByByte(file), Map.of("time", "timestamp"))).isEqualTo(ROWS);
        assertThat(tally.refused() + tally.empty()).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2024-01-31T13:05:00Z",
                "2024-01-31 13:05",
                "2024-01-31 13:05:00.0000000",
                "2024-01-31 13:05:00,000",
                "2024-01-31T18:35:00+05:30",
                "2024-01-31 08:05:00 -0500",
                "2024-01-31 14:05:00+01",
                "2024-01-31 18:35 GMT+5:30",
                "2024-01-31T14:05+01:00[Europe/Paris]",
                "2024-01-31T14:05[Europe/Paris]",
                "2024-01-31T13:05Z[Europe/Paris]",
                "01-31-24 13:05",
                "31-01-2024 13:05",
                "2024/01/31 13:05:00 UTC",
                "20240131T130500Z",
                "31.01.2024 13:05",
                "1/31/2024, 1:05:00\u202FPM",
                "31-Jan-24 13:05",
                "January 31, 2024 1:05 pm",
                "Wed, 31 Jan 2024 13:05:00 GMT",
                "31/Jan/2024:13:05:00 +0000",
                "1706706300",
                "1706706300.000",
                "1.7067063E9",
                "1706706300000",
                "1706706300000000",
                "1706706300000999999"
            })
    void readsTheSpellingsOfATime(String time) throws IOException {
        assertThat(read("timestamp;value\n" + time + ";1", Map.of()))
                .extracting(row -> Instant.ofEpochMilli(row.epochMillis()))
                .containsExactly(Instant.parse("2024-01-31T13:05:00Z"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    1,234;2024-01-31 | decimal   | point       | 2024-01-31T00:00:00Z | 1234
                    1.234;2024-01-31 | decimal   | comma       | 2024-01-31T00:00:00Z | 1234
                    1;01/02/2024     | dates     | day-first   | 2024-02-01T00:00:00Z | 1
                    1;01/02/2024     | dates     | month-first | 2024-01-02T00:00:00Z | 1
                    1;24-01-31 13:05 | dates     | year-first  | 2024-01-31T13:05:00Z | 1
                    1;31-01-24 13:05 | dates     | day-first   | 2024-01-31T13:05:00Z | 1
                    1;202401311305   | dates     | year-first  | 2024-01-31T13:05:00Z | 1
                    1;20240131       | dates     | year-first  | 2024-01-31T00:00:00Z | 1
                    1;2024013113     | time-unit | s           | 2034-02-20T01:51:53Z | 1
                    1;45322,5        | time-unit | excel       | 2024-01-31T12:00:00Z | 1
                    1;90             | time-unit | s           | 1970-01-01T00:01:30Z | 1
                    1;2024-07-01     | zone      | Europe/Oslo | 2024-06-30T22:00:00Z | 1
                    """)
    void optionsSettleACell(String row, String option, String choice, Instant time, double value) throws IOException {
        assertThat(read("value;timestamp\n" + row, Map.of(option, choice)))
                .containsExactly(new Row("", time.toEpochMilli(), value));
    }

    /** A tilde stands for a line end. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    value~1,234~7                    | 2 | "1,234" may be 1234.0 or 1.234; say which with --decimal point
                    a;value~x;1.234                  | 2 | "1.234" may be 1.234 or 1234.0
                    a;value~x;17~y;2,310~z;41,500    | 3 | "2,310" may be 2310.0 or 2.31; say which with --decimal point
                    a\tvalue~x\t1.234~y\t17          | 2 | "1.234" may be 1.234 or 1234.0
                    a;value~x;1,234 ms~y;1.234 ms    | 2 | "1,234 ms" may be 1234.0 or 1.234
                    value~900 MiB~2 GiB              | 3 | "2 GiB" breaks the column's one unit: line 2 is in "MiB"
                    value~5 mW~5 MW                  | 3 | breaks the column's one unit
                    value~900~1.2 K                  | 3 | breaks the column's one unit: line 2 has none
                    value~35%~0.4                    | 3 | breaks the column's one unit
                    value~1m30s                      | 2 | is not a number
                    value~10O                        | 2 | is not a number
                    value~[Unknown Error]            | 2 | is not a number
                    1,2~3,4                          | 1 | or by its number with --no-header
                    {"value":{"a":1}}                | 1 | not a number or a string
                    value~1.5~2,5                    | 3 | "2,5" needs a decimal comma, unlike line 2
                    value~1.234~2,5                  | 3 | unlike line 2; if all rows have one, use --decimal comma
                    a,value~x,1,5                    | 2 | 3 cells, but the header has 2; a cell with a comma needs quotes
                    a,value,b~1,2                    | 2 | 2 cells, but the header has 3
                    value~12d                        | 2 | "12d" is not a number
                    value~0x10                       | 2 | is not a number
                    value~10²                        | 2 | is not a number
                    value~1 2                        | 2 | is not a number
                    value~#DIV/0!                    | 2 | is not a number
                    value~1e999                      | 2 | too large
                    a,value~x,1~y,2~Total,3          | 4 | the total of the rows above
                    a,value~"x~y",1~"z,2~w,3         | 4 | a quote is not closed
                    title~~a,Value,VALUE~1,2,3       | 3 | 2 columns are named "value"
                    title~a,b~1,2                    | 2 | no column "value" among "a", "b"; choose one with --column NAME
                    ~                                | 1 | no header
                    [{"value":1}]                    | 1 | one object on each line
                    {"value":1}~{"value":            | 2 | is not one JSON object
                    {"value":1}{"value":2}           | 1 | is not one JSON object
                    {"value":[1]}                    | 1 | not a number or a string
                    {"latency":1}                    | 1 | no column "value"
                    t,value~01/02/2024,1             | 2 | "01/02/2024" may have the day or the month first; say which with --dates
                    t,value~13/01/2024,1~1/14/2024,1 | 3 | "1/14/2024" is not a time
                    t,value~45322.5,1                | 2 | "45322.5" is not clear; give it with --time-unit
                    t,value~24-01-31 13:05,1         | 2 | may have the year, the day or the month first
                    t,value~202401311305,1           | 2 | may be a date or a count since 1970; say which with --dates year-first
                    t,value~2024013113,1             | 2 | may be a date or a count
                    t,value~2024-01-31T14:05[Mars],1 | 2 | is not a time
                    Value~~id,value~~x,oops~1,25     | 5 | "oops" is not a number
                    key,value~value,oops~7,1         | 2 | "oops" is not a number
                    t,value~2024-02-30,1             | 2 | is not a time
                    t,value~2024-01-01 10:00 EST,1   | 2 | is not a time
                    t,value~9999-01-01,1             | 2 | between the years
                    t,value~,1                       | 2 | the time is empty
                    """)
    void refusesWithTheLineAndTheCause(String text, long line, String cause) {
        ReadOptions options = ReadOptions.ofFlags(text.startsWith("t,") ? Map.of("time", "t") : Map.of());
        BadInput bad = catchThrowableOfType(
                BadInput.class, () -> drain(Rows.ofText(bytes(text.replace('~', '\n')), options, Tally.strict())));
        assertThat(bad).hasMessageContaining(cause);
        assertThat(bad.line()).isEqualTo(line);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    timestamp,value~# 2024-01-01,999~2024-01-02,1 | value   | 1     | 0
                    value~1~# run 2~2                             | value   | 1 2   | 0
                    key,value~"# 1",1~"a~# b",2~"# c, d",         | value   | 1 2   | 0
                    Value~id,value~1,25~2,30                      | value   | 25 30 | 0
                    Latency~timestamp,latency~2024-01-01,5        | latency | 5     | 0
                    // a~# Value, ms~id,value~1,25                | value   | 25    | 0
                    value~# value, in ms~1,5                      | value   | 1.5   | 0
                    key,p99~a,1~key,p99~b,2                       | p99     | 1 2   | 0
                    key,value~value,oops~7,1                      | value   | 1     | 1
                    key,value~6,2~value,oops~value~7,1            | value   | 2 1   | 2
                    value~oops~7                                  | value   | 7     | 1
                    """)
    void tellsRowsFromTitlesHeadersAndComments(String text, String column, String values, long refused)
            throws IOException {
        assertThat(read(text.replace('~', '\n'), Map.of("column", column)))
                .extracting(Row::value)
                .isEqualTo(doubles(values));
        assertThat(tally.refused()).isEqualTo(refused);
        assertThat(tally.empty()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    a;value~x;2,310~y;1,234,567   | 2310 1234567  | ''
                    a;value~x;2,310~y;0.5         | 2310 0.5      | ''
                    a;value~x;2,310~y;0,5         | 2.31 0.5      | ''
                    a\tvalue~x\t2.310~y\t0,5      | 2310 0.5      | ''
                    a\tvalue~x\t2.310~y\t0.125    | 2.31 0.125    | ''
                    a,value~x,2.310               | 2.31          | ''
                    value~35 %~[N/A]~100%         | 35 100        | %
                    value~[Not Supported]~61.25 W | 61.25         | W
                    value~1.5ms~2e3 ms~inf        | 1.5 2000 Infinity | ms
                    value~3\u00B5s~4\u202F\u03BCs | 3 4           | \u03BCs
                    value~-4°C~5 \u2103           | -4 5          | °C
                    value~1 234,5 req/s~7 req/s   | 1234.5 7      | req/s
                    value~9.8 m/s²                | 9.8           | m/s²
                    {"value":"2,5"}~{"value":1.234}~{"value":1e300} | 2.5 1.234 1e300 | ''
                    """)
    void aColumnSettlesItsDecimalMarkAndItsUnit(String text, String values, String unit) throws IOException {
        assertThat(read(text.replace('~', '\n'), Map.of()))
                .extracting(Row::value)
                .isEqualTo(doubles(values));
        assertThat(tally.toJson().path("unit").asText()).isEqualTo(unit);
        assertThat(tally.refused()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', textBlock = """
                    a, b, 35~c, d, 100~e, f, [N/A] ! column=3               ! 35 100
                    1,2,3~3,,1~2,1,3               ! column=2               ! 2 1
                    a;1,5~b;2                      ! column=2               ! 1.5 2
                    a,b|7~c|8                      ! column=2               ! 7 8
                    "a;b",7~c,8                    ! column=2               ! 7 8
                    ~# value~7~8                   ! zone=UTC               ! 7 8
                    7~8                            ! column=1               ! 7 8
                    7,5~8,5                        ! column=1               ! 7 8
                    7,5~8,5                        ! column=1&decimal=comma ! 7.5 8.5
                    """)
    void withNoHeaderColumnsGoByNumber(String text, String query, String values) throws IOException {
        Map<String, String> options = new HashMap<>(Map.of("no-header", ""));
        Stream.of(query.split("&")).map(pair -> pair.split("=")).forEach(pair -> options.put(pair[0], pair[1]));
        assertThat(read(text.replace('~', '\n'), options))
                .extracting(Row::value)
                .isEqualTo(doubles(values));
        assertThat(tally.refused()).isZero();
    }

    @Test
    void nestedFieldsGoByTheirPath() throws IOException {
        String text = """
                {"data":{"at":1706706300,"value":1,"tags":{"http.route":"a"}}}
                {"Data":{"Tags":{"http":{"route":"b"}},"Value":"2","At":1706706301}}
                {"data":{"at":1706706302,"value":9,"tags.http.route":"c"},"data.value":3}
                {"data":7}
                """;
        assertThat(read(text, Map.of("column", "data.value", "key", "data.tags.http.route", "time", "data.at")))
                .containsExactly(
                        new Row("a", 1_706_706_300_000L, 1),
                        new Row("b", 1_706_706_301_000L, 2),
                        new Row("c", 1_706_706_302_000L, 3));
        assertThat(tally.problems()).extracting(Tally.Problem::line).containsExactly(4L);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "# a~Title~// b~key,value~# c,1~x,1~\"# d, e\",~# key,value",
                "# a~# b~# key,value~//c,1~x,1~#",
                "// a~{\"value\":1}~# b~~# c~```"
            })
    void commentsAreCountedWhereverTheyStand(String text) throws IOException {
        assertThat(read(text.replace('~', '\n'), Map.of())).hasSize(1);
        assertThat(tally.toJson().path("comments").asInt()).isEqualTo(4);
    }

    @Test
    void aLineMayBeAsLongAsTheLimitAndAnEndlessOneIsRefusedThere() throws IOException {
        String longest = "7," + "x".repeat(Lines.LONGEST - 2);
        assertThat(read("value,note\r\n" + longest + "\r\n" + longest + "x\r\n8,\r\n", Map.of()))
                .extracting(Row::value)
                .containsExactly(7.0, 8.0);
        assertThat(tally.problems()).extracting(Tally.Problem::line).containsExactly(3L);

        InputStream endless = new InfiniteCircularInputStream(new byte[] {'x'});
        assertThatThrownBy(() -> Rows.ofText(endless, ReadOptions.ofFlags(Map.of()), Tally.strict()))
                .hasMessageContaining("the line is longer");
    }

    @Test
    void aColumnOfCountsMayPassThroughOneThatSpellsADate() throws IOException {
        assertThat(read("timestamp,value\n2024013099,1\n2024013113,1\n", Map.of()))
                .extracting(Row::epochMillis)
                .containsExactly(2_024_013_099_000L, 2_024_013_113_000L);
    }

    @Test
    void accountsForEveryRowAndGoesOnAfterBadOnes() throws IOException {
        String text = "key,value\na,\nb,N/A\nvalue,NaN\n" + "x".repeat(2 * Lines.LONGEST + 100_000) + ",1\n"
                + "k".repeat(201) + ",2\ntotal,3";
        assertThat(read(text, Map.of())).extracting(Row::key).containsExactly("value", "total");
        assertThat(tally.empty()).isEqualTo(2);
        assertThat(tally.problems())
                .containsExactly(
                        new Tally.Problem(5, "the line is longer than 4000000 characters"),
                        new Tally.Problem(6, "the key is longer than 200 characters"));
    }

    @Test
    void aTimeThatWasNotAskedForMayBeAmbiguousButNotWrong() throws IOException {
        assertThat(read("timestamp,value\n17,1\n01/02/2024,2\nsoon,3\n", Map.of()))
                .containsExactly(new Row("", Row.NO_TIME, 1), new Row("", Row.NO_TIME, 2));
        assertThat(tally.problems()).extracting(Tally.Problem::line).containsExactly(4L);
    }

    @Test
    void aNoBreakSpaceMakesNoSecondKey() throws IOException {
        assertThat(read("key,value\nCard A,1\nCard\u00A0A,2", Map.of()))
                .extracting(Row::key)
                .containsExactly("Card A", "Card A");
    }

    @Test
    void keysInAnotherEncodingNeedItsName() throws IOException {
        byte[] file = CLEAN.getBytes(ISO_8859_1);
        assertThat(read(new ByteArrayInputStream(file), Map.of("encoding", "windows-1252")))
                .isEqualTo(ROWS);
        assertThat(read(new ByteArrayInputStream(file), Map.of())).containsExactly(ROWS.get(1));
        assertThat(tally.problems().get(0).reason()).contains("?encoding=windows-1252");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "value\n7\n",
                "key,value\r\n\"a\",\"7\"\r\n",
                "{\"value\":7}\n",
                "timestamp,value\n01/02/2024 10:00,7\n"
            })
    void aRowComesWithoutWaitingForTheNext(String text) throws IOException {
        assertThat(Rows.ofText(thenFailing(text), ReadOptions.ofQuery(Map.of()), tally)
                        .next()
                        .value())
                .isEqualTo(7);
    }

    @Test
    void looksOnlySoFarAhead() {
        InputStream input = thenFailing("value\n" + "1,234\n".repeat(100_000));
        assertThatThrownBy(() -> Rows.ofText(input, ReadOptions.ofFlags(Map.of()), Tally.strict())
                        .next())
                .isInstanceOf(BadInput.class)
                .hasMessageContaining("--decimal");
    }

    @Test
    void readsDoublesAcrossChunksAndRefusesAPartOfOne() throws IOException {
        ByteBuffer raw = ByteBuffer.allocate(19).order(ByteOrder.LITTLE_ENDIAN);
        raw.putDouble(1.5).putDouble(-0.1);
        assertThat(drain(Rows.ofDoubles(byteByByte(raw.array()), "k", tally)))
                .containsExactly(new Row("k", Row.NO_TIME, 1.5), new Row("k", Row.NO_TIME, -0.1));
        assertThat(tally.problems()).containsExactly(new Tally.Problem(3, "the last double has 3 of its 8 bytes"));
        assertThatThrownBy(() -> Rows.ofDoubles(bytes(CLEAN.replace('é', 'e')), "", tally))
                .hasMessageContaining("this is text");
    }

    private List<Row> read(String text, Map<String, String> query) throws IOException {
        return read(bytes(text), query);
    }

    private List<Row> read(InputStream input, Map<String, String> query) throws IOException {
        return drain(Rows.ofText(input, ReadOptions.ofQuery(query), tally));
    }

    private static List<Double> doubles(String values) {
        return Stream.of(values.split(" ")).map(Double::valueOf).toList();
    }

    private static List<Row> drain(Rows rows) throws IOException {
        List<Row> all = new ArrayList<>();
        for (Row row = rows.next(); row != null; row = rows.next()) {
            all.add(row);
        }
        return all;
    }

    private static Named<byte[]> form(String name, String text) {
        return named(name, text.getBytes(UTF_8));
    }

    private static InputStream bytes(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }

    private static InputStream thenFailing(String text) {
        return new SequenceInputStream(bytes(text), new BrokenInputStream());
    }

    private static InputStream byteByByte(byte[] file) {
        return new ByteArrayInputStream(file) {
            @Override
            public synchronized int read(byte[] target, int offset, int length) {
                return super.read(target, offset, Math.min(1, length));
            }

            @Override
            public synchronized int available() {
                return 0;
            }
        };
    }

    private static byte[] gzip(String... members) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (String member : members) {
            try (OutputStream zip = new GZIPOutputStream(bytes)) {
                zip.write(member.getBytes(UTF_8));
            }
        }
        return bytes.toByteArray();
    }
}
