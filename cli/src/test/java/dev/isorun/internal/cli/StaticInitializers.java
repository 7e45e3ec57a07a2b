package dev.isorun.internal.cli;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Reads the code with which the classes of this JDK initialize themselves. */
final class StaticInitializers {
  /** Methods that give a property, a variable or a default, which a test could still change. */
  private static final Pattern SETTING =
      Pattern.compile(
          "java/lang/System\\.(getPropert(y|ies)|getenv)"
              + "|java/lang/(Boolean\\.getBoolean|Integer\\.getInteger|Long\\.getLong)"
              + "|sun/security/action/Get.*|java/security/Security\\.getProperty"
              + "|java/util/(Locale|TimeZone)\\.getDefault");

  private StaticInitializers() {}

  /** Follows the calls that stay within the class and the classes nested beside it. */
  static boolean readsASetting(String className) {
    String type = className.replace('.', '/');
    String outermost = type.split("\\$")[0];
    Set<String> seen = new HashSet<>();
    Deque<String> pending = new ArrayDeque<>(List.of(type + ".<clinit>"));
    while (!pending.isEmpty()) {
      String method = pending.remove();
      if (SETTING.matcher(method).matches()) {
        return true;
      }
      if (method.split("[.$]")[0].equals(outermost) && seen.add(method)) {
        pending.addAll(callsOf(method));
      }
    }
    return false;
  }

  /** Methods are written {@code java/lang/System.getenv}, and overloads count as one. */
  private static List<String> callsOf(String method) {
    String[] typeAndName = method.split("\\.");
    List<String> calls = new ArrayList<>();
    for (MethodNode code : read(typeAndName[0]).methods) {
      if (!code.name.equals(typeAndName[1])) {
        continue;
      }
      for (AbstractInsnNode instruction : code.instructions) {
        if (instruction instanceof MethodInsnNode call) {
          calls.add(call.owner + "." + call.name);
          if (call.name.equals("<init>")) {
            // In case it makes a PrivilegedAction.
            calls.add(call.owner + ".run");
          }
        } else if (instruction instanceof InvokeDynamicInsnNode lambda
            && lambda.bsmArgs.length > 1
            && lambda.bsmArgs[1] instanceof Handle body) {
          calls.add(body.getOwner() + "." + body.getName());
        }
      }
    }
    return calls;
  }

  /** A class that was generated at run time has no file, and is given no methods. */
  private static ClassNode read(String type) {
    ClassNode node = new ClassNode();
    try (InputStream file = ClassLoader.getSystemResourceAsStream(type + ".class")) {
      if (file != null) {
        new ClassReader(file).accept(node, ClassReader.SKIP_DEBUG);
      }
      return node;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
