package dev.isorun.internal.worker.clone.library;

import dev.isorun.internal.worker.clone.ClassFiles;
import dev.isorun.internal.worker.clone.Internals;
import dev.isorun.internal.worker.clone.samples.MockitoSample;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.support.ServiceFiles;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URL;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Starts Mockito's mock maker, and has it generate the mocks of JDK types that tests will ask for.
 */
public final class MockitoSupport implements LibrarySupport {
  private static final List<String> PLUGINS =
      Arrays.asList(
          "AnnotationEngine",
          "DoNotMockEnforcer",
          "DoNotMockEnforcerWithType",
          "InstantiatorProvider",
          "InstantiatorProvider2",
          "MemberAccessor",
          "MockMaker",
          "MockResolver",
          "MockitoLogger",
          "PluginSwitch",
          "StackTraceCleanerProvider");

  @Override
  public boolean warm(Message job) throws IOException, ReflectiveOperationException {
    if (!job.flag("mockito")) {
      return false;
    }
    refuseProjectPlugins();
    for (long round = job.number("rounds"); round > 0; round--) {
      MockitoSample.exercise();
    }
    for (String name : job.all("mocked")) {
      Class<?> type = Class.forName(name, false, ClassLoader.getSystemClassLoader());
      // Mocking a class would initialize it, and the inline mock maker would change its code.
      if (type.isInterface()) {
        MockitoSample.generate(type);
      }
    }
    forgetState();
    return true;
  }

  private static void refuseProjectPlugins() throws IOException {
    if (ClassFiles.exists("org.mockito.configuration.MockitoConfiguration")) {
      throw new IOException("the project has a MockitoConfiguration");
    }
    for (String plugin : PLUGINS) {
      String resource = "mockito-extensions/org.mockito.plugins." + plugin;
      for (URL file : Collections.list(ClassLoader.getSystemResources(resource))) {
        for (String name : ServiceFiles.providers(file)) {
          // A name without a package is an alias of one of Mockito's own.
          if (name.contains(".")
              && !name.startsWith("org.mockito.")
              && !name.matches("org\\.springframework\\.(boot\\.)?test\\..*")) {
            throw new IOException("the project has the Mockito plugin " + name);
          }
        }
      }
    }
  }

  /** Mockito remembers the last call on each thread, to find misuse in the next. */
  private static void forgetState() throws ReflectiveOperationException {
    Class<?> progress = Class.forName("org.mockito.internal.progress.ThreadSafeMockingProgress");
    for (Field field : progress.getDeclaredFields()) {
      if (field.getType() == ThreadLocal.class) {
        ((ThreadLocal<?>) Internals.getStatic(progress, field.getName())).remove();
      }
    }
  }
}
