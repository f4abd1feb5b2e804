package io.gpuflux.samples.kafka.cluster;

/** The names of one deployment's topics and groups. */
public record Topics(String prefix) {
    public String samples() {
        return prefix + ".samples";
    }

    public String partials() {
        return prefix + ".partials";
    }

    public String totals() {
        return prefix + ".totals";
    }

    public String deadLetters() {
        return prefix + ".dead-letters";
    }

    public String workerGroup() {
        return prefix + ".workers";
    }

    public String mergerGroup() {
        return prefix + ".merger";
    }

    /** Returns a worker's transactional id, which is also its static member id. */
    public String worker(String id) {
        return prefix + ".worker." + id;
    }

    /** Returns a merger's static member id. */
    public String merger(String id) {
        return prefix + ".merger." + id;
    }
}
