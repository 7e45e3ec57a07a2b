package dev.isorun.internal.worker.state;

import java.io.PrintStream;
import java.lang.ref.ReferenceQueue;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.security.CodeSource;
import java.security.Provider;

/** Decides which classes and objects a probe looks into. */
final class Scope {
  /** Test frameworks and code generators change with every test. */
  private static final String[] FRAMEWORKS =
      ("org.junit. junit. org.testng. org.opentest4j. dev.isorun.internal. org.jacoco."
              + " net.bytebuddy. org.objenesis.")
          .split(" ");

  /** The JVM's own machinery, which is not safe to wind back. */
  private static final String[] MACHINERY =
      ("jdk.internal. jdk.jfr. sun.invoke. sun.reflect. sun.misc. sun.launcher. sun.instrument."
              + " sun.nio. sun.util. sun.text. sun.net.www.protocol.j java.lang.invoke."
              + " java.lang.reflect. java.lang.module. java.lang.Module java.lang.Package"
              + " java.util.zip. java.util.jar. java.io.FileDescriptor java.io.ObjectStreamClass"
              + " java.security.ProtectionDomain java.security.AccessControlContext")
          .split(" ");

  /** Their static fields are the JVM's own, or are covered by {@link JvmSettings}. */
  private static final String[] OWN_STATICS =
      "java.lang. java.util.concurrent. java.util.Locale java.util.TimeZone java.io.File"
          .split(" ");

  private static final String[] SHARED_STATICS = {
    "java.lang.management.", "java.lang.ApplicationShutdownHooks"
  };

  private Scope() {}

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getSystemClassLoader().getParent();
  }

  static ProbeProtocol.Origin originOf(Class<?> type) {
    if (isJdk(type)) {
      return ProbeProtocol.Origin.JDK;
    }
    CodeSource source = type.getProtectionDomain().getCodeSource();
    URL location = source == null ? null : source.getLocation();
    return location != null && location.getPath().endsWith("/")
        ? ProbeProtocol.Origin.PROJECT
        : ProbeProtocol.Origin.LIBRARY;
  }

  /** Whether the static fields of a class are state that a test could leave behind. */
  static boolean hasState(Class<?> type) {
    String name = type.getName();
    return !name.contains("$$")
        && !name.contains("/")
        && !name.contains("$MockitoMock")
        && !Proxy.class.isAssignableFrom(type)
        && !isIn(name, FRAMEWORKS)
        && !isIn(name, MACHINERY)
        && (!isIn(name, OWN_STATICS) || isIn(name, SHARED_STATICS));
  }

  /** Whether instances of a class are compared by identity only. */
  static boolean isOpaque(Class<?> type) {
    return type == Class.class
        || ClassLoader.class.isAssignableFrom(type)
        || Thread.class.isAssignableFrom(type)
        || ThreadGroup.class.isAssignableFrom(type)
        || ReferenceQueue.class.isAssignableFrom(type)
        || ClassValue.class.isAssignableFrom(type)
        || PrintStream.class.isAssignableFrom(type)
        || Provider.class.isAssignableFrom(type)
        || isIn(type.getName(), FRAMEWORKS)
        || isIn(type.getName(), MACHINERY);
  }

  private static boolean isIn(String name, String[] prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
