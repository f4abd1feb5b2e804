package com.example.plain;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Prints the fields and methods that some jars use and the class path lacks, with the method that uses each. A run would
 * find only those on its own way.
 */
public final class Links {
    private Links() {}

    public static void main(String[] jars) throws IOException {
        Set<String> missing = new TreeSet<>();
        for (String path : jars) {
            try (JarFile jar = new JarFile(Path.of(path).toFile())) {
                for (JarEntry entry : Collections.list(jar.entries())) {
                    if (entry.getName().endsWith(".class")) {
                        check(read(jar.getInputStream(entry)), missing);
                    }
                }
            }
        }
        missing.forEach(System.out::println);
    }

    private static void check(ClassNode type, Set<String> missing) throws IOException {
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode instruction : method.instructions) {
                for (Member member : used(instruction).toList()) {
                    if (member.owner.matches("(reactor|io/(micrometer|opentelemetry|prometheus))/.*")
                            && !exists(member.owner, member)) {
                        missing.add(type.name + "." + method.name + " needs " + member.owner + "." + member.name);
                    }
                }
            }
        }
    }

    private record Member(String owner, String name, String descriptor) {}

    private static Stream<Member> used(AbstractInsnNode instruction) {
        if (instruction instanceof MethodInsnNode call) {
            return Stream.of(new Member(call.owner, call.name, call.desc));
        } else if (instruction instanceof FieldInsnNode field) {
            return Stream.of(new Member(field.owner, field.name, field.desc));
        } else if (instruction instanceof InvokeDynamicInsnNode lambda) {
            return Stream.of(lambda.bsmArgs)
                    .filter(Handle.class::isInstance)
                    .map(Handle.class::cast)
                    .map(target -> new Member(target.getOwner(), target.getName(), target.getDesc()));
        }
        return Stream.empty();
    }

    private static boolean exists(String owner, Member member) throws IOException {
        InputStream file = owner == null ? null : ClassLoader.getSystemResourceAsStream(owner + ".class");
        if (file == null) {
            return false;
        }
        ClassNode type = read(file);
        boolean found = Stream.concat(
                        type.methods.stream().map(method -> method.name + method.desc),
                        type.fields.stream().map(field -> field.name + field.desc))
                .anyMatch((member.name + member.descriptor)::equals);
        for (String parent : type.interfaces) {
            found = found || exists(parent, member);
        }
        return found || exists(type.superName, member);
    }

    private static ClassNode read(InputStream file) throws IOException {
        try (file) {
            ClassNode type = new ClassNode();
            new ClassReader(file).accept(type, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            return type;
        }
    }
}
