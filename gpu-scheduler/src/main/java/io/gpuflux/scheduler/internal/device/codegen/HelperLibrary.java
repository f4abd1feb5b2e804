package io.gpuflux.scheduler.internal.device.codegen;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Collects the functions that one program's statements call, at whatever widths. It is for one thread. */
public final class HelperLibrary {
    private final BuiltIns builtIns;
    private final Set<Helper> used = new HashSet<>();
    private final StringBuilder definitions = new StringBuilder();

    /**
     * Makes an empty library.
     *
     * @param builtInWidth the one width at which the device's own inexact functions are called
     */
    public HelperLibrary(int builtInWidth) {
        this.builtIns = new BuiltIns(ClTypes.requireWidth(builtInWidth));
    }

    /** Returns what must open the program: pragmas, then the functions used so far, each before its callers. */
    public String source() {
        return ClTemplate.load(HelperLibrary.class, "prelude.cl").fill(Map.of("functions", definitions));
    }

    /** Adds a function and all that it calls, and returns its identifier. */
    String use(Helper helper) {
        if (used.add(helper)) {
            String definition = BuiltIns.defines(helper) ? builtIns.define(helper) : HelperDefinitions.define(helper);
            Helper.namedIn(definition).forEach(this::use);
            definitions.append('\n').append(definition.strip()).append('\n');
        }
        return helper.identifier();
    }
}
