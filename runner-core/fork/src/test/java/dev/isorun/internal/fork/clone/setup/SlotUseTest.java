package dev.isorun.internal.fork.clone.setup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.clone.plan.ForkValues;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlotUseTest {
  @ParameterizedTest
  @CsvSource({
    // The slot is in a, the set-up has read b, the project has the text c.
    "org.gradle.test.worker, -Dother, '', false",
    "org.gradle.test.worker, -Dorg.gradle.test.worker, '', true",
    "org.gradle.test.worker, -D*, '', true",
    "db.url, -Dother, '', false",
    "db.url, *, '', false",
    "ISORUN_SLOT, OTHER, ISORUN_SLOT, false",
    "ISORUN_SLOT, ISORUN_SLOT, '', true",
    "ISORUN_SLOT, *, '', false",
    "ISORUN_SLOT, *, ${isorun.slot}, true",
    "PGDATABASE, OTHER, '', true"
  })
  void aSetUpStaysInItsSlotIfItMayHaveReadIt(
      String name, String read, String project, boolean stays) {
    Map<String, String> slot = Map.of(name, "x${isorun.slot}");
    ForkValues values =
        name.contains(".") ? new ForkValues(Map.of(), slot) : new ForkValues(slot, Map.of());
    Touches touched = new Touches(Set.of(new Touch(Touch.Kind.SETTING_READ, read)));

    assertThat(SlotUse.find(values, touched, text -> text.matcher(project).find()))
        .isEqualTo(stays ? Optional.of(name) : Optional.empty());
  }
}
