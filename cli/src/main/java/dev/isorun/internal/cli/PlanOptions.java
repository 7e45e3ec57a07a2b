package dev.isorun.internal.cli;

import dev.isorun.internal.fork.launch.ResourcePool;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of every command that finds tests and forks them. */
final class PlanOptions {
  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init")
  CommandSpec command;

  @Mixin SelectionOptions selection = new SelectionOptions();
  @Mixin SettingsOptions settings = new SettingsOptions();
  @Mixin ProjectOptions project = new ProjectOptions();
  @Mixin ResourceOptions pool = new ResourceOptions();

  @Option(
      names = {"-j", "--jobs"},
      paramLabel = "N",
      description =
          "Forks at once. Default: the build's fork count, else the cores that memory allows.")
  @Nullable Integer jobs;

  @Mixin StateOptions state = new StateOptions();
  @Mixin OutputOptions output = new OutputOptions();

  ResourcePool pool() {
    ResourcePool chosen = pool.pool();
    if (project.isNativeSuite()) {
      chosen.useSuiteDefaults();
    }
    return chosen;
  }
}
