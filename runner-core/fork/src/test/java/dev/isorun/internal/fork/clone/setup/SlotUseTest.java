package dev.isorun.internal.fork.clone.setup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.clone.plan.ForkValues;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlotUseTest {
  @ParameterizedTest
  @CsvSource({
    // The slot is in a, the greeting has b with the value c, the project has the text d.
    "org.gradle.test.worker, property, other, '', false",
    "org.gradle.test.worker, property, org.gradle.test.worker, '', true",
    "org.gradle.test.worker, allProperties, true, '', true",
    "db.url, property, other, '', false",
    "db.url, allProperties, true, '', true",
    "ISORUN_SLOT, variable, OTHER, ISORUN_SLOT, false",
    "ISORUN_SLOT, variable, ISORUN_SLOT, '', true",
    "ISORUN_SLOT, allVariables, true, '', false",
    "ISORUN_SLOT, allVariables, true, ${isorun.slot}, true",
    "PGDATABASE, variable, OTHER, '', true"
  })
  void aSetUpStaysInItsSlotIfItMayHaveReadIt(
      String name, String field, String value, String project, boolean stays) {
    Map<String, String> slot = Map.of(name, "x${isorun.slot}");
    ForkValues values =
        name.contains(".") ? new ForkValues(Map.of(), slot) : new ForkValues(slot, Map.of());
    Message greeting = new Message(CloneProtocol.FROZEN).with(field, value);

    assertThat(SlotUse.find(values, greeting, text -> text.matcher(project).find()))
        .isEqualTo(stays ? Optional.of(name) : Optional.empty());
  }
}
