package io.mca4j.launcher.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.McaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;

class ContainerTest {
  @TempDir Path home;

  @Test
  void aRestartKeepsTheBundlesAndTheirStates() throws Exception {
    bundle("bundles/osgi", "shipped");
    try (Container first = start()) {
      first.context().getBundle(1).stop();
      first.context().installBundle(Container.location(bundle("50% more", "deployed"))).start();
    }
    try (Container second = start()) {
      assertThat(states(second)).containsExactly("shipped false", "deployed true");
    }
  }

  @Test
  void storageThatWasLeftHalfMadeIsMadeAgain() throws Exception {
    bundle("bundles/osgi", "first");
    Path second =
        Files.writeString(home.resolve("bundles/second.jar"), "interrupts the installing");
    assertThatThrownBy(this::start).isInstanceOf(McaException.class);
    Files.delete(second);
    bundle("bundles", "second");
    try (Container container = start()) {
      assertThat(states(container)).containsExactly("first true", "second true");
    }
  }

  private Container start() {
    Container container = Container.create(new Installation(home), home.resolve("felix"), Map.of());
    container.start();
    return container;
  }

  private static List<String> states(Container container) {
    return Stream.of(container.context().getBundles())
        .skip(1)
        .map(bundle -> bundle.getSymbolicName() + " " + (bundle.getState() == Bundle.ACTIVE))
        .toList();
  }

  private Path bundle(String folder, String name) throws IOException {
    var manifest = new Manifest();
    Map.of("Manifest-Version", "1.0", "Bundle-ManifestVersion", "2", "Bundle-SymbolicName", name)
        .forEach(manifest.getMainAttributes()::putValue);
    Path jar = Files.createDirectories(home.resolve(folder)).resolve(name + ".jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    return jar;
  }
}
