package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.clone.ClassFiles;
import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.clone.Internals;
import java.io.IOException;
import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Finds the instances of {@link Random} that a set-up makes without a seed. Each clone seeds those
 * again, while one that was given a seed must keep its sequence.
 *
 * <p>An instance does not show how it was made. So {@code Random} is redefined: its constructor
 * without arguments adds the instance to this collection, and {@code setSeed} removes it.
 */
final class UnseededRandoms extends AbstractCollection<Object> {
  /** Holds this collection in a static field, where {@code java.base} can see it. */
  private static final String HOLDER = "java/util/IsorunUnseededRandoms";

  private static final String FIELD = "instances";
  private static final String COLLECTION = "java/util/Collection";
  private static final String FIELD_TYPE = "L" + COLLECTION + ";";

  private final Set<Object> instances = Collections.newSetFromMap(new WeakHashMap<>());
  private volatile boolean stopped;

  private UnseededRandoms() {}

  /** Call at most once in a process. {@code known} are unseeded instances that exist already. */
  static UnseededRandoms track(List<Random> known)
      throws IOException, ReflectiveOperationException {
    UnseededRandoms tracker = new UnseededRandoms();
    tracker.instances.addAll(known);
    CloneLibrary.defineBootClass(holderClass());
    Class<?> holder = Class.forName(HOLDER.replace('/', '.'), true, null);
    Internals.field(holder, FIELD).set(null, tracker);
    CloneLibrary.redefine(Random.class, reportingRandomClass());
    return tracker;
  }

  private static byte[] holderClass() {
    ClassWriter holder = new ClassWriter(0);
    holder.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC, HOLDER, null, "java/lang/Object", null);
    holder.visitField(Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC, FIELD, FIELD_TYPE, null, null);
    return holder.toByteArray();
  }

  private static byte[] reportingRandomClass() throws IOException {
    ClassReader original =
        new ClassReader(
            ClassFiles.read(Objects.requireNonNull(Random.class.getResource("Random.class"))));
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
            switch (name.concat(descriptor)) {
              case "<init>()V":
                return passingThis(code, "add");
              case "setSeed(J)V":
                return passingThis(code, "remove");
              default:
                return code;
            }
          }
        },
        0);
    return edited.toByteArray();
  }

  /** Has a method pass {@code this} to a method of the holder's collection before it returns. */
  private static MethodVisitor passingThis(MethodVisitor code, String call) {
    return new MethodVisitor(Opcodes.ASM9, code) {
      @Override
      public void visitInsn(int opcode) {
        if (opcode == Opcodes.RETURN) {
          code.visitFieldInsn(Opcodes.GETSTATIC, HOLDER, FIELD, FIELD_TYPE);
          code.visitVarInsn(Opcodes.ALOAD, 0);
          code.visitMethodInsn(
              Opcodes.INVOKEINTERFACE, COLLECTION, call, "(Ljava/lang/Object;)Z", true);
          code.visitInsn(Opcodes.POP);
        }
        code.visitInsn(opcode);
      }
    };
  }

  /** Ends the tracking, and returns the instances that are still in use. */
  synchronized List<Random> stop() {
    stopped = true;
    List<Random> found = new ArrayList<>();
    for (Object instance : instances) {
      found.add((Random) instance);
    }
    return found;
  }

  @Override
  public boolean add(Object random) {
    return change(random, true);
  }

  @Override
  public boolean remove(Object random) {
    return change(random, false);
  }

  /** Subclasses have generators of their own, and may not be fully constructed yet. */
  private boolean change(Object random, boolean add) {
    if (stopped || random.getClass() != Random.class) {
      return false;
    }
    synchronized (this) {
      return add ? instances.add(random) : instances.remove(random);
    }
  }

  @Override
  public Iterator<Object> iterator() {
    return instances.iterator();
  }

  @Override
  public int size() {
    return instances.size();
  }
}
