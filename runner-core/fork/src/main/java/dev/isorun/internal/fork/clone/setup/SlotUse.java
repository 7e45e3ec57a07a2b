package dev.isorun.internal.fork.clone.setup;

import dev.isorun.internal.fork.clone.plan.ForkValues;
import dev.isorun.internal.fork.jvm.SlotPlaceholder;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells, from what a set-up was seen to read, whether it is good for its own slot only. */
final class SlotUse {
  /** How a project may spell the variable that every fork gets without having asked. */
  private static final Pattern SLOT_VARIABLE = Pattern.compile("(?i)isorun[._]slot");

  private SlotUse() {}

  /**
   * A setting with the slot in it that the set-up has read, or may have where that cannot be seen.
   *
   * @param mentioned whether the project's classes or configuration files have such text
   */
  static Optional<String> find(ForkValues values, Touches touched, Predicate<Pattern> mentioned) {
    // Native code can walk the environment unseen, and a project sets a variable to have it read.
    Stream<String> variables =
        values.variables().keySet().stream()
            .filter(name -> SlotPlaceholder.isIn(values.variables().get(name)))
            .filter(
                name ->
                    !name.equals(SlotPlaceholder.VARIABLE)
                        || touched.has(Touch.Kind.SETTING_READ, name)
                        || (touched.hasSetting(Touch.Kind.SETTING_READ, name)
                            && mentioned.test(SLOT_VARIABLE)));
    // What is read from a copy cannot be seen, and any library may know Gradle's worker number.
    Stream<String> properties =
        values.properties().keySet().stream()
            .filter(name -> touched.hasSetting(Touch.Kind.SETTING_READ, Touch.PROPERTY + name));
    return Stream.concat(variables, properties).findFirst();
  }
}
