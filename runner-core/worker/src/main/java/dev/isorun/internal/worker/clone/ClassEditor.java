package dev.isorun.internal.worker.clone;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The two small pieces of class-file writing that {@link UnseededRandoms} needs. */
final class ClassEditor {
  private static final int UTF8 = 1;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int CLASS = 7;
  private static final int FIELD = 9;
  private static final int INTERFACE_METHOD = 11;
  private static final int NAME_AND_TYPE = 12;
  private static final int HEADER = 10;

  /** The size of each kind of constant after its tag. */
  private static final int[] SIZES = {
    0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2
  };

  private static final int NOP = 0;
  private static final int ALOAD_0 = 0x2a;
  private static final int POP = 0x57;
  private static final int RETURN = 0xb1;
  private static final int GETSTATIC = 0xb2;
  private static final int INVOKEINTERFACE = 0xb9;
  private static final int CALL_LENGTH = 11;

  private final byte[] header;
  private final ByteArrayOutputStream constants = new ByteArrayOutputStream();
  private final DataOutputStream pool = new DataOutputStream(constants);
  private final Map<Integer, String> texts = new HashMap<>();
  private int nextConstant;

  /** Everything after the constants. */
  private byte[] body;

  ClassEditor(byte[] classFile) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(classFile));
    in.skipBytes(HEADER - 2);
    this.header = Arrays.copyOf(classFile, HEADER - 2);
    this.nextConstant = in.readUnsignedShort();
    for (int i = 1; i < nextConstant; i++) {
      int tag = in.readUnsignedByte();
      if (tag == UTF8) {
        texts.put(i, in.readUTF());
      } else {
        in.skipBytes(SIZES[tag]);
        i += tag == LONG || tag == DOUBLE ? 1 : 0;
      }
    }
    int end = classFile.length - in.available();
    constants.write(classFile, HEADER, end - HEADER);
    this.body = Arrays.copyOfRange(classFile, end, classFile.length);
  }

  /** A public class for Java 8 with one public static field, and no methods. */
  static byte[] classWithStaticField(String name, String field, String type) throws IOException {
    ClassEditor file =
        new ClassEditor(
            ByteBuffer.allocate(HEADER).putInt(0xcafebabe).putInt(52).putChar((char) 1).array());
    int[] words = {
      Modifier.PUBLIC,
      file.addClass(name),
      file.addClass("java/lang/Object"),
      0, // interfaces
      1,
      Modifier.PUBLIC | Modifier.STATIC,
      file.addText(field),
      file.addText("L" + type + ";"),
      0,
      0, // methods
      0 // attributes
    };
    ByteBuffer body = ByteBuffer.allocate(2 * words.length);
    for (int word : words) {
      body.putChar((char) word);
    }
    file.body = body.array();
    return file.bytes();
  }

  /**
   * Has a void method without branches end by calling {@code owner.field.call(this)}, where the
   * field's type is an interface and the call returns a boolean.
   *
   * @param method its name and descriptor
   */
  void passThisAtEnd(String method, String owner, String field, String type, String call)
      throws IOException {
    int attribute = codeAttributeOf(method);
    ByteBuffer old = ByteBuffer.wrap(body);
    int codeLength = old.getInt(attribute + 10);
    int last = attribute + 14 + codeLength - 1;
    if ((body[last] & 0xff) != RETURN) {
      throw new IOException("this JDK's " + method + " of Random is not as expected");
    }
    ByteBuffer edited = ByteBuffer.allocate(body.length + CALL_LENGTH).put(body, 0, last);
    // In place of the return, so that the ranges of local variables still end at an instruction.
    edited.put((byte) NOP);
    edited.put((byte) GETSTATIC).putChar((char) addMember(FIELD, owner, field, "L" + type + ";"));
    edited.put((byte) ALOAD_0).put((byte) INVOKEINTERFACE);
    edited.putChar((char) addMember(INTERFACE_METHOD, type, call, "(Ljava/lang/Object;)Z"));
    edited.put((byte) 2).put((byte) 0).put((byte) POP).put(body, last, body.length - last);
    edited.putInt(attribute + 2, old.getInt(attribute + 2) + CALL_LENGTH);
    edited.putInt(attribute + 10, codeLength + CALL_LENGTH);
    body = edited.array();
  }

  /** The offset in {@link #body} of a method's code attribute. */
  private int codeAttributeOf(String method) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(body);
    int at = 8 + 2 * in.getChar(6);
    // The fields, and then the methods, have the same layout.
    for (int section = 0; section < 2; section++) {
      int members = in.getChar(at);
      for (at += 2; members > 0; members--) {
        String member = texts.get((int) in.getChar(at + 2)) + texts.get((int) in.getChar(at + 4));
        int attributes = in.getChar(at + 6);
        for (at += 8; attributes > 0; attributes--) {
          if (member.equals(method) && "Code".equals(texts.get((int) in.getChar(at)))) {
            return at;
          }
          at += 6 + in.getInt(at + 2);
        }
      }
    }
    throw new IOException("this JDK's Random has no " + method);
  }

  private int addText(String text) throws IOException {
    pool.writeByte(UTF8);
    pool.writeUTF(text);
    return nextConstant++;
  }

  private int addClass(String name) throws IOException {
    return add(CLASS, addText(name));
  }

  private int addMember(int tag, String owner, String name, String descriptor) throws IOException {
    return add(tag, addClass(owner), add(NAME_AND_TYPE, addText(name), addText(descriptor)));
  }

  private int add(int tag, int... references) throws IOException {
    pool.writeByte(tag);
    for (int reference : references) {
      pool.writeShort(reference);
    }
    return nextConstant++;
  }

  byte[] bytes() {
    ByteBuffer file = ByteBuffer.allocate(HEADER + constants.size() + body.length);
    return file.put(header)
        .putChar((char) nextConstant)
        .put(constants.toByteArray())
        .put(body)
        .array();
  }
}
