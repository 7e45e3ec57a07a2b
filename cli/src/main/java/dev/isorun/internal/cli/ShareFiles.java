package dev.isorun.internal.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;
import picocli.CommandLine;

/** Writes the archive's shell completion and man page. The build runs it. */
final class ShareFiles {
  private ShareFiles() {}

  /** The argument is the {@code share} directory. */
  public static void main(String[] args) throws IOException {
    CommandLine isorun = Main.parser("", Invoker.ofProcess());
    Path share = Path.of(args[0]);
    write(share.resolve("bash-completion/completions/isorun"), AutoComplete.bash("isorun", isorun));
    write(share.resolve("man/man1/isorun.1"), ManPage.of(isorun.getCommandSpec()));
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }
}
