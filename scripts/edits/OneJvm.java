import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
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
      try (URLClassLoader loader = new URLClassLoader(urls)) {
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
