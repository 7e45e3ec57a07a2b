package dev.isorun.internal.worker;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.worker.clone.ClassFiles;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.lang.reflect.AnnotatedElement;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Finds the {@code @Disabled} tests that can share a JVM, since nothing runs for them but their
 * class's initializer. Jupiter sets up the class, its extensions and an instance before it skips a
 * method.
 */
final class IdleTests {
  /** Those of the engine, the class and the method. */
  private static final int SEGMENTS_OF_PLAIN_METHOD = 3;

  private static final String DISABLED = "org.junit.jupiter.api.Disabled";
  private static final Pattern HARMLESS_ON_METHOD =
      Pattern.compile(
          "java\\.lang\\..*|org\\.junit\\.jupiter\\.(params\\..*|api\\.(?!BeforeAll)\\w+)");

  private final Class<?> type;
  private final boolean staysIdle;
  private @Nullable Boolean inert;

  IdleTests(Class<?> type, ConfigurationParameters parameters) {
    this.type = type;
    this.staysIdle =
        Protocol.WAKE_IDLE_TESTS.stream().noneMatch(name -> parameters.get(name).isPresent());
  }

  /** Takes a test of the class. */
  boolean include(TestDescriptor test) {
    TestSource source = test.getSource().orElse(null);
    if (!staysIdle
        || !(source instanceof MethodSource)
        || !test.getUniqueId().getEngineId().equals(Optional.of(Platform.JUPITER))
        || test.getUniqueId().getSegments().size() != SEGMENTS_OF_PLAIN_METHOD) {
      return false;
    }
    try {
      return namesOn(type).anyMatch(DISABLED::equals)
          || (namesOn(((MethodSource) source).getJavaMethod()).anyMatch(DISABLED::equals)
              && isInert());
    } catch (IOException | RuntimeException | LinkageError e) {
      // JUnit is too old to name the method, or the class cannot be examined.
      return false;
    }
  }

  private boolean isInert() throws IOException {
    if (inert == null) {
      inert = isInert(type);
    }
    return inert;
  }

  private static boolean isInert(@Nullable Class<?> type) throws IOException {
    if (type == null || type == Object.class) {
      return true;
    }
    for (Class<?> supertype : type.getInterfaces()) {
      if (!isInert(supertype)) {
        return false;
      }
    }
    return isInert(type.getSuperclass())
        && Stream.<AnnotatedElement>concat(Stream.of(type), Stream.of(type.getDeclaredFields()))
            .flatMap(IdleTests::namesOn)
            .allMatch(name -> name.startsWith("java.lang."))
        && Stream.of(type.getDeclaredMethods())
            .flatMap(IdleTests::namesOn)
            .allMatch(name -> HARMLESS_ON_METHOD.matcher(name).matches())
        && !hasActiveConstructor(type);
  }

  private static Stream<String> namesOn(AnnotatedElement element) {
    return Stream.of(element.getDeclaredAnnotations()).map(one -> one.annotationType().getName());
  }

  /** One that does more than call its superclass's and give its own fields plain values. */
  private static boolean hasActiveConstructor(Class<?> type) throws IOException {
    ClassReader file =
        new ClassReader(ClassFiles.read(requireNonNull(ClassFiles.find(type.getName()))));
    AtomicBoolean active = new AtomicBoolean();
    MethodVisitor body =
        new MethodVisitor(Opcodes.ASM9) {
          @Override
          public void visitMethodInsn(
              int opcode, String owner, String name, String descriptor, boolean ofInterface) {
            if (!name.equals("<init>") || !owner.equals(file.getSuperName())) {
              active.set(true);
            }
          }

          @Override
          public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            if (opcode != Opcodes.PUTFIELD) {
              active.set(true);
            }
          }
        };
    file.accept(
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            return name.equals("<init>") ? body : null;
          }
        },
        ClassReader.SKIP_DEBUG);
    return active.get();
  }
}
