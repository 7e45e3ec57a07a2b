package dev.isorun.internal.runner.select;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A tag expression as JUnit writes them, for CTest's labels, which no worker sees: names, {@code
 * any()} and {@code none()}, with {@code !}, {@code &}, {@code |} and parentheses. A label that
 * holds those characters is matched by the whole text.
 */
public final class TagExpression {
  private static final Pattern TOKEN =
      Pattern.compile("(?i)(?:any|none)\\(\\)|[()!|&]|[^\\s()!|&]+");

  private final String text;
  private final Deque<String> tokens;
  private final @Nullable Predicate<Set<String>> parsed;

  public TagExpression(String text) {
    this.text = text;
    this.tokens = new ArrayDeque<>(TOKEN.matcher(text).results().map(MatchResult::group).toList());
    Predicate<Set<String>> whole = either();
    this.parsed = tokens.isEmpty() ? whole : null;
  }

  public String text() {
    return text;
  }

  public boolean isWellFormed() {
    return parsed != null;
  }

  public boolean matches(Set<String> labels) {
    return labels.contains(text) || (parsed != null && parsed.test(labels));
  }

  private @Nullable Predicate<Set<String>> either() {
    Predicate<Set<String>> left = both();
    if (left == null || !skip("|")) {
      return left;
    }
    Predicate<Set<String>> right = either();
    return right == null ? null : left.or(right);
  }

  private @Nullable Predicate<Set<String>> both() {
    Predicate<Set<String>> left = operand();
    if (left == null || !skip("&")) {
      return left;
    }
    Predicate<Set<String>> right = both();
    return right == null ? null : left.and(right);
  }

  private @Nullable Predicate<Set<String>> operand() {
    String token = requireNonNullElse(tokens.poll(), ")");
    return switch (token.toLowerCase(Locale.ROOT)) {
      case ")", "&", "|" -> null;
      case "any()" -> labels -> !labels.isEmpty();
      case "none()" -> Set::isEmpty;
      case "!" -> {
        Predicate<Set<String>> inner = operand();
        yield inner == null ? null : inner.negate();
      }
      case "(" -> {
        Predicate<Set<String>> inner = either();
        yield skip(")") ? inner : null;
      }
      default -> labels -> labels.contains(token);
    };
  }

  private boolean skip(String wanted) {
    return wanted.equals(tokens.peek()) && tokens.poll() != null;
  }
}
