package dev.isorun.internal.fork.touch;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** All that a process is known to have touched. */
public record Touches(Set<Touch> all) {
  public static final Touches NONE = new Touches(Set.of());

  public Touches and(Touches other) {
    Set<Touch> both = new LinkedHashSet<>(all);
    both.addAll(other.all);
    return new Touches(both);
  }

  public boolean has(Touch.Kind kind, String name) {
    return all.contains(new Touch(kind, name));
  }

  public List<String> names(Touch.Kind kind) {
    return all.stream().filter(touch -> touch.kind() == kind).map(Touch::name).toList();
  }

  /** Whether it has done this to a setting, by its name or along with all of its sort. */
  public boolean hasSetting(Touch.Kind kind, String name) {
    String sort = name.startsWith(Touch.PROPERTY) ? Touch.PROPERTY : "";
    return has(kind, name) || has(kind, sort + Touch.ALL) || all.contains(Touch.EVERYTHING);
  }
}
