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
  <artifactId>shell</artifactId>
  <name>mca4j Gogo commands</name>
  <properties>
    <bundle.name>io.mca4j.shell</bundle.name>
  </properties>
  <!-- All provided: the launcher has this jar on its class path, for the protocol and the tables. -->
  <dependencies>
    <dependency>
      <groupId>io.mca4j</groupId>
      <artifactId>oob-bundle</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.mca4j</groupId>
      <artifactId>vprotocol-bundle</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.felix</groupId>
      <artifactId>org.apache.felix.gogo.runtime</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
