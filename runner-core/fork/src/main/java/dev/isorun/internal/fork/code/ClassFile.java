package dev.isorun.internal.fork.code;

import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * What one class file mentions. Class names have slashes.
 *
 * @param texts all text constants: names, descriptors and string literals
 * @param types the classes that it refers to
 * @param supertypes its superclass and its interfaces
 * @param namedByAnnotations the annotations on the class, and the classes that they name
 * @param methods those that it refers to, as {@code owner.name}
 * @param mockedTypes those of its {@code @Mock} fields, and the class literals that it mocks
 * @param usedByStaticInitializer the methods and static fields, as {@code owner.name}
 * @param usedByConstructors the same for its constructors
 */
record ClassFile(
    Set<String> texts,
    Set<String> types,
    Set<String> supertypes,
    Set<String> namedByAnnotations,
    Set<String> methods,
    Set<String> mockedTypes,
    Set<String> usedByStaticInitializer,
    Set<String> usedByConstructors) {
  // The tags of constants.
  private static final int UTF8 = 1;
  private static final int CLASS = 7;
  private static final int METHOD = 10;
  private static final int INTERFACE_METHOD = 11;

  private static final String MOCK_METHOD = "org/mockito/Mockito.mock";
  private static final Pattern TYPE_IN_DESCRIPTOR = Pattern.compile("L([^;<>()\\[ ]+)[;<]");

  /** Null if the file is damaged. */
  static @Nullable ClassFile of(ClassReader reader) {
    ClassFile file =
        new ClassFile(
            new HashSet<>(),
            new HashSet<>(),
            new HashSet<>(),
            new HashSet<>(),
            new HashSet<>(),
            new HashSet<>(),
            new HashSet<>(),
            new HashSet<>());
    try {
      file.addConstants(reader);
      Stream.ofNullable(reader.getSuperName()).forEach(file.supertypes::add);
      Collections.addAll(file.supertypes, reader.getInterfaces());
      reader.accept(file.memberReader(), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
      return file;
    } catch (RuntimeException damaged) {
      // ASM checks nothing, and fails in whatever way the damage leads to.
      return null;
    }
  }

  /** The constant pool has all that a class refers to, wherever in the class that is. */
  private void addConstants(ClassReader reader) {
    char[] buffer = new char[reader.getMaxStringLength()];
    for (int i = 1; i < reader.getItemCount(); i++) {
      int at = reader.getItem(i);
      switch (at == 0 ? 0 : reader.readByte(at - 1)) {
        case UTF8 ->
            addText(
                new String(
                    reader.readBytes(at + 2, reader.readUnsignedShort(at)),
                    StandardCharsets.UTF_8));
        case CLASS -> types.add(Objects.requireNonNull(reader.readUTF8(at, buffer)));
        case METHOD, INTERFACE_METHOD -> {
          int nameAndType = reader.getItem(reader.readUnsignedShort(at + 2));
          methods.add(reader.readClass(at, buffer) + "." + reader.readUTF8(nameAndType, buffer));
        }
        default -> {}
      }
    }
  }

  private void addText(String text) {
    texts.add(text);
    if (text.indexOf(';') > 0) {
      TYPE_IN_DESCRIPTOR.matcher(text).results().forEach(type -> types.add(type.group(1)));
    }
  }

  private ClassVisitor memberReader() {
    return new ClassVisitor(Opcodes.ASM9) {
      @Override
      public AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
        namedByAnnotations.add(Type.getType(descriptor).getInternalName());
        return classValueReader();
      }

      @Override
      public FieldVisitor visitField(
          int access,
          String name,
          String descriptor,
          @Nullable String signature,
          @Nullable Object value) {
        return new FieldVisitor(Opcodes.ASM9) {
          @Override
          public @Nullable AnnotationVisitor visitAnnotation(String annotation, boolean visible) {
            if (annotation.equals("Lorg/mockito/Mock;")) {
              mockedTypes.add(Type.getType(descriptor).getInternalName());
            }
            return null;
          }
        };
      }

      @Override
      public @Nullable MethodVisitor visitMethod(
          int access,
          String name,
          String descriptor,
          @Nullable String signature,
          String @Nullable [] exceptions) {
        return switch (name) {
          case "<init>" -> codeReader(usedByConstructors);
          case "<clinit>" -> codeReader(usedByStaticInitializer);
          default -> methods.contains(MOCK_METHOD) ? codeReader(new HashSet<>()) : null;
        };
      }
    };
  }

  private AnnotationVisitor classValueReader() {
    return new AnnotationVisitor(Opcodes.ASM9) {
      @Override
      public void visit(@Nullable String name, Object value) {
        if (value instanceof Type named) {
          namedByAnnotations.add(named.getInternalName());
        }
      }

      @Override
      public AnnotationVisitor visitArray(@Nullable String name) {
        return this;
      }

      @Override
      public AnnotationVisitor visitAnnotation(@Nullable String name, String descriptor) {
        return this;
      }
    };
  }

  private MethodVisitor codeReader(Set<String> used) {
    return new MethodVisitor(Opcodes.ASM9) {
      /** The constant that has been loaded since the last call, if any. */
      private @Nullable Object constant;

      @Override
      public void visitLdcInsn(Object value) {
        constant = value;
      }

      @Override
      public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        if (opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC) {
          used.add(owner + "." + name);
        }
      }

      @Override
      public void visitInvokeDynamicInsn(
          String name, String descriptor, Handle bootstrap, Object... arguments) {
        for (Object argument : arguments) {
          if (argument instanceof Handle lambda) {
            used.add(lambda.getOwner() + "." + lambda.getName());
          }
        }
      }

      @Override
      public void visitMethodInsn(
          int opcode, String owner, String name, String descriptor, boolean isInterface) {
        String method = owner + "." + name;
        used.add(method);
        if (method.equals(MOCK_METHOD) && constant instanceof Type mocked) {
          mockedTypes.add(mocked.getInternalName());
        }
        constant = null;
      }
    };
  }
}
