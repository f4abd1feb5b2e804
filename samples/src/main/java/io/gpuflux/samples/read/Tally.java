package io.gpuflux.samples.read;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Accounts for every row of one input: it is taken, has an empty value, or is refused. */
public final class Tally {
    private static final int MOST_PROBLEMS = 20;

    private final boolean strict;
    private final List<Problem> problems = new ArrayList<>();
    private long taken;
    private long empty;
    private long refused;
    private long earliest = Long.MAX_VALUE;
    private long latest = Long.MIN_VALUE;

    /** Why a row was refused. */
    public record Problem(long line, String reason) {}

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

    Row take(Row row) {
        taken++;
        if (row.epochMillis() != Row.NO_TIME) {
            earliest = Math.min(earliest, row.epochMillis());
            latest = Math.max(latest, row.epochMillis());
        }
        return row;
    }

    void countEmpty() {
        empty++;
    }

    void refuse(BadInput row) {
        if (strict) {
            throw new BadInput(row.line(), row.getMessage() + " (--skip-bad leaves bad rows out)");
        }
        refused++;
        if (problems.size() < MOST_PROBLEMS) {
            problems.add(new Problem(row.line(), String.valueOf(row.getMessage())));
        }
    }

    public long taken() {
        return taken;
    }

    public long empty() {
        return empty;
    }

    public long refused() {
        return refused;
    }

    /** Returns the first 20 refusals. */
    public List<Problem> problems() {
        return List.copyOf(problems);
    }

    public Optional<Instant> earliest() {
        return earliest > latest ? Optional.empty() : Optional.of(Instant.ofEpochMilli(earliest));
    }

    public Optional<Instant> latest() {
        return earliest > latest ? Optional.empty() : Optional.of(Instant.ofEpochMilli(latest));
    }

    public ObjectNode toJson() {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.put("taken", taken).put("empty", empty).put("refused", refused);
        earliest().ifPresent(time -> json.put("earliest", time.toString()));
        latest().ifPresent(time -> json.put("latest", time.toString()));
        ArrayNode list = json.putArray("problems");
        problems.forEach(problem -> list.addObject().put("line", problem.line()).put("reason", problem.reason()));
        return json;
    }
}
