package io.gpuflux.samples.kafka.cluster;

import static java.util.Map.entry;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The client properties that a user cannot set, because counts would no longer be exact. They are ignored with a
 * warning and not refused, since one file of properties often serves many applications.
 */
public final class PinnedSettings {
    /** Kafka Streams hands a property with one of these prefixes to that client, in place of its own choice. */
    private static final Pattern CLIENT_PREFIX =
            Pattern.compile("^(?:(?:main\\.|restore\\.|global\\.)?consumer|producer|admin)\\.");

    private static final String PARTITIONING = "all the partials of a series must reach the same merger";
    private static final String TRANSACTIONS = "counts and offsets must be committed together, and read only then";
    private static final String IDENTITY = "--prefix and --id name the groups and transactions";
    private static final String SKIPPING = "it could skip or change a record";

    /** @param agreeing the values that ask for what is done anyway, and so need no warning */
    private record Pin(String reason, List<String> agreeing) {}

    private static final Map<String, Pin> PINS = Map.ofEntries(
            pin("partitioner.class", PARTITIONING),
            pin("partitioner.ignore.keys", PARTITIONING, "false"),
            pin("processing.guarantee", TRANSACTIONS, "exactly_once_v2"),
            pin("isolation.level", TRANSACTIONS, "read_committed"),
            pin("enable.auto.commit", TRANSACTIONS, "false"),
            pin("enable.idempotence", TRANSACTIONS, "true"),
            pin("acks", TRANSACTIONS, "all", "-1"),
            pin("application.id", IDENTITY),
            pin("group.id", IDENTITY),
            pin("transactional.id", IDENTITY),
            pin("group.protocol", "only the classic protocol lets a process replace one with its id", "classic"),
            pin("auto.offset.reset", "only " + Gaps.FLAG + " lets an offset be reset", "none"),
            pin("deserialization.exception.handler", SKIPPING),
            pin("default.deserialization.exception.handler", SKIPPING),
            pin("processing.exception.handler", SKIPPING),
            pin("production.exception.handler", SKIPPING),
            pin("default.production.exception.handler", SKIPPING),
            pin("errors.dead.letter.queue.topic.name", SKIPPING),
            pin("default.timestamp.extractor", SKIPPING),
            pin("default.client.supplier", SKIPPING),
            pin("processor.wrapper.class", SKIPPING),
            pin("interceptor.classes", SKIPPING, ""));

    private PinnedSettings() {}

    /** Returns a sentence for each of these settings that asks for something that will not be done. */
    public static List<String> warnings(Map<String, String> settings) {
        return settings.entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .<String>mapMulti((setting, warnings) -> {
                    Pin pin = PINS.get(withoutPrefix(setting.getKey()));
                    if (pin != null
                            && !pin.agreeing().contains(setting.getValue().strip())) {
                        warnings.accept(setting.getKey() + " in --config is ignored: " + pin.reason());
                    }
                })
                .toList();
    }

    static Map<String, String> removeFrom(Map<String, String> settings) {
        Map<String, String> free = new HashMap<>(settings);
        free.keySet().removeIf(name -> PINS.containsKey(withoutPrefix(name)));
        return free;
    }

    private static String withoutPrefix(String name) {
        return CLIENT_PREFIX.matcher(name).replaceFirst("");
    }

    private static Map.Entry<String, Pin> pin(String name, String reason, String... agreeing) {
        return entry(name, new Pin(reason, List.of(agreeing)));
    }
}
