package io.gpuflux.samples.read;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;

/** Accounts for every row of one input: it is taken, has an empty value, is a comment, or is refused. */
public final class Tally {
    private static final int MOST_PROBLEMS = 20;

    private final boolean strict;
    private final List<Problem> problems = new ArrayList<>();
    private final List<Problem> warnings = new ArrayList<>();
    private final LongSummaryStatistics times = new LongSummaryStatistics();
    private long taken;
    private long empty;
    private long comments;
    private long refused;
    private long warned;
    private String unit = "";

    /** Why a row was refused, or what is doubtful about one that was taken. */
    record Problem(long line, String reason) {}

    private Tally(boolean strict) {
        this.strict = strict;
    }

    /** Returns a tally for a command, which stops the reading at the first refused row, by throwing {@link BadInput}. */
    public static Tally strict() {
        return new Tally(true);
    }

    /** Returns a tally that counts refused rows and lets the reading go on. */
    public static Tally lenient() {
        return new Tally(false);
    }

    Row take(Row row, String itsUnit) {
        taken++;
        unit = itsUnit;
        if (row.epochMillis() != Row.NO_TIME) {
            times.accept(row.epochMillis());
        }
        return row;
    }

    void countEmpty() {
        empty++;
    }

    void countComment() {
        comments++;
    }

    void refuse(BadInput row) {
        if (strict) {
            throw new BadInput(row.line(), row.getMessage() + " (--skip-bad leaves bad rows out)");
        } else if (refused++ < MOST_PROBLEMS) {
            problems.add(new Problem(row.line(), String.valueOf(row.getMessage())));
        }
    }

    void warn(long line, String doubt) {
        if (warned++ < MOST_PROBLEMS) {
            warnings.add(new Problem(line, doubt));
        }
    }

    public long taken() {
        return taken;
    }

    public long refused() {
        return refused;
    }

    long empty() {
        return empty;
    }

    List<Problem> problems() {
        return problems;
    }

    /** Returns the account. Fields that most inputs have no use for appear only where they say something. */
    public ObjectNode toJson() {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.put("taken", taken).put("empty", empty).put("refused", refused);
        if (comments > 0) {
            json.put("comments", comments);
        }
        if (!unit.isEmpty()) {
            json.put("unit", unit);
        }
        if (times.getCount() > 0) {
            json.put("earliest", Instant.ofEpochMilli(times.getMin()).toString());
            json.put("latest", Instant.ofEpochMilli(times.getMax()).toString());
        }
        list(problems, json.putArray("problems"));
        if (warned > 0) {
            list(warnings, json.put("warned", warned).putArray("warnings"));
        }
        return json;
    }

    private static void list(List<Problem> problems, ArrayNode list) {
        problems.forEach(problem -> list.addObject().put("line", problem.line()).put("reason", problem.reason()));
    }
}
