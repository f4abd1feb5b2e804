package io.gpuflux.samples.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Titles that name the value's column too. A tilde stands for a line end. */
class TitlesTest {
    private static final List<ReadOptions> COMMAND_AND_SERVICE =
            List.of(ReadOptions.ofFlags(Map.of()), ReadOptions.ofQuery(Map.of()));

    private static final List<String> TITLES = List.of(
            "Value,by host",
            "Report,Value",
            "VALUE,,today",
            "Value,by host,today",
            "Report,Value,today",
            "Report,today,Value",
            "Report,value~Made by,me~",
            "Value,by host~Unit,value",
            "\"Value\",\"all, today\"",
            "# key,value",
            "Value");

    private record Read(List<Row> rows, long empty, long refused) {}

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,value~1,25~2,30",
                "value,id~25,1~30,2",
                "key,value~7,25~b,30",
                "id,value~1,~2,30",
                "value,id~,1~30,2",
                "key,value~7,oops~8,30",
                "timestamp,key,value~1706706300,7,25~1706706301,8,30",
                ",value~0,25~1,30",
                "run,value,id~1,25,2~3,30,4",
                "key,value~a,~key,value~b,30"
            })
    void noTitleChangesWhatIsRead(String table) throws IOException {
        for (ReadOptions options : COMMAND_AND_SERVICE) {
            Read clean = read(table, options);
            assertThat(clean.rows()).extracting(Row::value).endsWith(30.0);
            assertThat(clean.rows().size() + clean.empty() + clean.refused()).isEqualTo(2);
            for (String title : TITLES) {
                for (char separator : ",;\t".toCharArray()) {
                    String text = (title + "~" + table).replace(',', separator);
                    assertThat(read(text, options)).as(text).isEqualTo(clean);
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    Value,by host~id,value~1,oops~2,30              | 1 | 2
                    metric,value~value,oops~cpu,30                  | 1 | 2
                    Setting,Value~Interval,60~~id,value~1,25        | 1 | 4
                    Setting,Value~Interval,60~value,timestamp,key~1 | 1 | 3
                    Today~Value~2024~id,value~1,25                  | 2 | 4
                    """)
    void whereEitherMayBeTheHeaderReadingStopsAndNamesBoth(String text, long first, long second) {
        for (ReadOptions options : COMMAND_AND_SERVICE) {
            BadInput bad = catchThrowableOfType(BadInput.class, () -> read(text, options));
            assertThat(bad).hasMessageContaining("either this line or line " + first + " may be the header");
            assertThat(bad.line()).isEqualTo(second);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "NA", "N/A", "null", "NaN", "inf"})
    void aRowWithAWordForItsValueIsNoRivalHeader(String word) throws IOException {
        Read read = read("metric,value~a,1~value," + word + "~b,2", ReadOptions.ofFlags(Map.of()));

        assertThat(read.refused()).isZero();
        assertThat(read.rows().size() + read.empty()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"host,value~value,oops~7,30", "host,value~7,30~value,oops"})
    void aBadRowWhoseKeyIsSpelledLikeTheColumnIsOnlyRefused(String text) throws IOException {
        assertThat(read(text, ReadOptions.ofQuery(Map.of("key", "host"))))
                .isEqualTo(new Read(List.of(new Row("7", Row.NO_TIME, 30)), 0, 1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    host,value,field~a,,value~a,30,value            | 1 | 1 | 0
                    host,value,field~a,30,value~a,,value            | 1 | 1 | 0
                    host,value,field~a,,value~b,,value              | 0 | 2 | 0
                    run,value,field~1,oops,value~2,30,value         | 1 | 0 | 1
                    run,value,field~1,30,value~2,oops,value~3,30,up | 2 | 0 | 1
                    """)
    void aColumnOfTextMaySpellTheValuesName(String text, int taken, long empty, long refused) throws IOException {
        assertThat(read(text, ReadOptions.ofFlags(Map.of())))
                .isEqualTo(new Read(Collections.nCopies(taken, new Row("", Row.NO_TIME, 30)), empty, refused));
    }

    private static Read read(String text, ReadOptions options) throws IOException {
        Tally tally = Tally.lenient();
        Rows rows = Rows.ofText(new ByteArrayInputStream(text.replace('~', '\n').getBytes(UTF_8)), options, tally);
        List<Row> all = new ArrayList<>();
        for (Row row = rows.next(); row != null; row = rows.next()) {
            all.add(row);
        }
        return new Read(all, tally.empty(), tally.refused());
    }
}
