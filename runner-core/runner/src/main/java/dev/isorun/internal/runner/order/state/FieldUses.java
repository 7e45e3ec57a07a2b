package dev.isorun.internal.runner.order.state;

import dev.isorun.internal.fork.code.ClassIndex;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** The names of the fields that a method uses, itself or through the methods that it calls. */
final class FieldUses extends MethodVisitor {
  private static final int MOST_METHODS = 50;

  private final Set<String> fields = new HashSet<>();
  private final List<String> methods = new ArrayList<>();

  private FieldUses() {
    super(Opcodes.ASM9);
  }

  /** {@code method} is given as {@code class#name}. */
  static Set<String> of(String method, ClassIndex classes) {
    FieldUses uses = new FieldUses();
    uses.methods.add(method);
    for (int i = 0; i < Math.min(uses.methods.size(), MOST_METHODS); i++) {
      String[] parts = uses.methods.get(i).split("#", 2);
      classes.visit(parts[0], uses.inMethods(parts[1]));
    }
    return uses.fields;
  }

  private ClassVisitor inMethods(String wanted) {
    return new ClassVisitor(Opcodes.ASM9) {
      @Override
      public @Nullable MethodVisitor visitMethod(
          int access,
          String name,
          String descriptor,
          @Nullable String signature,
          String @Nullable [] exceptions) {
        return name.equals(wanted) ? FieldUses.this : null;
      }
    };
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    fields.add(name);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    String method = owner.replace('/', '.') + "#" + name;
    if (!methods.contains(method)) {
      methods.add(method);
    }
  }
}
