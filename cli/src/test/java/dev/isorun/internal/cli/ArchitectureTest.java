package dev.isorun.internal.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The boundaries between the modules, read from the classes that the build has compiled. */
class ArchitectureTest {
  private static final String INTERNAL = "dev.isorun.internal.";

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .importPaths(
              Stream.of(
                      "runner-core/worker",
                      "runner-core/fork",
                      "runner-core/runner",
                      "runner-core/api",
                      "runner-core/maven-probe",
                      "runner-core/gradle-probe",
                      "tuning",
                      "native-bindings",
                      "cli")
                  .map(module -> Path.of("..", module, "target/classes"))
                  .toList());

  @Test
  void modulesDependOneWay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("worker")
        .definedBy(INTERNAL + "worker..")
        .layer("fork")
        .definedBy(INTERNAL + "fork..")
        .layer("runner")
        .definedBy(INTERNAL + "runner..")
        .layer("cli")
        .definedBy(INTERNAL + "cli..")
        .layer("api")
        .definedBy("dev.isorun.api..", INTERNAL + "api..")
        .layer("tuning")
        .definedBy("dev.isorun.tuning..", INTERNAL + "tuning..")
        .layer("native")
        .definedBy("dev.isorun.transport..", INTERNAL + "transport..")
        .layer("maven")
        .definedBy(INTERNAL + "probe..")
        .layer("gradle")
        .definedBy(INTERNAL + "gradle..")
        .whereLayer("worker")
        .mayNotAccessAnyLayer()
        .whereLayer("maven")
        .mayOnlyAccessLayers("worker")
        .whereLayer("gradle")
        .mayOnlyAccessLayers("worker")
        .whereLayer("fork")
        .mayOnlyAccessLayers("worker")
        .whereLayer("runner")
        .mayOnlyAccessLayers("fork", "worker")
        .whereLayer("api")
        .mayOnlyAccessLayers("fork", "worker")
        .whereLayer("cli")
        .mayOnlyAccessLayers("runner", "fork", "worker", "tuning")
        .whereLayer("tuning")
        .mayNotAccessAnyLayer()
        .whereLayer("native")
        .mayNotAccessAnyLayer()
        .check(CLASSES);
  }

  @Test
  void theProbesUseOnlyTheWorkersClassesThatTheirJarsCarry() {
    noClasses()
        .that()
        .resideInAnyPackage(INTERNAL + "probe..", INTERNAL + "gradle..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(INTERNAL + "worker[.](?!protocol[.](Message|RunnerLink)$).*")
        .check(CLASSES);
  }

  @Test
  void theRunnersStagesHaveNoCycles() {
    slices().matching(INTERNAL + "runner.(*)..").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void theProjectsPackagesHaveNoCycles() {
    slices().matching(INTERNAL + "runner.project.(*)..").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void planningStartsNoProcess() {
    noClasses()
        .that()
        .resideInAPackage(INTERNAL + "runner.plan..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*[.](Session|ForkHost|Discoverer|GoogleTestLister|ExternalCommand)")
        .check(CLASSES);
  }

  @Test
  void theSearchesForOrdersPrintNothing() {
    noClasses()
        .that()
        .resideInAPackage(INTERNAL + "runner.order..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(INTERNAL + "runner.console..")
        .check(CLASSES);
  }

  @Test
  void theWorkersPackagesHaveNoCycles() {
    slices().matching(INTERNAL + "worker.(**)").should().beFreeOfCycles().check(CLASSES);
    noClasses()
        .that()
        .resideInAPackage(INTERNAL + "worker.*..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(INTERNAL + "worker")
        .check(CLASSES);
  }

  @Test
  void forksPackagesHaveNoCycles() {
    slices().matching(INTERNAL + "fork.(*)..").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void whatRunsBesideAUsersCodeBringsNoLibrary() {
    noClasses()
        .that()
        .resideInAnyPackage(INTERNAL + "worker..", "dev.isorun.api..", INTERNAL + "api..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "com.fasterxml..", "picocli..", "com.sun.jna..", "org.zeroturnaround..", "org.slf4j..")
        .check(CLASSES);
  }

  @Test
  void theRunnerLoadsNoTestFrameworkAndLeavesPicocliToTheCommands() {
    noClasses()
        .that()
        .resideInAnyPackage(INTERNAL + "fork..", INTERNAL + "runner..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.junit..", "picocli..")
        .check(CLASSES);
  }

  @Test
  void theRunnerCallsNativeCodeOnlyOnWindows() {
    noClasses()
        .that()
        .resideInAnyPackage(INTERNAL + "fork..", INTERNAL + "runner..")
        .and()
        .resideOutsideOfPackage(INTERNAL + "runner.windows")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.sun.jna..", INTERNAL + "runner.windows")
        .check(CLASSES);
  }
}
