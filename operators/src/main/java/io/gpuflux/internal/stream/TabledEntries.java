package io.gpuflux.internal.stream;

import io.gpuflux.internal.lambda.ItemColumn;
import io.gpuflux.internal.lambda.ItemColumn.Kind;
import io.gpuflux.internal.lambda.ItemPath;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an item's array from crossing twice. If any lambda of a run reads it at a varying index, each batch brings it whole
 * in a table. The entries that are read at constant indexes are then looked up there too, and need no columns.
 */
final class TabledEntries {
    /** The columns that are still needed. */
    final List<ItemColumn> columns;

    private final List<ItemColumn> all;
    private final List<ItemColumn> allStarts;

    TabledEntries(List<ItemColumn> all) {
        this.all = all;
        allStarts = all.stream().filter(column -> column.kind() == Kind.START).toList();
        columns = all.stream().filter(column -> tableOf(column) == null).toList();
    }

    /** Returns stages that read only the remaining columns. After a map, a line's stages read its value and no item. */
    List<Stage> rewrite(List<Stage> line) {
        List<Stage> rewritten = new ArrayList<>(line);
        for (int index = 0; columns.size() < all.size() && index < line.size(); index++) {
            Stage stage = line.get(index);
            rewritten.set(
                    index,
                    stage instanceof Stage.Branch branch
                            ? new Stage.Branch(rewrite(branch.stages()))
                            : stage.rewritten(this::rewrite));
            if (stage instanceof Stage.Map) {
                break;
            }
        }
        return rewritten;
    }

    private Expression rewrite(Expression function) {
        List<Table> tables = new ArrayList<>(function.captures().tables());
        List<ItemColumn> starts = new ArrayList<>();
        Expression rewritten = function.withInputs((input, nodes) -> {
            ItemColumn column = all.get(input.column());
            ItemColumn start = tableOf(column);
            if (start == null) {
                nodes.add(input(column));
                return;
            }
            if (!starts.contains(start)) {
                starts.add(start);
                tables.add(Table.standIn(start.tableElement(), start.path()));
            }
            int table = function.captures().tables().size() + starts.indexOf(start);
            lookUp(((ItemPath.Entry) column.path()).index(), start, table, nodes);
        });
        return rewritten.with(function.captures().with(tables));
    }

    /** Past the array's end it reads the table's first entry. The lambda's own check fails such an item. */
    private void lookUp(int index, ItemColumn start, int table, List<Node> nodes) {
        int constant = add(nodes, new Node.Constant(Type.INT, index));
        int length = add(nodes, input(new ItemColumn(Kind.LENGTH, start.path())));
        int inside = add(nodes, new Node.Apply(Op.LESS, Type.BOOLEAN, List.of(constant, length)));
        int place = add(nodes, new Node.Apply(Op.ADD, Type.INT, List.of(add(nodes, input(start)), constant)));
        int first = add(nodes, new Node.Constant(Type.INT, 0));
        int safe = add(nodes, new Node.Apply(Op.SELECT, Type.INT, List.of(inside, place, first)));
        nodes.add(new Node.Lookup(start.tableElement(), table, safe));
    }

    /** Returns the column that says where an entry's array starts in a table, or null if it is no entry of a table. */
    private @Nullable ItemColumn tableOf(ItemColumn column) {
        ItemColumn start = column.kind() == Kind.VALUE && column.path() instanceof ItemPath.Entry entry
                ? new ItemColumn(Kind.START, entry.owner())
                : null;
        return start != null && allStarts.contains(start) ? start : null;
    }

    private Node input(ItemColumn column) {
        return new Node.Input(column.element().type(), columns.indexOf(column));
    }

    private static int add(List<Node> nodes, Node node) {
        nodes.add(node);
        return nodes.size() - 1;
    }
}
