package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.clone.Internals;
import java.io.File;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds native code that a set-up has used. Its locks know their threads by ids that change in a
 * clone, and its generators and mappings cannot be seen into.
 */
final class NativeState {
  /** Netty's transport has only descriptors, which are copied. */
  private static final String HARMLESS = "netty_transport_native_epoll";

  private NativeState() {}

  /** The text completes "because ...". Null if it has used only the JDK's own. */
  static @Nullable String find(Map<String, Class<?>> initialized)
      throws ReflectiveOperationException {
    if (initialized.containsKey("jdk.internal.foreign.abi.DowncallLinker")
        || initialized.containsKey("jdk.internal.foreign.abi.ProgrammableInvoker")) {
      return "it calls native functions";
    }
    Class<?> keeper =
        initialized.getOrDefault("jdk.internal.loader.NativeLibraries", ClassLoader.class);
    // From JDK 26 on.
    keeper = initialized.getOrDefault("jdk.internal.loader.NativeLibraries$Holder", keeper);
    String jdk = System.getProperty("java.home").replaceFirst("/jre$", "") + "/";
    for (Object library :
        ((Collection<?>) Internals.getStatic(keeper, "loadedLibraryNames")).toArray()) {
      String path = library.toString();
      if (path.startsWith("/") && !path.startsWith(jdk) && !path.contains(HARMLESS)) {
        return "it has loaded the native library " + new File(path).getName();
      }
    }
    return null;
  }
}
