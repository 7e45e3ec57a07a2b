package dev.isorun.internal.worker.clone.learn;

import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.LearnedNames;
import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reports the classes that a clone has loaded beyond its template's, and its busy methods. */
public final class UsedCode {
  /** Below this, the first call of a compiled method costs a clone more than it saves. */
  private static final int LEAST_CALLS = 100;

  private static final Pattern OF_JDK =
      Pattern.compile("(javax?|jdk|sun|com\\.sun|org\\.(w3c|xml))\\..*");

  private static @Nullable ClassLoader ownLoader;
  private static Set<Object> ofTemplate = Collections.emptySet();

  private UsedCode() {}

  /**
   * Call in a template, when it will load nothing more.
   *
   * @param own the class loader of its application, or null if that is the class path's
   */
  public static void beginAfterTemplate(@Nullable ClassLoader own) throws IOException {
    ownLoader = own;
    // To hold any other class would keep it from being unloaded, which a test may be waiting for.
    ofTemplate = new HashSet<>(classesByName(own).values());
  }

  /** Or of the JDK. */
  private static boolean isOfClassPath(Class<?> type) {
    ClassLoader application = ClassLoader.getSystemClassLoader();
    ClassLoader loader = type.getClassLoader();
    return (loader == null || loader == application || loader == application.getParent())
        && hasPlainName(type);
  }

  private static boolean isOf(@Nullable ClassLoader own, Class<?> type) {
    return own != null
        && (own == type.getClassLoader() ? hasPlainName(type) : isOf(own.getParent(), type));
  }

  /** Not an array, or a class that was generated for a lambda or a method handle. */
  static boolean hasPlainName(Class<?> type) {
    return !type.isArray() && type.getName().indexOf('/') < 0;
  }

  /**
   * The loaded classes of the JDK, of the class path and, with {@link LearnedNames#OWN}, of an
   * application's own loader.
   */
  static Map<String, Class<?>> classesByName(@Nullable ClassLoader own) throws IOException {
    Map<String, Class<?>> classes = new LinkedHashMap<>();
    for (Object loaded : CloneLibrary.loadedClasses()) {
      Class<?> type = (Class<?>) loaded;
      if (isOfClassPath(type)) {
        classes.put(type.getName(), type);
      } else if (isOf(own, type)) {
        classes.put(LearnedNames.OWN + type.getName(), type);
      }
    }
    return classes;
  }

  /** Writes a {@link CloneProtocol#USED} message, if the setup names a file for it. */
  public static void report(Message setup) {
    String file = setup.find("usedCode");
    if (file == null) {
      return;
    }
    try {
      File draft = new File(file + ".tmp");
      try (OutputStream out = new FileOutputStream(draft)) {
        out.write(describe(setup.flag("usedMethods")).encode());
      }
      draft.renameTo(new File(file));
    } catch (IOException | RuntimeException | Error e) {
      // Whatever the test has left behind, only a hint is lost.
    }
  }

  private static boolean isProxyOfAnnotation(Class<?> type) {
    return isOfClassPath(type)
        && Proxy.isProxyClass(type)
        && type.getInterfaces().length == 1
        && type.getInterfaces()[0].isAnnotation();
  }

  private static Message describe(boolean withMethods) throws IOException {
    Message used = new Message(CloneProtocol.USED);
    for (Map.Entry<String, Class<?>> named : classesByName(ownLoader).entrySet()) {
      String name = named.getKey();
      Class<?> type = named.getValue();
      if (!ofTemplate.contains(type) && isProxyOfAnnotation(type)) {
        used.with("class", LearnedNames.PROXY_OF + type.getInterfaces()[0].getName());
      } else if (!ofTemplate.contains(type)) {
        boolean injected = type.getClassLoader() == null && !OF_JDK.matcher(name).matches();
        used.with(injected ? "injected" : "class", name);
      }
      String methods =
          withMethods && CloneLibrary.isInitialized(type)
              ? CloneLibrary.busyMethods(type, LEAST_CALLS)
              : null;
      if (methods != null) {
        used.withPair("methods", name, methods);
      }
    }
    return used;
  }
}
