package dev.isorun.internal.runner.support;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A class file without its methods' code, which is what reflection and a compiler can see. */
public final class ClassShape extends ClassVisitor {
  private final String className;
  private final int leftOut;

  private ClassShape(ClassWriter writer, String className, int leftOut) {
    super(Opcodes.ASM9, writer);
    this.className = className;
    this.leftOut = leftOut;
  }

  /**
   * Throws whatever ASM throws for a file that is damaged, or too new for it.
   *
   * @param leftOut the access flags of the methods that do not count. Lambdas never do
   */
  public static long hash(ClassReader reader, int leftOut) {
    ClassWriter writer = new ClassWriter(0);
    reader.accept(new ClassShape(writer, reader.getClassName(), leftOut), ClassReader.SKIP_CODE);
    return new Digest().add(writer.toByteArray()).value();
  }

  public static boolean isLambda(int access, String methodName) {
    return (access & Opcodes.ACC_SYNTHETIC) != 0 && methodName.startsWith("lambda$");
  }

  @Override
  public void visitSource(@Nullable String file, @Nullable String debug) {}

  @Override
  public void visitInnerClass(
      String name, @Nullable String outer, @Nullable String simpleName, int access) {
    // The others are those that its code happens to mention.
    if (name.equals(className) || className.equals(outer)) {
      super.visitInnerClass(name, outer, simpleName, access);
    }
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    return (access & leftOut) != 0 || isLambda(access, name)
        ? null
        : super.visitMethod(access, name, descriptor, signature, exceptions);
  }
}
