package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where each function's captured values stand among those of a plan. With it, a plan takes new values without being
 * fused again. It is filled during fusion, and then never changes.
 */
final class CaptureLayout {
    /** One function. Its scalars follow each other in the order of its nodes, and {@code slots} are their own slots. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Place(Expression function, int[] slots, int firstScalar, int firstTable) {}

    private final List<Place> places = new ArrayList<>();

    /** Notes the next of the stages' functions, which is about to be inlined after some captures. */
    void add(Expression function, Captures before) {
        int[] slots = function.nodes().stream()
                .filter(Node.Argument.class::isInstance)
                .mapToInt(node -> ((Node.Argument) node).slot())
                .toArray();
        places.add(
                new Place(function, slots, before.scalarCount(), before.tables().size()));
    }

    /** Returns a plan's captures with other functions' values, or null if their code or their tables' sizes differ. */
    @Nullable
    Captures gather(List<Expression> functions, Captures fused) {
        long[] scalars = new long[fused.scalarCount()];
        Arrays.setAll(scalars, fused::scalar);
        List<Table> tables = new ArrayList<>(fused.tables());
        for (int i = 0; i < places.size(); i++) {
            Place place = places.get(i);
            Captures own = functions.get(i).captures();
            if (!isAlike(functions.get(i), place.function)) {
                return null;
            }
            for (int scalar = 0; scalar < place.slots.length; scalar++) {
                scalars[place.firstScalar + scalar] = own.scalar(place.slots[scalar]);
            }
            for (int table = 0; table < own.tables().size(); table++) {
                tables.set(place.firstTable + table, own.tables().get(table));
            }
        }
        return new Captures(scalars, tables);
    }

    /** Returns the functions, each with its share of a plan's captures. */
    List<Expression> scatter(Captures fused) {
        List<Expression> functions = new ArrayList<>();
        for (Place place : places) {
            Captures own = place.function.captures();
            long[] scalars = new long[own.scalarCount()];
            for (int scalar = 0; scalar < place.slots.length; scalar++) {
                scalars[place.slots[scalar]] = fused.scalar(place.firstScalar + scalar);
            }
            List<Table> tables = fused.tables()
                    .subList(place.firstTable, place.firstTable + own.tables().size());
            functions.add(place.function.with(new Captures(scalars, tables).from(own.origin())));
        }
        return functions;
    }

    /** Batches are sized by the memory that the tables leave, so those must be as long as before. */
    private static boolean isAlike(Expression one, Expression other) {
        List<Table> tables = one.captures().tables();
        boolean alike = one.nodes().equals(other.nodes())
                && one.results().equals(other.results())
                && one.checks().equals(other.checks())
                && tables.size() == other.captures().tables().size();
        for (int table = 0; alike && table < tables.size(); table++) {
            alike = tables.get(table).length()
                    == other.captures().tables().get(table).length();
        }
        return alike;
    }
}
