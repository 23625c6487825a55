<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.mca4j</groupId>
    <artifactId>mca4j-parent</artifactId>
    <version>1.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>mca4j</artifactId>
  <name>mca4j for applications</name>
  <description>The one dependency of an application: the Job API, its runtime, and jobs started from Java.</description>
  <properties>
    <bundle.name>io.mca4j.launch</bundle.name>
  </properties>
  <dependencies>
    <dependency>
      <groupId>io.mca4j</groupId>
      <artifactId>launcher</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <!-- Only for the order of the build: the jar carries a copy of the distribution. -->
      <groupId>io.mca4j</groupId>
      <artifactId>assembly</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>provided</scope>
    </dependency>
  </dependencies>
  <build>
    <resources>
      <resource>
        <directory>../assembly/target/mca4j</directory>
        <targetPath>META-INF/mca4j</targetPath>
        <excludes>
          <exclude>cache/**</exclude>
          <exclude>share/karaf/**</exclude>
          <exclude>share/repository/**</exclude>
          <exclude>share/javadoc/**</exclude>
        </excludes>
      </resource>
    </resources>
  </build>
</project>
