package dev.isorun.internal.worker;

import dev.isorun.internal.worker.protocol.Protocol;
import dev.isorun.internal.worker.protocol.WorkOrder;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/**
 * What a JVM does that was started before its tests were known. It runs none of the project's code.
 */
final class StandBy {
  /** A test may count on being the first to load a class of the project or of another library. */
  private static final String[] LOADED_AHEAD = {
    "java/",
    "jdk/",
    "sun/",
    "org/junit/",
    "org/testng/",
    "org/opentest4j/",
    "dev/isorun/internal/worker/"
  };

  private StandBy() {}

  /** Returns the real request. Halts if there is none, because the parent has died. */
  static WorkOrder await(WorkOrder order) throws IOException {
    String classList = order.job().find("classList");
    File request = new File(order.directory(), Protocol.LATER_REQUEST_FILE);
    if (classList != null) {
      loadAhead(new File(classList));
    }
    if (System.in.read() >= 0 || !request.exists()) {
      Runtime.getRuntime().halt(1);
    }
    return WorkOrder.readLater(order.directory());
  }

  private static void loadAhead(File classList) {
    try {
      for (String line :
          new String(WorkOrder.readFile(classList), StandardCharsets.UTF_8).split("\n")) {
        for (String prefix : LOADED_AHEAD) {
          if (line.startsWith(prefix)) {
            load(line.trim().split(" ")[0].replace('/', '.'));
          }
        }
      }
    } catch (IOException removed) {
      // The tests load what they need.
    }
  }

  /** Links it too, and runs no static initializer. */
  @SuppressWarnings("ReturnValueIgnored") // Asking for members is what links a class.
  private static void load(String name) {
    try {
      Class.forName(name, false, ClassLoader.getSystemClassLoader()).getDeclaredConstructors();
    } catch (ClassNotFoundException | LinkageError e) {
      // It was generated, or names a class that these tests lack.
    }
  }
}
