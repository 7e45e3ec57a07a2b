package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.clone.ClassFiles;
import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.clone.Internals;
import dev.isorun.internal.worker.touch.RecorderLibrary;
import java.io.IOException;
import java.lang.reflect.Field;
import java.security.SecureRandom;
import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Tells how the random generators of a set-up were seeded. Each clone seeds again those that a
 * fresh JVM would seed anew, while one that was given a constant must keep its sequence.
 *
 * <p>An instance does not show how it was made. So {@code Random} is redefined: its constructor
 * without arguments adds the instance to this collection, and {@code setSeed} and the other
 * constructor remove it. SHA1PRNG asks whether it contains the instance before each draw.
 */
final class UnseededRandoms extends AbstractCollection<Object> {
  /** Holds this collection in a static field, where {@code java.base} can see it. */
  private static final String HOLDER = "java/util/IsorunUnseededRandoms";

  private static final String FIELD = "instances";
  private static final String COLLECTION = "java/util/Collection";
  private static final String FIELD_TYPE = "L" + COLLECTION + ";";

  private static final String SHA1PRNG = "sun.security.provider.SecureRandom";
  private static final long SCRAMBLER = 0x5DEECE66DL;
  private static final int UNUSED_BITS = 16;

  private enum Seed {
    FRESH,
    CONSTANT,
    UNKNOWN
  }

  private final Map<Object, Seed> seeds = new WeakHashMap<>();
  private final Field randomState = Internals.field(Random.class, "seed");
  private final Field sha1State = Internals.field(Class.forName(SHA1PRNG, false, null), "state");
  private volatile boolean stopped;

  private UnseededRandoms() throws ReflectiveOperationException {}

  /** Call at most once in a process. {@code known} are unseeded instances that exist already. */
  static UnseededRandoms track(List<Random> known)
      throws IOException, ReflectiveOperationException {
    UnseededRandoms tracker = new UnseededRandoms();
    known.forEach(generator -> tracker.seeds.put(generator, Seed.FRESH));
    CloneLibrary.defineBootClass(holderClass());
    Class<?> holder = Class.forName(HOLDER.replace('/', '.'), true, null);
    Internals.field(holder, FIELD).set(null, tracker);
    for (Class<?> type : Arrays.asList(Random.class, tracker.sha1State.getDeclaringClass())) {
      CloneLibrary.redefine(type, reporting(type));
    }
    return tracker;
  }

  private static byte[] holderClass() {
    ClassWriter holder = new ClassWriter(0);
    holder.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC, HOLDER, null, "java/lang/Object", null);
    holder.visitField(Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC, FIELD, FIELD_TYPE, null, null);
    return holder.toByteArray();
  }

  private static byte[] reporting(Class<?> type) throws IOException {
    ClassReader original =
        new ClassReader(
            ClassFiles.read(
                Objects.requireNonNull(type.getResource(type.getSimpleName() + ".class"))));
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
            switch (type.getSimpleName() + "." + name + descriptor) {
              case "Random.<init>()V":
                return passingThis(code, "add", false);
              case "Random.<init>(J)V":
              case "Random.setSeed(J)V":
                return passingThis(code, "remove", false);
              case "SecureRandom.engineNextBytes([B)V":
                return passingThis(code, "contains", true);
              default:
                return code;
            }
          }
        },
        0);
    return edited.toByteArray();
  }

  /** Has a method pass {@code this} to a method of the holder's collection, first or last. */
  private static MethodVisitor passingThis(MethodVisitor code, String call, boolean first) {
    return new MethodVisitor(Opcodes.ASM9, code) {
      @Override
      public void visitCode() {
        code.visitCode();
        if (first) {
          pass();
        }
      }

      @Override
      public void visitInsn(int opcode) {
        if (opcode == Opcodes.RETURN && !first) {
          pass();
        }
        code.visitInsn(opcode);
      }

      private void pass() {
        code.visitFieldInsn(Opcodes.GETSTATIC, HOLDER, FIELD, FIELD_TYPE);
        code.visitVarInsn(Opcodes.ALOAD, 0);
        code.visitMethodInsn(
            Opcodes.INVOKEINTERFACE, COLLECTION, call, "(Ljava/lang/Object;)Z", true);
        code.visitInsn(Opcodes.POP);
      }
    };
  }

  /** Ends the tracking, and returns the instances of {@link Random} that are to be seeded again. */
  synchronized List<Random> stop() {
    stopped = true;
    List<Random> found = new ArrayList<>();
    seeds.forEach(
        (generator, seed) -> {
          if (seed == Seed.FRESH && generator instanceof Random) {
            found.add((Random) generator);
          }
        });
    return found;
  }

  /**
   * Names a generator of which it cannot be told whether a fresh JVM would repeat its numbers. Call
   * after a collection of garbage. The text completes "because ...".
   */
  synchronized @Nullable String findDoubtful(Map<String, Class<?>> initialized)
      throws IOException, ReflectiveOperationException {
    String doubt = "it keeps a %s, whose seed may or may not be a constant";
    // H2 seeds its own from the system, in a way that looks like a constant.
    Class<?> h2 = initialized.get("org.h2.util.MathUtils");
    Field ofH2 = h2 == null ? null : Internals.findField(h2, "secureRandom");
    Object fresh = ofH2 == null ? null : ofH2.get(null);
    for (Object generator : CloneLibrary.instancesOf(Random.class)) {
      if (generator != fresh && isDoubtful(generator)) {
        return String.format(doubt, generator.getClass().getName());
      }
    }
    for (Class<?> type : initialized.values()) {
      if (type.getName().matches("java\\.util\\.SplittableRandom|jdk(\\.internal)?\\.random\\.\\w+")
          && CloneLibrary.instancesOf(type).length > 0) {
        return String.format(doubt, type.getName());
      }
    }
    return null;
  }

  private boolean isDoubtful(Object generator) throws ReflectiveOperationException {
    Class<?> type = generator.getClass();
    if (generator instanceof SecureRandom) {
      Object source = Internals.get(generator, "secureRandomSpi");
      return sha1State.getDeclaringClass().isInstance(source)
          && sha1State.get(source) != null
          && !seeds.containsKey(source);
    }
    return type == Random.class
        ? seeds.get(generator) == Seed.UNKNOWN
        : type.getClassLoader() != null;
  }

  @Override
  public boolean add(Object random) {
    return isTracked(random) && note(random, Seed.FRESH);
  }

  @Override
  public boolean remove(Object random) {
    return isTracked(random)
        && note(
            random,
            kindOf(
                ((AtomicLong) RecorderLibrary.swap(random, randomState, null)).get() ^ SCRAMBLER));
  }

  /** One that draws without a state seeds itself. */
  @Override
  public boolean contains(Object sha1) {
    return !stopped
        && Objects.isNull(RecorderLibrary.swap(sha1, sha1State, null))
        && note(sha1, Seed.FRESH);
  }

  /** Subclasses have generators of their own, and may not be fully constructed yet. */
  private boolean isTracked(Object random) {
    return !stopped && random.getClass() == Random.class;
  }

  /** Of a seed only the lower bits are known. One that is neither a time nor small may be drawn. */
  private static Seed kindOf(long seed) {
    if (Math.abs(signed(seed - System.currentTimeMillis())) < TimeUnit.SECONDS.toMillis(10)
        || Math.abs(signed(seed - System.nanoTime())) < TimeUnit.SECONDS.toNanos(1)) {
      return Seed.FRESH;
    }
    return signed(seed) == (int) seed ? Seed.CONSTANT : Seed.UNKNOWN;
  }

  private static long signed(long lowerBits) {
    return lowerBits << UNUSED_BITS >> UNUSED_BITS;
  }

  private synchronized boolean note(Object generator, Seed seed) {
    seeds.put(generator, seed);
    return true;
  }

  @Override
  public Iterator<Object> iterator() {
    return seeds.keySet().iterator();
  }

  @Override
  public int size() {
    return seeds.size();
  }
}
