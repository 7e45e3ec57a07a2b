package dev.isorun.internal.runner.discovery;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.isorun.internal.fork.model.RankNeeds;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One of CTest's commands, read as that of a GoogleTest binary.
 *
 * @param command what to list and run: without a launcher, a report file, or a filter for one case
 * @param onlyCase that case, as {@code Suite.Case}; null if the filter, if any, may take several
 * @param ranks null unless {@code mpirun} starts it
 */
public record GoogleTestLine(
    List<String> command, @Nullable String onlyCase, @Nullable RankNeeds ranks) {
  private static final String FILTER = "--gtest_filter=";
  private static final Pattern ONE_CASE = Pattern.compile("[\\w/]+\\.[\\w/]+");
  private static final Pattern NO_PLAIN_RUN =
      Pattern.compile("--gtest_(list_tests|help|flagfile=.*)|--help|-h");

  /** From the help text in the library, and the name that a binary imports from a shared one. */
  private static final List<String> MARKS =
      List.of("tests written using Google Test", "MakeAndRegisterTestInfo");

  private static final int PIECE_BYTES = 1 << 20;
  private static final int OVERLAP = 64;

  /** Empty if the command would not simply run cases, whatever its executable is. */
  public static Optional<GoogleTestLine> of(List<String> whole) {
    Optional<MpirunLine> mpirun = MpirunLine.in(whole);
    List<String> own = mpirun.map(MpirunLine::program).orElse(whole);
    if (own.isEmpty() || own.stream().anyMatch(NO_PLAIN_RUN.asMatchPredicate())) {
      return Optional.empty();
    }
    String onlyCase = onlyCaseOf(own);
    return Optional.of(
        new GoogleTestLine(
            own.stream()
                .filter(word -> !word.startsWith("--gtest_output="))
                .filter(word -> onlyCase == null || !word.startsWith(FILTER))
                .toList(),
            onlyCase,
            mpirun.map(line -> RankNeeds.startedBy(line.launcher(), line.ranks())).orElse(null)));
  }

  /** The one case that the command's last filter names in full, or null. */
  public static @Nullable String onlyCaseOf(List<String> command) {
    return command.stream()
        .filter(word -> word.startsWith(FILTER))
        .reduce((earlier, later) -> later)
        .map(word -> word.substring(FILTER.length()))
        .filter(ONE_CASE.asMatchPredicate())
        .orElse(null);
  }

  /**
   * Whether the file was linked with GoogleTest. It is not asked, because any other program would
   * take {@code --gtest_list_tests} as a reason to run.
   */
  public static boolean isGoogleTest(Path executable) {
    try (InputStream in = Files.newInputStream(executable)) {
      String text = "";
      for (byte[] piece = in.readNBytes(PIECE_BYTES);
          piece.length > 0;
          piece = in.readNBytes(PIECE_BYTES)) {
        text = text.substring(Math.max(0, text.length() - OVERLAP)) + new String(piece, ISO_8859_1);
        if (MARKS.stream().anyMatch(text::contains)) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      return false;
    }
  }
}
