package dev.isorun.internal.worker.clone;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Puts code at the beginning of a method in a class file. */
public final class Prologues {
  private Prologues() {}

  /**
   * Returns the new file, which is unchanged if it has no such static method.
   *
   * @param method its name and descriptor
   */
  public static byte[] add(byte[] file, String method, Consumer<MethodVisitor> prologue) {
    ClassReader original = new ClassReader(file);
    ClassWriter edited = new ClassWriter(original, ClassWriter.COMPUTE_MAXS);
    original.accept(
        new ClassVisitor(Opcodes.ASM9, edited) {
          @Override
          public MethodVisitor visitMethod(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            MethodVisitor code = super.visitMethod(access, name, descriptor, signature, exceptions);
            boolean isStatic = (access & Opcodes.ACC_STATIC) != 0;
            return isStatic && method.equals(name + descriptor) ? beginning(code, prologue) : code;
          }
        },
        0);
    return edited.toByteArray();
  }

  private static MethodVisitor beginning(MethodVisitor code, Consumer<MethodVisitor> prologue) {
    return new MethodVisitor(Opcodes.ASM9, code) {
      @Override
      public void visitCode() {
        super.visitCode();
        prologue.accept(code);
      }
    };
  }
}
