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
  <artifactId>kit</artifactId>
  <packaging>pom</packaging>
  <name>mca4j for component authors</name>
  <description>Adds a Maven repository, sources and Javadoc to the installation, and packs the archive.</description>
  <properties>
    <bnd.skip>true</bnd.skip>
    <!-- Without -Dkit, a quick build leaves out what takes time. -->
    <quick>false</quick>
    <kit>false</kit>
  </properties>
  <dependencies>
    <dependency>
      <groupId>io.mca4j</groupId>
      <artifactId>assembly</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
    </dependency>
    <dependency>
      <groupId>io.mca4j</groupId>
      <artifactId>mca4j</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>kit</id>
            <phase>package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>sh</executable>
              <workingDirectory>${project.basedir}/../..</workingDirectory>
              <classpathScope>compile</classpathScope>
              <arguments>
                <argument>${project.basedir}/make-kit</argument>
                <argument>${project.version}</argument>
                <argument>${quick}</argument>
                <argument>${kit}</argument>
                <argument>${java.home}</argument>
                <classpath/>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
