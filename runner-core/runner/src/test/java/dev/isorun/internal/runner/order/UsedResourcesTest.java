package dev.isorun.internal.runner.order;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class UsedResourcesTest {
  private final UsedResources one = new UsedResources();
  private final UsedResources other = new UsedResources();

  @Test
  void aFileIsContestedIfBothUseItAndEitherWritesIt() {
    one.add("file:read-by-both", false);
    other.add("file:read-by-both", false);
    one.add("file:written-by-one", true);
    other.add("file:written-by-one", false);
    one.add("file:written-by-other", false);
    other.add("file:written-by-other", true);
    other.add("file:written-by-other", false);
    one.add("file:unshared", true);

    assertThat(one.contestedWith(other))
        .containsExactlyInAnyOrder("file:written-by-one", "file:written-by-other");
  }

  @Test
  void aPortIsContestedOnAnyAddressAndComesFirst() {
    one.add("file:out.txt", true);
    other.add("file:out.txt", true);
    one.add("socket:127.0.0.1:8080", true);
    other.add("socket:*:8080", true);
    one.add("socket:*:9090", true);

    assertThat(one.contestedWith(other)).containsExactly("socket:127.0.0.1:8080", "file:out.txt");
  }
}
