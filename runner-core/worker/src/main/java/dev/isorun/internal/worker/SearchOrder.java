package dev.isorun.internal.worker;

import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;

/**
 * Puts the application class loader's search path back in the build's order.
 *
 * <p>A JVM uses a class-data archive only if the archive's jars begin its class path. But tests
 * expect their own directories first: for {@code getResource("")}, for a package's directory, and
 * for the order of services. There is no API for this, so the fields are read through {@code
 * sun.misc.Unsafe}, which unlike {@code --add-opens} opens nothing to the tests. An archive is used
 * only after {@link #main} has shown that this works on its JDK.
 */
public final class SearchOrder {
  private final Object unsafe;
  private final Method offsetOf;
  private final Method read;

  private SearchOrder() throws ReflectiveOperationException {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    unsafe = instance.get(null);
    offsetOf = type.getMethod("objectFieldOffset", Field.class);
    read = type.getMethod("getObject", Object.class, long.class);
  }

  /** Fails unless the last entry of the class path, a directory, can be made the first. */
  public static void main(String[] args) throws ReflectiveOperationException {
    int entries = System.getProperty("java.class.path").split(File.pathSeparator).length;
    restore(Collections.singletonList(Integer.toString(entries - 1)));
    URL found = ClassLoader.getSystemResource(JarFile.MANIFEST_NAME);
    if (found == null || !found.getProtocol().equals("file")) {
      throw new IllegalStateException("the search order did not change: " + found);
    }
  }

  /** Moves the entries with these positions to the front. An agent's jar stays at the end. */
  static void restore(List<String> positions) throws ReflectiveOperationException {
    SearchOrder access = new SearchOrder();
    Class<?> builtIn = Class.forName("jdk.internal.loader.BuiltinClassLoader");
    Object searchPath = access.field(builtIn, "ucp", ClassLoader.getSystemClassLoader());
    Collection<Object> urls = access.collection("path", searchPath);
    Collection<Object> unopened = access.collection("unopenedUrls", searchPath);
    Object[] old = urls.toArray();
    boolean[] moved = new boolean[old.length];
    List<Object> ordered = new ArrayList<>();
    for (String position : positions) {
      int index = Integer.parseInt(position);
      moved[index] = true;
      ordered.add(old[index]);
    }
    for (int i = 0; i < old.length; i++) {
      if (!moved[i]) {
        ordered.add(old[i]);
      }
    }
    Collection<Object> loaders = access.collection("loaders", searchPath);
    Map<?, ?> loadersByUrl = (Map<?, ?>) access.field(searchPath.getClass(), "lmap", searchPath);
    synchronized (searchPath) {
      loaders.clear();
      loadersByUrl.clear();
      urls.clear();
      urls.addAll(ordered);
      unopened.clear();
      unopened.addAll(ordered);
    }
  }

  @SuppressWarnings(
      "unchecked") // The lists are refilled only with their own elements, so the casts are safe.
  private Collection<Object> collection(String name, Object owner)
      throws ReflectiveOperationException {
    return (Collection<Object>) field(owner.getClass(), name, owner);
  }

  private Object field(Class<?> type, String name, Object owner)
      throws ReflectiveOperationException {
    return read.invoke(unsafe, owner, offsetOf.invoke(unsafe, type.getDeclaredField(name)));
  }
}
