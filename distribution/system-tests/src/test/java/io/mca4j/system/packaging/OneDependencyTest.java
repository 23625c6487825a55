package io.mca4j.system.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.McaException;
import io.mca4j.launch.Launch;
import io.mca4j.system.Mca;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An application's own Maven project, outside the reactor. */
class OneDependencyTest {
  private static final String VERSION = System.getProperty("mca4j.version");

  @RegisterExtension final Mca mca = new Mca();

  @Test
  void runsTwoRanksFromJunit() throws IOException {
    mca.write(
        "pom.xml",
        """
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>example</groupId><artifactId>app</artifactId><version>1</version>
          <properties><maven.compiler.release>25</maven.compiler.release></properties>
          <dependencyManagement><dependencies>
            <dependency><groupId>io.mca4j</groupId><artifactId>mca4j-bom</artifactId><version>%s</version><type>pom</type><scope>import</scope></dependency>
          </dependencies></dependencyManagement>
          <dependencies>
            <dependency><groupId>io.mca4j</groupId><artifactId>mca4j</artifactId></dependency>
            <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>%s</version><scope>test</scope></dependency>
          </dependencies>
          <build><plugins>%s</plugins></build>
        </project>
        """
            .formatted(
                VERSION,
                versionOf("junit-jupiter"),
                Stream.of(
                        "maven-resources-plugin", "maven-compiler-plugin", "maven-surefire-plugin")
                    .map(
                        id ->
                            "<plugin><artifactId>"
                                + id
                                + "</artifactId><version>"
                                + versionOf(id)
                                + "</version></plugin>")
                    .collect(Collectors.joining())));
    mca.write(
        "src/main/java/Pair.java",
        """
        public class Pair {
          public static void main(String[] args) {
            var job = io.mca4j.job.Job.current();
            int[] value = {42};
            if (job.rank() == 0) job.send(value, 1, 0);
            else System.out.println(args[0] + System.getProperty("mark") + " from " + job.receive(value, 0, 0).source() + ": " + value[0]);
          }
        }
        """);
    mca.write(
        "src/test/java/PairTest.java",
        """
        class PairTest {
          @org.junit.jupiter.api.Test
          void runs() {
            System.out.print(io.mca4j.launch.Launch.of(Pair.class).ranks(2).arguments("heard").jvmOption("-Dmark=!").run().orThrow().out());
          }
          @org.junit.jupiter.api.Test
          void isARankItself() {
            var job = io.mca4j.job.Job.current();
            job.barrier();
            System.out.println("one of " + job.size());
          }
        }
        """);
    assertThat(new OutsideMaven(mca).run("test").out())
        .contains("heard! from 0: 42", "one of 1", "Tests run: 2, Failures: 0");
  }

  @Test
  void aLaunchThatOverrunsIsStopped() {
    assertThatThrownBy(
            Launch.of(Sleeps.class)
                    .parameter("mca_session_dir", mca.sessions().toString())
                    .timeout(Duration.ofSeconds(1))
                ::run)
        .isInstanceOf(McaException.class)
        .hasMessageContaining("longer than PT1S");
    assertThat(mca.ps()).isEmpty();
  }

  static final class Sleeps {
    void main() {
      new Semaphore(0).acquireUninterruptibly();
    }
  }

  private static String versionOf(String artifactId) {
    return Pom.ROOT.texts("//*[artifactId='" + artifactId + "']/version").getFirst();
  }
}
