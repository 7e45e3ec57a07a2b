package dev.isorun.internal.runner.project;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.os.OperatingSystem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The build has a setting that could change its verdict, and that isorun cannot honour. Inside the
 * build, the execution or task is then left to the build. On the command line the run stops.
 */
public final class UnsupportedSettingException extends SetupException {
  private static final long serialVersionUID = 1L;

  private final String reason;

  /**
   * @param reason names the setting, and says why it cannot be honoured
   * @param wayOut what a user of the command line can do
   */
  public UnsupportedSettingException(String reason, String wayOut) {
    super(reason + ". " + wayOut);
    this.reason = reason;
  }

  /** For a setting that {@code --ignore-setting} can set aside. */
  public static UnsupportedSettingException of(
      @Nullable String module, String setting, String why) {
    return new UnsupportedSettingException(
        "isorun cannot honour %s%s: %s"
            .formatted(setting, module == null ? "" : " in " + module, why),
        "Remove it from the build, or run without it: "
            + OperatingSystem.CURRENT.shell().join(List.of("--ignore-setting", setting)));
  }

  public String reason() {
    return reason;
  }
}
