package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.model.Plugin;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.Toolchain;
import org.codehaus.plexus.util.SelectorUtils;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * Turns one configured Surefire or Failsafe mojo into facts. The classes, the class path, the
 * system properties and the toolchain come from the mojo's own methods, so they are those of the
 * project's release.
 */
final class SurefireReader {
  private static final String FORK_NUMBER = "\\$\\{surefire\\.(fork|thread)Number}";
  private static final Pattern LATE_PROPERTY = Pattern.compile("@\\{([^}]+)}");
  private static final String[] VALUES = {
    "basedir",
    "workingDirectory",
    "testClassesDirectory",
    "test",
    "failIfNoTests",
    "failIfNoSpecifiedTests",
    "enableAssertions",
    "reuseForks",
    "forkMode",
    "parallel",
    "threadCount",
    "threadCountClasses",
    "threadCountMethods",
    "perCoreThreadCount",
    "useUnlimitedThreads",
    "forkedProcessTimeoutInSeconds",
    "forkedProcessExitTimeoutInSeconds",
    "runOrder",
    "rerunFailingTestsCount",
    "skipAfterFailureCount",
    "failOnFlakeCount",
    "testFailureIgnore",
    "objectFactory"
  };
  private static final String[] LISTS = {
    "excludedEnvironmentVariables", "includeJUnit5Engines", "excludeJUnit5Engines", "suiteXmlFiles"
  };

  private final MojoExecutionEvent event;
  private final MojoExecution execution;
  private final MavenProject project;
  private final Reflected mojo;
  private final Message facts;

  SurefireReader(MojoExecutionEvent event, Reflected mojo, Message facts) {
    this.event = event;
    this.execution = event.getExecution();
    this.project = event.getProject();
    this.mojo = mojo;
    this.facts = facts;
  }

  /** The classes that the mojo's own scanner chooses. */
  List<String> scan() throws ReflectiveOperationException {
    Reflected scan =
        mojo.call(mojo.has("scanForTestClasses", 0) ? "scanForTestClasses" : "scanDirectories");
    List<String> classes = new ArrayList<>();
    for (int i = 0; i < (Integer) scan.call("size").target(); i++) {
      classes.add(scan.call("getClassName", i).target().toString());
    }
    return classes;
  }

  /** Without {@code hasTests} no provider is resolved, just as in the build. */
  void read(List<String> classes, boolean hasTests) throws ReflectiveOperationException {
    facts.with("tests", name());
    facts.with("plugin", execution.getArtifactId());
    facts.withAll("class", classes);
    facts.with("directory", project.getBasedir());
    facts.with("position", event.getSession().getProjects().indexOf(project));
    facts.with("version", execution.getVersion());
    for (String name : VALUES) {
      facts.with(name, mojo.get(name));
    }
    for (String name : LISTS) {
      facts.withAll(name, mojo.elements(name));
    }
    for (String file : new String[] {"includesFile", "excludesFile", "systemPropertiesFile"}) {
      facts.with("setting", mojo.get(file));
    }
    facts.withAll("setting", mojo.elements("suiteXmlFiles"));
    facts.withAll("changed", new MojoParameters(event, mojo).changed());
    if (execution.getArtifactId().contains("failsafe")) {
      VerifyGoals.report(event.getSession(), (File) mojo.get("summaryFile"), facts);
    }
    ModuleProperties.addOptions(event.getSession(), project, facts);
    readForkCount();
    readArgLine();
    readProperties();
    readDependencies();
    ModulePathReader.read(mojo, classPath(), readJava(), facts);
    if (hasTests) {
      new ProviderReader(event, mojo, facts).read();
    }
  }

  /** The execution's part of a module name. Failsafe's is never that of a Surefire execution. */
  private String name() {
    String id = execution.getExecutionId();
    if (!execution.getArtifactId().contains("failsafe")) {
      return id.equals("default-cli") ? "default-test" : id;
    }
    String name = id.matches("default(-cli)?") ? "integration-test" : id;
    Plugin surefire = project.getPlugin("org.apache.maven.plugins:maven-surefire-plugin");
    return surefire != null && surefire.getExecutionsAsMap().containsKey(name)
        ? "failsafe-" + name
        : name;
  }

  private void readForkCount() throws ReflectiveOperationException {
    if (!mojo.call("isForking").isTrue()) {
      facts.with("inMavensJvm", true);
      facts.withAll("mavenJvmArg", ManagementFactory.getRuntimeMXBean().getInputArguments());
    }
    Xpp3Dom element = execution.getConfiguration().getChild("forkCount");
    if (element != null
        && (!"${forkCount}".equals(element.getValue())
            || project.getProperties().containsKey("forkCount")
            || event.getSession().getUserProperties().containsKey("forkCount"))) {
      facts.with("forkCount", mojo.get("forkCount"));
    }
  }

  private void readArgLine() throws ReflectiveOperationException {
    Object line = mojo.get("argLine");
    if (line != null) {
      StringBuffer resolved = new StringBuffer();
      Matcher late = LATE_PROPERTY.matcher(line.toString());
      while (late.find()) {
        String value = project.getProperties().getProperty(late.group(1), late.group());
        late.appendReplacement(resolved, Matcher.quoteReplacement(value));
      }
      facts.with("argLine", late.appendTail(resolved));
    }
  }

  private void readProperties() throws ReflectiveOperationException {

    Map<?, ?> system = (Map<?, ?>) mojo.call("setupProperties").target();
    // Surefire 2 sets this for tests that run in Maven's own JVM; a fork has a real directory.
    system.remove("user.dir");
    addPairs("property", system, "systemPropertyVariables");
    addPairs("env", mojo.entries("environmentVariables"), "environmentVariables");
    addPairs("providerProperty", mojo.entries("properties"), "properties");
  }

  private void addPairs(String key, Map<?, ?> configured, String element) {
    Map<String, String> pairs = new TreeMap<>();
    configured.forEach((name, value) -> pairs.put("" + name, value == null ? "" : "" + value));
    Xpp3Dom written = execution.getConfiguration().getChild(element);
    for (Xpp3Dom child : written == null ? new Xpp3Dom[0] : written.getChildren()) {
      // Maven takes a value that is only this placeholder for an undefined property.
      if (String.valueOf(child.getValue()).matches(FORK_NUMBER)) {
        pairs.put(child.getName(), child.getValue());
      }
    }
    pairs.forEach(
        (name, value) -> {
          if (!ProbeOption.isAddedByRunner(event.getSession(), name)) {
            facts.withPair(key, name, value);
          }
        });
  }

  private void readDependencies() throws ReflectiveOperationException {
    for (Artifact artifact : project.getArtifacts()) {
      facts.with("dependency", artifact.getArtifactId());
      for (Object pattern : mojo.elements("dependenciesToScan")) {
        if (pattern != null && matches(pattern.toString(), artifact)) {
          facts.with("scan", artifact.getFile());
          break;
        }
      }
    }
  }

  /** The pattern is {@code group[:artifact[:type[:classifier[:version]]]]}, with wildcards. */
  private static boolean matches(String pattern, Artifact artifact) {
    String[] actual = {
      artifact.getGroupId(),
      artifact.getArtifactId(),
      artifact.getType(),
      artifact.hasClassifier() ? artifact.getClassifier() : "",
      artifact.getBaseVersion()
    };
    String[] wanted = pattern.trim().split(":", actual.length);
    for (int i = 0; i < wanted.length; i++) {
      if (!wanted[i].isEmpty() && !SelectorUtils.match(wanted[i], actual[i])) {
        return false;
      }
    }
    return true;
  }

  private List<String> classPath() throws ReflectiveOperationException {
    Reflected generated = mojo.call("generateTestClasspath");
    if (generated.has("toClasspath", 0)) {
      generated = generated.call("toClasspath");
    }
    List<String> entries = new ArrayList<>();
    for (Object entry : (List<?>) generated.call("getClassPath").target()) {
      entries.add(project.getBasedir().toPath().resolve(entry.toString()).toString());
    }
    return entries;
  }

  /** Reports the {@code java} that Surefire would start, and returns its home. */
  private File readJava() throws ReflectiveOperationException {
    Object java = mojo.get("jvm");
    Toolchain toolchain = (Toolchain) mojo.get("toolchain");
    if (!mojo.call("isForking").isTrue()) {
      java = null;
    } else if (java == null || java.toString().isEmpty()) {
      java = toolchain == null ? null : toolchain.findTool("java");
    }
    File home =
        java == null
            ? new File(System.getProperty("java.home"))
            : new File(java.toString(), "../..").toPath().normalize().toFile();
    facts.with("java", java == null ? home : java);
    return home;
  }
}
