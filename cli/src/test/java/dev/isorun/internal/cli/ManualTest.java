package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.config.Option;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the manual in step with the code, and with itself. */
class ManualTest {
  private static final Path DOCS = Path.of("../docs");
  private static final Pattern LINK = Pattern.compile("]\\((?!https:)([^)#]*)(?:#([^)]+))?\\)");

  @Test
  void eachOptionHasOneRowWithItsMarks() throws IOException {
    List<String> rows =
        Files.readAllLines(DOCS.resolve("options.md")).stream()
            .filter(line -> line.startsWith("| `-"))
            .map(line -> line.split("\\|")[1].replaceAll("[`,]| [^-†‡`][^`]*`|k=v", "").strip())
            .toList();

    assertThat(rows)
        .containsExactlyInAnyOrderElementsOf(
            Option.all().stream()
                .filter(option -> !option.help.isEmpty())
                .map(option -> String.join(" ", option.names) + mark(option))
                .toList());
  }

  private static String mark(Option<?> option) {
    if (option.has(Option.Trait.PER_TEST)) {
      return " †";
    }
    // The file has [[gtest]] tables, and takes a list of binaries as short for them.
    return option.has(Option.Trait.NO_KEY) && option != Option.GTEST ? " ‡" : "";
  }

  @Test
  void everyLinkLeadsSomewhere() throws IOException {
    List<Path> pages = new ArrayList<>(List.of(DOCS.resolveSibling("README.md")));
    try (Stream<Path> files = Files.list(DOCS)) {
      files.filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
    }
    List<String> broken = new ArrayList<>();
    for (Path page : pages) {
      for (Matcher link = LINK.matcher(Files.readString(page)); link.find(); ) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        if (!Files.exists(target)
            || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
          broken.add(page.getFileName() + ": " + link.group());
        }
      }
    }

    assertThat(pages).hasSizeGreaterThan(10);
    assertThat(broken).isEmpty();
  }

  private static List<String> anchors(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(line -> line.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").strip())
        .map(heading -> heading.replace(' ', '-'))
        .toList();
  }
}
