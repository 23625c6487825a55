<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>sample</artifactId>
  <version>1.0.0</version>
  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <repositories>
    <!-- The installation has mca4j's artifacts, with their sources and contract suites. -->
    <repository>
      <id>mca4j</id><url>@REPOSITORY@</url>
      <releases><checksumPolicy>ignore</checksumPolicy></releases>
    </repository>
  </repositories>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.mca4j</groupId><artifactId>mca4j-bom</artifactId><version>@VERSION@</version>
        <type>pom</type><scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>
  <dependencies>
    <!-- This brings the frameworks below it. The bundle imports only what its code uses. -->
    <dependency><groupId>io.mca4j</groupId><artifactId>coll-bundle</artifactId></dependency>
    <dependency><groupId>io.mca4j</groupId><artifactId>vprotocol-bundle</artifactId></dependency>
    <dependency>
      <groupId>org.osgi</groupId><artifactId>org.osgi.service.component.annotations</artifactId>
      <version>1.5.1</version><scope>provided</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.osgi</groupId><artifactId>org.osgi.service.component</artifactId>
      <version>1.5.1</version><scope>provided</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>osgi.annotation</artifactId><version>8.1.0</version><scope>provided</scope></dependency>

    <dependency><groupId>io.mca4j</groupId><artifactId>framework-api</artifactId><type>test-jar</type><scope>test</scope></dependency>
    <dependency><groupId>io.mca4j</groupId><artifactId>memory-bundle</artifactId><type>test-jar</type><scope>test</scope></dependency>
    <dependency><groupId>io.mca4j</groupId><artifactId>mpool-bundle</artifactId><type>test-jar</type><scope>test</scope></dependency>
    <dependency><groupId>io.mca4j</groupId><artifactId>oob-bundle</artifactId><type>test-jar</type><scope>test</scope></dependency>
    <dependency><groupId>io.mca4j</groupId><artifactId>vprotocol-bundle</artifactId><type>test-jar</type><scope>test</scope></dependency>
    <dependency><groupId>io.mca4j</groupId><artifactId>coll-bundle</artifactId><type>test-jar</type><scope>test</scope></dependency>
    <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.14.4</version><scope>test</scope></dependency>
    <dependency><groupId>org.assertj</groupId><artifactId>assertj-core</artifactId><version>3.27.7</version><scope>test</scope></dependency>
    <dependency><groupId>org.awaitility</groupId><artifactId>awaitility</artifactId><version>4.4.0</version><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
      <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId><version>3.6.1</version>
        <configuration><argLine>--enable-native-access=ALL-UNNAMED</argLine></configuration>
      </plugin>
      <plugin>
        <!-- Turns the annotations into the manifest and the Declarative Services description. -->
        <groupId>biz.aQute.bnd</groupId><artifactId>bnd-maven-plugin</artifactId><version>7.4.0</version>
        <configuration>
          <bnd>
            Bundle-SymbolicName: example.sample
            Import-Package: !org.jspecify.*, *
          </bnd>
        </configuration>
        <executions><execution><goals><goal>bnd-process</goal></goals></execution></executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId><version>3.5.1</version>
        <configuration>
          <archive><manifestFile>${project.build.outputDirectory}/META-INF/MANIFEST.MF</manifestFile></archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
