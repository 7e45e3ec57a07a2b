package dev.isorun.internal.fork.clone.setup;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.clone.plan.SetUpKey;
import dev.isorun.internal.fork.clone.template.Template;
import dev.isorun.internal.fork.clone.template.TemplatePool;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.touch.Touches;
import dev.isorun.internal.worker.protocol.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The frozen applications that a watch keeps from round to round, each while nothing that it has
 * read changes, and what Spring has said about their test classes. Thread-safe.
 */
public final class KeptSetUps {
  /** An application may have noted the time at which it started. */
  private static final Duration OLDEST = Duration.ofMinutes(15);

  /** Gives texts that change with files. */
  public interface Stamps {
    /**
     * With what a set-up has learnt from those that it has touched itself.
     *
     * @param redefinable a class file whose methods' code does not count
     * @param since in epoch milliseconds; a file that has changed after that spoils the text
     */
    String ofSetUp(Jvm jvm, Touches touched, @Nullable String redefinable, long since);

    /** With the class path, but for the code of its classes' methods. */
    String ofShapes(Jvm jvm);
  }

  private record Answer(Set<String> classes, List<Message> events) {}

  private record Answers(String shapes, List<Answer> all) {}

  private record Stamp(Template parent, String text) {}

  private final TemplatePool.Stamps warmStamps;
  private final Stamps stamps;
  private final Map<SetUpKey, SetUpTurns<FrozenSetUp>> turns = new HashMap<>();
  private final Map<FrozenSetUp, Stamp> frozen = new HashMap<>();
  private final Set<SetUpKey> refused = new HashSet<>();
  private final Map<Jvm, Answers> answers = new HashMap<>();

  public KeptSetUps(TemplatePool.Stamps warmStamps, Stamps stamps) {
    this.warmStamps = warmStamps;
    this.stamps = stamps;
  }

  /** Hands on each earlier answer of Spring's that still holds. Call once in a round. */
  public synchronized void recall(Jvm jvm, BiConsumer<Set<String>, List<Message>> listener) {
    String shapes = stamps.ofShapes(jvm);
    Answers known = answers.get(jvm);
    if (known != null && known.shapes().equals(shapes)) {
      known.all().forEach(answer -> listener.accept(answer.classes(), answer.events()));
    } else {
      answers.put(jvm, new Answers(shapes, new ArrayList<>()));
      refused.removeIf(key -> key.jvm().equals(jvm));
    }
  }

  /** Call after {@link #recall}. */
  public synchronized void remember(Jvm jvm, Set<String> classes, List<Message> events) {
    requireNonNull(answers.get(jvm)).all().add(new Answer(classes, events));
  }

  /** The turns of this round, which begin with what earlier rounds have frozen. */
  synchronized SetUpTurns<FrozenSetUp> turnsOf(SetUpKey key, Consumer<String> debug) {
    if (!key.application() || refused.contains(key)) {
      return new SetUpTurns<>();
    }
    SetUpTurns<FrozenSetUp> next =
        turns
            .getOrDefault(key, new SetUpTurns<>())
            .nextRound(
                setUp -> {
                  boolean current = isCurrent(key.jvm(), setUp);
                  debug.accept(
                      key + (current ? " is kept from an earlier round" : " is out of date"));
                  return current;
                });
    turns.put(key, next);
    return next;
  }

  private boolean isCurrent(Jvm jvm, FrozenSetUp setUp) {
    Stamp stamp = frozen.get(setUp);
    return stamp != null
        && stamp.parent().isUsable()
        && setUp.age().compareTo(OLDEST) < 0
        && stamp.text().equals(stampOf(jvm, stamp.parent().touches(), setUp, Long.MAX_VALUE));
  }

  private String stampOf(Jvm jvm, Touches ofParent, FrozenSetUp setUp, long since) {
    return warmStamps.of(jvm, ofParent)
        + stamps.ofSetUp(jvm, setUp.touched, setUp.template.greeting().find("redefinable"), since);
  }

  /** {@code startedAt} is when the set-up began, in epoch milliseconds. */
  synchronized void keep(Jvm jvm, FrozenSetUp setUp, Template parent, long startedAt) {
    frozen.put(setUp, new Stamp(parent, stampOf(jvm, parent.touches(), setUp, startedAt)));
  }

  /** It cannot be copied, so a later round's only fork does not try. */
  synchronized void refuse(SetUpKey key) {
    refused.add(key);
  }

  /** Call at the end of a round. Returns the templates that are to stay. */
  public synchronized List<Template> endRound() {
    frozen.keySet().stream().filter(setUp -> !setUp.isUsable()).forEach(FrozenSetUp::discard);
    frozen.keySet().removeIf(setUp -> !setUp.isUsable());
    return frozen.keySet().stream().map(setUp -> setUp.template).toList();
  }

  /** Has the next round start every application. */
  public synchronized void clear() {
    frozen.keySet().forEach(FrozenSetUp::discard);
    frozen.clear();
    turns.clear();
    refused.clear();
    answers.clear();
  }
}
