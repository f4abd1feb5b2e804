package io.gpuflux.api;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.GpuScheduler;
import java.lang.module.ModuleDescriptor.Exports;
import java.lang.module.ModuleFinder;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The compiled classes of the two library modules. */
final class Library {
    private static final List<Path> MODULES = List.of(home(GpuOperators.class), home(GpuScheduler.class));

    static final JavaClasses CLASSES = new ClassFileImporter()
            .importUrls(Stream.of(GpuOperators.class, GpuScheduler.class)
                    .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                    .toList());

    /** The packages that the module descriptors export to everyone. */
    static final Set<String> EXPORTED = ModuleFinder.of(MODULES.toArray(Path[]::new)).findAll().stream()
            .flatMap(module -> module.descriptor().exports().stream())
            .filter(exports -> !exports.isQualified())
            .map(Exports::source)
            .collect(Collectors.toSet());

    private Library() {}

    /** Returns a line for each type, supertype and member that a user can reach, each led by its type's name. */
    static List<String> signatures() {
        return CLASSES.stream()
                .filter(type -> EXPORTED.contains(type.getPackageName()))
                .map(JavaClass::reflect)
                .filter(Library::isReachable)
                .flatMap(type -> signatures(type).map(line -> shortened(type.getName() + ": " + line)))
                .sorted()
                .toList();
    }

    private static Stream<String> signatures(Class<?> type) {
        Stream<String> supertypes = Stream.concat(
                        Stream.ofNullable(type.getGenericSuperclass()), Arrays.stream(type.getGenericInterfaces()))
                .filter(supertype -> supertype != Object.class)
                .map(Type::getTypeName)
                .map(name -> "is a " + name);
        Stream<String> members = Stream.<Member[]>of(
                        type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
                .flatMap(Arrays::stream)
                .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
                .map(member -> member instanceof Field field
                        ? field.toGenericString()
                        : ((Executable) member).toGenericString())
                .map(line -> line.replace(type.getName() + ".", ""));
        // Newer JDKs put "sealed" in the text themselves.
        String declaration =
                (type.isSealed() ? "sealed " : "") + type.toGenericString().replace(" sealed ", " ");
        return Stream.concat(Stream.of(declaration), Stream.concat(supertypes, members));
    }

    private static String shortened(String line) {
        return line.replaceAll("public |java\\.lang\\.(?=[A-Z])", "");
    }

    private static boolean isReachable(Class<?> type) {
        return type == null || (isVisible(type.getModifiers()) && isReachable(type.getEnclosingClass()));
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    private static Path home(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }
}
