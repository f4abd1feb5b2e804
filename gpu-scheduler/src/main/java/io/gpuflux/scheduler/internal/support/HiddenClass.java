package io.gpuflux.scheduler.internal.support;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * A class that is being written, with the one abstract method of an interface or a class. It is loaded as a hidden class,
 * which is unloaded once its instance is unreachable. It is for one thread.
 */
public final class HiddenClass<T> {
    private static final Type HANDLE = Type.getType(MethodHandle.class);

    private final Class<T> contract;
    private final Method method;
    private final String name;
    private final ClassWriter file;
    private final MethodVisitor code;
    private final List<MethodHandle> handles = new ArrayList<>();
    private int slots;

    /** Without frames, the class can be measured but not loaded. */
    public HiddenClass(Class<T> contract, boolean withFrames) {
        this.contract = contract;
        method = Arrays.stream(contract.getDeclaredMethods())
                .filter(declared -> Modifier.isAbstract(declared.getModifiers()))
                .findFirst()
                .orElseThrow();
        name = Type.getInternalName(contract) + "$Generated";
        String parent = Type.getInternalName(contract.isInterface() ? Object.class : contract);
        String[] interfaces = contract.isInterface() ? new String[] {Type.getInternalName(contract)} : null;
        file = new ClassWriter(withFrames ? ClassWriter.COMPUTE_FRAMES : 0);
        file.visit(Opcodes.V17, Opcodes.ACC_FINAL, name, null, parent, interfaces);
        MethodVisitor constructor = file.visitMethod(0, "<init>", "()V", null, null);
        constructor.visitVarInsn(Opcodes.ALOAD, 0);
        constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, parent, "<init>", "()V", false);
        end(constructor);
        String descriptor = Type.getMethodDescriptor(method);
        code = file.visitMethod(Opcodes.ACC_PUBLIC, method.getName(), descriptor, null, null);
        slots = Type.getArgumentsAndReturnSizes(descriptor) >> 2;
    }

    public Method method() {
        return method;
    }

    /** Returns what takes the method's instructions, but for its last, which returns nothing. */
    public MethodVisitor code() {
        return code;
    }

    /** Returns the slot of a new local variable. */
    public int newLocal(Type type) {
        slots += type.getSize();
        return slots - type.getSize();
    }

    /** Returns the slots that the parameters and the local variables take so far. */
    public int slots() {
        return slots;
    }

    /** Pushes a constant method handle, which the JIT sees through. That way the class can reach private members. */
    public void push(MethodHandle handle) {
        code.visitFieldInsn(Opcodes.GETSTATIC, name, "handle" + handles.size(), HANDLE.getDescriptor());
        handles.add(handle);
    }

    /** Ends the method, and returns an instance of the class. The lookup must be of the contract's package. */
    public T define(MethodHandles.Lookup lookup) {
        end(code);
        if (!handles.isEmpty()) {
            writeHandles();
        }
        try {
            MethodHandles.Lookup hidden =
                    lookup.defineHiddenClassWithClassData(file.toByteArray(), List.copyOf(handles), true);
            return contract.cast(hidden.findConstructor(hidden.lookupClass(), MethodType.methodType(void.class))
                    .invoke());
        } catch (VirtualMachineError full) {
            throw full;
        } catch (Throwable e) {
            throw new IllegalStateException("Could not load a generated " + contract.getSimpleName(), e);
        }
    }

    /** The handles are static fields and not dynamic constants: Java 17 compiles no method with an unresolved one. */
    private void writeHandles() {
        Handle classDataAt = new Handle(
                Opcodes.H_INVOKESTATIC,
                Type.getInternalName(MethodHandles.class),
                "classDataAt",
                MethodType.methodType(Object.class, MethodHandles.Lookup.class, String.class, Class.class, int.class)
                        .toMethodDescriptorString(),
                false);
        MethodVisitor statics = file.visitMethod(Opcodes.ACC_STATIC, "<clinit>", "()V", null, null);
        for (int i = 0; i < handles.size(); i++) {
            file.visitField(Opcodes.ACC_STATIC | Opcodes.ACC_FINAL, "handle" + i, HANDLE.getDescriptor(), null, null);
            statics.visitLdcInsn(new ConstantDynamic("_", HANDLE.getDescriptor(), classDataAt, i));
            statics.visitFieldInsn(Opcodes.PUTSTATIC, name, "handle" + i, HANDLE.getDescriptor());
        }
        end(statics);
    }

    private static void end(MethodVisitor method) {
        method.visitInsn(Opcodes.RETURN);
        method.visitMaxs(0, 0);
    }
}
