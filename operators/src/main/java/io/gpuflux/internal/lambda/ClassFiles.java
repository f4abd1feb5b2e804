package io.gpuflux.internal.lambda;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.lang.reflect.Executable;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/** Reads the code of methods from their class files, and caches it. Any thread may call it. */
final class ClassFiles {
    private static final int MAJOR_VERSION_OFFSET = 7;
    private static final Map<Class<?>, SoftReference<Parsed>> PARSED = Collections.synchronizedMap(new WeakHashMap<>());

    private record Parsed(ClassNode node, Map<String, MethodCode> methods) {}

    private ClassFiles() {}

    static MethodCode code(Executable method) {
        Class<?> type = method.getDeclaringClass();
        Parsed parsed = parsed(type);
        String name = Members.internalName(method);
        String descriptor = Members.descriptor(method);
        return parsed.methods()
                .computeIfAbsent(
                        name + descriptor,
                        key -> parsed.node().methods.stream()
                                .filter(node -> node.name.equals(name) && node.desc.equals(descriptor))
                                .map(node -> new MethodCode(node, parsed.node().sourceFile))
                                .findFirst()
                                .orElseThrow(() -> unreadable(type, "is not the one that was loaded")));
    }

    /** Has all class files read again. */
    static void forget() {
        PARSED.clear();
    }

    /** Not {@code computeIfAbsent}: reading runs the class loader's code, which must not run under the map's lock. */
    private static Parsed parsed(Class<?> type) {
        SoftReference<Parsed> reference = PARSED.get(type);
        Parsed parsed = reference == null ? null : reference.get();
        if (parsed == null) {
            parsed = new Parsed(read(type), new ConcurrentHashMap<>());
            PARSED.put(type, new SoftReference<>(parsed));
        }
        return parsed;
    }

    private static ClassNode read(Class<?> type) {
        try (InputStream in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            if (in == null) {
                throw unreadable(type, "is not offered by its class loader");
            }
            byte[] bytes = in.readAllBytes();
            // ASM refuses versions newer than itself, though the instructions are the same.
            bytes[MAJOR_VERSION_OFFSET] = (byte) Opcodes.V17;
            ClassNode node = new ClassNode();
            new ClassReader(bytes).accept(node, ClassReader.SKIP_FRAMES);
            return node;
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException e) {
            throw unreadable(type, "cannot be read (" + e + ")");
        }
    }

    private static Refusal unreadable(Class<?> type, String why) {
        return new Refusal(
                "needs the class file of " + type.getName() + ", which " + why,
                "Put the code in an ordinary compiled class, not a proxy or a generated one.");
    }
}
