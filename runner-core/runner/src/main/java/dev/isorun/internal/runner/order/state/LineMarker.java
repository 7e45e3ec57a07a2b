package dev.isorun.internal.runner.order.state;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.code.ClassIndex;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.worker.state.LineWatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Rewrites a class to call {@link LineWatch} around each call and store, with the line. */
final class LineMarker extends ClassVisitor {
  private final List<String> nested = new ArrayList<>();
  private final String internalName;
  private String source = "Unknown Source";

  private LineMarker(ClassVisitor next, String className) {
    super(Opcodes.ASM9, next);
    this.internalName = className.replace('.', '/');
  }

  /** Writes the classes of these tests, their superclasses and nested classes, each by name. */
  static void writeMarked(List<Target> tests, ClassIndex classes, Path directory) {
    Deque<String> waiting = new ArrayDeque<>();
    for (Target test : tests) {
      waiting.addAll(classes.hierarchy(test.scanClass()));
      waiting.addAll(
          classes.hierarchy(requireNonNullElse(test.test().className(), test.scanClass())));
    }
    Set<String> done = new HashSet<>();
    while (!waiting.isEmpty()) {
      String name = waiting.remove();
      byte[] bytes = done.add(name) ? classes.bytes(name) : null;
      if (bytes != null) {
        try {
          ClassWriter writer = new ClassWriter(0);
          LineMarker marker = new LineMarker(writer, name);
          new ClassReader(bytes).accept(marker, 0);
          waiting.addAll(marker.nested);
          Files.write(directory.resolve(name), writer.toByteArray());
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
          // The class is newer than ASM, or a method has become too long. It then gives no line.
        } catch (IOException e) {
          throw IoErrors.cannot("write in " + directory, e);
        }
      }
    }
  }

  @Override
  public void visitSource(@Nullable String file, @Nullable String debug) {
    source = requireNonNullElse(file, source);
    super.visitSource(file, debug);
  }

  @Override
  public void visitInnerClass(
      String name, @Nullable String outerName, @Nullable String innerName, int access) {
    if (name.startsWith(internalName + "$")) {
      nested.add(name.replace('/', '.'));
    }
    super.visitInnerClass(name, outerName, innerName, access);
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    // An accessor that javac generated has the line of its class, and its caller the real one.
    return name.startsWith("access$") ? next : new Marking(next, name);
  }

  /** The calls leave the stack as it was, so the method's stack map frames stay valid. */
  private final class Marking extends MethodVisitor {
    private final String method;
    private String line = "";

    Marking(MethodVisitor next, String method) {
      super(Opcodes.ASM9, next);
      this.method = method;
    }

    @Override
    public void visitLineNumber(int number, Label start) {
      line = ":" + number;
      super.visitLineNumber(number, start);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      marked(() -> super.visitMethodInsn(opcode, owner, name, descriptor, isInterface));
    }

    /** Reading a static field can run a class's initializer, so reads count too. */
    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      if (opcode == Opcodes.GETFIELD) {
        super.visitFieldInsn(opcode, owner, name, descriptor);
      } else {
        marked(() -> super.visitFieldInsn(opcode, owner, name, descriptor));
      }
    }

    /** So can {@code new}. Frames refer to its position, so nothing may go in front of it. */
    @Override
    public void visitTypeInsn(int opcode, String type) {
      super.visitTypeInsn(opcode, type);
      if (opcode == Opcodes.NEW) {
        call("after");
      }
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE) {
        marked(() -> super.visitInsn(opcode));
      } else {
        super.visitInsn(opcode);
      }
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      super.visitMaxs(maxStack + 1, maxLocals);
    }

    private void marked(Runnable instruction) {
      call("before");
      instruction.run();
      call("after");
    }

    private void call(String hook) {
      super.visitLdcInsn(
          "%s.%s(%s%s)".formatted(internalName.replace('/', '.'), method, source, line));
      super.visitMethodInsn(
          Opcodes.INVOKESTATIC,
          Type.getInternalName(LineWatch.class),
          hook,
          "(Ljava/lang/String;)V",
          false);
    }
  }
}
