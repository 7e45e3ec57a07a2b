package dev.isorun.internal.worker.clone.warmup;

import dev.isorun.internal.worker.clone.ClassFiles;
import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.clone.Prologues;
import dev.isorun.internal.worker.touch.SettingWatch;
import java.io.IOException;
import java.util.Objects;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * {@code System.setProperties} would put a table that nobody watches in the place of the watched
 * one. So in a template that method is changed to tell the old table first.
 */
final class PropertyReplacement {
  /** Where a class file has its version. ASM refuses one that is newer than itself. */
  private static final int VERSION = 7;

  private static boolean watched;

  private PropertyReplacement() {}

  static void watch() throws IOException {
    if (watched) {
      return;
    }
    watched = true;
    byte[] bytes =
        ClassFiles.read(Objects.requireNonNull(System.class.getResource("System.class")));
    byte version = bytes[VERSION];
    bytes[VERSION] = (byte) Opcodes.V1_8;
    bytes =
        Prologues.add(bytes, "setProperties(Ljava/util/Properties;)V", PropertyReplacement::tell);
    bytes[VERSION] = version;
    CloneLibrary.redefine(System.class, bytes);
  }

  private static void tell(MethodVisitor code) {
    code.visitFieldInsn(Opcodes.GETSTATIC, "java/lang/System", "props", "Ljava/util/Properties;");
    code.visitLdcInsn(SettingWatch.REPLACED);
    code.visitMethodInsn(
        Opcodes.INVOKEVIRTUAL,
        "java/util/Properties",
        "containsKey",
        "(Ljava/lang/Object;)Z",
        false);
    code.visitInsn(Opcodes.POP);
  }
}
