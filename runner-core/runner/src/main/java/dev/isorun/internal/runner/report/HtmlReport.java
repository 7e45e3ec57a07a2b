package dev.isorun.internal.runner.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.support.AtomicFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;

/** One page that needs no other file: the results as JSON, and a script that shows them. */
public final class HtmlReport {
  private static final List<String> SCRIPTS =
      List.of("common.js", "tests.js", "matrix.js", "timeline.js", "findings.js", "main.js");

  private HtmlReport() {}

  public static void write(Results results, List<Finding> findings, Path file) {
    AtomicFile.writeOrFail(file, out -> writePage(results, findings, out));
  }

  private static void writePage(Results results, List<Finding> findings, OutputStream out)
      throws IOException {
    StringBuilder script = new StringBuilder();
    for (String name : SCRIPTS) {
      script.append(resource(name));
    }
    String page =
        resource("page.html")
            .replace(
                "@verdict@",
                results.summary().total() == 0 && !findings.isEmpty()
                    ? "findings"
                    : StatusText.verdict(results))
            .replace("@summary@", StatusText.of(results.summary()))
            .replace("@hash@", sha256(script.toString()))
            .replace("@style@", resource("page.css"))
            .replace("@script@", script);
    int data = page.indexOf("@data@");
    // Last, so that a name cannot bring in a placeholder.
    out.write(page.substring(0, data).replace("@project@", projectName(results)).getBytes(UTF_8));
    HtmlData.write(results, findings, out);
    out.write(page.substring(data + "@data@".length()).getBytes(UTF_8));
  }

  /** The name of the project's directory, which may have been on another kind of system. */
  private static String projectName(Results results) {
    List<String> args = results.run().projectArgs();
    String name = args.isEmpty() ? "" : args.get(0).replaceFirst("(?s).*[/\\\\]", "");
    return name.isEmpty() ? "isorun" : ReportText.markup(name);
  }

  /** A browser drops carriage returns before it checks the script's hash. */
  private static String resource(String name) throws IOException {
    try (InputStream in = requireNonNull(HtmlReport.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8).replace("\r", "");
    }
  }

  /** The page's content security policy lets only the script with this hash run. */
  private static String sha256(String script) {
    try {
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(script.getBytes(UTF_8));
      return Base64.getEncoder().encodeToString(hash);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
