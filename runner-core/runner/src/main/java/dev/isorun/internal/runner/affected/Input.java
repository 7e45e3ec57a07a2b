package dev.isorun.internal.runner.affected;

import dev.isorun.internal.fork.touch.Touch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One thing that a fork has read, and how it was then. In a record it is a line, with tabs.
 *
 * @param kind {@link #SETTING}, {@link #CLASS}, {@link #OF_KEY}, or the letter of a {@link
 *     FileStates.Depth}
 * @param name a setting's as in a {@link Touch}, or a path as {@link Surroundings#nameOf} gives it
 * @param state for a class, the hash of its whole file
 * @param detail for a class: the hash of the parts that count, whether lines do, and the methods
 */
record Input(char kind, String name, String state, String detail) {
  static final char SETTING = 'v';
  static final char CLASS = 'c';
  static final char OF_KEY = 'k';
  static final String WITH_LINES = "lines";

  String line() {
    return kind + "\t" + name + "\t" + state + "\t" + detail;
  }

  static Input parse(String line) {
    int name = line.indexOf('\t', 2);
    int state = line.indexOf('\t', name + 1);
    return new Input(
        line.charAt(0),
        line.substring(2, name),
        line.substring(name + 1, state),
        line.substring(state + 1));
  }

  static Input ofClass(
      String name, String fileHash, String partsHash, boolean withLines, List<String> methods) {
    List<String> detail = new ArrayList<>(List.of(partsHash, withLines ? WITH_LINES : ""));
    detail.addAll(methods);
    return new Input(CLASS, name, fileHash, String.join("\t", detail));
  }

  String partsHash() {
    return detail.substring(0, detail.indexOf('\t'));
  }

  boolean countsLines() {
    return detail.startsWith("\t" + WITH_LINES, detail.indexOf('\t'));
  }

  List<String> methods() {
    List<String> words = Arrays.asList(detail.split("\t", -1));
    return words.subList(2, words.size());
  }

  /** What it is, for people. */
  String describe() {
    if (kind == SETTING) {
      boolean property = name.startsWith(Touch.PROPERTY);
      String own = property ? name.substring(Touch.PROPERTY.length()) : name;
      if (own.equals(Touch.ALL)) {
        return property ? "the list of all properties" : "the list of variables' names";
      }
      if (name.equals(Touch.ALL_VALUES)) {
        return "the whole environment";
      }
      return (property ? "the property " : "the variable ") + own;
    }
    String path = name.startsWith("./") ? name.substring(2) : name;
    return kind == FileStates.Depth.NAMES.letter ? "the list of " + path : path;
  }
}
