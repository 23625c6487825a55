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
  <artifactId>vprotocol-pessimist</artifactId>
  <name>mca4j vprotocol pessimist</name>
  <properties>
    <bundle.name>io.mca4j.vprotocol.pessimist</bundle.name>
  </properties>
  <dependencies>
    <dependency>
      <groupId>io.mca4j</groupId>
      <artifactId>vprotocol-bundle</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.mca4j</groupId>
      <artifactId>framework-api</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.mca4j</groupId>
      <artifactId>vprotocol-bundle</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.mca4j</groupId>
      <artifactId>oob-bundle</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The simulation's ranks take turns; on one carrier a turn costs no system call. -->
          <argLine>${test.jvm.options} -Djdk.virtualThreadScheduler.parallelism=1</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
