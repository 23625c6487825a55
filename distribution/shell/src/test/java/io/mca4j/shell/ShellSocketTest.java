package io.mca4j.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShellSocketTest {
  private static final ShellSocket.Handler GREETER =
      client -> client.write(ByteBuffer.wrap(new byte[] {42}));

  @TempDir Path folder;

  @Test
  void replacesAKilledRanksSocketIsOwnerOnlyAndGoesAtClose() throws IOException {
    Path path = folder.resolve("s");
    ServerSocketChannel.open(StandardProtocolFamily.UNIX)
        .bind(UnixDomainSocketAddress.of(path))
        .close();
    try (var _ = ShellSocket.listen(path, GREETER)) {
      assertThat(Caller.firstByte(path)).isEqualTo(42);
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
          .isEqualTo("rw-------");
    }
    assertThat(path).doesNotExist();
  }

  @Test
  void leavesALiveSocketOrAFileAlone() throws IOException {
    Path file = Files.writeString(folder.resolve("f"), "mine");
    assertThatThrownBy(() -> ShellSocket.listen(file, GREETER)).isInstanceOf(IOException.class);
    assertThat(file).hasContent("mine");
    Path path = folder.resolve("s");
    try (var _ = ShellSocket.listen(path, GREETER)) {
      assertThatThrownBy(() -> ShellSocket.listen(path, _ -> {})).isInstanceOf(IOException.class);
      assertThat(Caller.firstByte(path)).isEqualTo(42);
    }
  }

  @Test
  void turnsAnotherUserAwayEvenIfThePermissionsLetThemIn() throws Exception {
    Path setpriv = Path.of("/usr/bin/setpriv");
    assumeTrue(
        Files.getAttribute(folder, "unix:uid").equals(0) && Files.isExecutable(setpriv),
        "acting as another user needs root and setpriv");
    List<String> javaAsNobody =
        List.of(
            setpriv.toString(),
            "--reuid=65534",
            "--regid=65534",
            "--clear-groups",
            System.getProperty("java.home") + "/bin/java",
            "-XX:-UsePerfData");
    assumeTrue(
        start(javaAsNobody, "--version").waitFor() == 0, "the other user cannot run this JDK");
    String resource = Caller.class.getName().replace('.', '/') + ".class";
    try (InputStream bytes = Caller.class.getResourceAsStream("/" + resource)) {
      Files.createDirectories(folder.resolve(resource).getParent());
      Files.copy(bytes, folder.resolve(resource));
    }
    Path path = folder.resolve("s");
    try (var _ = ShellSocket.listen(path, GREETER);
        Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.toList()) {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxrwxrwx"));
      }
      Process other =
          start(javaAsNobody, "-cp", folder.toString(), Caller.class.getName(), path.toString());
      String said = new String(other.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      assertThat(other.waitFor()).isZero();
      assertThat(said).isEqualTo("-1");
    }
  }

  private static Process start(List<String> program, String... arguments) throws Exception {
    return new ProcessBuilder(Stream.concat(program.stream(), Stream.of(arguments)).toList())
        .start();
  }
}
