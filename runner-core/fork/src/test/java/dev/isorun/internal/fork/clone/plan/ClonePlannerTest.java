package dev.isorun.internal.fork.clone.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.clone.plan.CloneRequest.Sharing;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

class ClonePlannerTest {
  private static final String WORKER = "org.gradle.test.worker";

  static class Plain {}

  static class Other {}

  @TempDir Path classes;

  private final Set<TemplateKey> built = new HashSet<>();
  private final List<String> explained = new ArrayList<>();
  private final ClonePlanner planner = new ClonePlanner(built::contains, explained::add);

  /** Writes a class that refers to a type of a library, which need not be there. */
  private String classUsing(String name, String type) throws IOException {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(Opcodes.V17, 0, name, null, type, null);
    Files.write(classes.resolve(name + ".class"), writer.toByteArray());
    return name;
  }

  private Jvm jvm(List<String> args, Map<String, String> properties, Map<String, String> env) {
    String own = Plain.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    return new Jvm(
        Jdk.current(),
        List.of(),
        args,
        List.of(classes, Path.of(own), Path.of("spring-test.jar")),
        properties,
        Map.of(),
        new Environment(classes, env, false));
  }

  private Jvm jvm() {
    return jvm(List.of(), Map.of(), Map.of());
  }

  private static List<CloneRequest> forks(int count, Jvm jvm, String type, Sharing sharing) {
    return Collections.nCopies(count, fork(jvm, type, "junit-jupiter", false, sharing));
  }

  private static List<CloneRequest> forks(int count, Jvm jvm) {
    return forks(count, jvm, Plain.class.getName(), Sharing.NOTHING);
  }

  private static CloneRequest fork(
      Jvm jvm, String type, String engine, boolean required, Sharing sharing) {
    String uniqueId = "[engine:%s]/[class:%s]/[method:test()]".formatted(engine, type);
    TestInfo test = new TestInfo(type + "#test", uniqueId, type, "test", "test");
    return new CloneRequest(jvm, List.of(new Target(test, type, null)), required, sharing);
  }

  private static List<CloneRequest> both(List<CloneRequest> some, List<CloneRequest> others) {
    return Stream.concat(some.stream(), others.stream()).toList();
  }

  /** The plans of those that are to be clones. */
  private List<ClonePlan> clones(List<CloneRequest> forks, int jobs) {
    planner.add(forks, jobs);
    return forks.stream().map(planner.plan(forks)::get).filter(Objects::nonNull).toList();
  }

  private static Touches touched(String... touches) {
    return new Touches(Stream.of(touches).map(Touch::parse).collect(Collectors.toSet()));
  }

  @Test
  void aTemplatePaysFromTheThirdFork() {
    assertThat(clones(forks(2, jvm()), 1)).isEmpty();
    assertThat(planner.whyFresh(forks(1, jvm()).get(0))).contains("too few");
    assertThat(clones(forks(1, jvm()), 1)).hasSize(1);
  }

  @Test
  void announcedForksCountBeforeTheyArePlanned() {
    planner.announce(jvm(), 3);
    assertThat(clones(forks(1, jvm()), 1)).hasSize(1);
  }

  @Test
  void aTemplateThatIsBuiltAlreadyPaysForOneFork() {
    built.add(TemplateKey.of(jvm()));
    assertThat(clones(forks(1, jvm()), 1)).hasSize(1);
  }

  @Test
  void theSlotInAPropertyOrVariableIsAForksOwnValue() {
    Map<String, String> properties =
        Map.of(WORKER, "${isorun.slot}", "port", "80${surefire.forkNumber}");
    Jvm jvm = jvm(List.of(), properties, Map.of("DB", "db${isorun.slot}"));

    ClonePlan plan = clones(forks(3, jvm), 16).get(0);

    assertThat(plan.template()).isEqualTo(TemplateKey.of(jvm()));
    assertThat(plan.template().dependsOnSlot()).isFalse();
    assertThat(plan.values().names()).containsExactlyInAnyOrder(WORKER, "port", "DB");
  }

  @Test
  void whatIsReadAsTheJvmStartsBelongsToTheTemplate() {
    assertThat(
            List.of(
                jvm(List.of("-Dport=${isorun.slot}"), Map.of(), Map.of()),
                jvm(List.of(), Map.of("java.io.tmpdir", "tmp${isorun.slot}"), Map.of()),
                jvm(List.of(), Map.of(), Map.of("HOME", "home${isorun.slot}"))))
        .allMatch(jvm -> TemplateKey.of(jvm).dependsOnSlot());
  }

  @Test
  void aTemplateForEachSlotNeedsThreeForksForEach() {
    Jvm jvm = jvm(List.of("-Dport=${isorun.slot}"), Map.of(), Map.of());
    assertThat(clones(forks(11, jvm), 4)).isEmpty();
    assertThat(clones(forks(1, jvm), 4)).hasSize(1);
  }

  @Test
  void aValueThatTheWarmUpHasReadMovesToTheKey() {
    ClonePlan plan =
        clones(forks(3, jvm(List.of(), Map.of(WORKER, "${isorun.slot}"), Map.of("A", "1"))), 1)
            .get(0);
    Touches read = touched("v-D" + WORKER, "vB");

    ForkValues misread = plan.values().misreadBy(plan.template(), read);
    TemplateKey fixed = plan.template().with(misread);

    assertThat(misread.names()).containsExactly(WORKER);
    assertThat(fixed.inSlot(2).jvm().systemProperties()).isEqualTo(Map.of(WORKER, "2"));
    assertThat(plan.values().misreadBy(fixed, read).names()).isEmpty();
  }

  @Test
  void aTemplateForAReadValueHasToPayToo() {
    List<ClonePlan> plans =
        clones(
            both(
                forks(3, jvm(List.of(), Map.of(), Map.of("MODE", "common"))),
                forks(1, jvm(List.of(), Map.of(), Map.of("MODE", "rare")))),
            1);
    Touches read = touched("v*");

    assertThat(plans)
        .map(plan -> planner.paysWith(plan, plan.values().misreadBy(plan.template(), read)))
        .containsExactly(true, true, true, false);
  }

  @Test
  void anyEngineIsClonedFromATemplateThatHasWarmedThePlatform() {
    CloneRequest spec = fork(jvm(), "Spec", "spock", false, Sharing.NOTHING);

    List<ClonePlan> plans = clones(List.of(spec, spec, spec), 1);

    assertThat(plans)
        .map(plan -> plan.template().warmth())
        .containsOnly(TemplateKey.Warmth.FRAMEWORKS);
    assertThat(planner.warmUp(plans.get(0), TemplateKey.Warmth.FRAMEWORKS).engines())
        .containsExactly("junit-jupiter");
  }

  @Test
  void mockitoIsWarmedFromItsSecondForkAndOnlyForItsUsers() throws IOException {
    List<CloneRequest> one =
        forks(1, jvm(), classUsing("Mocks", "org/mockito/Mockito"), Sharing.NOTHING);

    assertThat(clones(both(one, forks(2, jvm())), 1))
        .allMatch(plan -> plan.template().warmth() == TemplateKey.Warmth.FRAMEWORKS);
    assertThat(clones(both(one, forks(1, jvm())), 1))
        .map(plan -> plan.template().warmth())
        .containsExactly(TemplateKey.Warmth.MOCKITO, TemplateKey.Warmth.FRAMEWORKS);
  }

  @Test
  void aTemplateDoesNotSuitAForkThatSetsWhatItHasRead() {
    ClonePlan plan = clones(forks(3, jvm()), 1).get(0).setting(Set.of("-Duser.timezone"));

    assertThat(plan.conflictWith(touched("C-Duser.language", "v-Duser.timezone"))).isEmpty();
    assertThat(plan.conflictWith(touched("C-Duser.timezone")).orElseThrow())
        .contains("sets -Duser.timezone");
  }

  @Test
  void aClassesSetUpIsSharedOnRequestAndFromTwoForks() throws IOException {
    String shared = classUsing("Shared", "java/lang/Object");
    List<CloneRequest> forks =
        both(
            forks(2, jvm(), shared, Sharing.ANY_SETUP),
            both(
                forks(1, jvm(), Other.class.getName(), Sharing.ANY_SETUP),
                forks(2, jvm(), Plain.class.getName(), Sharing.APPLICATIONS)));

    assertThat(clones(forks, 1))
        .map(plan -> plan.setUp() == null ? "" : plan.setUp().testClass())
        .containsExactly(shared, shared, "", "", "");
  }

  @Test
  void classesOfOneSpringContextShareItAndStartTogether() throws IOException {
    Map<String, Integer> contexts = new TreeMap<>(Map.of("A", 1, "B", 2, "C", 1));
    List<CloneRequest> forks = new ArrayList<>();
    List<Message> answers = new ArrayList<>();
    for (Map.Entry<String, Integer> known : contexts.entrySet()) {
      String name = classUsing(known.getKey(), "org/springframework/test/context/Base");
      forks.addAll(forks(1, jvm(), name, Sharing.APPLICATIONS));
      answers.add(
          new Message(CloneProtocol.GROUP)
              .with("class", name)
              .with("plainInstances", true)
              .with("context", known.getValue()));
    }
    planner.add(forks, 1);
    assertThat(planner.toAskSpringAbout(both(forks, forks(2, jvm())))).containsExactly(forks);

    planner.addSpringContexts(jvm(), contexts.keySet(), answers);
    List<Optional<ClonePlan>> plans =
        forks.stream().map(planner.plan(forks)::get).map(Optional::ofNullable).toList();

    assertThat(planner.toAskSpringAbout(forks)).isEmpty();
    assertThat(plans.get(0).orElseThrow().setUp()).hasToString("the application of A");
    assertThat(plans.get(2)).isEqualTo(plans.get(0));
    assertThat(plans.get(1).orElseThrow().setUp()).isNull();
    assertThat(StartOrder.of(List.of(0, 1, 2), plans::get)).containsExactly(0, 2, 1);
  }

  @ParameterizedTest
  @CsvSource({"0, false", "2, true"})
  void aSeriesHasTheContextBeforeItsArgumentsOnlyIfTheBuildWould(int place, boolean shares)
      throws IOException {
    String name = classUsing("A", "org/springframework/test/context/Base");
    String uniqueId = "[engine:junit-jupiter]/[class:A]/[test-template:each(int)]";
    List<Target> series =
        List.of(new Target(new TestInfo("A#each", uniqueId, name, "each", "each"), name, null));
    List<Target> plain = forks(1, jvm(), name, Sharing.APPLICATIONS).get(0).targets();
    List<CloneRequest> forks =
        both(
            List.of(new CloneRequest(jvm(), series, false, Sharing.APPLICATIONS, true, place)),
            Collections.nCopies(
                2, new CloneRequest(jvm(), plain, false, Sharing.APPLICATIONS, true, 1)));
    planner.addSpringContexts(
        jvm(), Set.of(name), List.of(new Message(CloneProtocol.GROUP).with("class", name)));

    assertThat(clones(forks, 1))
        .map(plan -> plan.setUp() != null)
        .containsExactly(shares, true, true);
  }

  private String quarkusClass(String name, String... moreAnnotations) throws IOException {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(Opcodes.V17, 0, name, null, "java/lang/Object", null);
    writer.visitAnnotation("Lio/quarkus/test/junit/QuarkusTest;", true);
    Stream.of(moreAnnotations).forEach(type -> writer.visitAnnotation("L" + type + ";", true));
    Files.write(classes.resolve(name + ".class"), writer.toByteArray());
    return name;
  }

  @Test
  void quarkusClassesShareAnApplicationUnlessTheyAskForSomethingElse() throws IOException {
    List<CloneRequest> forks =
        Stream.of(
                quarkusClass("A"),
                quarkusClass("B", "org/junit/jupiter/api/Tag"),
                quarkusClass("C", "io/quarkus/test/junit/TestProfile"),
                quarkusClass("D", "org/junit/jupiter/api/extension/ExtendWith"))
            .flatMap(name -> forks(1, jvm(), name, Sharing.APPLICATIONS).stream())
            .toList();
    List<String> both =
        List.of("[engine:junit-jupiter]/[class:A]", "[engine:junit-jupiter]/[class:B]");

    assertThat(clones(forks, 1))
        .map(plan -> plan.setUp() == null ? List.<String>of() : plan.setUp().members())
        .containsExactly(both, both, List.of(), List.of());
  }

  @ParameterizedTest
  @CsvSource({"3, 012012", "4, 00112233"})
  void forksAreOrderedByJvmOnlyIfThePoolCannotHoldAllTemplates(int jvms, String expected) {
    List<CloneRequest> forks =
        IntStream.range(0, 2 * jvms)
            .mapToObj(index -> jvm(List.of("" + index % jvms), Map.of(), Map.of()))
            .map(jvm -> fork(jvm, Plain.class.getName(), "junit-jupiter", true, Sharing.NOTHING))
            .toList();

    assertThat(
            StartOrder.of(clones(forks, 1), Optional::of).stream()
                .map(plan -> plan.template().jvm().args().get(0))
                .collect(Collectors.joining()))
        .isEqualTo(expected);
  }
}
