package io.gpuflux.testing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;

/** What a class writes to its log. */
public final class Logged {
    private Logged() {}

    /** Runs an action, and returns the warnings that the class logged meanwhile, which are not printed. */
    public static List<String> warnings(Class<?> source, Runnable action) {
        List<String> lines = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger(source.getName());
        logger.setFilter(line -> !(line.getLevel() == Level.WARNING && lines.add(line.getMessage())));
        try {
            action.run();
        } finally {
            logger.setFilter(null);
        }
        return lines;
    }
}
