package dev.isorun.internal.worker.clone.library;

import dev.isorun.internal.worker.clone.ClassFiles;
import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.clone.Internals;
import dev.isorun.internal.worker.protocol.Message;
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
public final class JacocoSupport implements LibrarySupport {
  private static final String REGISTRATION = "sun.instrument.TransformerManager$TransformerInfo";

  @Override
  public boolean warm(Message job) throws IOException, ReflectiveOperationException {
    List<String> classNames = job.all("instrument");
    Class<?> registrations =
        classNames.isEmpty() ? null : Internals.initializedClasses().get(REGISTRATION);
    if (registrations == null) {
      return false;
    }
    Field field = Internals.field(registrations, "mTransformer");
    for (Object registration : CloneLibrary.instancesOf(registrations)) {
      ClassFileTransformer transformer = (ClassFileTransformer) field.get(registration);
      if (transformer.getClass().getName().startsWith("org.jacoco.")) {
        CachingTransformer cache = new CachingTransformer(transformer);
        for (String name : classNames) {
          cache.instrument(name);
        }
        Internals.set(registration, field.getName(), cache);
      }
    }
    return true;
  }

  /** Takes the place of JaCoCo's transformer. Class names have slashes. */
  private static final class CachingTransformer implements ClassFileTransformer {
    private final ClassFileTransformer jacoco;
    private final Map<String, byte[]> originals = new HashMap<>();
    private final Map<String, byte[]> instrumented = new HashMap<>();

    CachingTransformer(ClassFileTransformer jacoco) {
      this.jacoco = jacoco;
    }

    void instrument(String name) throws IOException {
      URL file = ClassFiles.find(name);
      if (file == null) {
        return;
      }
      byte[] original = ClassFiles.read(file);
      ProtectionDomain domain =
          new ProtectionDomain(new CodeSource(file, (CodeSigner[]) null), null);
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
}
