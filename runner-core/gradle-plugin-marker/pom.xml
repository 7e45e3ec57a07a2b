<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.isorun</groupId>
    <artifactId>isorun-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>dev.isorun.gradle.plugin</artifactId>
  <packaging>pom</packaging>
  <description>The artifact by which Gradle finds the plugin with the id dev.isorun</description>

  <dependencies>
    <dependency>
      <groupId>dev.isorun</groupId>
      <artifactId>isorun-gradle-plugin</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
