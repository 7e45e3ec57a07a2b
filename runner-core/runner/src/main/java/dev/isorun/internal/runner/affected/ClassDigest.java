package dev.isorun.internal.runner.affected;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.runner.support.ClassShape;
import dev.isorun.internal.runner.support.Digest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Hashes of the parts of a class that a test can depend on one by one: its shape, which is all but
 * its methods' code, and each method. A part is hashed by writing it as a class file of its own, so
 * that no instruction or attribute can be forgotten.
 *
 * <p>A lambda's body counts as a part of the method that makes it, since javac numbers lambdas
 * through the class.
 */
final class ClassDigest {
  private static final int CLASS_CONSTANT = 7;

  /** {@code lambdas} are the names of those that it makes, in their order. */
  private record Code(String hash, List<String> lambdas) {}

  private final ClassReader reader;
  private final Set<String> lambdas = new HashSet<>();
  private final List<String> methods = new ArrayList<>();
  private final Map<Boolean, Map<String, Code>> codes = new HashMap<>();
  private final Set<String> made = new HashSet<>();
  private final String shape;
  private String source = "";

  /**
   * Throws whatever ASM throws for a file that is damaged, or too new for it.
   *
   * @param isOwn whether a class, named with slashes, is among the project's
   */
  ClassDigest(byte[] bytes, Predicate<String> isOwn) {
    this.reader = new ClassReader(bytes);
    // The verifier may load any class that the code names, even for a method that never runs.
    List<String> foreign =
        namedClasses()
            .filter(name -> !name.startsWith("java/") && !isOwn.test(name))
            .sorted()
            .toList();
    this.shape = new Digest().add(Long.toString(ClassShape.hash(reader, 0))).addAll(foreign).hex();
    readMethods();
    codeOf(false).values().forEach(code -> made.addAll(code.lambdas()));
  }

  private void readMethods() {
    reader.accept(
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public void visitSource(@Nullable String file, @Nullable String debug) {
            source = file + " " + debug;
          }

          @Override
          public @Nullable MethodVisitor visitMethod(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            methods.add(name + descriptor);
            if (ClassShape.isLambda(access, name)) {
              lambdas.add(name + descriptor);
            }
            return null;
          }
        },
        ClassReader.SKIP_CODE);
  }

  private Map<String, Code> codeOf(boolean withLines) {
    return codes.computeIfAbsent(
        withLines,
        unused -> {
          Map<String, Code> found = new HashMap<>();
          reader.accept(
              new ClassVisitor(Opcodes.ASM9) {
                @Override
                public MethodVisitor visitMethod(
                    int access,
                    String name,
                    String descriptor,
                    @Nullable String signature,
                    String @Nullable [] exceptions) {
                  return new CodeHasher(
                      new ClassWriter(0),
                      access,
                      descriptor,
                      code -> found.put(name + descriptor, code));
                }
              },
              ClassReader.SKIP_FRAMES | (withLines ? 0 : ClassReader.SKIP_DEBUG));
          return found;
        });
  }

  private final class CodeHasher extends MethodVisitor {
    private final ClassWriter holder;
    private final Consumer<Code> result;
    private final List<String> ownLambdas = new ArrayList<>();

    CodeHasher(ClassWriter holder, int access, String descriptor, Consumer<Code> result) {
      super(Opcodes.ASM9);
      holder.visit(Opcodes.V17, 0, "Holder", null, "java/lang/Object", null);
      this.mv = holder.visitMethod(access, "method", descriptor, null, null);
      this.holder = holder;
      this.result = result;
    }

    @Override
    public void visitInvokeDynamicInsn(
        String name, String descriptor, Handle bootstrap, Object... arguments) {
      Object[] renamed = arguments.clone();
      for (int i = 0; i < renamed.length; i++) {
        if (renamed[i] instanceof Handle target
            && target.getOwner().equals(reader.getClassName())
            && lambdas.contains(target.getName() + target.getDesc())) {
          ownLambdas.add(target.getName() + target.getDesc());
          renamed[i] =
              new Handle(
                  target.getTag(),
                  target.getOwner(),
                  "lambda",
                  target.getDesc(),
                  target.isInterface());
        }
      }
      super.visitInvokeDynamicInsn(name, descriptor, bootstrap, renamed);
    }

    @Override
    public void visitEnd() {
      result.accept(new Code(new Digest().add(holder.toByteArray()).hex(), ownLambdas));
    }
  }

  /** The methods whose probes are set, as name and descriptor. */
  synchronized List<String> executed(String probes) {
    return IntStream.range(0, methods.size())
        .filter(index -> index >= probes.length() || probes.charAt(index) == '1')
        .mapToObj(methods::get)
        .filter(method -> !made.contains(method))
        .toList();
  }

  /** Of the shape and these methods together. */
  synchronized String hash(List<String> executed, boolean withLines) {
    Digest digest = new Digest().add(shape).add(withLines ? source : "");
    Deque<String> waiting = new ArrayDeque<>(executed);
    for (Set<String> seen = new HashSet<>(); !waiting.isEmpty(); ) {
      String method = waiting.remove();
      Code code = codeOf(withLines).get(method);
      digest.add(code == null ? "none" : code.hash());
      if (code != null && seen.add(method)) {
        waiting.addAll(code.lambdas());
      }
    }
    return digest.hex();
  }

  private Stream<String> namedClasses() {
    char[] buffer = new char[reader.getMaxStringLength()];
    return IntStream.range(1, reader.getItemCount())
        .map(reader::getItem)
        .filter(at -> at > 0 && reader.readByte(at - 1) == CLASS_CONSTANT)
        .mapToObj(
            at -> requireNonNull(reader.readUTF8(at, buffer)).replaceFirst("^\\[+L(.*);$", "$1"))
        .filter(name -> !name.startsWith("["))
        .distinct();
  }
}
