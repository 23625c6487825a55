package io.mca4j.system.cluster;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.Gson;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Hosts node1, node2 and so on, made of namespaces that reach nothing but each other. Launchers run
 * on the switch between them. Closing it ends every process inside.
 */
final class Hosts implements AutoCloseable {
  static final String PORTS = "5000-5019";

  private static final String PATH = System.getenv("PATH") + ":/usr/sbin:/sbin";

  /** The launchers that need no daemon. */
  enum Launcher {
    HYDRA("mpiexec.hydra"),
    MPIRUN("mpirun.openmpi");

    final String program;

    Launcher(String program) {
      this.program = program;
    }
  }

  private final Mca mca;
  private final int count;
  private final Running keeper;
  private final ProcessHandle init;

  Hosts(Mca mca, int count) throws IOException {
    this.mca = mca;
    this.count = count;
    require("unshare", "nsenter", "ip", "ss");
    mca.env("PATH", PATH).env("TMPDIR", mca.dir().toString());
    List<String> unshare =
        new ArrayList<>(
            List.of(
                "unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"));
    if (!isRoot()) {
      unshare.add("--map-root-user");
    }
    Result trial =
        mca.startProgram(
                unshare,
                "sh",
                "-c",
                "ip link add name one type bridge && ip link add name two type veth")
            .awaitExit();
    assumeTrue(
        trial.status() == 0,
        "this user cannot make network namespaces with a bridge: " + trial.err());
    keeper =
        mca.startProgram(unshare, "sh", script("hosts.sh"), mca.dir(), count, mca.sessions())
            .awaitOut("ready");
    init = keeper.handle().children().findAny().orElseThrow();
  }

  static boolean isRoot() throws IOException {
    return Files.getAttribute(Path.of("/proc/self"), "unix:uid").equals(0);
  }

  static void require(String... programs) {
    for (String program : programs) {
      assumeTrue(
          Stream.of(PATH.split(File.pathSeparator))
              .anyMatch(folder -> Files.isExecutable(Path.of(folder, program))),
          program + " is not installed");
    }
  }

  Path script(String name) throws IOException {
    try (var text = Hosts.class.getResourceAsStream(name)) {
      return mca.write(name, new String(text.readAllBytes(), StandardCharsets.UTF_8));
    }
  }

  /** Starts a program on the switch. */
  Running start(Object... command) {
    try {
      List<String> user = isRoot() ? List.of() : List.of("--user", "--preserve-credentials");
      return mca.startProgram(
              "nsenter",
              "-t",
              init.pid(),
              user,
              "--net",
              "--mount",
              "--pid",
              "sh",
              "-c",
              "cd \"$0\" && exec \"$@\"",
              mca.dir(),
              Arrays.asList(command))
          .closeInput();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a program on a host. */
  Result on(int host, Object... command) {
    return startOn(host, command).awaitExit();
  }

  Running startOn(int host, Object... command) {
    try {
      String holder = Files.readString(mca.dir().resolve("node" + host + ".pid")).strip();
      return start(
          "nsenter",
          "-t",
          holder,
          "--net",
          "--mount",
          "--uts",
          "sh",
          "-c",
          "cd \"$0\" && exec \"$@\"",
          mca.dir(),
          Arrays.asList(command));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the words that start a program on every host, in blocks of ranks. */
  List<Object> launcher(Launcher launcher, int ranksPerHost) {
    return launcher(
        launcher,
        IntStream.range(0, count * ranksPerHost)
            .mapToObj(rank -> 1 + rank / ranksPerHost)
            .toList());
  }

  /** Returns the words that start each rank on the host that the list gives, in blocks. */
  List<Object> launcher(Launcher launcher, List<Integer> placement) {
    require(launcher.program);
    String hosts =
        placement.stream()
            .distinct()
            .map(host -> "node" + host + ":" + Collections.frequency(placement, host))
            .collect(Collectors.joining(","));
    Path rsh = mca.dir().resolve("rsh");
    return switch (launcher) {
      case HYDRA ->
          List.of(
              launcher.program,
              "-launcher",
              "rsh",
              "-launcher-exec",
              rsh,
              "-localhost",
              "10.77.0.254",
              "-hosts",
              hosts,
              "-n",
              placement.size());
      case MPIRUN ->
          List.of(
              launcher.program,
              "--allow-run-as-root",
              "--oversubscribe",
              "--bind-to",
              "none",
              "--mca",
              "plm_rsh_agent",
              rsh,
              "--mca",
              "plm_rsh_no_tree_spawn",
              1,
              "--mca",
              "oob_tcp_if_include",
              "10.77.0.0/24",
              "--host",
              hosts,
              "-n",
              placement.size());
    };
  }

  /** Starts {@code mca rank} on every host, as a job named "j". */
  Running launch(Launcher launcher, int ranksPerHost, Object... arguments) {
    return start(
        launcher(launcher, ranksPerHost),
        Mca.SCRIPT,
        "rank",
        "--name",
        "j",
        "--mca",
        "oob_tcp_port_range",
        PORTS,
        Arrays.asList(arguments));
  }

  Result shell(int host, Object... arguments) {
    return on(host, Mca.SCRIPT, "shell", "--job", "j", Arrays.asList(arguments)).assertSuccess();
  }

  /** Returns the ranks that {@code mca ps} shows on a host. */
  List<Mca.RankRow> ranks(int host) {
    return Stream.of(
            new Gson()
                .fromJson(
                    on(host, Mca.SCRIPT, "ps", "--json").assertSuccess().out(), Mca.JobRow[].class))
        .flatMap(job -> job.ranks().stream())
        .toList();
  }

  /** Signals a process inside the namespaces. */
  void signal(String name, long pid) {
    start("sh", "-c", "kill -" + name + " " + pid).awaitExit().assertSuccess();
  }

  /** Plugs a host in, or has the switch drop its packets without a word. */
  void plug(int host, boolean in) {
    start("ip", "link", "set", "port" + host, in ? List.of("master", "switch") : "nomaster")
        .awaitExit()
        .assertSuccess();
  }

  /**
   * Has a host fall silent: it closes no socket, and neither its launcher's daemon nor a rank ends.
   */
  void vanish(int host) {
    plug(host, false);
    signalHost(host, "STOP", "");
  }

  /** Kills all that runs on a host, and deletes its own files. */
  void wipe(int host) {
    signalHost(host, "KILL", "rm -rf \"sessions$0\"/* \"/proc/$holder/root/dev/shm\"/*");
  }

  /** The processes here are the test's own. It looks twice, for those that were being started. */
  private void signalHost(int host, String signal, String then) {
    String script =
        """
        holder=$(cat "node$0.pid")
        for look in 1 2; do
          for pid in $(find /proc/[0-9]*/ns/uts -lname "$(readlink "/proc/$holder/ns/uts" | tr '[]' '??')" | cut -d/ -f3); do
            [ "$pid" = "$holder" ] || kill "-$1" "$pid"
          done
        done
        """;
    start("sh", "-c", script + then + "\nexit 0", host, signal).awaitExit().assertSuccess();
  }

  /** Limits what a host sends, at a rate in the words of tc. */
  void throttle(int host, String rate) {
    require("tc");
    on(
            host,
            List.of("tc qdisc add dev eth0 root tbf burst 32k latency 400ms".split(" ")),
            "rate",
            rate)
        .assertSuccess();
  }

  /** Skips the test unless {@link #reset} works here, which it tries on a connection of its own. */
  void requireResets() {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    try (Running trial = startOn(1, java, SelfConnection.class).awaitOut("connected")) {
      assumeTrue(reset(1) > 0, "this kernel cannot reset connections with ss -K");
    }
  }

  /** Connects to itself, and ends when that connection does. */
  static final class SelfConnection {
    public static void main(String[] args) throws IOException {
      try (var listener = new ServerSocket(5019, 1, InetAddress.getLoopbackAddress());
          var socket = new Socket(listener.getInetAddress(), listener.getLocalPort())) {
        System.out.println("connected");
        socket.getInputStream().read();
      }
    }
  }

  /** Resets a host's connections to and from ranks, and returns how many there were. */
  long reset(int host) {
    return on(
            host,
            "ss",
            "-HKtn",
            "state",
            "established",
            "( sport >= :5000 and sport <= :5019 ) or ( dport >= :5000 and dport <= :5019 )")
        .lines()
        .size();
  }

  /** Returns the addresses that a host's JVMs listen on. */
  List<String> listeners(int host) {
    return on(host, "ss", "-Hltnp").lines().stream()
        .filter(line -> line.contains("\"java\""))
        .map(line -> line.split(" +", -1)[3])
        .toList();
  }

  @Override
  public void close() {
    init.destroyForcibly();
    keeper.closeInput().awaitExit();
  }
}
