package dev.isorun.internal.runner.results;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SecretsTest {
  @Test
  void knowsSecretNames() {
    assertThat(List.of("GH_TOKEN", "my.secret.x", "DBPASSWORD", "API_KEY", "api.key", "accessKey"))
        .allMatch(Secrets::isSecret);
    assertThat(List.of("PATH", "MONKEY", "KEY_SIZE", "NCCL_IB_PKEY")).noneMatch(Secrets::isSecret);
  }

  @Test
  void masksValuesAndKeepsUnset() {
    assertThat(Secrets.maskEnv(Map.of("A_KEY", "x", "B", "y")))
        .isEqualTo(Map.of("A_KEY", "***", "B", "y"));
    assertThat(Secrets.maskEnv(Collections.singletonMap("TOKEN", null)))
        .containsEntry("TOKEN", null);
    assertThat(Secrets.maskArgs(List.of("-Ddb.password=a=b c", "-Dx=token=1", "-Dtoken", "-ea")))
        .containsExactly("-Ddb.password=***", "-Dx=token=1", "-Dtoken", "-ea");
  }

  @Test
  void masksPropertiesInALineOfOptions() {
    Map<String, String> env =
        Map.of("OPTS", "-Dtoken=abcdefg -Da=1 -Dsecret='b c' \"-Dpassword=d e\" -ea");
    assertThat(Secrets.maskEnv(env))
        .containsEntry("OPTS", "-Dtoken=*** -Da=1 -Dsecret='***' \"-Dpassword=***\" -ea");
    assertThat(Secrets.of(env, List.of()).scrub("Picked up abcdefg")).isEqualTo("Picked up ***");
  }

  @Test
  void scrubsLongValuesEvenWhereTheyOverlap() {
    Secrets secrets =
        Secrets.of(
            Map.of("A_TOKEN", "abcdef12", "TOKENIZERS_PARALLELISM", "false", "PLAIN", "visible"),
            List.of("-Dpassword=ef1234.*"));
    assertThat(secrets.scrub("abcdef1234.* false visible abcdef12"))
        .isEqualTo("*** false visible ***");
  }
}
