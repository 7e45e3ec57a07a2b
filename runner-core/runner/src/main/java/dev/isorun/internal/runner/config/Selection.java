package dev.isorun.internal.runner.config;

import java.util.List;

/**
 * Which tests something applies to. An empty list does not narrow.
 *
 * @param tests patterns or ids, as {@code --test} takes them
 * @param tags JUnit tag expressions, of which a test must match one
 */
public record Selection(
    List<String> tests, List<String> excludes, List<String> tags, List<String> modules) {

  public static final Selection ALL = new Selection(List.of(), List.of(), List.of(), List.of());
}
