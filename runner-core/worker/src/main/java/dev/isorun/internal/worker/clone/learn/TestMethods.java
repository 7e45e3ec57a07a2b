package dev.isorun.internal.worker.clone.learn;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.worker.clone.ClassFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Fills reflection's caches for test classes, all of whose methods JUnit reads to run any one.
 * Thread-safe.
 *
 * <p>To parse an annotation initializes its type and the enums of its values. So that is done only
 * for methods that have no annotations but JUnit's and those of {@code java.lang}.
 */
final class TestMethods {
  private final boolean searches;
  private final Map<Class<?>, Annotated> files = new ConcurrentHashMap<>();

  /** With {@code searches}, it also prepares the {@link LifecycleSearches}. */
  TestMethods(boolean searches) {
    this.searches = searches;
  }

  /** Does nothing for a class that has no tests. */
  void prepare(Class<?> type) {
    try {
      Annotated own = annotatedIn(type);
      if (!own.withJunits.isEmpty()) {
        for (Method method : type.getDeclaredMethods()) {
          if (own.withJunits.contains(method.getName())
              && !own.withOthers.contains(method.getName())) {
            requireNonNull(method.getDeclaredAnnotations());
          }
        }
        requireNonNull(type.getMethods());
      }
      if (searches && hasOnlyJunits(type)) {
        LifecycleSearches.search(type);
      }
    } catch (RuntimeException | LinkageError e) {
      // Such as a version that ASM does not know, or a member whose type is missing.
    }
  }

  /** Whether its methods and those of its supertypes have annotations of JUnit, and no others. */
  private boolean hasOnlyJunits(Class<?> type) {
    List<Annotated> all = hierarchyOf(type).map(this::annotatedIn).collect(Collectors.toList());
    return all.stream().anyMatch(one -> !one.withJunits.isEmpty())
        && all.stream().allMatch(one -> one.withOthers.isEmpty());
  }

  /** Without the JDK's core, whose annotations are harmless. */
  private static Stream<Class<?>> hierarchyOf(@Nullable Class<?> type) {
    return type == null || type.getClassLoader() == null
        ? Stream.empty()
        : Stream.concat(
            Stream.of(type),
            Stream.concat(Stream.of(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .flatMap(TestMethods::hierarchyOf));
  }

  private Annotated annotatedIn(Class<?> type) {
    return files.computeIfAbsent(type, Annotated::read);
  }

  /** By name, which also counts the overloads of a method that has another annotation. */
  private static final class Annotated extends ClassVisitor {
    final Set<String> withJunits = new HashSet<>();
    final Set<String> withOthers = new HashSet<>();

    private Annotated() {
      super(Opcodes.ASM9);
    }

    static Annotated read(Class<?> type) {
      Annotated found = new Annotated();
      try {
        new ClassReader(ClassFiles.read(requireNonNull(ClassFiles.find(type.getName()))))
            .accept(found, ClassReader.SKIP_CODE);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return found;
    }

    @Override
    public MethodVisitor visitMethod(
        int access,
        String name,
        String descriptor,
        @Nullable String signature,
        String @Nullable [] exceptions) {
      return new MethodVisitor(Opcodes.ASM9) {
        @Override
        public @Nullable AnnotationVisitor visitAnnotation(String annotation, boolean visible) {
          if (visible && !annotation.startsWith("Ljava/lang/")) {
            (annotation.startsWith("Lorg/junit/") ? withJunits : withOthers).add(name);
          }
          return null;
        }
      };
    }
  }
}
