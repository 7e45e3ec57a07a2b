package dev.isorun.internal.runner.project;

import java.util.Arrays;

/** A release number, compared by its leading numbers: {@code 3.0.0-M5} counts as 3.0.0. */
public record Version(String text) {
  public boolean isBefore(String other) {
    return Arrays.compare(numbers(), new Version(other).numbers()) < 0;
  }

  /** Whether both have the same major and minor number. */
  public boolean isInLineOf(Version other) {
    return Arrays.equals(numbers(), 0, 2, other.numbers(), 0, 2);
  }

  /** JUnit 5.x goes with Platform 1.x; from 6 on the two numbers are the same. */
  public Version junitOfPlatform() {
    return text.startsWith("1.") ? new Version("5" + text.substring(1)) : this;
  }

  public Version platformOfJunit() {
    return text.startsWith("5.") ? new Version("1" + text.substring(1)) : this;
  }

  private int[] numbers() {
    int[] numbers = new int[3];
    int position = 0;
    for (char c : text.toCharArray()) {
      if (c >= '0' && c <= '9') {
        numbers[position] = numbers[position] * 10 + c - '0';
      } else if (c != '.' || ++position == numbers.length) {
        break;
      }
    }
    return numbers;
  }

  @Override
  public String toString() {
    return text;
  }
}
