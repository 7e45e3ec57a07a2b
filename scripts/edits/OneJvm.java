import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Enumeration;
import java.util.Scanner;
import java.util.stream.Stream;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * The part of check-edits that runs tests, with the project's libraries warm. For each line of
 * unique ids it loads the class directories in its arguments anew. It prints each test's and
 * container's status and unique id, and then an empty line.
 */
final class OneJvm {
  /** The directories are on the JVM's class path too, for tests that ask that for a resource. */
  private static final class OwnClassesFirst extends URLClassLoader {
    OwnClassesFirst(URL[] urls) {
      super(urls);
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      Class<?> known = findLoadedClass(name);
      if (known != null) {
        return known;
      }
      return findResource(name.replace('.', '/') + ".class") == null
          ? super.loadClass(name, resolve)
          : findClass(name);
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
      return getParent().getResources(name);
    }
  }

  public static void main(String[] directories) throws Exception {
    URL[] urls = new URL[directories.length];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = Path.of(directories[i]).toUri().toURL();
    }
    PrintStream out = System.out;
    System.setOut(new PrintStream(OutputStream.nullOutputStream()));
    TestExecutionListener listener =
        new TestExecutionListener() {
          @Override
          public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            out.println(result.getStatus() + "\t" + test.getUniqueId());
          }
        };
    for (Scanner in = new Scanner(System.in); in.hasNextLine(); out.println()) {
      try (URLClassLoader loader = new OwnClassesFirst(urls)) {
        Thread.currentThread().setContextClassLoader(loader);
        LauncherFactory.create()
            .execute(
                LauncherDiscoveryRequestBuilder.request()
                    .selectors(
                        Stream.of(in.nextLine().split("\t"))
                            .map(DiscoverySelectors::selectUniqueId)
                            .toList())
                    .build(),
                listener);
      }
    }
  }
}
