package dev.isorun.internal.gradle;

import dev.isorun.internal.embedded.CachedFiles;
import dev.isorun.internal.embedded.IsorunProcess;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.util.Collections;
import java.util.Map;
import org.gradle.api.Plugin;

/**
 * The plugin {@code dev.isorun}, for a project or for the settings. Its work is in {@code
 * plugin.gradle}, so that it shares {@code test-task.gradle} with the command's init script.
 */
public final class IsorunPlugin implements Plugin<Object> {
  public IsorunPlugin() {}

  @Override
  public void apply(Object target) {
    try {
      byte[] text = CachedFiles.read(IsorunPlugin.class, "test-task.gradle", "plugin.gradle");
      File script = CachedFiles.placeFor("isorun.gradle", text, (File) get(target, "getRootDir"));
      // Without asking whether it is there, which the configuration cache would take for an input.
      CachedFiles.write(script, text);
      // A script cannot see a plugin's classes, so it is given the one that it needs.
      Object properties = get(get(target, "getExtensions"), "getExtraProperties");
      properties
          .getClass()
          .getMethod("set", String.class, Object.class)
          .invoke(properties, "isorunProcessClass", IsorunProcess.class);
      target
          .getClass()
          .getMethod("apply", Map.class)
          .invoke(target, Collections.singletonMap("from", script));
    } catch (IOException e) {
      throw new UncheckedIOException("isorun cannot write its script: " + e.getMessage(), e);
    } catch (InvocationTargetException e) {
      throw new IllegalStateException("isorun's script failed", e.getTargetException());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("apply dev.isorun in a build script or in the settings", e);
    }
  }

  private static Object get(Object target, String getter) throws ReflectiveOperationException {
    return target.getClass().getMethod(getter).invoke(target);
  }
}
