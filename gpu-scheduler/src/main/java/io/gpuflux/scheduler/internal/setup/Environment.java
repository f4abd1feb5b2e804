package io.gpuflux.scheduler.internal.setup;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceInfo;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that come from outside the program. A system property wins over an environment variable. */
record Environment(Function<String, @Nullable String> properties, Function<String, @Nullable String> variables) {
    static final Environment SYSTEM = new Environment(System::getProperty, System::getenv);

    private record Setting(String name, String value) {
        @Override
        public String toString() {
            return name + "=" + value;
        }
    }

    Backend backend() {
        return find("gpuflux.backend", "GPUFLUX_BACKEND")
                .map(setting -> Arrays.stream(Backend.values())
                        .filter(backend -> backend.name().equalsIgnoreCase(setting.value()))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(
                                setting + " names no back end; use one of " + Arrays.toString(Backend.values()))))
                .orElse(Backend.AUTO);
    }

    DeviceChoice.Filter devices() {
        return find("gpuflux.device", "GPUFLUX_DEVICE")
                .map(setting -> {
                    List<String> terms = Arrays.stream(setting.value().split(","))
                            .map(term -> term.strip().toLowerCase(Locale.ROOT))
                            .filter(term -> !term.isEmpty())
                            .toList();
                    return new DeviceChoice.Filter(
                            device -> terms.stream().anyMatch(term -> matches(device, term)), setting.toString());
                })
                .orElse(DeviceChoice.Filter.ALL);
    }

    /** A number matches only an id, and a word such as "cpu" only a kind, since many names contain both. */
    private static boolean matches(DeviceInfo device, String term) {
        if (term.chars().allMatch(Character::isDigit)) {
            return term.equals(Integer.toString(device.id()));
        }
        if (Arrays.stream(DeviceInfo.Kind.values()).anyMatch(kind -> kind.name().equalsIgnoreCase(term))) {
            return device.kind().name().equalsIgnoreCase(term);
        }
        return Stream.of(device.name(), device.vendor(), device.driver())
                .anyMatch(text -> text.toLowerCase(Locale.ROOT).contains(term));
    }

    private Optional<Setting> find(String property, String variable) {
        return setting(property, properties.apply(property)).or(() -> setting(variable, variables.apply(variable)));
    }

    private static Optional<Setting> setting(String name, @Nullable String value) {
        return value == null || value.isBlank() ? Optional.empty() : Optional.of(new Setting(name, value.strip()));
    }
}
