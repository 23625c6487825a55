package io.mca4j.selector;

import static org.assertj.core.api.Assertions.assertThat;

import aQute.bnd.osgi.Builder;
import aQute.bnd.osgi.FileResource;
import aQute.bnd.osgi.Jar;
import io.mca4j.framework.Param;
import io.mca4j.framework.admin.ParameterState;
import io.mca4j.selector.toy.annotated.Annotated;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** What an author writes in annotations reaches the selector through bnd, with no class loaded. */
class AnnotationsTest extends ContainerFixture {
  @Test
  void metadataSurvivesTheManifest() throws Exception {
    Path jar = Files.createDirectories(folder.resolve("deploy")).resolve("annotated.jar");
    try (Builder bnd = new Builder();
        Jar content = new Jar("content")) {
      String path = Annotated.class.getName().replace('.', '/') + ".class";
      content.putResource(
          path, new FileResource(Path.of(Annotated.class.getResource("/" + path).toURI())));
      bnd.setJar(content);
      for (Class<?> type : List.of(Param.class, ServiceRanking.class)) {
        bnd.addClasspath(
            new File(type.getProtectionDomain().getCodeSource().getLocation().toURI()));
      }
      bnd.setProperty("Bundle-SymbolicName", "annotated");
      bnd.build().write(jar.toFile());
      assertThat(bnd.getErrors()).isEmpty();
    }

    start("toy = ^noted", ToyJar.base("toy"));

    assertThat(felix.row("noted"))
        .extracting("priority", "threadSafe", "checkpointable", "mcaVersion")
        .containsExactly(42, false, true, "1.1.0");
    assertThat(felix.selector().parameters())
        .filteredOn(each -> each.component().equals("noted"))
        .extracting(ParameterState::key)
        .containsExactly("toy_noted_mode", "toy_noted_priority", "toy_noted_text");
    assertThat(felix.selector().parameters())
        .filteredOn(each -> each.key().equals("toy_noted_text"))
        .singleElement()
        .extracting("help", "level", "live")
        .containsExactly(Annotated.HELP, 4, false);
    assertThat(felix.value("toy_noted_mode")).isEqualTo("slow");
  }
}
