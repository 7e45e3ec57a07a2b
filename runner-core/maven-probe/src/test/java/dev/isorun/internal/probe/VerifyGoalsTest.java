package dev.isorun.internal.probe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.StringReader;
import java.util.List;
import org.apache.maven.execution.DefaultMavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.io.xpp3.MavenXpp3Reader;
import org.apache.maven.project.MavenProject;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerifyGoalsTest {
  private static final File SUMMARY = new File("/p/a/target/failsafe-reports/failsafe-summary.xml");

  /** The tests are those of module a. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a | verify | verify | <x/> | false | false
          a | verify | verify | <testFailureIgnore>true</testFailureIgnore> | false | true
          a | integration-test | verify | <x/> | true | true
          a | verify | none | <x/> | true | true
          a | verify | verify | <skip>true</skip> | true | true
          a | verify | verify | <summaryFile>target/other.xml</summaryFile> | true | true
          a | verify | verify | <summaryFile>${later}</summaryFile> | false | false
          b | verify | verify | <x/> | true | true
          b | verify | install | <summaryFiles><f>../a/target/failsafe-reports/failsafe-summary.xml</f></summaryFiles> | false | false
          """)
  void theVerdictIsThatOfTheGoalsThatReadTheSummary(
      String module, String goal, String phase, String settings, boolean unjudged, boolean ignored)
      throws Exception {
    String pom =
        """
        <project><build><directory>/p/%s/target</directory><plugins><plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <executions><execution>
            <goals><goal>%s</goal></goals><phase>%s</phase><configuration>%s</configuration>
          </execution></executions>
        </plugin></plugins></build></project>
        """
            .formatted(module, goal, phase, settings);
    MavenProject project = new MavenProject(new MavenXpp3Reader().read(new StringReader(pom)));
    project.setFile(new File("/p/" + module + "/pom.xml"));
    @SuppressWarnings("deprecation") // Maven has no other way to make a session.
    MavenSession session = new MavenSession(null, null, new DefaultMavenExecutionRequest(), null);
    session.setAllProjects(List.of(project));

    Message facts = new Message("facts");
    VerifyGoals.report(session, SUMMARY, facts);

    assertThat(facts.flag("unjudged")).isEqualTo(unjudged);
    assertThat(facts.flag("testFailureIgnore")).isEqualTo(ignored);
  }
}
