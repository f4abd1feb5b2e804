package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Collects the functions that one program's statements call, at whatever widths. It is for one thread. */
public final class HelperLibrary {
    private final Set<Helper> used = new HashSet<>();
    private final Map<Routine, String> subroutines = new HashMap<>();
    private final StringBuilder definitions = new StringBuilder();

    private record Routine(List<Node> code, int width) {}

    /** Returns what must open the program: pragmas, then the functions used so far, each before its callers. */
    public String source() {
        return ClTemplate.load(HelperLibrary.class, "prelude.cl").fill(Map.of("functions", definitions));
    }

    /** Adds a function and all that it calls, and returns its identifier. */
    String use(Helper helper) {
        if (used.add(helper)) {
            String definition = HelperDefinitions.define(helper);
            Helper.namedIn(definition).forEach(this::use);
            definitions.append('\n').append(definition.strip()).append('\n');
        }
        return helper.identifier();
    }

    /** Adds a subroutine and all that it calls, and returns its identifier. */
    String use(Subroutine subroutine, int width) {
        Routine routine = new Routine(subroutine.code(), width);
        String identifier = subroutines.get(routine);
        if (identifier == null) {
            List<Node> code = subroutine.code();
            Emitter emitted = Emitter.emit(code, width, this);
            identifier = "rare" + subroutines.size();
            subroutines.put(routine, identifier);
            String parameters = code.stream()
                    .flatMap(node -> node instanceof Node.Input input
                            ? Stream.of(ClTypes.name(input.type(), width) + " in" + input.column())
                            : Stream.empty())
                    .collect(Collectors.joining(", "));
            definitions.append(ClTemplate.load(HelperLibrary.class, "subroutine.cl")
                    .fill(Map.of(
                            "T", ClTypes.name(code.get(code.size() - 1).type(), width),
                            "identifier", identifier,
                            "parameters", parameters,
                            "statements", emitted.statements(),
                            "result", emitted.value(code.size() - 1))));
        }
        return identifier;
    }
}
