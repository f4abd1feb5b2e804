package io.gpuflux.scheduler.internal.expr;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** Builds a list of nodes. Each method returns a node's position. Repeated work is shared, and constants are folded. */
public final class Nodes {
    private final List<Node> nodes = new ArrayList<>();
    private final Map<Node, Integer> known = new HashMap<>();
    private final List<Long> scalars = new ArrayList<>();
    private final List<Table> tables = new ArrayList<>();

    /** Starts with some captures in their slots, for a pass that {@link #copy copies} the nodes that read them. */
    public static Nodes over(Captures captures) {
        Nodes empty = new Nodes();
        for (int slot = 0; slot < captures.scalarCount(); slot++) {
            empty.scalars.add(captures.scalar(slot));
        }
        empty.tables.addAll(captures.tables());
        return empty;
    }

    public int size() {
        return nodes.size();
    }

    public Node get(int node) {
        return nodes.get(node);
    }

    public Type type(int node) {
        return nodes.get(node).type();
    }

    public int input(Type type, int column) {
        return add(new Node.Input(type, column));
    }

    public int position() {
        return add(new Node.Position());
    }

    public int constant(Type type, long bits) {
        return add(new Node.Constant(type, bits));
    }

    public int constant(boolean value) {
        return constant(Type.BOOLEAN, value ? 1 : 0);
    }

    public int constant(int value) {
        return constant(Type.INT, value);
    }

    public int constant(long value) {
        return constant(Type.LONG, value);
    }

    public int constant(float value) {
        return constant(Type.FLOAT, Arithmetic.bits(value));
    }

    public int constant(double value) {
        return constant(Type.DOUBLE, Arithmetic.bits(value));
    }

    /** Adds a scalar to the captures. Equal values get different slots, so that the code does not depend on them. */
    public int argument(Type type, long bits) {
        scalars.add(bits);
        return add(new Node.Argument(type, scalars.size() - 1));
    }

    /** Adds a table to the captures, and returns its slot. Stand-ins for the same table share one. */
    public int table(Table table) {
        int shared = table.indexAmong(tables);
        if (shared >= 0) {
            return shared;
        }
        tables.add(table);
        return tables.size() - 1;
    }

    /** Looks up an index, which the caller has kept within the table. */
    public int lookup(int table, int index) {
        return add(new Node.Lookup(tables.get(table).element(), table, index));
    }

    public int cast(Type to, int value) {
        if (to == Type.INT
                && type(value) == Type.LONG
                && get(value) instanceof Node.Apply widened
                && widened.op() == Op.CAST
                && type(widened.operands().get(0)) == to) {
            return widened.operands().get(0);
        }
        return type(value) == to ? value : apply(Op.CAST, to, value);
    }

    public int select(int condition, int ifTrue, int ifFalse) {
        return apply(Op.SELECT, condition, ifTrue, ifFalse);
    }

    /** Applies any operation but {@link Op#CAST}; the type follows from the operands. */
    public int apply(Op op, int... operands) {
        Type first = type(operands[0]);
        Type type = switch (op) {
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL -> Type.BOOLEAN;
            case BIT_COUNT, LEADING_ZEROS -> Type.INT;
            case SELECT, USUALLY -> type(operands[1]);
            case REINTERPRET ->
                switch (first) {
                    case INT -> Type.FLOAT;
                    case FLOAT -> Type.INT;
                    case LONG -> Type.DOUBLE;
                    default -> Type.LONG;
                };
            case CAST -> throw new IllegalStateException("A cast needs its type");
            default -> first;
        };
        return apply(op, type, operands);
    }

    /** Does what {@link #copy} does, given the positions here of the node's own operands. */
    public int copyOnto(Node node, int... operands) {
        if (node instanceof Node.Apply apply) {
            return apply(apply.op(), apply.type(), operands);
        }
        return add(
                node instanceof Node.Lookup lookup
                        ? new Node.Lookup(lookup.element(), lookup.table(), operands[0])
                        : node);
    }

    /**
     * Copies an expression in, with its captures.
     *
     * @param inputs the nodes that stand for its columns
     * @return for each of the expression's nodes, its position here
     */
    public int[] inline(Expression expression, List<Integer> inputs) {
        int firstTable = tables.size();
        tables.addAll(expression.captures().tables());
        int[] moved = new int[expression.nodes().size()];
        for (int id = 0; id < moved.length; id++) {
            Node node = expression.nodes().get(id);
            if (node instanceof Node.Input input) {
                moved[id] = inputs.get(input.column());
            } else if (node instanceof Node.Argument argument) {
                moved[id] = argument(argument.type(), expression.captures().scalar(argument.slot()));
            } else if (node instanceof Node.Lookup lookup) {
                // Expressions that read the same table of a batch share its first slot, so that it crosses once.
                int shared = tables.get(firstTable + lookup.table()).indexAmong(tables);
                moved[id] = lookup(shared < 0 ? firstTable + lookup.table() : shared, moved[lookup.index()]);
            } else {
                moved[id] = copy(node, moved);
            }
        }
        return moved;
    }

    /** Copies a node in with its slot or column as it is, given the positions here of the nodes before it. */
    public int copy(Node node, int[] moved) {
        return node instanceof Node.Apply apply
                ? apply(apply.op(), apply.type(), operandsOf(apply, moved))
                : add(node.renumbered(operand -> moved[operand]));
    }

    public Captures captures() {
        return new Captures(scalars.stream().mapToLong(Long::longValue).toArray(), tables);
    }

    /** Returns the expression of a result, without the nodes that it and its checks do not need. */
    public Expression build(int result, List<Check> checks) {
        return build(List.of(result), checks);
    }

    /** Does the same for several results, which share their work. */
    public Expression build(List<Integer> results, List<Check> checks) {
        List<Integer> roots = new ArrayList<>(results);
        for (Check check : checks) {
            roots.add(check.failed());
            roots.addAll(check.details());
        }
        Live live = live(roots);
        List<Check> moved =
                checks.stream().map(check -> check.renumbered(live::position)).toList();
        return new Expression(live.nodes(), live.positions(results), moved, captures(), null);
    }

    /** The nodes that some roots need, renumbered. Slots of scalars and tables do not change. */
    public record Live(List<Node> nodes, IntUnaryOperator moves) {
        public int position(int old) {
            return old == Node.NONE ? Node.NONE : moves.applyAsInt(old);
        }

        public List<Integer> positions(List<Integer> old) {
            return old.stream().map(this::position).toList();
        }
    }

    /** Returns what the roots need. A root may be {@link Node#NONE}. */
    public Live live(Collection<Integer> roots) {
        boolean[] needed = new boolean[nodes.size()];
        roots.stream().filter(root -> root != Node.NONE).forEach(root -> needed[root] = true);
        for (int id = needed.length - 1; id >= 0; id--) {
            if (needed[id]) {
                nodes.get(id).operands().forEach(operand -> needed[operand] = true);
            }
        }
        int[] moved = new int[needed.length];
        List<Node> kept = new ArrayList<>();
        for (int id = 0; id < needed.length; id++) {
            if (needed[id]) {
                moved[id] = kept.size();
                kept.add(nodes.get(id).renumbered(operand -> moved[operand]));
            }
        }
        return new Live(List.copyOf(kept), old -> moved[old]);
    }

    // Every new pipeline copies all its nodes, so these two helpers avoid the cost of Java streams.
    private static int[] operandsOf(Node.Apply apply, int[] moved) {
        int[] operands = new int[apply.operands().size()];
        for (int i = 0; i < operands.length; i++) {
            operands[i] = moved[apply.operands().get(i)];
        }
        return operands;
    }

    private static Node.Apply newApply(Op op, Type type, int[] operands) {
        List<Integer> list = switch (operands.length) {
            case 1 -> List.of(operands[0]);
            case 2 -> List.of(operands[0], operands[1]);
            default -> List.of(operands[0], operands[1], operands[2]);
        };
        return new Node.Apply(op, type, list);
    }

    private int apply(Op op, Type type, int... operands) {
        requireMatchingTypes(op, operands);
        long[] bits = new long[3];
        int constants = 0;
        for (int i = 0; i < operands.length; i++) {
            if (get(operands[i]) instanceof Node.Constant constant) {
                bits[i] = constant.bits();
                constants++;
            }
        }
        // A transcendental function's last bits depend on the math library, which is not known here.
        if (constants == operands.length && !op.isTranscendental()) {
            return constant(type, Arithmetic.apply(op, type, type(operands[0]), bits[0], bits[1], bits[2]));
        }
        int simpler = simplified(op, type, operands);
        return simpler != Node.NONE ? simpler : add(newApply(op, type, operands));
    }

    private int simplified(Op op, Type type, int[] operands) {
        if (op.selects()) {
            if (get(operands[0]) instanceof Node.Constant condition) {
                return operands[condition.bits() != 0 ? 1 : 2];
            }
            return operands[1] == operands[2] ? operands[1] : Node.NONE;
        }
        if (op == Op.NOT && get(operands[0]) instanceof Node.Apply inner && inner.op() == Op.NOT) {
            return inner.operands().get(0);
        }
        if (type == Type.BOOLEAN && (op == Op.AND || op == Op.OR)) {
            for (int side = 0; side < 2; side++) {
                if (get(operands[side]) instanceof Node.Constant constant) {
                    boolean decides = (constant.bits() != 0) == (op == Op.OR);
                    return operands[decides ? side : 1 - side];
                }
            }
            return operands[0] == operands[1] ? operands[0] : Node.NONE;
        }
        return Node.NONE;
    }

    private void requireMatchingTypes(Op op, int[] operands) {
        Type first = type(operands[0]);
        boolean matching = switch (op) {
            case SELECT, USUALLY -> first == Type.BOOLEAN && type(operands[1]) == type(operands[2]);
            case SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> type(operands[1]) == Type.INT;
            case AND, OR, XOR, NOT -> allAre(first, operands);
            default -> first != Type.BOOLEAN && allAre(first, operands);
        };
        if (!matching) {
            throw new IllegalStateException(
                    op + " of " + Arrays.stream(operands).mapToObj(this::type).toList());
        }
    }

    private boolean allAre(Type type, int[] operands) {
        for (int operand : operands) {
            if (type(operand) != type) {
                return false;
            }
        }
        return true;
    }

    private int add(Node node) {
        return known.computeIfAbsent(node, added -> {
            nodes.add(added);
            return nodes.size() - 1;
        });
    }
}
