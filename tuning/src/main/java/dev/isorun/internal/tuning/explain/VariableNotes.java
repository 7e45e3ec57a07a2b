package dev.isorun.internal.tuning.explain;

import dev.isorun.internal.tuning.ConfFiles;
import dev.isorun.internal.tuning.IntegerParam;
import dev.isorun.internal.tuning.NameList;
import dev.isorun.internal.tuning.Names;
import dev.isorun.internal.tuning.OverrideRule;
import dev.isorun.internal.tuning.ScratchRule;
import dev.isorun.internal.tuning.ThresholdRule;
import dev.isorun.tuning.Collective;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says of each set variable whether it was used, ignored or invalid. */
final class VariableNotes {
  private static final Pattern PREFIX = Pattern.compile("(?i)^(NCCL|RCCL|HSA)_");
  private static final List<IntegerParam> NUMBERS =
      List.of(
          IntegerParam.DISABLE_PIPELINING,
          IntegerParam.PIPELINE_ALL_TYPES,
          IntegerParam.FORCE_LL128,
          IntegerParam.CHUNK_SIZE,
          IntegerParam.PXN_DISABLE,
          IntegerParam.PAT_ENABLE,
          IntegerParam.COLLNET_ENABLE,
          IntegerParam.DIRECT_ALL_GATHER);

  /** Every variable that the rules read, and what it takes for it to count. */
  private static final Map<String, String> NEEDS = needs();

  private final Map<String, String> env;
  private final List<Map<String, Decision>> decisions;

  VariableNotes(Map<String, String> env, List<Map<String, Decision>> decisions) {
    this.env = env;
    this.decisions = decisions;
  }

  static boolean isRelevant(String name) {
    return PREFIX.matcher(name).lookingAt();
  }

  VariableNote note(String name, String value, @Nullable String file) {
    Optional<String> fault = fault(name, value);
    List<String> decided =
        decisions.stream()
            .flatMap(row -> row.entrySet().stream())
            .filter(entry -> entry.getValue().variables().contains(name))
            .map(Map.Entry::getKey)
            .distinct()
            .toList();
    Optional<String> meant =
        NEEDS.keySet().stream().filter(known -> stem(known).equalsIgnoreCase(stem(name))).findAny();
    VariableNote.Status status = VariableNote.Status.IGNORED;
    String note;
    if (fault.isPresent()) {
      status = VariableNote.Status.INVALID;
      note = fault.get();
    } else if (!decided.isEmpty()) {
      status = VariableNote.Status.USED;
      note =
          breaksTheCollective(name) ? "it makes the collective fail" : "for " + Names.list(decided);
    } else if (name.equals(ConfFiles.VARIABLE)
        && ConfFiles.locate(env).stream()
            .anyMatch(path -> path.toString().equals(value) && Files.isReadable(path))) {
      status = VariableNote.Status.USED;
      note = "for more variables";
    } else if (meant.isEmpty()) {
      status = VariableNote.Status.NOT_MODELLED;
      note = "none of these rules reads it";
    } else {
      note =
          meant.get().equals(name)
              ? "it counts here only " + NEEDS.get(name)
              : "RCCL reads " + meant.get();
    }
    return new VariableNote(name, value, file, status, note);
  }

  private boolean breaksTheCollective(String name) {
    return decisions.stream()
        .flatMap(row -> row.values().stream())
        .anyMatch(
            each -> each.source() == Decision.Source.ERROR && each.variables().contains(name));
  }

  private Optional<String> fault(String name, String value) {
    for (NameList<?> list : List.of(NameList.PROTOCOLS, NameList.ALGORITHMS)) {
      if (list.variable().equals(name)
          && list.enabled(env, Collective.ALL_REDUCE).value().isEmpty()) {
        return Optional.of(list.enabled(env, Collective.ALL_REDUCE).reason());
      }
    }
    for (OverrideRule<?> rule : List.of(OverrideRule.PROTOCOL, OverrideRule.ALGORITHM)) {
      if (rule.variable().equals(name) && rule.forced(env).isEmpty()) {
        return Optional.of(
            "RCCL warns and goes on without it: write one of "
                + Names.list(Arrays.asList(rule.type().getEnumConstants())));
      }
    }
    return NUMBERS.stream()
        .filter(number -> number.variable().equals(name) && !IntegerParam.isWellFormed(value))
        .findAny()
        .map(number -> "it is not a 64-bit integer, and RCCL reads it as " + number.read(env));
  }

  private static String stem(String name) {
    return PREFIX.matcher(name).replaceFirst("");
  }

  private static Map<String, String> needs() {
    Map<String, String> needs = new HashMap<>();
    needs.put(NameList.PROTOCOLS.variable(), "where the cost table's choice stands");
    needs.put(
        NameList.ALGORITHMS.variable(),
        "with an entry that covers this collective, where the cost table is used");
    needs.put(
        OverrideRule.PROTOCOL.variable(),
        "if the cost table has the resulting pair, and no later rule replaces it");
    needs.put(
        OverrideRule.ALGORITHM.variable(),
        "if the cost table has the resulting pair, and no later rule replaces it");
    needs.put(
        IntegerParam.PAT_ENABLE.variable(),
        "for AllGather and ReduceScatter with one rank per node");
    needs.put(IntegerParam.COLLNET_ENABLE.variable(), "for AllReduce on two or more nodes");
    needs.put(
        IntegerParam.DIRECT_ALL_GATHER.variable(),
        "for AllGather: as -1 on gfx942 and gfx950, or as the limit on 64 or more nodes of gfx950");
    needs.put(IntegerParam.DISABLE_PIPELINING.variable(), "if it is not 0");
    needs.put(IntegerParam.FORCE_LL128.variable(), "if it is not 0");
    needs.put(
        IntegerParam.PIPELINE_ALL_TYPES.variable(),
        "if it is not 0, and nothing but the type prevents pipelining");
    needs.put(IntegerParam.CHUNK_SIZE.variable(), "on two or more nodes");
    needs.put(IntegerParam.PXN_DISABLE.variable(), "for PXN");
    needs.put(ScratchRule.VARIABLE, "if it is exactly 1, on gfx942 or gfx950");
    needs.put(ConfFiles.VARIABLE, "if it names a file that can be read");
    ThresholdRule.VARIABLES.forEach(
        name ->
            needs.put(
                name,
                "for ReduceScatter and AllGather on two or more nodes; its other effects are not modelled"));
    return Map.copyOf(needs);
  }
}
