<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.isorun</groupId>
    <artifactId>isorun-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>isorun-embedded</artifactId>
  <description>Carries isorun.jar, and starts it from inside Maven or Gradle</description>

  <properties>
    <maven.compiler.release>8</maven.compiler.release>
    <maven.compiler.testRelease>17</maven.compiler.testRelease>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.isorun</groupId>
      <artifactId>isorun-worker</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.isorun</groupId>
      <artifactId>isorun-cli</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
      <!-- Only so that isorun.jar is built first. -->
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>../../cli/target</directory>
        <targetPath>dev/isorun/internal/embedded</targetPath>
        <includes>
          <include>isorun.jar</include>
        </includes>
      </resource>
      <resource>
        <!-- The line format and the search for a JDK, and nothing else of the worker. -->
        <directory>../worker/target/classes</directory>
        <includes>
          <include>dev/isorun/internal/worker/protocol/Message.class</include>
          <include>dev/isorun/internal/worker/support/InstalledJdks.class</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
