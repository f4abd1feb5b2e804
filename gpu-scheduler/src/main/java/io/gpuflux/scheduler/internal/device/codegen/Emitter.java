package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes nodes as OpenCL C 1.2 that gives Java's results, on a vector of rows at a time.
 *
 * <p>The statements expect these names in scope: {@code in0}, {@code in1}, ... for the columns and {@code position}, as
 * vectors; {@code a0}, {@code a1}, ... for the arguments, as scalars; and {@code t0}, {@code t1}, ... for the tables,
 * as global pointers. They declare {@code node0}, {@code node1}, ...
 */
public final class Emitter {
    private final List<Node> nodes;
    private final int width;
    private final HelperLibrary library;
    private final Operations operations;
    private final StringBuilder statements = new StringBuilder();

    // A boolean stays a mask as wide as what was compared, since changing a mask's width costs shuffles.
    private final Type[] declared;

    private Emitter(List<Node> nodes, int width, HelperLibrary library) {
        this.nodes = nodes;
        this.width = ClTypes.requireWidth(width);
        this.library = library;
        this.operations = new Operations(width, library);
        this.declared = new Type[nodes.size()];
    }

    /** Writes nodes at a vector width, and adds the functions that they call to the library. */
    public static Emitter emit(List<Node> nodes, int width, HelperLibrary library) {
        return emit(nodes, IntStream.range(0, nodes.size()).boxed().toList(), width, library);
    }

    /** Writes nodes of which only the roots are used afterwards, so that rare work can wait until a lane needs it. */
    public static Emitter emit(List<Node> nodes, List<Integer> roots, int width, HelperLibrary library) {
        Emitter emitter = new Emitter(nodes, width, library);
        RareWork rare = new RareWork(nodes, roots);
        Map<Integer, Subroutine> subroutines = Subroutine.repeatedIn(nodes, rare);
        for (int id = 0; id < nodes.size(); id++) {
            if (!rare.isPutOff(id)) {
                emitter.declare(id, rare.of(id), subroutines.get(id));
            }
        }
        return emitter;
    }

    /** Returns a {@code const} declaration for each node, a line each, to stand in a block. */
    public String statements() {
        return statements.toString();
    }

    /** Returns the expression of a numeric node. */
    public String value(int node) {
        if (nodes.get(node).type() == Type.BOOLEAN) {
            throw new IllegalStateException("Node " + node + " is a boolean, which has only a mask");
        }
        return name(node);
    }

    /**
     * Returns a boolean node as the condition that {@code c ? a : b} needs to choose between values of a type: ints for
     * ints and floats, longs for longs and doubles. False is 0; true is 1 in a scalar and -1 in a vector's lane.
     */
    public String mask(int node, Type like) {
        if (nodes.get(node).type() != Type.BOOLEAN) {
            throw new IllegalStateException("Node " + node + " is a number, which has no mask");
        }
        Type wanted = ClTypes.integer(like);
        return declared[node] == wanted
                ? name(node)
                : "convert_" + ClTypes.name(wanted, width) + "(" + name(node) + ")";
    }

    static String table(int slot) {
        return "t" + slot;
    }

    private static String name(int node) {
        return "node" + node;
    }

    private void declare(int id, List<Integer> rareWork, @Nullable Subroutine subroutine) {
        if (rareWork.isEmpty()) {
            declare(id);
            return;
        }
        Node.Apply usually = (Node.Apply) nodes.get(id);
        int condition = usually.operands().get(0);
        declared[id] = usually.type();
        statements.append(ClTypes.name(usually.type(), width) + " " + name(id) + " = "
                + name(usually.operands().get(1)) + ";\n");
        String usual = inEveryLane(condition, id);
        statements.append("if (!" + usual + ") {\n");
        int block = statements.length();
        if (subroutine == null) {
            rareWork.forEach(this::declare);
        } else {
            subroutine.arguments().stream().filter(rareWork::contains).forEach(this::declare);
            String arguments =
                    subroutine.arguments().stream().map(Emitter::name).collect(Collectors.joining(", "));
            declare(usually.operands().get(2), usually.type(), library.use(subroutine, width) + "(" + arguments + ")");
        }
        statements.append(name(id) + " = " + apply(usually, usually.type()) + ";\n");
        statements
                .replace(block, statements.length(), statements.substring(block).indent(4))
                .append("}\n");
    }

    /** Folds the halves together, since PoCL's own {@code all} tests lane by lane. */
    private String inEveryLane(int condition, int owner) {
        String mask = name(condition);
        for (int lanes = width / 2; lanes > 0; lanes /= 2) {
            String half = name(owner) + "_usual" + lanes;
            statements.append("const " + ClTypes.name(declared[condition], lanes) + " " + half + " = " + mask + ".lo & "
                    + mask + ".hi;\n");
            mask = half;
        }
        return mask;
    }

    private void declare(int id) {
        Node node = nodes.get(id);
        Type type = node.type() == Type.BOOLEAN ? maskType(node) : node.type();
        declare(id, type, expression(node, type));
    }

    private void declare(int id, Type type, String value) {
        declared[id] = type;
        statements.append("const " + ClTypes.name(type, width) + " " + name(id) + " = " + value + ";\n");
    }

    private Type maskType(Node node) {
        return node.operands().isEmpty()
                ? Type.INT
                : ClTypes.integer(declared[node.operands().get(0)]);
    }

    private String expression(Node node, Type type) {
        if (node instanceof Node.Apply apply) {
            return apply(apply, type);
        } else if (node instanceof Node.Constant constant) {
            return vector(type, literal(constant));
        } else if (node instanceof Node.Argument argument) {
            return vector(type, "a" + argument.slot());
        } else if (node instanceof Node.Input input) {
            return "in" + input.column();
        } else if (node instanceof Node.Lookup lookup) {
            return vector(type, gather(lookup));
        }
        return "position";
    }

    private String apply(Node.Apply apply, Type type) {
        List<String> operands = apply.operands().stream()
                .map(operand -> nodes.get(operand).type() == Type.BOOLEAN ? mask(operand, type) : name(operand))
                .toList();
        if (apply.op() == Op.NOT && apply.type() == Type.BOOLEAN) {
            return "!" + operands.get(0);
        }
        if ((apply.op() == Op.LESS || apply.op() == Op.LESS_OR_EQUAL)
                && apply.operands().stream().anyMatch(this::isFloatingZero)) {
            return orderAgainstZero(apply, type);
        }
        return operations.apply(apply.op(), type, declared[apply.operands().get(0)], operands);
    }

    private boolean isFloatingZero(int node) {
        return nodes.get(node) instanceof Node.Constant constant
                && constant.type().isFloating()
                && Arithmetic.real(constant.type(), constant.bits()) == 0;
    }

    /**
     * Compares with zero's neighbour instead: {@code x < 0} is {@code x <= -MIN_VALUE}. NVIDIA's compiler and PoCL's
     * take {@code x < 0 ? x : 0} for a minimum, even as a choice between integer bits, and can return the wrong zero.
     */
    private String orderAgainstZero(Node.Apply comparison, Type mask) {
        boolean strict = comparison.op() == Op.LESS;
        boolean zeroFirst = isFloatingZero(comparison.operands().get(0));
        int other = comparison.operands().get(zeroFirst ? 1 : 0);
        Type type = declared[other];
        // In either type, the least positive number has the bits of 1.
        String neighbour = (strict == zeroFirst ? "" : "-") + vector(type, Literals.of(type, 1));
        return operations.apply(
                strict ? Op.LESS_OR_EQUAL : Op.LESS,
                mask,
                type,
                zeroFirst ? List.of(neighbour, name(other)) : List.of(name(other), neighbour));
    }

    private String literal(Node.Constant constant) {
        if (constant.type() == Type.BOOLEAN) {
            return Long.toString(width == 1 ? constant.bits() : -constant.bits());
        }
        return Literals.of(constant.type(), constant.bits());
    }

    private String gather(Node.Lookup lookup) {
        return IntStream.range(0, width)
                .mapToObj(lane -> width == 1 ? "" : ".s" + Integer.toHexString(lane))
                .map(lane -> table(lookup.table()) + "[" + name(lookup.index()) + lane + "]")
                .collect(Collectors.joining(", "));
    }

    /** Makes a vector from one scalar for each lane, or from one for all. */
    private String vector(Type type, String lanes) {
        return width == 1 ? lanes : "(" + ClTypes.name(type, width) + ")(" + lanes + ")";
    }
}
