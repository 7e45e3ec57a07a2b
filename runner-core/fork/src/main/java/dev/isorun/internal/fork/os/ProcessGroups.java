package dev.isorun.internal.fork.os;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.SetupException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Process control for a Unix without {@code /proc} and {@code setsid}, such as macOS. Perl starts
 * each fork as the leader of a session and process group, and {@code ps} finds the group's members.
 * A descendant that left the group is still known by its parent, or by the marker in its
 * environment.
 */
final class ProcessGroups implements ProcessControl {
  /** Takes NAME=VALUE or NAME for each variable to set or unset, then "--" and the command. */
  private static final String LEADER =
      """
      use POSIX 'setsid'; setsid;
      while (($_ = shift) ne '--') { if (/^(.*?)=(.*)/s) { $ENV{$1} = $2 } else { delete $ENV{$_} } }
      exec { $ARGV[0] } @ARGV; die "cannot run $ARGV[0]: $!\\n"
      """;

  /**
   * The variables that Perl would act on, and those that macOS removes as it starts its own Perl.
   */
  private static final Pattern HELD_BACK =
      Pattern.compile("PERL(5OPT|5LIB|LIB|IO|_UNICODE|_BADLANG)|DYLD_.*|LD_.*");

  /** macOS's F_PUNCHHOLE, with its struct fpunchhole. Another system refuses the number. */
  private static final String PUNCH_HOLE =
      "open(F, '+<', shift) and fcntl(F, 99, $_ = pack('LLqq', 0, 0, @ARGV))";

  private static final long BLOCK_BYTES = 1 << 16;

  private static final String MARKED =
      "ps axeww -o pid= -o command= | awk -v run=\"$1\" 'index($0, \""
          + MARKER
          + "=\" run) { print $1 }'";

  private final PortableProcesses descendants;
  private final AtomicLong forks = new AtomicLong();
  private final String perl;
  private final String ps;
  private final String runToken;
  private final Reaper reaper;

  ProcessGroups(
      PortableProcesses descendants, Path perl, Path ps, String runToken, Path temporaryRoot)
      throws IOException {
    this.descendants = descendants;
    this.perl = perl.toString();
    this.ps = ps.toString();
    this.runToken = runToken;
    this.reaper =
        new Reaper(List.of(this.perl, "-e", LEADER, "--", "--"), MARKED, runToken, temporaryRoot);
  }

  @Override
  public ForkOutput output() {
    return descendants.output();
  }

  @Override
  public ProcessTree start(ProcessBuilder builder, ForkLogs files) throws IOException {
    String marker = newMarker();
    Map<String, String> variables = builder.environment();
    variables.put(MARKER, marker);
    List<String> leader = new ArrayList<>(List.of(perl, "-e", LEADER, "--", "PERL_BADLANG"));
    for (String name : List.copyOf(variables.keySet())) {
      if (HELD_BACK.matcher(name).matches()) {
        leader.add(name + "=" + variables.remove(name));
      }
    }
    // Or it would warn in the test's output of a locale that is not installed.
    variables.put("PERL_BADLANG", "0");
    leader.add("--");
    builder.command(Stream.concat(leader.stream(), builder.command().stream()).toList());
    return adopt(builder.start(), marker, files);
  }

  @Override
  public String newMarker() {
    return runToken + "-" + forks.incrementAndGet();
  }

  @Override
  public ProcessTree adopt(Process process, String marker, ForkLogs files) {
    ProcessTree seen = descendants.adopt(process, marker, files);
    return new ProcessTree() {
      @Override
      public Process process() {
        return process;
      }

      @Override
      public void observe() {
        seen.observe();
      }

      @Override
      public List<ProcessHandle> members() {
        return find(process.pid(), marker, seen.members());
      }
    };
  }

  private List<ProcessHandle> find(long leader, String marker, List<ProcessHandle> known) {
    Set<ProcessHandle> members = ConcurrentHashMap.newKeySet();
    members.addAll(known);
    Pattern row = Pattern.compile(" *(\\d+) +(\\d+) +(\\S).*", Pattern.DOTALL);
    try {
      ExternalCommand.run(
          List.of(ps, "axeww", "-o", "pid=", "-o", "pgid=", "-o", "stat=", "-o", "command="),
          Path.of("/"),
          Map.of(),
          Duration.ofSeconds(30),
          line -> {
            Matcher fields = row.matcher(line);
            if (fields.matches()) {
              long pid = Long.parseLong(fields.group(1));
              if (fields.group(3).equals("Z")) {
                members.removeIf(member -> member.pid() == pid);
              } else if (Long.parseLong(fields.group(2)) == leader
                  || (line + " ").contains(" " + MARKER + "=" + marker + " ")) {
                ProcessHandle.of(pid).ifPresent(members::add);
              }
            }
          });
    } catch (SetupException e) {
      // The descendants that were seen are still ended.
    }
    return List.copyOf(members);
  }

  @Override
  public void discard(Path file, long from, long to) {
    long start = (from / BLOCK_BYTES + 1) * BLOCK_BYTES;
    long length = to / BLOCK_BYTES * BLOCK_BYTES - start;
    try {
      ExternalCommand.ask(perl, "-e", PUNCH_HOLE, "--", file.toString(), "" + start, "" + length);
    } catch (SetupException e) {
      // The log is cut when its fork has ended.
    }
  }

  @Override
  public void close() {
    reaper.dismiss();
  }
}
