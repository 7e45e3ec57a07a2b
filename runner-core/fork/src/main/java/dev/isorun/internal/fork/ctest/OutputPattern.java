package dev.isorun.internal.fork.ctest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One search for a regular expression in CMake's dialect. That works on bytes, its dot takes a line
 * break, its anchors mean the ends of the whole text, and a backslash only escapes. The text is fed
 * in byte by byte while all ways to match are followed at once, so none of it is kept.
 */
final class OutputPattern {
  private enum Kind {
    /** Takes one of its bytes. */
    BYTE,
    /** Leads on to all its successors. */
    FORK,
    TEXT_START,
    TEXT_END
  }

  private static final class State {
    final Kind kind;
    final BitSet bytes = new BitSet();
    final List<State> next = new ArrayList<>(2);
    long reachedAt = -1;

    State(Kind kind) {
      this.kind = kind;
    }
  }

  /** A part of the expression, from the state that enters it to the one that leaves it. */
  private record Part(State in, State out, boolean mayBeEmpty) {}

  private final Part whole;
  private List<State> waiting = new ArrayList<>();
  private List<State> spare = new ArrayList<>();
  private long step;
  private boolean found;

  private OutputPattern(Part whole) {
    this.whole = whole;
    reach(whole.in(), false);
  }

  /** Empty if CMake would not compile it. CTest then finds it nowhere. */
  static Optional<OutputPattern> compile(String expression) {
    Parser parser = new Parser(expression.getBytes(UTF_8));
    Part whole = parser.alternatives();
    return whole == null || parser.peek() >= 0
        ? Optional.empty()
        : Optional.of(new OutputPattern(whole));
  }

  /** Takes the text's next byte, from 0 to 255. */
  void feed(int value) {
    if (found) {
      return;
    }
    List<State> before = waiting;
    waiting = spare;
    spare = before;
    waiting.clear();
    step++;
    for (State state : before) {
      if (state.bytes.get(value)) {
        reach(state.next.get(0), false);
      }
    }
    reach(whole.in(), false);
  }

  /** Ends the text, and tells whether it held a match. */
  boolean finish() {
    boolean empty = step == 0;
    step = empty ? -2 : step + 1;
    for (State state : List.copyOf(waiting)) {
      if (state.kind == Kind.TEXT_END) {
        reach(state, true);
      }
    }
    return found;
  }

  private void reach(State state, boolean atEnd) {
    if (state.reachedAt == step) {
      return;
    }
    state.reachedAt = step;
    found |= state == whole.out();
    boolean passes =
        switch (state.kind) {
          case BYTE -> false;
          case FORK -> true;
          case TEXT_START -> step <= 0;
          case TEXT_END -> atEnd;
        };
    if (passes) {
      for (State next : state.next) {
        reach(next, atEnd);
      }
    } else {
      waiting.add(state);
    }
  }

  /** Each method gives null for a mistake in the expression. */
  private static final class Parser {
    private final byte[] text;
    private int at;

    Parser(byte[] text) {
      this.text = text;
    }

    int peek() {
      return at < text.length ? text[at] & 0xff : -1;
    }

    private int next() {
      int value = peek();
      at++;
      return value;
    }

    private boolean skip(char wanted) {
      return peek() == wanted && next() >= 0;
    }

    @Nullable Part alternatives() {
      State in = new State(Kind.FORK);
      State out = new State(Kind.FORK);
      boolean mayBeEmpty = false;
      do {
        State last = in;
        boolean allEmpty = true;
        while (peek() >= 0 && peek() != '|' && peek() != ')') {
          Part piece = piece();
          if (piece == null) {
            return null;
          }
          last.next.add(piece.in());
          last = piece.out();
          allEmpty &= piece.mayBeEmpty();
        }
        last.next.add(out);
        mayBeEmpty |= allEmpty;
      } while (skip('|'));
      return new Part(in, out, mayBeEmpty);
    }

    private @Nullable Part piece() {
      Part atom = atom();
      if (atom == null || "*+?".indexOf(peek()) < 0) {
        return atom;
      }
      int times = next();
      if (atom.mayBeEmpty() && times != '?') {
        return null;
      }
      State in = new State(Kind.FORK);
      State out = new State(Kind.FORK);
      in.next.add(atom.in());
      atom.out().next.add(out);
      if (times != '+') {
        in.next.add(out);
      }
      if (times != '?') {
        atom.out().next.add(atom.in());
      }
      return new Part(in, out, times != '+');
    }

    private @Nullable Part atom() {
      int first = next();
      if (first == '(') {
        Part inner = alternatives();
        return skip(')') ? inner : null;
      }
      State in =
          new State(first == '^' ? Kind.TEXT_START : first == '$' ? Kind.TEXT_END : Kind.BYTE);
      if (in.kind == Kind.BYTE && !readBytes(first, in.bytes)) {
        return null;
      }
      State out = new State(Kind.FORK);
      in.next.add(out);
      return new Part(in, out, in.kind != Kind.BYTE);
    }

    private boolean readBytes(int first, BitSet bytes) {
      if (first == '[') {
        return readClass(bytes);
      }
      if (first == '.') {
        bytes.set(0, 256);
        return true;
      }
      int literal = first == '\\' ? next() : first;
      bytes.set(Math.max(0, literal));
      return literal >= 0 && "*+?".indexOf(first) < 0;
    }

    /** A backslash is an ordinary member, and so is a bracket that comes first. */
    private boolean readClass(BitSet bytes) {
      boolean negated = skip('^');
      int previous = -1;
      while (peek() >= 0 && (peek() != ']' || previous < 0)) {
        int member = next();
        if (member == '-' && previous >= 0 && peek() >= 0 && peek() != ']') {
          member = next();
          if (member < previous) {
            return false;
          }
          bytes.set(previous, member);
        }
        bytes.set(member);
        previous = member;
      }
      if (negated) {
        bytes.flip(0, 256);
      }
      return skip(']');
    }
  }
}
