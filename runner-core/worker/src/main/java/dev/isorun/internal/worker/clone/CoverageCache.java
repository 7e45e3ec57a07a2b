package dev.isorun.internal.worker.clone;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.IllegalClassFormatException;
import java.lang.reflect.Field;
import java.net.URL;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Has JaCoCo instrument the project's classes once, in the template, and hands the results to the
 * clones that load them. The classes themselves are not loaded here.
 */
final class CoverageCache implements ClassFileTransformer {
  private static final String REGISTRATION = "sun.instrument.TransformerManager$TransformerInfo";

  private final ClassFileTransformer jacoco;
  private final Map<String, byte[]> originals = new HashMap<>();
  private final Map<String, byte[]> instrumented = new HashMap<>();

  private CoverageCache(ClassFileTransformer jacoco) {
    this.jacoco = jacoco;
  }

  /** Does nothing without JaCoCo's agent. The names have slashes. */
  static void install(List<String> classNames) throws IOException, ReflectiveOperationException {
    Class<?> registrations =
        classNames.isEmpty() ? null : Internals.initializedClasses().get(REGISTRATION);
    if (registrations == null) {
      return;
    }
    Field field = Internals.field(registrations, "mTransformer");
    for (Object registration : CloneLibrary.instancesOf(registrations)) {
      ClassFileTransformer transformer = (ClassFileTransformer) field.get(registration);
      if (transformer.getClass().getName().startsWith("org.jacoco.")) {
        CoverageCache cache = new CoverageCache(transformer);
        for (String name : classNames) {
          cache.instrument(name);
        }
        field.set(registration, cache);
      }
    }
  }

  private void instrument(String name) throws IOException {
    URL file = ClassLoader.getSystemResource(name + ".class");
    if (file == null) {
      return;
    }
    byte[] original = ClassFiles.read(file);
    ProtectionDomain domain = new ProtectionDomain(new CodeSource(file, (CodeSigner[]) null), null);
    try {
      byte[] result =
          jacoco.transform(ClassLoader.getSystemClassLoader(), name, null, domain, original);
      if (result != null) {
        originals.put(name, original);
        instrumented.put(name, result);
      }
    } catch (IllegalClassFormatException e) {
      // JaCoCo reports it again in each clone that loads the class.
    }
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile)
      throws IllegalClassFormatException {
    boolean cached =
        loader == ClassLoader.getSystemClassLoader()
            && redefined == null
            && Arrays.equals(classFile, originals.get(name));
    return cached
        ? instrumented.get(name)
        : jacoco.transform(loader, name, redefined, domain, classFile);
  }
}
