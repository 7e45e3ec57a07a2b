package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.util.Arrays;
import java.util.List;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.project.MavenProject;

/** Reports how a module is compiled, so that {@code isorun watch} can repeat that for one file. */
final class CompilerReader {
  private static final List<String> ONLY_BY_BUILD =
      Arrays.asList(
          "annotationProcessors",
          "annotationProcessorPaths",
          "compilerArguments",
          "testCompilerArguments",
          "compilerArgument",
          "testCompilerArgument",
          "executable",
          "jdkToolchain",
          "multiReleaseOutput",
          "skip",
          "skipMain");

  private final Reflected mojo;
  private final boolean ofTests;
  private final Message facts = new Message("facts");

  CompilerReader(MojoExecutionEvent event) {
    this.mojo = new Reflected(event.getMojo());
    this.ofTests = event.getExecution().getGoal().equals("testCompile");
  }

  Message read(MavenProject project)
      throws ReflectiveOperationException, DependencyResolutionRequiredException {
    for (String name : ONLY_BY_BUILD) {
      Object value = mojo.get(name);
      if (value != null && !value.toString().matches("|false|\\[]|\\{}")) {
        facts.with("onlyByBuild", name);
      }
    }
    facts.with("onlyByBuild", "javac".equals(mojo.get("compilerId")) ? null : "compilerId");
    facts.with(
        "onlyByBuild", mojo.call("getToolchain").target() == mojo.target() ? null : "toolchain");
    if (!addOption("--release", "release", "testRelease")) {
      addOption("-source", "source", "testSource");
      addOption("-target", "target", "testTarget");
    }
    Object levels = mojo.get("debuglevel");
    addFlag("debug", levels == null ? "-g" : "-g:" + levels);
    addFlag("parameters", "-parameters");
    addFlag("enablePreview", "--enable-preview");
    addFlag("failOnWarning", "-Werror");
    addFlag("showDeprecation", "-deprecation");
    facts.with("compilerOption", Boolean.FALSE.equals(mojo.get("showWarnings")) ? "-nowarn" : null);
    for (Object argument : mojo.elements("compilerArgs")) {
      boolean plain =
          String.valueOf(argument)
              .matches(
                  "-(Xlint.*|Xdoclint.*|Werror|parameters|deprecation|nowarn|g(:.*)?|Xpkginfo:.*|proc:none|-enable-preview)");
      facts.with(plain ? "compilerOption" : "onlyByBuild", argument);
    }
    return facts
        .with("compiledTo", mojo.get("outputDirectory"))
        .withAll("compiledRoot", mojo.elements("compileSourceRoots"))
        .withAll(
            "compilerClassPath",
            ofTests ? project.getTestClasspathElements() : project.getCompileClasspathElements())
        .with("encoding", mojo.get("encoding"))
        .with(
            "proc",
            mojo.elements("compilerArgs").contains("-proc:none") ? "none" : mojo.get("proc"))
        .with("compilerHome", System.getProperty("java.home"));
  }

  private boolean addOption(String option, String field, String fieldForTests)
      throws IllegalAccessException {
    Object value =
        ofTests && mojo.get(fieldForTests) != null ? mojo.get(fieldForTests) : mojo.get(field);
    if (value == null || value.toString().isEmpty()) {
      return false;
    }
    facts.with("compilerOption", option).with("compilerOption", value);
    return true;
  }

  private void addFlag(String field, String option) throws IllegalAccessException {
    facts.with("compilerOption", Boolean.TRUE.equals(mojo.get(field)) ? option : null);
  }
}
