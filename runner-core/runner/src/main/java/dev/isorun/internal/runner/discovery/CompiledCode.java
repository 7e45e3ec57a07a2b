package dev.isorun.internal.runner.discovery;

import dev.isorun.internal.fork.code.ClassIndex;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** What the methods on a class path call. Class names have slashes. */
final class CompiledCode implements AutoCloseable {
  /** A call, or the making of a lambda or method reference. */
  record Call(String owner, String name, String descriptor) {}

  /**
   * One method's body.
   *
   * @param hasBody false if it is abstract
   * @param ruleHolders the classes from whose static fields it takes a JUnit 4 rule
   * @param closers the {@code close} of each object that it makes or names the class of, and each
   *     lambda that is one
   */
  record Method(
      String owner,
      String name,
      List<Call> calls,
      boolean hasBody,
      List<String> ruleHolders,
      List<Call> closers) {
    boolean isInitializer() {
      return name.startsWith("<");
    }
  }

  private record Type(List<String> supertypes, List<Method> methods) {}

  private final ClassIndex all;
  private final List<ClassIndex> testRoots;
  private final Map<String, Type> types = new HashMap<>();
  private final Map<String, Integer> rootIndices = new HashMap<>();

  /** {@code testRoots} are the directories and jars that hold the tests. */
  CompiledCode(List<Path> classPath, List<Path> testRoots) {
    List<Path> entries = new ArrayList<>(testRoots);
    entries.addAll(classPath);
    this.all = new ClassIndex(entries);
    this.testRoots = testRoots.stream().map(root -> new ClassIndex(List.of(root))).toList();
  }

  /** Whether a class is in the test's own directory or jar, and so no part of what it tests. */
  boolean isBeside(String type, String testClass) {
    return rootOf(type) >= 0 && rootOf(type) == rootOf(testClass);
  }

  private int rootOf(String type) {
    return rootIndices.computeIfAbsent(
        type,
        name ->
            IntStream.range(0, testRoots.size())
                .filter(index -> testRoots.get(index).bytes(name) != null)
                .findFirst()
                .orElse(-1));
  }

  /** The methods with this name that a class declares or inherits, other than from the JDK. */
  List<Method> methods(String type, String name) {
    Set<String> owners = name.startsWith("<") ? Set.of(type) : withSupertypes(type);
    return owners.stream()
        .flatMap(owner -> type(owner).methods().stream())
        .filter(method -> method.name().equals(name))
        .toList();
  }

  /** What any method of a class, or of its supertypes, makes that can be closed. */
  List<Call> closersOf(String type) {
    return withSupertypes(type).stream()
        .flatMap(owner -> type(owner).methods().stream())
        .flatMap(method -> method.closers().stream())
        .toList();
  }

  Set<String> withSupertypes(String type) {
    Set<String> found = new LinkedHashSet<>();
    addWithSupertypes(type, found);
    return found;
  }

  private void addWithSupertypes(String type, Set<String> found) {
    if (found.add(type)) {
      type(type).supertypes().forEach(supertype -> addWithSupertypes(supertype, found));
    }
  }

  private Type type(String name) {
    return types.computeIfAbsent(name, this::read);
  }

  private Type read(String name) {
    Type type = new Type(new ArrayList<>(), new ArrayList<>());
    all.visit(
        name,
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public void visit(
              int version,
              int access,
              String self,
              @Nullable String signature,
              @Nullable String superclass,
              String[] interfaces) {
            if (superclass != null) {
              type.supertypes().add(superclass);
            }
            type.supertypes().addAll(List.of(interfaces));
          }

          @Override
          public MethodVisitor visitMethod(
              int access,
              String method,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            return new BodyReader(name, method, type.methods());
          }
        });
    return type;
  }

  @Override
  public void close() {
    all.close();
    testRoots.forEach(ClassIndex::close);
  }

  private static final class BodyReader extends MethodVisitor {
    private final String owner;
    private final String name;
    private final List<Method> result;
    private final List<Call> calls = new ArrayList<>();
    private final List<String> ruleHolders = new ArrayList<>();
    private final List<Call> closers = new ArrayList<>();
    private boolean hasBody;

    BodyReader(String owner, String name, List<Method> result) {
      super(Opcodes.ASM9);
      this.owner = owner;
      this.name = name;
      this.result = result;
    }

    @Override
    public void visitMethodInsn(
        int opcode, String type, String method, String descriptor, boolean isInterface) {
      calls.add(new Call(type, method, descriptor));
      if (method.equals("<init>")) {
        closers.add(new Call(type, "close", "()V"));
      }
    }

    @Override
    public void visitInvokeDynamicInsn(
        String method, String descriptor, Handle bootstrap, Object... arguments) {
      calls.add(new Call(bootstrap.getOwner(), method, descriptor));
      for (Object argument : arguments) {
        if (argument instanceof Handle target) {
          Call call = new Call(target.getOwner(), target.getName(), target.getDesc());
          calls.add(call);
          if (method.equals("close")) {
            closers.add(call);
          }
        }
      }
    }

    @Override
    public void visitLdcInsn(Object constant) {
      if (constant instanceof org.objectweb.asm.Type named) {
        closers.add(new Call(named.getInternalName(), "close", "()V"));
      }
    }

    @Override
    public void visitFieldInsn(int opcode, String type, String field, String descriptor) {
      if (opcode == Opcodes.GETSTATIC && descriptor.startsWith("Lorg/junit/rules/")) {
        ruleHolders.add(type);
      }
    }

    @Override
    public void visitCode() {
      hasBody = true;
    }

    @Override
    public void visitEnd() {
      result.add(new Method(owner, name, calls, hasBody, ruleHolders, closers));
    }
  }
}
