package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Splits a predicated computation into loops that run as vectors, with scalar ones between them for what cannot. It is
 * greedy list scheduling: a loop starts at the first node that is left, and takes the ready nodes of its kind that
 * share a value with it.
 */
final class VectorFission {
    /** The nodes that can share a loop. */
    private enum Kind {
        // C2 wants one type in a loop. The Vector API wants one size, for which the integer stands.
        INT,
        LONG,
        FLOAT,
        DOUBLE,
        SCALAR,
        BIT_COPY,
        /** A call or a rare arm. */
        ALONE
    }

    /** C2 unrolls, and so vectorises, only a loop of at most 60 of its own nodes. An array takes several. */
    private static final int AUTO_SIZE = 38;

    private static final int ARRAY_SIZE = 5;

    /** C2 must inline all of the Vector API, or it allocates each vector, and it gives up on a large method. */
    private static final int VECTOR_API_SIZE = 80;

    private static final int SCALAR_SIZE = 48;

    /** A loop waits for items to come from memory, and computes at no cost meanwhile. So one should read all of each. */
    private static final int ITEM_LOOP_SIZE = 128;

    /** What it costs to pass a value from a scalar loop to a vector loop or back, in scalar operations. */
    private static final int HAND_OVER = 3;

    private final Dataflow flow;
    private final List<Element> columns;
    private final boolean vectorApi;
    private final Kind[] kinds;
    private final Set<Integer> left;

    private VectorFission(Dataflow flow, List<Element> columns, boolean vectorApi) {
        this.flow = flow;
        this.columns = columns;
        this.vectorApi = vectorApi;
        this.kinds = new Kind[flow.nodes.size()];
        this.left = new LinkedHashSet<>(flow.inOrderOfNeed());
    }

    static List<Group> of(Dataflow flow, List<Element> columns, boolean vectorApi) {
        return new VectorFission(flow, columns, vectorApi).split();
    }

    private List<Group> split() {
        left.forEach(id -> kinds[id] = kind(id));
        keepReadingScalar();
        keepSmallRegionsScalar();
        List<Group> groups = new ArrayList<>();
        while (!left.isEmpty()) {
            int first = left.iterator().next();
            List<Integer> members =
                    kinds[first] == Kind.ALONE || kinds[first] == Kind.BIT_COPY ? List.of(first) : grow(first);
            members.forEach(left::remove);
            groups.add(new Group(members.stream().sorted().toList(), loopKind(kinds[first])));
        }
        return groups;
    }

    private Kind kind(int id) {
        if (!(flow.nodes.get(id) instanceof Node.Apply apply)) {
            return Kind.SCALAR;
        } else if (flow.isMended(id) || apply.op().isTranscendental()) {
            return Kind.ALONE;
        } else if (!hasInstruction(apply) || apply.operands().stream().anyMatch(this::isReadByRow)) {
            return Kind.SCALAR;
        } else if (vectorApi) {
            // A cast joins the loop of its wider side, in which the other has vectors of half the size.
            Type from = flow.nodes.get(apply.operands().get(0)).type();
            return Math.max(Element.of(from).bytes(), Element.of(apply.type()).bytes()) == Long.BYTES
                    ? Kind.LONG
                    : Kind.INT;
        } else if (apply.op() == Op.REINTERPRET) {
            return flow.isFlag(id) || Element.of(apply.type()).bytes() == Long.BYTES ? Kind.SCALAR : Kind.BIT_COPY;
        }
        return Kind.valueOf(apply.type().name());
    }

    /** Goes by what Java 17 compiles to vector instructions with AVX2. */
    private boolean hasInstruction(Node.Apply apply) {
        return switch (apply.op()) {
            case DIVIDE -> apply.type().isFloating();
            case ABS, MIN, MAX -> vectorApi || apply.type() != Type.LONG;
            case SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED ->
                flow.isUniform(apply.operands().get(1));
            case FLOOR, CEIL, RINT -> !vectorApi && apply.type() == Type.DOUBLE;
            // Java 17 has no vector instruction for a cast from floating point to an integer.
            case CAST ->
                vectorApi
                        && (apply.type().isFloating()
                                || !flow.nodes
                                        .get(apply.operands().get(0))
                                        .type()
                                        .isFloating());
            default -> VectorLoopWriter.writes(apply.op());
        };
    }

    /** Whether a node is an input that vectors cannot load: a narrow column, or a number in an item. */
    private boolean isReadByRow(int id) {
        return flow.isOfItem(id)
                || (flow.nodes.get(id) instanceof Node.Input input
                        && columns.get(input.column()) != Element.of(input.type()));
    }

    /** All the work up to the last read of an item goes with the reading, so that few values are handed over. */
    private void keepReadingScalar() {
        int lastRead = left.stream()
                .filter(id -> flow.operands(id).stream().anyMatch(flow::isOfItem))
                .reduce(Node.NONE, Math::max);
        left.stream().filter(id -> id <= lastRead && kinds[id] != Kind.ALONE).forEach(id -> kinds[id] = Kind.SCALAR);
    }

    /** A few operations between scalar ones cost less there than their values' way to a vector loop and back. */
    private void keepSmallRegionsScalar() {
        Set<Integer> seen = new HashSet<>();
        for (int id : left) {
            if (isVector(kinds[id]) && seen.add(id)) {
                List<Integer> region = new ArrayList<>(List.of(id));
                Set<Integer> handedOver = new HashSet<>();
                for (int next = 0; next < region.size(); next++) {
                    int member = region.get(next);
                    for (int neighbour : neighbours(member)) {
                        if (kinds[neighbour] == kinds[id] && seen.add(neighbour)) {
                            region.add(neighbour);
                        } else if (kinds[neighbour] == Kind.SCALAR) {
                            // Of two neighbours, the earlier one is the value.
                            handedOver.add(Math.min(member, neighbour));
                        }
                    }
                }
                if (region.size() <= HAND_OVER * handedOver.size()) {
                    region.forEach(member -> kinds[member] = Kind.SCALAR);
                }
            }
        }
    }

    private List<Integer> neighbours(int id) {
        List<Integer> neighbours = new ArrayList<>(flow.operands(id));
        neighbours.addAll(flow.users(id));
        return neighbours;
    }

    /** Returns the nodes of the loop that starts at one. If it gets too large, it ends where fewest values cross. */
    private List<Integer> grow(int first) {
        int scalarSize = flow.computation.source() == Computation.Source.ITEMS ? ITEM_LOOP_SIZE : SCALAR_SIZE;
        int limit = kinds[first] == Kind.SCALAR ? scalarSize : vectorApi ? VECTOR_API_SIZE : AUTO_SIZE;
        Set<Integer> members = new LinkedHashSet<>();
        List<Integer> best = List.of(first);
        double bestTraffic = Double.MAX_VALUE;
        boolean inTurn = true;
        for (int id : left) {
            if (kinds[id] != kinds[first] || !isReady(id, members) || !(inTurn || continues(id, members))) {
                inTurn = false;
                continue;
            }
            members.add(id);
            int loads = loads(members).size();
            int stores = stores(members);
            if (members.size() + ARRAY_SIZE * (loads + stores) > limit) {
                break;
            }
            // A store costs about two loads, and so does the loop itself.
            double traffic = (2.0 + loads + 2 * stores) / members.size();
            if (traffic <= bestTraffic) {
                bestTraffic = traffic;
                best = List.copyOf(members);
            }
        }
        return best;
    }

    private boolean isReady(int id, Set<Integer> members) {
        for (int operand : flow.operands(id)) {
            if (left.contains(operand) && !members.contains(operand)) {
                return false;
            }
        }
        return true;
    }

    /** Whether a node reads a value that the loop has at hand. Only such a node is taken ahead of its turn. */
    private boolean continues(int id, Set<Integer> members) {
        for (int operand : flow.operands(id)) {
            if (members.contains(operand)
                    || flow.isOfItem(operand)
                    || (!flow.isUniform(operand) && !Collections.disjoint(flow.users(operand), members))) {
                return true;
            }
        }
        return false;
    }

    private Set<Integer> loads(Set<Integer> members) {
        Set<Integer> loads = new HashSet<>();
        for (int member : members) {
            for (int operand : flow.operands(member)) {
                if (!members.contains(operand) && !flow.isUniform(operand) && !flow.isOfItem(operand)) {
                    loads.add(operand);
                }
            }
        }
        return loads;
    }

    private int stores(Set<Integer> members) {
        int stores = 0;
        for (int member : members) {
            stores += flow.isResult(member)
                            || flow.isCounted(member)
                            || flow.isFlag(member)
                            || !members.containsAll(flow.users(member))
                    ? 1
                    : 0;
        }
        return stores;
    }

    private static boolean isVector(Kind kind) {
        return kind.compareTo(Kind.SCALAR) < 0;
    }

    private LoopCode.Kind loopKind(Kind kind) {
        if (isVector(kind)) {
            return vectorApi ? LoopCode.Kind.VECTOR_API : LoopCode.Kind.AUTO_VECTORISED;
        }
        return kind == Kind.BIT_COPY ? LoopCode.Kind.BIT_COPY : LoopCode.Kind.SCALAR;
    }
}
