package dev.isorun.internal.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

class ManyInvocationsTest {
  private static final List<String> RAN = new ArrayList<>();

  static class Series {
    @TestFactory
    Stream<DynamicNode> factory() {
      return Stream.of("a", "b", "c")
          .map(name -> dynamicContainer(name, List.of(leaf(name + 1), leaf(name + 2))));
    }

    private static DynamicNode leaf(String name) {
      return dynamicTest(name, () -> RAN.add(name));
    }

    @RepeatedTest(3)
    void template(RepetitionInfo info) {
      RAN.add("t" + info.getCurrentRepetition());
    }
  }

  /** Jupiter is given other ids than the filter, to show which of the two decides. */
  @Test
  void looksUpTheInvocationsOfFactoriesAndTemplates() {
    String owner = "[engine:junit-jupiter]/[class:" + Series.class.getName() + "]";
    String factory = owner + "/[test-factory:factory()]/[dynamic-container:#";
    String template =
        owner
            + "/[test-template:template(org.junit.jupiter.api.RepetitionInfo)]"
            + "/[test-template-invocation:#";
    List<String> wanted =
        List.of(factory + "1]/[dynamic-test:#2]", factory + "3]", template + "2]");

    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(
                    DiscoverySelectors.selectUniqueId(factory + "2]"),
                    DiscoverySelectors.selectUniqueId(template + "1]"))
                .filters(new ManyInvocations(wanted))
                .build());

    assertThat(RAN).containsExactlyInAnyOrder("a2", "c1", "c2", "t2");
  }
}
