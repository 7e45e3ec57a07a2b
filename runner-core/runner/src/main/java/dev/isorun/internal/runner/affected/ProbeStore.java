package dev.isorun.internal.runner.affected;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.support.AtomicFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * A directory with a copy of each of the project's classes in which every method first sets a
 * probe. The recorder's {@code probes.c} has the other side. A class without a copy counts byte for
 * byte.
 */
final class ProbeStore {
  /** In a package that every class loader and module can see. */
  private static final String HOLDER = "java/lang/IsorunProbes";

  private static final String HOLDER_FILE = "holder";

  private ProbeStore() {}

  /** Makes the copies that are missing, by each class's {@link Hashes#ofClass}. */
  static void fill(Path directory, Map<String, Path> classes) throws IOException {
    Files.createDirectories(directory);
    Set<String> present =
        new HashSet<>(List.of(requireNonNullElse(directory.toFile().list(), new String[0])));
    if (!present.remove(HOLDER_FILE)) {
      AtomicFile.write(directory.resolve(HOLDER_FILE), out -> out.write(holderClass()));
    }
    for (Map.Entry<String, Path> one : classes.entrySet()) {
      if (!present.remove(one.getKey())) {
        addCopy(directory, Files.readAllBytes(one.getValue()));
      }
    }
    // Some may belong to the build's other modules.
    if (present.size() > 10_000 + classes.size()) {
      present.forEach(old -> directory.resolve(old).toFile().delete());
    }
  }

  /** Deletes the copies of all other classes. */
  static void keepOnly(Path directory, Set<String> hashes) {
    Stream.of(requireNonNullElse(directory.toFile().list(), new String[0]))
        .filter(name -> !name.equals(HOLDER_FILE) && !hashes.contains(name))
        .forEach(old -> directory.resolve(old).toFile().delete());
  }

  private static void addCopy(Path directory, byte[] original) throws IOException {
    byte[] copy;
    try {
      copy = withProbes(original);
    } catch (RuntimeException damagedOrTooLarge) {
      return;
    }
    AtomicFile.write(directory.resolve(Hashes.ofClass(original)), out -> out.write(copy));
  }

  private static byte[] holderClass() {
    ClassWriter holder = new ClassWriter(0);
    holder.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC, HOLDER, null, "java/lang/Object", null);
    holder.visitField(Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC, "hits", "[Z", null, null);
    return holder.toByteArray();
  }

  /** Where its first probe's number is, how many probes it has, and then the class. */
  static byte[] withProbes(byte[] original) {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    // A constant that the class does not have yet, since each JVM changes it.
    int unused = Integer.MIN_VALUE;
    while (writer.newConst(unused) < reader.getItemCount()) {
      unused++;
    }
    Integer first = unused;
    AtomicInteger probes = new AtomicInteger();
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            MethodVisitor code = super.visitMethod(access, name, descriptor, signature, exceptions);
            return probing(code, first, probes.getAndIncrement());
          }
        },
        0);
    if (probes.get() > Short.MAX_VALUE) {
      throw new IllegalArgumentException("too many methods");
    }
    int constant = writer.newConst(first);
    byte[] probed = writer.toByteArray();
    return ByteBuffer.allocate(2 * Integer.BYTES + probed.length)
        .order(ByteOrder.nativeOrder())
        .putInt(new ClassReader(probed).getItem(constant))
        .putInt(probes.get())
        .put(probed)
        .array();
  }

  private static MethodVisitor probing(MethodVisitor code, Integer first, int probe) {
    return new MethodVisitor(Opcodes.ASM9, code) {
      @Override
      public void visitCode() {
        code.visitCode();
        code.visitFieldInsn(Opcodes.GETSTATIC, HOLDER, "hits", "[Z");
        code.visitLdcInsn(first);
        code.visitIntInsn(Opcodes.SIPUSH, probe);
        code.visitInsn(Opcodes.IADD);
        code.visitInsn(Opcodes.ICONST_1);
        code.visitInsn(Opcodes.BASTORE);
      }

      @Override
      public void visitMaxs(int stack, int locals) {
        code.visitMaxs(Math.max(stack, 3), locals);
      }
    };
  }
}
