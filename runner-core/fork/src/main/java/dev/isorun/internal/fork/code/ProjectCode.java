package dev.isorun.internal.fork.code;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.worker.support.ServiceFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;

/**
 * Tells what the project's code that a test class refers to, directly or not, makes use of. That is
 * the code in the class path's directories, and in the jars that hold test classes or that the
 * build has made. Thread-safe.
 */
public final class ProjectCode {
  /**
   * What a test class may use.
   *
   * @param classes the project's classes, with slashes
   * @param mockedJdkTypes with dots
   */
  public record Usage(Set<String> classes, Set<Feature> features, Set<String> mockedJdkTypes) {
    public boolean has(Feature feature) {
      return features.contains(feature);
    }
  }

  public enum Feature {
    MOCKITO,
    SPRING_TEST
  }

  /** How the instances of a test class differ, as far as its constructors show that. */
  public enum Instances {
    ALIKE,
    /** Each takes the time or a random value, and making one more would change nothing. */
    UNIQUE_AND_INERT,
    UNIQUE
  }

  /** The part of a {@link ClassFile} that is worth keeping. */
  private record Summary(Set<String> types, Set<Feature> features, Set<String> mocked) {}

  private static final Set<String> CLASS_SET_UP_NAMES =
      Set.of(
          "Lorg/junit/jupiter/api/BeforeAll;",
          "Lorg/junit/BeforeClass;",
          "Lorg/junit/ClassRule;",
          "Lorg/testng/annotations/BeforeClass;");
  private static final Pattern APPLICATION_TEST =
      Pattern.compile(
          "org/springframework/(boot/.*/\\w+Test|test/context/.*/(SpringExtension|SpringRunner"
              + "|SpringJUnit\\w+|Abstract\\w+SpringContextTests))"
              + "|io/quarkus/test/junit/Quarkus(Integration)?Test|io/micronaut/test/.*/MicronautTest");
  private static final Pattern BUILT_JAR = Pattern.compile(".*/(target|build/libs)/[^/]*\\.jar");

  /** What an initializer may use and still change nothing that a Spring context could see. */
  private static final Pattern INERT_MEMBER =
      Pattern.compile(
          "java/lang/(String|StringBuilder|Object|Boolean|Character|Integer|Long|Float|Double)\\..*"
              + "|java/lang/Class\\.(desiredAssertionStatus|getName|getSimpleName)"
              + "|java/(math|time|util/regex|util/concurrent/atomic|nio/charset)/(?!.*\\.now$).*"
              + "|java/util/(Arrays|Collections|Optional|UUID|(Array)?List|(Hash)?(Set|Map))\\..*"
              + "|kotlin/jvm/internal/Intrinsics\\..*"
              + "|(org/slf4j/LoggerFactory|org/apache/commons/logging/LogFactory)\\.get\\w+");

  /** Of those, the ones that read a property, zone, locale or clock, which a context may change. */
  private static final Pattern READS_SURROUNDINGS =
      Pattern.compile(
          "java/time/(Clock|InstantSource)\\..*|.*\\.(getBoolean|getInteger|getLong|systemDefault|dateNow"
              + "|ofPattern|ofLocalized\\w+|ofDefaultLocale|toFormatter|format|formatted|to(Lower|Upper)Case)");

  /** The annotations that leave a Quarkus test with the project's usual application. */
  private static final Pattern USUAL_QUARKUS =
      Pattern.compile(
          "io/quarkus/test/(junit/QuarkusTest|common/http/TestHTTPEndpoint|TestTransaction|security/.*)"
              + "|org/junit/jupiter/api/(Tags?|DisplayName|Nested|TestInstance|TestMethodOrder|MethodOrderer.*)"
              + "|(jakarta|javax)/transaction/Transactional|kotlin/.*|java/lang/.*");

  /** With these an extension may act before Quarkus's own. */
  private static final Pattern EARLY_EXTENSION =
      Pattern.compile("Lorg/junit/jupiter/api/(extension/\\w+|io/TempDir);");

  private static final Pattern QUARKUS_CLASS_CALLBACK =
      Pattern.compile("QuarkusTestBeforeClassCallback");

  private static final Pattern UNIQUE_VALUE =
      Pattern.compile(".*(\\.(now|currentTimeMillis|nanoTime)|[rR]andom.*|/Date\\.<init>)");

  private final List<Path> classPath;

  /** The entries of the class path that are known to hold the project's code. */
  private final List<Path> roots = new ArrayList<>();

  private ClassIndex index;
  private final Map<String, Optional<Summary>> summaries = new HashMap<>();
  private final Map<String, Usage> usages = new HashMap<>();
  private final Map<Pattern, Boolean> mentioned = new HashMap<>();
  private final Map<String, Boolean> applications = new HashMap<>();
  private final List<String> services = new ArrayList<>();

  public ProjectCode(List<Path> classPath) {
    this.classPath = classPath;
    List<Path> directories = classPath.stream().filter(Files::isDirectory).toList();
    roots.addAll(directories);
    classPath.stream()
        .filter(
            entry -> BUILT_JAR.matcher(entry.toString()).matches() && Files.isRegularFile(entry))
        .forEach(roots::add);
    this.index = new ClassIndex(roots);
    for (Path directory : directories) {
      File[] files = directory.resolve("META-INF/services").toFile().listFiles();
      for (File file : requireNonNullElse(files, new File[0])) {
        if (file.getName().matches("org\\.(junit|testng)\\..*")) {
          addServices(file);
        }
      }
    }
  }

  private void addServices(File file) {
    try {
      ServiceFiles.providers(file.toURI().toURL())
          .forEach(name -> services.add(name.replace('.', '/')));
    } catch (IOException e) {
      // The forks cannot read it either, and report that.
    }
  }

  /**
   * Whether initializing the class can as well come after its Spring context as before it. A
   * library's class, which is not looked into, is so only if it is Spring's.
   */
  public synchronized boolean hasInertInitializer(String className) {
    return isInert(className, ClassFile::usedByStaticInitializer)
        && !uses(className, ClassFile::usedByStaticInitializer, READS_SURROUNDINGS);
  }

  private boolean uses(String className, Function<ClassFile, Set<String>> used, Pattern member) {
    ClassFile file = read(className.replace('.', '/'));
    return file != null && used.apply(file).stream().anyMatch(member.asMatchPredicate());
  }

  /**
   * Whether the class or a supertype has a method that runs once for the class, or a static
   * initializer that makes more than constants. That of another class runs too late to be shared.
   */
  public synchronized boolean hasClassSetUp(String className) {
    ClassFile file = read(className);
    return file != null
        && (!Collections.disjoint(file.texts(), CLASS_SET_UP_NAMES)
            || !isInert(className, ClassFile::usedByStaticInitializer)
            || file.supertypes().stream().anyMatch(this::hasClassSetUp));
  }

  /** As {@link #hasInertInitializer}, leaving the constructors of its supertypes aside. */
  public synchronized boolean hasInertConstructors(String className) {
    // A bean may use the class's static fields too.
    Pattern own = Pattern.compile(Pattern.quote(className.replace('.', '/')) + "\\..*");
    return isInert(className, ClassFile::usedByConstructors)
        && !uses(className, ClassFile::usedByConstructors, READS_SURROUNDINGS)
        && !uses(className, ClassFile::usedByConstructors, own);
  }

  /** Counts the constructors of its supertypes, and of the classes that it is nested in. */
  public synchronized Instances instancesOf(String className) {
    Map<String, ClassFile> hierarchy = new HashMap<>();
    addHierarchy(className.replace('.', '/'), hierarchy);
    Function<ClassFile, Set<String>> others =
        file ->
            file.usedByConstructors().stream()
                .filter(UNIQUE_VALUE.asMatchPredicate().negate())
                .collect(Collectors.toSet());
    if (hierarchy.values().stream()
        .allMatch(file -> others.apply(file).equals(file.usedByConstructors()))) {
      return Instances.ALIKE;
    }
    return hierarchy.keySet().stream().allMatch(name -> isInert(name, others))
        ? Instances.UNIQUE_AND_INERT
        : Instances.UNIQUE;
  }

  private void addHierarchy(String name, Map<String, ClassFile> found) {
    ClassFile file = found.containsKey(name) ? null : read(name);
    if (file != null) {
      found.put(name, file);
      file.supertypes().forEach(supertype -> addHierarchy(supertype, found));
      addHierarchy(outerOf(name), found);
    }
  }

  /** Its own name for a class that is not nested. */
  private static String outerOf(String name) {
    return name.replaceFirst("\\$[^$]*$", "");
  }

  private boolean isInert(String className, Function<ClassFile, Set<String>> used) {
    String name = className.replace('.', '/');
    ClassFile file = read(name);
    if (file == null) {
      return name.startsWith("org/springframework/");
    }
    Set<String> members = new HashSet<>(used.apply(file));
    file.supertypes().forEach(supertype -> members.remove(supertype + ".<init>"));
    return members.stream()
        .allMatch(
            member ->
                INERT_MEMBER.matcher(member).matches()
                    || (member.startsWith(name + ".") && !file.methods().contains(member)));
  }

  /** Whether the class, a supertype or an annotation of the project's names such a kind of test. */
  public synchronized boolean startsApplication(String className) {
    return applications.computeIfAbsent(
        className.replace('.', '/'),
        name -> {
          locate(name);
          return namesApplication(name, new HashSet<>());
        });
  }

  /**
   * Whether it is a {@code @QuarkusTest} with no profile or resource of its own, for which nothing
   * of the project's runs before the application starts.
   */
  public synchronized boolean startsUsualQuarkus(String className) {
    Map<String, ClassFile> hierarchy = new HashMap<>();
    addHierarchy(className.replace('.', '/'), hierarchy);
    return services.isEmpty()
        && hierarchy.values().stream()
            .anyMatch(
                file -> file.namedByAnnotations().contains("io/quarkus/test/junit/QuarkusTest"))
        && hierarchy.values().stream().allMatch(this::asksNothingOfQuarkus)
        && !mentions(QUARKUS_CLASS_CALLBACK);
  }

  private boolean asksNothingOfQuarkus(ClassFile file) {
    return file.supertypes().stream()
            .allMatch(name -> name.startsWith("java/") || read(name) != null)
        && file.namedByAnnotations().stream()
            .allMatch(name -> USUAL_QUARKUS.matcher(name).matches() || isOwnClass(name))
        && file.texts().stream().noneMatch(EARLY_EXTENSION.asMatchPredicate());
  }

  /** Not an annotation, which could stand for others. */
  private boolean isOwnClass(String name) {
    ClassFile file = read(name);
    return file != null && !file.supertypes().contains("java/lang/annotation/Annotation");
  }

  private boolean namesApplication(String name, Set<String> seen) {
    if (APPLICATION_TEST.matcher(name).matches()) {
      return true;
    }
    ClassFile file = seen.add(name) ? read(name) : null;
    if (file == null) {
      return false;
    }
    Set<String> around = new HashSet<>(file.supertypes());
    around.addAll(file.namedByAnnotations());
    around.add(outerOf(name));
    return around.stream().anyMatch(other -> namesApplication(other, seen));
  }

  /** Whether one of the project's classes or resources, of whatever format, has such text. */
  public synchronized boolean mentions(Pattern text) {
    return mentioned.computeIfAbsent(text, unused -> ClassIndex.anyFileHas(roots, "", text));
  }

  /** The project's listeners and extensions count for every test class. */
  public synchronized Usage usageOf(String testClass) {
    return usages.computeIfAbsent(testClass.replace('.', '/'), this::follow);
  }

  private Usage follow(String testClass) {
    locate(testClass);
    Usage usage = new Usage(new HashSet<>(), EnumSet.noneOf(Feature.class), new TreeSet<>());
    Set<String> seen = new HashSet<>(services);
    seen.add(testClass);
    for (Deque<String> waiting = new ArrayDeque<>(seen); !waiting.isEmpty(); ) {
      String name = waiting.remove();
      Summary summary = summaries.computeIfAbsent(name, this::summarize).orElse(null);
      if (summary != null) {
        usage.classes().add(name);
        usage.features().addAll(summary.features());
        usage.mockedJdkTypes().addAll(summary.mocked());
        summary.types().stream().filter(seen::add).forEach(waiting::add);
      }
    }
    return usage;
  }

  private Optional<Summary> summarize(String name) {
    return Optional.ofNullable(read(name)).map(ProjectCode::summarize);
  }

  private static Summary summarize(ClassFile file) {
    Set<Feature> features = EnumSet.noneOf(Feature.class);
    for (String type : file.types()) {
      if (type.startsWith("org/mockito/")) {
        features.add(Feature.MOCKITO);
      } else if (type.startsWith("org/springframework/") && type.contains("/test/")) {
        features.add(Feature.SPRING_TEST);
      }
    }

    Set<String> mocked =
        file.mockedTypes().stream()
            .filter(type -> type.startsWith("java/") || type.startsWith("javax/sql/"))
            .map(type -> type.replace('/', '.'))
            .collect(Collectors.toSet());
    return new Summary(file.types(), features, mocked);
  }

  private @Nullable ClassFile read(String name) {
    ClassReader reader = name.startsWith("java/") ? null : index.reader(name);
    return reader == null ? null : ClassFile.of(reader);
  }

  /** Adds the jar that holds this test class to the project's code, if no known place has it. */
  private void locate(String testClass) {
    if (summaries.computeIfAbsent(testClass, this::summarize).isPresent()) {
      return;
    }
    for (Path entry : classPath) {
      try (ClassIndex candidate = new ClassIndex(List.of(entry))) {
        if (!roots.contains(entry) && candidate.bytes(testClass) != null) {
          roots.add(entry);
          index.close();
          index = new ClassIndex(roots);
          summaries.values().removeIf(Optional::isEmpty);
          return;
        }
      }
    }
  }

  public synchronized void close() {
    index.close();
  }
}
