package io.mca4j.system.packaging;

import io.mca4j.system.Mca;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StaleCacheTest {
  @RegisterExtension final Mca mca = new Mca();

  @Test
  void aChangedJarIsNeverServedFromTheCache() throws IOException {
    Path copy = mca.env("MCA4J_AOT", null).copyInstallation();
    Path script = copy.resolve("bin/mca");
    // The cache names the jars by their paths, so the copy makes its own.
    mca.startProgram("rm", "-rf", copy.resolve("cache")).awaitExit().assertSuccess();
    mca.startProgram(script, "run", "ring", 1).awaitExit().assertSuccess();

    try (FileSystem jar = FileSystems.newFileSystem(copy.resolve("lib/selector-bundle.jar"))) {
      Path file = jar.getPath("io/mca4j/selector/params/Snapshot.class");
      String bytes = Files.readString(file, StandardCharsets.ISO_8859_1);
      Files.writeString(
          file, bytes.replace("The tune file", "THE TUNE FILE"), StandardCharsets.ISO_8859_1);
    }
    mca.startProgram(script, "ps", "--tune", "absent").awaitExit().assertRefused("THE TUNE FILE");
  }
}
