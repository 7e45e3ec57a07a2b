package dev.isorun.internal.runner.order.foreign;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.fork.base.UsageException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the logs of {@code mvn test} say, with any prefixes and colours that CI has added. */
final class MavenLog {
  private static final Pattern COLOR = Pattern.compile("\033\\[[\\d;]*m");
  private static final String NAME = "[\\p{L}_$][\\p{L}\\p{N}_$]*+";

  /** Tests print such lines too, so the word needs a package or a capital. */
  private static final Pattern RUNNING =
      Pattern.compile(
          "(?:^|[\\]\\s])Running ((?:(?:" + NAME + "\\.)++|(?=\\p{Lu}))" + NAME + ")\\s*$");

  private static final Pattern JAVA =
      Pattern.compile("Java version: ([^,]+), vendor: (.*?)(?:, runtime: .*)?$");
  private static final Pattern LOCALE =
      Pattern.compile("Default locale: ([a-z]+)(?:_([A-Z]+))?\\S*, platform encoding: (\\S+)");

  final Set<String> classes = new LinkedHashSet<>();

  /** Those of Maven's own JVM, which it prints with {@code -V}. */
  final Map<String, String> properties = new HashMap<>();

  /** Whether a class began before another had ended. */
  boolean overlapped;

  private @Nullable String running;

  void read(Path file) throws IOException {
    int known = classes.size();
    try (BufferedReader in =
        new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        accept(COLOR.matcher(line).replaceAll(""));
      }
    }
    if (classes.size() == known) {
      throw new UsageException(
          file
              + " has no line like \"Running com.example.FooTest\": name the log of mvn test without -q, or surefire-reports");
    }
  }

  private void accept(String line) {
    Matcher found = RUNNING.matcher(line);
    if (found.find()) {
      String outer = found.group(1).split("\\$", 2)[0];
      overlapped |= running != null && !running.equals(outer);
      running = outer;
      classes.add(found.group(1));
    } else if (line.contains("Tests run: ")) {
      running = null;
    } else if ((found = JAVA.matcher(line)).find()) {
      properties.put("java.version", found.group(1));
      properties.put("java.vendor", found.group(2));
    } else if ((found = LOCALE.matcher(line)).find()) {
      properties.put("user.language", found.group(1));
      properties.put("file.encoding", found.group(3));
      if (found.group(2) != null) {
        properties.put("user.country", found.group(2));
      }
    }
  }
}
