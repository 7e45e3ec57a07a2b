package dev.isorun.internal.cli;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.EnvAssignments;
import dev.isorun.internal.runner.config.EnvFile;
import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.runner.support.Json;
import dev.isorun.internal.tuning.ConfFiles;
import dev.isorun.internal.tuning.Names;
import dev.isorun.internal.tuning.explain.Explanation;
import dev.isorun.internal.tuning.explain.ExplanationJson;
import dev.isorun.internal.tuning.explain.ExplanationText;
import dev.isorun.internal.tuning.explain.PluginChoices;
import dev.isorun.internal.tuning.explain.Question;
import dev.isorun.internal.tuning.explain.Sizes;
import dev.isorun.tuning.Collective;
import dev.isorun.tuning.Communicator;
import dev.isorun.tuning.DataType;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code isorun tune}. */
@Command(name = "tune", description = "Explain RCCL's tuning decisions in this environment.")
final class TuneCommand implements Callable<Integer> {
  private static final int RANKS_PER_NODE = 8;
  private static final String SWEEP_END = "4G";
  private static final Pattern HIP_VERSION =
      Pattern.compile("(\\d{1,2})\\.(\\d{1,2})\\.(\\d{1,5})(?:-.*)?");

  @Spec private @Nullable CommandSpec spec;

  @Option(names = "--arch", paramLabel = "NAME", description = "The GPU, such as gfx942. Required.")
  private @Nullable String arch;

  @Option(names = "--ranks", paramLabel = "N", description = "Ranks in all. Default: 8 per node.")
  private @Nullable Integer ranks;

  @Option(names = "--nodes", paramLabel = "N", description = "Default: 1.")
  private int nodes = 1;

  @Option(names = "--collective", paramLabel = "NAME", description = "Default: allreduce.")
  private String collective = "allreduce";

  @Option(names = "--type", paramLabel = "NAME", description = "Such as bf16. Default: fp32.")
  private String type = "fp32";

  @Option(
      names = "--bytes",
      paramLabel = "SIZE",
      description = "The whole message, such as 64K or 1G.")
  private @Nullable String bytes;

  @Option(
      names = "--sweep",
      description = "Tabulate sizes from 1K to --bytes, or to " + SWEEP_END + ".")
  private boolean sweep;

  @Option(names = "--ll128", description = "The topology allows LL128.")
  private boolean ll128;

  @Option(names = "--hip-version", paramLabel = "VERSION", description = "Such as 6.4.43484.")
  private @Nullable String hipVersion;

  @Option(names = "--firmware", paramLabel = "N", description = "The GPU's MEC firmware version.")
  private @Nullable Integer firmware;

  @Option(
      names = {"-e", "--env"},
      paramLabel = "K=V",
      description = "Explain as if this were set.")
  private List<String> assignments = new ArrayList<>();

  @Option(names = "--env-file", paramLabel = "FILE", description = "The same, from a dotenv file.")
  private List<Path> envFiles = new ArrayList<>();

  @Option(
      names = "--json",
      paramLabel = "FILE",
      arity = "0..1",
      fallbackValue = "-",
      description = "Write JSON; with - or no file, only JSON goes to stdout.")
  private @Nullable String json;

  @Option(
      names = "--plugin",
      paramLabel = "LIB",
      description = "Show what this NCCL tuner plugin chooses instead. It needs no GPU or --arch.")
  private @Nullable String plugin;

  /** Declared only so that help lists it: with it, the command is {@link TuningCases#command}. */
  @Option(
      names = TuningCases.OPTION,
      paramLabel = "FILE",
      description =
          "Check a table of cases instead, each in its own JVM. Takes the options of run.")
  @Nullable Path cases;

  @Override
  public Integer call() throws IOException {
    Map<String, String> env = environment();
    if (plugin != null) {
      List<Long> sizes = bytes == null || sweep ? Sizes.sweep(size()) : List.of(size());
      PluginChoices choices =
          PluginTuning.ask(plugin, rankCount(), nodes, collective(), sizes, env);
      return show(choices.lines(), choices.json());
    }
    Explanation explanation = Explanation.of(question(), size(), sweep, env, ConfFiles.locate(env));
    return show(ExplanationText.lines(explanation), ExplanationJson.of(explanation));
  }

  private int show(List<String> lines, Object document) throws IOException {
    PrintWriter out = Objects.requireNonNull(spec).commandLine().getOut();
    if ("-".equals(json)) {
      out.print(toJson(document));
    } else {
      lines.forEach(out::println);
    }
    out.flush();
    if (json != null && !json.equals("-")) {
      byte[] text = toJson(document).getBytes(StandardCharsets.UTF_8);
      AtomicFile.writeOrFail(Path.of(json), file -> file.write(text));
    }
    return 0;
  }

  // Escaped, so that it is valid JSON in any locale.
  private static String toJson(Object document) throws IOException {
    return Json.MAPPER
            .writerWithDefaultPrettyPrinter()
            .with(JsonWriteFeature.ESCAPE_NON_ASCII)
            .with(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
            .writeValueAsString(document)
        + "\n";
  }

  private Map<String, String> environment() {
    Map<String, String> env =
        new HashMap<>(Invoker.of(Objects.requireNonNull(spec)).environment().variables());
    envFiles.forEach(
        file ->
            EnvFile.read(file).forEach((name, value) -> env.compute(name, (key, old) -> value)));
    assignments.stream()
        .map(EnvAssignments::parse)
        .forEach(entry -> env.put(entry.getKey(), entry.getValue()));
    return env;
  }

  private Question question() {
    if (arch == null) {
      throw new UsageException("name the GPU, as in --arch gfx942");
    }
    return new Question(
        Communicator.of(arch, rankCount(), nodes).withLl128(ll128),
        collective(),
        Names.dataType(type.replaceAll("[-_]", ""))
            .orElseThrow(() -> notOneOf("--type", type, DataType.class)),
        hipVersion == null ? null : hipNumber(hipVersion),
        firmware);
  }

  private int rankCount() {
    int rankCount =
        ranks != null ? ranks : (int) Math.min(Integer.MAX_VALUE, (long) RANKS_PER_NODE * nodes);
    if (nodes < 1 || rankCount < nodes) {
      throw new UsageException(
          "--nodes must be at least 1, and --ranks, which counts all nodes' ranks, at least --nodes");
    }
    return rankCount;
  }

  private Collective collective() {
    return Names.find(Collective.class, collective.replaceAll("[-_]", ""))
        .orElseThrow(() -> notOneOf("--collective", collective, Collective.class));
  }

  private long size() {
    if (bytes == null && !sweep && plugin == null) {
      throw new UsageException("give the message size, as in --bytes 1G, or pass --sweep");
    }
    return Sizes.parse(bytes == null ? SWEEP_END : bytes)
        .orElseThrow(
            () ->
                new UsageException(
                    "--bytes '" + bytes + "' is not a size: write 4096, 64K, 1.5M or 1G"));
  }

  private static int hipNumber(String text) {
    Matcher dotted = HIP_VERSION.matcher(text);
    if (dotted.matches()) {
      return Integer.parseInt(dotted.group(1)) * 10_000_000
          + Integer.parseInt(dotted.group(2)) * 100_000
          + Integer.parseInt(dotted.group(3));
    }
    if (text.matches("\\d{8,9}")) {
      return Integer.parseInt(text);
    }
    throw new UsageException(
        "--hip-version '" + text + "' is not a HIP version: write 6.4.43484 or 60443484");
  }

  private static <E extends Enum<E>> UsageException notOneOf(
      String option, String value, Class<E> known) {
    return new UsageException(
        option + " '" + value + "' is unknown: write one of " + Names.list(known));
  }
}
