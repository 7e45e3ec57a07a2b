package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipFile;

/** Splits a class path into modules and the rest, with the library that Surefire uses for it. */
final class ModulePathReader {
  private static final String REQUEST =
      "org.codehaus.plexus.languages.java.jpms.ResolvePathsRequest";

  private ModulePathReader() {}

  static void read(Reflected mojo, List<String> entries, File jdk, Message facts)
      throws ReflectiveOperationException {
    Object locations =
        mojo.has("getLocationManager", 0) ? mojo.call("getLocationManager").target() : null;
    // Failsafe's is the packaged jar.
    Object classes =
        mojo.call(mojo.has("getMainBuildPath", 0) ? "getMainBuildPath" : "getClassesDirectory")
            .target();
    File main = new File(classes.toString(), "module-info.class");
    if (hasDescriptor(new File(classes.toString()))) {
      main = descriptor(mojo, "defaultClassesDirectory");
    }
    if (locations == null
        || !mojo.call("isForking").isTrue()
        || Boolean.FALSE.equals(mojo.get("useModulePath"))) {
      facts.withAll("classPath", entries);
    } else if (descriptor(mojo, "testClassesDirectory").isFile()) {
      facts.withAll("modulePath", entries);
    } else if (main.isFile()) {
      Reflected type = new Reflected(locations.getClass().getClassLoader().loadClass(REQUEST));
      Reflected request =
          type.call(type.has("ofStrings", 1) ? "ofStrings" : "withStrings", entries);
      request.call("setMainModuleDescriptor", main.getPath());
      request.call("setJdkHome", jdk.getPath());
      for (String option : new String[] {"setIncludeAllProviders", "setIncludeStatic"}) {
        if (request.has(option, 1)) {
          request.call(option, true);
        }
      }
      Reflected result = new Reflected(locations).call("resolvePaths", request.target());
      facts.with("patchedModule", result.call("getMainModuleDescriptor").call("name").target());
      facts.withAll("classPath", (Collection<?>) result.call("getClasspathElements").target());
      facts.withAll(
          "modulePath", ((Map<?, ?>) result.call("getModulepathElements").target()).keySet());
    } else {
      facts.withAll("classPath", entries);
    }
  }

  private static boolean hasDescriptor(File jar) {
    try (ZipFile zip = new ZipFile(jar)) {
      return zip.getEntry("module-info.class") != null;
    } catch (IOException notAJar) {
      return false;
    }
  }

  private static File descriptor(Reflected mojo, String directory) throws IllegalAccessException {
    return new File(String.valueOf(mojo.get(directory)), "module-info.class");
  }
}
