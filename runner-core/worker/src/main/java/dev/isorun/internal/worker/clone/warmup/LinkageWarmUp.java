package dev.isorun.internal.worker.clone.warmup;

import static java.lang.invoke.MethodType.methodType;

import dev.isorun.internal.worker.clone.ClassFiles;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Warms the JDK's code generators, which a project's classes need as they first run: for lambdas,
 * string concatenation and annotations. The sample tests leave these cold: they are compiled for
 * Java 8, and a class archive holds their lambdas ready-made.
 */
final class LinkageWarmUp {
  /** Before JDK 18, reflection generates a class for a constructor on its 16th call. */
  private static final int CALLS_TO_INFLATE = 16;

  private static final int MOST_CAPTURED = 3;

  private static final MethodType[] CONCATENATIONS = {
    methodType(String.class, String.class),
    methodType(String.class, int.class),
    methodType(String.class, String.class, String.class),
    methodType(String.class, String.class, int.class),
    methodType(String.class, String.class, String.class, String.class)
  };

  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

  private LinkageWarmUp() {}

  /** The first round makes the method handle forms that clones share; more get it compiled. */
  static void run(long rounds, List<String> annotations) throws Exception {
    try {
      for (long round = 0; round < rounds; round++) {
        linkLambdas();
      }
      linkConcatenations();
    } catch (Exception | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
    for (String name : annotations) {
      if (ClassFiles.exists(name)) {
        generateProxy(Class.forName(name, false, ClassLoader.getSystemClassLoader()));
      }
    }
  }

  private static void linkLambdas() throws Throwable {
    for (int captured = 0; captured <= MOST_CAPTURED; captured++) {
      linkLambda(Runnable.class, "run", "act", methodType(void.class), captured);
    }
    for (int captured = 0; captured <= 1; captured++) {
      linkLambda(Consumer.class, "accept", "act", methodType(void.class, Object.class), captured);
      linkLambda(Supplier.class, "get", "give", methodType(Object.class), captured);
      linkLambda(Function.class, "apply", "give", methodType(Object.class, Object.class), captured);
      linkLambda(
          Predicate.class, "test", "check", methodType(boolean.class, Object.class), captured);
    }
  }

  private static void linkLambda(
      Class<?> type, String method, String body, MethodType signature, int captured)
      throws Throwable {
    Class<?>[] captures = Collections.nCopies(captured, Object.class).toArray(new Class<?>[0]);
    MethodHandle target =
        LOOKUP.findStatic(Bodies.class, body, signature.insertParameterTypes(0, captures));
    LambdaMetafactory.metafactory(
        LOOKUP, method, methodType(type, captures), signature, target, signature);
  }

  private static void linkConcatenations() throws Throwable {
    Class<?> owner;
    try {
      owner = Class.forName("java.lang.invoke.StringConcatFactory");
    } catch (ClassNotFoundException e) {
      // Java 8 concatenates with StringBuilder.
      return;
    }
    Method factory =
        owner.getMethod(
            "makeConcatWithConstants",
            MethodHandles.Lookup.class,
            String.class,
            MethodType.class,
            String.class,
            Object[].class);
    for (MethodType type : CONCATENATIONS) {
      // In a recipe, \1 stands for the next argument.
      String recipe = String.join("\1", Collections.nCopies(type.parameterCount() + 1, " "));
      factory.invoke(null, LOOKUP, "concat", type, recipe, new Object[0]);
    }
  }

  /** An annotation is an instance of a proxy class, which is generated once for its type. */
  private static void generateProxy(Class<?> annotation) {
    InvocationHandler unused = (proxy, method, arguments) -> method;
    for (int i = 0; i < CALLS_TO_INFLATE; i++) {
      Proxy.newProxyInstance(annotation.getClassLoader(), new Class<?>[] {annotation}, unused);
    }
  }

  /** The bodies of the lambdas, which are linked and never called. */
  static final class Bodies {
    private Bodies() {}

    static void act() {}

    static void act(Object a) {}

    static void act(Object a, Object b) {}

    static void act(Object a, Object b, Object c) {}

    static Object give() {
      return "";
    }

    static Object give(Object a) {
      return a;
    }

    static Object give(Object a, Object b) {
      return a;
    }

    static boolean check(Object a) {
      return true;
    }

    static boolean check(Object a, Object b) {
      return true;
    }
  }
}
