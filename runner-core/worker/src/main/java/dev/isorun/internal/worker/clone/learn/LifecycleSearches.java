package dev.isorun.internal.worker.clone.learn;

import dev.isorun.internal.worker.clone.ClassFiles;
import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.clone.Internals;
import dev.isorun.internal.worker.clone.Prologues;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.net.URL;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Has Jupiter search test classes for their set-up and tear-down methods ahead. To run one test it
 * goes up to six times through the annotations of all the class's methods, which in a large class
 * takes longer than the test.
 *
 * <p>The answers are JUnit's own, and follow from the loaded classes alone. Its search is made to
 * look here first. Each answer is given once, so no two callers get the same {@link Method}.
 */
public final class LifecycleSearches {
  private static final String SEARCHER = "org.junit.platform.commons.util.AnnotationUtils";
  private static final String SEARCH =
      "findAnnotatedMethods(Ljava/lang/Class;Ljava/lang/Class;"
          + "Lorg/junit/platform/commons/util/ReflectionUtils$HierarchyTraversalMode;)Ljava/util/List;";
  private static final String OF_CLASS_TEMPLATES =
      "extension.ClassTemplateInvocationLifecycleMethod";
  private static final String CALLER = "org.junit.jupiter.engine.descriptor.LifecycleMethodUtils";

  private static final Map<List<Object>, List<Method>> ANSWERS = new ConcurrentHashMap<>();
  private static boolean consulted;

  private LifecycleSearches() {}

  /**
   * Makes JUnit look here, and returns whether it does. It does not in a template where Jupiter has
   * not run, or where an agent has changed that class.
   */
  static boolean connect() throws IOException {
    Map<String, Class<?>> initialized = Internals.initializedClasses();
    Class<?> searcher = initialized.get(SEARCHER);
    URL file = ClassFiles.find(SEARCHER);
    if (!consulted
        && searcher != null
        && file != null
        && initialized.containsKey(CALLER)
        && seesThisClass(searcher)) {
      try {
        CloneLibrary.redefine(
            searcher,
            Prologues.add(ClassFiles.read(file), SEARCH, LifecycleSearches::returnAnswer));
        consulted = true;
      } catch (IOException | IllegalArgumentException e) {
        // JaCoCo has added a method, or ASM does not know the file's version.
      }
    }
    return consulted;
  }

  /** A named module cannot use the class path's classes. */
  private static boolean seesThisClass(Class<?> searcher) {
    try {
      Method module = Class.class.getMethod("getModule");
      return module.invoke(searcher) == module.invoke(LifecycleSearches.class);
    } catch (ReflectiveOperationException onJava8) {
      return searcher.getClassLoader() == LifecycleSearches.class.getClassLoader();
    }
  }

  /** Call only if all methods of the class and its supertypes have harmless annotations. */
  static void search(Class<?> type) {
    search(type, HierarchyTraversalMode.TOP_DOWN, "BeforeAll", "BeforeEach", OF_CLASS_TEMPLATES);
    search(type, HierarchyTraversalMode.BOTTOM_UP, "AfterAll", "AfterEach", OF_CLASS_TEMPLATES);
  }

  private static void search(Class<?> type, HierarchyTraversalMode order, String... annotations) {
    for (String name : annotations) {
      try {
        Class<? extends Annotation> annotation =
            Class.forName("org.junit.jupiter.api." + name, false, type.getClassLoader())
                .asSubclass(Annotation.class);
        ANSWERS.put(
            Arrays.asList(type, annotation, order.name()),
            AnnotationSupport.findAnnotatedMethods(type, annotation, order));
      } catch (ClassNotFoundException e) {
        // It came with a later release.
      }
    }
  }

  /** Called by JUnit, before it has checked the arguments. Null has it search. */
  public static @Nullable List<Method> take(
      @Nullable Class<?> type, @Nullable Class<?> annotation, @Nullable Object order) {
    return ANSWERS.remove(Arrays.asList(type, annotation, String.valueOf(order)));
  }

  private static void returnAnswer(MethodVisitor code) {
    for (int argument = 0; argument < 3; argument++) {
      code.visitVarInsn(Opcodes.ALOAD, argument);
    }
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC,
        LifecycleSearches.class.getName().replace('.', '/'),
        "take",
        "(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Object;)Ljava/util/List;",
        false);
    Label unknown = new Label();
    code.visitInsn(Opcodes.DUP);
    code.visitJumpInsn(Opcodes.IFNULL, unknown);
    code.visitInsn(Opcodes.ARETURN);
    code.visitLabel(unknown);
    code.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {"java/util/List"});
    code.visitInsn(Opcodes.POP);
  }
}
