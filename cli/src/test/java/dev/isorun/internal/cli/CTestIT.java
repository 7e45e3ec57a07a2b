package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The project in fixtures/cmake, with the real {@code ctest} as the judge. It compiles nothing. */
class CTestIT {
  private static final Path FIXTURE = Isorun.ROOT.resolve("fixtures/cmake");

  @TempDir Path directory;

  @BeforeAll
  static void needCMake() {
    Natives.program("ctest", "cmake");
    Natives.program("ninja", "ninja-build");
  }

  private Ran command(String... words) {
    return Isorun.in(directory).startCommand(List.of(words)).await();
  }

  private void configure() {
    command("cmake", "-S", FIXTURE.toString(), "-B", ".", "-G", "Ninja").exitedWith(0);
  }

  private Ran isorun(String line) {
    return Isorun.in(directory).run(line.split(" "));
  }

  private void tests(String text) throws IOException {
    Files.writeString(directory.resolve("CTestTestfile.cmake"), text);
  }

  @Test
  void eachPropertyGivesTheVerdictThatCTestGives() {
    configure();

    Ran ran = isorun("run -j 4").exitedWith(1);
    command("ctest", "-j4", "--output-junit", "ctest.xml").exitedWith(8);

    assertThat(isorun("compare .isorun/results.json ctest.xml").exitedWith(0).out())
        .contains("36 in the build's reports: no difference");
    assertThat(ran.verdicts().stream().filter(line -> !line.matches(".* (passed|failed)")))
        .containsExactly(
            "bad_signal crashed",
            "bad_timeout timedOut",
            "bad_without_fixture notRun",
            "disabled skipped",
            "skip_code skipped",
            "skip_expression skipped",
            "skipped_set_up skipped");
    assertThat(ran.verdicts())
        .allMatch(line -> line.startsWith("bad_") != line.matches(".* (passed|skipped)"));
  }

  @Test
  void selectionRetriesCellsAndReproKeepAFixtureWhole() {
    configure();

    assertThat(isorun("run -t retried,reads -e FLAKY=1 --retries 1 -j 4").exitedWith(0).verdicts())
        .containsExactly(
            "reads passed", "retried flaky", "start passed", "stop passed", "writes passed");
    assertThat(
            isorun("run -t uses,mode --matrix MODE=fast,slow --repeat 2 -j 4").exitedWith(1).out())
        .contains("mode fails only when MODE=slow", "7 passed, 1 failed");
    isorun("repro uses{MODE=slow}").exitedWith(0);
    assertThat(directory.resolve("pid")).doesNotExist();
    assertThat(isorun("repro bad_without_fixture").exitedWith(3).err())
        .contains("sets up a required fixture, and did not pass");
    assertThat(isorun("run --tag quick&!odd").exitedWith(0).verdicts())
        .containsExactly("built passed");
    Isorun.in(directory).run("repro", "odd name, [1] (x)").exitedWith(0);
  }

  @Test
  void aPassIsNotReusedAfterAChangeToWhatOnlyCTestOrTheLoaderLooksAt() throws IOException {
    Natives.program("gcc", "gcc");
    // It fails if its argument is a library that has `bad`. A bare name is found by its RUNPATH.
    Files.writeString(
        directory.resolve("host.c"),
        """
        #include <dlfcn.h>
        int main(int count, char **words) {
          void *library = dlopen(words[1], RTLD_NOW);
          int bad = library && dlsym(library, "bad");
          return (library && dlclose(library)) || bad;
        }
        """);
    String build =
        """
        gcc host.c -o host -ldl -Wl,--enable-new-dtags,-rpath,"$PWD/lib" && mkdir lib place &&
        echo 'int good;' | gcc -shared -xc - -o lib/unloaded.so && touch needed leaks &&
        echo 'int bad;' | gcc -shared -xc - -o bad.so
        """;
    command("sh", "-c", build).exitedWith(0);
    String list =
        """
        foreach(name same required placed disabled sanitized)
          add_test(${name} "%1$s/host" none.so)
        endforeach()
        add_test(unloaded "%1$s/host" unloaded.so)
        add_test(byName "%1$s/host" later.so)
        add_test(byPath "%1$s/host" lib/later.so)
        set_tests_properties(required PROPERTIES REQUIRED_FILES needed)
        set_tests_properties(placed PROPERTIES WORKING_DIRECTORY "%1$s/place")
        set_tests_properties(sanitized PROPERTIES ENVIRONMENT LSAN_OPTIONS=suppressions=leaks)
        """
            .formatted(directory);
    tests(list);
    isorun("run --affected").exitedWith(0);

    String edit =
        "rm -r needed place; echo leak:f >leaks; cp bad.so lib/unloaded.so; cp bad.so lib/later.so";
    command("sh", "-c", edit).exitedWith(0);
    tests(list + "set_tests_properties(disabled PROPERTIES DISABLED ON)");
    Ran ran = isorun("run --affected").exitedWith(1);

    assertThat(ran.verdicts())
        .containsExactly(
            "byName failed",
            "byPath failed",
            "disabled skipped",
            "placed failed",
            "required failed",
            "same passed",
            "sanitized passed",
            "unloaded failed");
    assertThat(ran.out()).contains("2 passed (1 reused)");
  }

  @Test
  void aRunThatStopsEarlyCleansUpAndNoServiceOutlivesIt() throws IOException {
    tests(
        """
        add_test(up sh -c "sleep 60 >/dev/null 2>&1 & echo $! >pid")
        add_test(fails false)
        add_test(later true)
        add_test(down true)
        set_tests_properties(up PROPERTIES FIXTURES_SETUP f)
        set_tests_properties(fails later PROPERTIES FIXTURES_REQUIRED f)
        set_tests_properties(down PROPERTIES FIXTURES_CLEANUP f)
        """);

    assertThat(isorun("run --fail-fast -j 1").exitedWith(1).verdicts())
        .containsExactly("down passed", "fails failed", "later notRun", "up passed");
    assertThat(Isorun.isAlive(Long.parseLong(Isorun.read(directory.resolve("pid")).strip())))
        .isFalse();
  }

  @Test
  void whatCTestsListDoesNotShowFailsAsUnderCTest() throws IOException {
    Files.writeString(directory.resolve("CTestCustom.cmake"), "set(ENV{CUSTOM} 1)");
    Files.writeString(directory.resolve("crlf"), "#!/bin/sh\r\nexit 1\r\n")
        .toFile()
        .setExecutable(true);
    tests(
        """
        set(ENV{INCLUDED} 1)
        unset(ENV{PATH_OF_USER})
        add_test(custom sh -c [[test -z "$CUSTOM"]])
        add_test(included sh -c [[test -z "$INCLUDED"]])
        add_test(removed sh -c [[test -n "$PATH_OF_USER"]])
        add_test(unstarted ./crlf)
        add_test(late sh -c "(sleep 2.5; echo ERROR) &")
        add_test(holds sh -c "sleep 60 3>&1 >/dev/null 2>&1 &")
        add_test(daemon sh -c [[env -i setsid sh -c 'echo $$ >pid; exec sleep 60' >/dev/null 2>&1 &
          until test -s pid; do sleep 0.05; done]])
        add_test(groups echo a)
        add_test(quit sh -c "kill -QUIT $$")
        add_test(realTime sh -c "kill -40 $$")
        add_test(make sh -c "cp /bin/false true")
        add_test(shadowed true)
        set_tests_properties(unstarted realTime PROPERTIES WILL_FAIL ON)
        set_tests_properties(late PROPERTIES FAIL_REGULAR_EXPRESSION ERROR)
        set_tests_properties(holds PROPERTIES TIMEOUT 1)
        set_tests_properties(groups PROPERTIES PASS_REGULAR_EXPRESSION "%s")
        set_tests_properties(shadowed PROPERTIES DEPENDS make)
        """
            .formatted("(a)?".repeat(40)));

    Ran ran = Isorun.in(directory).env("PATH_OF_USER", "x").run("run").exitedWith(1);

    assertThat(ran.verdicts())
        .containsExactly(
            "custom failed",
            "daemon passed",
            "groups failed",
            "holds timedOut",
            "included failed",
            "late failed",
            "make passed",
            "quit crashed",
            "realTime crashed",
            "removed failed",
            "shadowed failed",
            "unstarted failed");
    assertThat(Isorun.isAlive(Long.parseLong(Isorun.read(directory.resolve("pid")).strip())))
        .isFalse();
  }

  @Test
  void outputIsJudgedWholeAlsoOnJdk21() throws IOException {
    tests(
        """
        add_test(brief echo ERROR)
        add_test(flood sh -c "head -c 260M /dev/zero; echo ERROR; head -c 70M /dev/zero; sleep 0.3")
        set_tests_properties(brief flood PROPERTIES FAIL_REGULAR_EXPRESSION ERROR)
        """);
    String java = CloningOnEachJdkIT.find(21).java().toString();

    assertThat(command(java, "-jar", Isorun.JAR.toString(), "run", "-q").exitedWith(1).out())
        .contains("0 passed, 2 failed");
  }

  @Test
  void outputCountsFromAChildThatIsHardToSee() throws IOException {
    Natives.program("gcc", "gcc");
    Files.writeString(
        directory.resolve("late.c"),
        """
        #include <pthread.h>
        #include <stdio.h>
        #include <unistd.h>
        static void *print(void *unused) { usleep(500000); puts("ERROR"); fflush(stdout); return 0; }
        int main(int count, char **words) {
          for (int i = 0; i < (count > 1 ? 100 : 1); i++) if (fork()) return 0; else usleep(2000);
          pthread_t thread;
          pthread_create(&thread, 0, print, 0);
          pthread_exit(0);
        }
        """);
    command("gcc", "late.c", "-o", "late", "-pthread").exitedWith(0);
    tests(
        """
        add_test(withoutFirstThread ./late)
        add_test(handedOn ./late often)
        set_tests_properties(withoutFirstThread handedOn PROPERTIES FAIL_REGULAR_EXPRESSION ERROR)
        """);

    assertThat(isorun("run").exitedWith(1).verdicts())
        .containsExactly("handedOn failed", "withoutFirstThread failed");
  }

  @Test
  void resourceGroupsAreGpusAndWhatCannotBeHonouredIsRefusedByName() throws IOException {
    tests(
        """
        add_test(two sh -c "echo $CTEST_RESOURCE_GROUP_COUNT $CTEST_RESOURCE_GROUP_1 $CTEST_RESOURCE_GROUP_1_GPUS")
        set_tests_properties(two PROPERTIES RESOURCE_GROUPS "2,gpus:4")
        add_test(pinned sh -c "echo 'a.c:1:2: runtime error: shift' >&2")
        set_tests_properties(pinned PROPERTIES PROCESSOR_AFFINITY ON)
        """);
    Isorun isorun =
        Isorun.in(directory).env("CUDA_VISIBLE_DEVICES", null).env("HIP_VISIBLE_DEVICES", null);

    assertThat(isorun("run").exitedWith(3).err())
        .contains("cannot honour PROCESSOR_AFFINITY in pinned");
    assertThat(
            isorun
                .run("run", "-t", "two", "--gpus", "3,5")
                .exitedWith(0)
                .test("two")
                .get("stdout")
                .asText())
        .isEqualTo("2 gpus id:5,slots:4\n");
    Ran ran =
        isorun.run("run", "--gpus", "3", "--ignore-setting", "PROCESSOR_AFFINITY").exitedWith(0);
    assertThat(ran.verdicts()).containsExactly("pinned passed", "two skipped");
    assertThat(ran.err())
        .contains("pinned: a sanitizer's report is in its output: a.c:1:2: runtime error: shift");
    assertThat(isorun.run("run", "-t", "two", "--gpus", "").exitedWith(0).verdicts())
        .containsExactly("two passed");
    Files.writeString(
        directory.resolve("CTestTestfile.cmake"),
        "add_test(latin echo café)",
        StandardCharsets.ISO_8859_1,
        StandardOpenOption.APPEND);
    assertThat(isorun("run -t latin").exitedWith(3).err()).contains("not declared in UTF-8");
    Files.writeString(
        directory.resolve("CTestCustom.cmake"),
        "set(CTEST_CUSTOM_PRE_TEST ${CTEST_CUSTOM_PRE_TEST} \"\" )\nset(CTEST_CUSTOM_POST_TEST true)");
    assertThat(isorun("run -t two").exitedWith(3).err()).contains("honour CTEST_CUSTOM_POST_TEST");
  }

  @Test
  void aPresetAndAConfigurationAreBuiltAndTested() throws IOException {
    for (String file : List.of("CMakeLists.txt", "CMakePresets.json")) {
      Files.copy(FIXTURE.resolve(file), directory.resolve(file));
    }
    assertThat(isorun("run").exitedWith(2).err()).contains("cmake -S", "--preset");
    assertThat(isorun("run --preset slow").exitedWith(2).err()).contains("\"quick\"");

    Ran ran = isorun("run --preset quick").exitedWith(0);

    assertThat(ran.tests()).hasSize(2);
    assertThat(ran.test("built").get("env").has("FROM_PRESET")).isTrue();
    assertThat(ran.results().at("/forks/0/timeoutMs").asInt()).isEqualTo(7000);
    assertThat(directory.resolve("out/multi/built-Release")).exists();
    isorun("run out/multi -t built --no-build").exitedWith(1);
    isorun("run out/multi -t built --no-build --build-config release").exitedWith(0);
    assertThat(isorun("run out/multi --build-config Fast").exitedWith(2).err())
        .contains("known: Debug");
  }
}
