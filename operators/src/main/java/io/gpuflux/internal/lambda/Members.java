package io.gpuflux.internal.lambda;

import java.io.Serializable;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds the classes, fields and methods that instructions name, as the JVM would. */
public final class Members {
    private Members() {}

    static Class<?> load(String internalName, Class<?> from) {
        try {
            return Class.forName(internalName.replace('/', '.'), false, from.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw missing(internalName.replace('/', '.'));
        }
    }

    static Field field(Class<?> owner, String name) {
        return ancestry(owner)
                .flatMap(type -> Arrays.stream(type.getDeclaredFields()))
                .filter(field -> field.getName().equals(name))
                .findFirst()
                .orElseThrow(() -> missing(owner.getName() + "." + name));
    }

    /** Returns the method that a class declares or inherits. */
    static Method method(Class<?> owner, String name, String descriptor) {
        return candidates(owner, name, descriptor).findFirst().orElseThrow(() -> missing(owner.getName() + "." + name));
    }

    static Constructor<?> constructor(Class<?> owner, String descriptor) {
        return Arrays.stream(owner.getDeclaredConstructors())
                .filter(constructor -> descriptor(constructor).equals(descriptor))
                .findFirst()
                .orElseThrow(() -> missing("a constructor of " + owner.getName()));
    }

    /** Whether a class and its superclasses are not the JDK's, but for {@link Object} and {@link Record}. */
    static boolean extendsOnlyUsersClasses(Class<?> type) {
        return !isJdk(type)
                && superclasses(type).allMatch(each -> !isJdk(each) || each == Object.class || each == Record.class);
    }

    /** Returns the fields of a record's components, in their order, or those of another class's instances. */
    static List<Field> components(Class<?> record) {
        if (!record.isRecord()) {
            return superclasses(record)
                    .flatMap(type -> Arrays.stream(type.getDeclaredFields()))
                    .filter(field -> !Modifier.isStatic(field.getModifiers()))
                    .sorted(Comparator.comparing(Field::toString))
                    .toList();
        }
        return Arrays.stream(record.getRecordComponents())
                .map(component -> field(record, component.getName()))
                .toList();
    }

    /** Returns the method that a virtual call runs on an object of exactly this class. */
    static Method override(Method declared, Class<?> receiver) {
        if (Modifier.isPrivate(declared.getModifiers())) {
            return declared;
        }
        List<Method> candidates =
                candidates(receiver, declared.getName(), descriptor(declared)).toList();
        Method chosen = declared;
        // Superclasses first: a package-private method is overridden from another package only by way of an override
        // that made it public or protected.
        for (int i = candidates.size() - 1; i >= 0; i--) {
            chosen = overrides(candidates.get(i), chosen) ? candidates.get(i) : chosen;
        }
        return chosen;
    }

    /** Returns the one abstract method of an object's functional interface. */
    static Method functional(Class<?> type, int parameters) {
        return ancestry(type)
                .filter(ancestor -> ancestor.isInterface() && Serializable.class.isAssignableFrom(ancestor))
                .flatMap(ancestor -> Arrays.stream(ancestor.getMethods()))
                .filter(method ->
                        Modifier.isAbstract(method.getModifiers()) && method.getParameterCount() == parameters)
                .reduce((a, b) -> {
                    if (!a.getName().equals(b.getName()) || !descriptor(a).equals(descriptor(b))) {
                        throw new Refusal(
                                "implements both " + a + " and " + b, "Pass a lambda that calls the one you mean.");
                    }
                    return a;
                })
                .orElseThrow(() -> new Refusal("is not a function of " + parameters + " values", "Pass a lambda."));
    }

    /** Makes a member of a class accessible, or says which package to open. */
    static <T extends AccessibleObject> T open(T member, Class<?> owner) {
        if (member.trySetAccessible()) {
            return member;
        }
        Module self = Members.class.getModule();
        throw new Refusal(
                "needs access to package " + owner.getPackageName() + ", which " + owner.getModule() + " does not open",
                "Add `opens " + owner.getPackageName() + (self.isNamed() ? " to " + self.getName() : "")
                        + ";` to its module-info.java.");
    }

    static boolean isJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }

    /** Whether a class stays loaded for as long as another does, because its loader is the other's or an ancestor. */
    public static boolean outlives(Class<?> type, Class<?> other) {
        return type.getClassLoader() == null
                || Stream.iterate(other.getClassLoader(), Objects::nonNull, ClassLoader::getParent)
                        .anyMatch(type.getClassLoader()::equals);
    }

    static String descriptor(Executable code) {
        return code instanceof Method method
                ? org.objectweb.asm.Type.getMethodDescriptor(method)
                : org.objectweb.asm.Type.getConstructorDescriptor((Constructor<?>) code);
    }

    /** Returns the name that a class file gives a method or a constructor. */
    static String internalName(Executable code) {
        return code instanceof Method ? code.getName() : "<init>";
    }

    static List<String> parameters(String descriptor) {
        return Arrays.stream(org.objectweb.asm.Type.getArgumentTypes(descriptor))
                .map(org.objectweb.asm.Type::getDescriptor)
                .toList();
    }

    static String result(String descriptor) {
        return descriptor.substring(descriptor.indexOf(')') + 1);
    }

    static String name(Executable code) {
        return code.getDeclaringClass().getSimpleName() + "." + internalName(code);
    }

    private static boolean overrides(Method lower, Method upper) {
        return (lower.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0
                && ((upper.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
                        || (upper.getDeclaringClass().isAssignableFrom(lower.getDeclaringClass())
                                && lower.getDeclaringClass()
                                        .getPackageName()
                                        .equals(upper.getDeclaringClass().getPackageName())));
    }

    /** Returns the matching methods of a class and its superclasses, lowest first, and then those of interfaces. */
    private static Stream<Method> candidates(Class<?> owner, String name, String descriptor) {
        Stream<Method> inherited = Stream.of(owner)
                .flatMap(type -> Arrays.stream(type.getMethods()))
                .filter(method -> method.getDeclaringClass().isInterface());
        return Stream.concat(superclasses(owner).flatMap(type -> Arrays.stream(type.getDeclaredMethods())), inherited)
                .filter(method ->
                        method.getName().equals(name) && descriptor(method).equals(descriptor));
    }

    private static Stream<Class<?>> superclasses(Class<?> type) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass);
    }

    private static Stream<Class<?>> ancestry(Class<?> type) {
        return superclasses(type)
                .flatMap(each -> Stream.concat(
                        Stream.of(each), Arrays.stream(each.getInterfaces()).flatMap(Members::ancestry)));
    }

    private static Refusal missing(String name) {
        return new Refusal("uses " + name + ", which cannot be found", "Check the class path.");
    }
}
