<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.isorun</groupId>
    <artifactId>isorun-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>isorun-gradle-probe</artifactId>
  <description>A Gradle plugin that tells the runner what each Test task would do</description>

  <properties>
    <maven.compiler.release>8</maven.compiler.release>
    <maven.compiler.testRelease>17</maven.compiler.testRelease>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.gradleplugins</groupId>
      <artifactId>gradle-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.isorun</groupId>
      <artifactId>isorun-worker</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <!-- The line format and the pause, and nothing else of the worker. -->
        <directory>../worker/target/classes</directory>
        <includes>
          <include>dev/isorun/internal/worker/protocol/Message.class</include>
          <include>dev/isorun/internal/worker/protocol/RunnerLink.class</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
