package dev.isorun.internal.fork.launch;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The most that Slurm could give. A request beyond it would fail, or wait in the queue for ever.
 */
record SlurmNodes(List<Node> nodes) {
  /** The format that {@link #ofCluster} reads. */
  static final String SINFO_FORMAT = "%N %c %G";

  private static final Pattern NODE = Pattern.compile("(\\S+) (\\d{1,6})\\+? (\\S+)\\s*");
  private static final Pattern GPUS =
      Pattern.compile("(?:^|,)gpu(?::[^:,(]+)*:(\\d{1,6})(?=$|[,(])");
  private static final Pattern CPUS = Pattern.compile("(\\d{1,6})(?:\\(x(\\d{1,6})\\))?");
  private static final Pattern JOB_GRES = Pattern.compile("(?m)^\\s*Nodes=.* GRES=(\\S+)");

  record Node(int cpus, int gpus) {}

  /** From {@code sinfo --Node}, which lists a node once for each of its partitions. */
  static SlurmNodes ofCluster(String sinfo) {
    Map<String, Node> nodes = new LinkedHashMap<>();
    sinfo
        .lines()
        .map(NODE::matcher)
        .filter(Matcher::matches)
        .forEach(
            line ->
                nodes.put(
                    line.group(1), new Node(Integer.parseInt(line.group(2)), gpus(line.group(3)))));
    return new SlurmNodes(List.copyOf(nodes.values()));
  }

  /**
   * Each node is taken to have as many GPUs as the job's best.
   *
   * @param cpusPerNode such as {@code 8(x2),4}
   * @param details what {@code scontrol --details show job} prints
   */
  static SlurmNodes ofJob(String cpusPerNode, String details) {
    int gpus =
        JOB_GRES.matcher(details).results().mapToInt(line -> gpus(line.group(1))).max().orElse(0);
    List<Node> nodes = new ArrayList<>();
    for (Matcher run = CPUS.matcher(cpusPerNode); run.find(); ) {
      int times = run.group(2) == null ? 1 : Integer.parseInt(run.group(2));
      nodes.addAll(Collections.nCopies(times, new Node(Integer.parseInt(run.group(1)), gpus)));
    }
    return new SlurmNodes(nodes);
  }

  private static int gpus(String resources) {
    return GPUS.matcher(resources).results().mapToInt(gpu -> Integer.parseInt(gpu.group(1))).sum();
  }

  int cpus(int mostNodes) {
    return ofBest(mostNodes, Node::cpus);
  }

  /** Those that processes can use, when each takes {@code each} from its own node. */
  int gpus(int mostNodes, int each) {
    return ofBest(mostNodes, node -> node.gpus() / each * each);
  }

  private int ofBest(int mostNodes, ToIntFunction<Node> amount) {
    return nodes.stream()
        .map(amount::applyAsInt)
        .sorted(Comparator.reverseOrder())
        .limit(mostNodes)
        .reduce(0, Integer::sum);
  }
}
