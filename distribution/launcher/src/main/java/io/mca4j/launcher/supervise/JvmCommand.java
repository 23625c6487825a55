package io.mca4j.launcher.supervise;

import io.mca4j.framework.McaException;
import io.mca4j.launcher.container.Installation;
import io.mca4j.launcher.control.App;
import io.mca4j.launcher.rank.HostShare;
import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The command that starts a rank's JVM. The user's options come last, and defaults that would clash
 * with them are left out.
 */
public final class JvmCommand {
  /** Set by bin/mca to the ranks' AOT cache, if there is one. */
  static final String AOT_CACHE = "mca4j.aot.cache";

  /** Set while that cache is made, to where rank 0 records what it loads. */
  private static final String AOT_RECORD = "mca4j.aot.record";

  private static final Pattern COLLECTOR =
      Pattern.compile(
          "-XX:\\+Use(Serial|Parallel|G1|Z|Shenandoah|Epsilon)GC|-XX:(VMOptionsFile|Flags)=|(^|\\s)@");
  private static final Pattern HEAP =
      Pattern.compile(
          "-Xm[snx]|HeapSize=|-XX:\\w*RAM\\w*=|NewSize=|-XX:(VMOptionsFile|Flags)=|(^|\\s)@");
  private static final Pattern SHARING =
      Pattern.compile(
          "-Xshare|-XX:.?(AOT|SharedArchive|SharedClassList|ArchiveClasses|AutoCreateShared|DumpLoadedClassList)|(^|\\s)@");

  /**
   * The JVM looks less often for code to compile. Felix's start then stays mostly interpreted,
   * which takes a third off it, and code that stays hot is compiled some milliseconds later.
   */
  private static final List<String> PATIENT_COMPILER =
      List.of(
          "-XX:Tier0InvokeNotifyFreqLog=11",
          "-XX:Tier0BackedgeNotifyFreqLog=14",
          "-XX:Tier2InvokeNotifyFreqLog=15",
          "-XX:Tier2BackedgeNotifyFreqLog=20");

  /**
   * Or what the cache's training ran but seldom, such as most of the JDK, waits 250 times as long
   * for C2.
   */
  private static final List<String> NO_PROFILE_DELAY =
      List.of(
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:Tier0ProfileDelayFactor=1",
          "-XX:Tier2ProfileDelayFactor=1");

  /** Of the memory of a host or cgroup: the JVM's default for one heap, and ours for all. */
  private static final int JVM_HEAP_PERCENT = 25;

  private static final int HEAPS_PERCENT = 75;

  private JvmCommand() {}

  /** Returns the command up to its main class. */
  public static List<String> of(
      List<String> userOptions,
      Map<String, String> environment,
      App app,
      int rank,
      HostShare host) {
    var chosen = new StringBuilder(String.join(" ", userOptions));
    for (String name : List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
      chosen.append(' ').append(environment.getOrDefault(name, ""));
    }
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--add-opens=java.base/java.net=ALL-UNNAMED",
                // Felix probes for Unsafe, and a program's libraries may need it.
                "--sun-misc-unsafe-memory-access=allow",
                "-XX:+DisplayVMOutputToStderr",
                "-Xlog:all=off:stdout",
                "-Xlog:all=warning,aot*=off,cds*=off:stderr",
                "-D" + Installation.PROPERTY + "=" + Installation.current().home()));
    if (chosen.indexOf("-XX:CompileCommandFile=") < 0) {
      command.add(
          "-XX:CompileCommandFile="
              + Installation.current().home().resolve("libexec/compile-commands"));
    }
    if (!COLLECTOR.matcher(chosen).find()) {
      // Both have the cheapest write barrier, and no threads that compete with the program.
      int share = Math.min(Runtime.getRuntime().availableProcessors(), host.cpus() / host.ranks());
      command.addAll(
          share > 1
              ? List.of("-XX:+UseParallelGC", "-XX:ParallelGCThreads=" + share)
              : List.of("-XX:+UseSerialGC"));
    }
    if (!HEAP.matcher(chosen).find()) {
      // The default grows with the machine's memory, and each rank would touch its young part.
      command.add("-Xms96m");
      if (host.ranks() * JVM_HEAP_PERCENT > HEAPS_PERCENT) {
        command.add("-XX:MaxRAMPercentage=" + (double) HEAPS_PERCENT / host.ranks());
        // With a percentage the JVM would rather pass 32 GiB, where the AOT cache does not fit.
        command.add("-XX:+UseCompressedOops");
      }
    }
    if (!chosen.toString().contains("NotifyFreqLog") && System.getProperty(AOT_RECORD) == null) {
      command.addAll(PATIENT_COMPILER);
    }
    String aot = System.getProperty(AOT_CACHE, "");
    if (!aot.isEmpty() && !SHARING.matcher(chosen).find()) {
      command.add("-XX:AOTCache=" + aot);
      command.addAll(NO_PROFILE_DELAY);
    }
    String record = System.getProperty(AOT_RECORD);
    if (record != null && rank == 0) {
      command.addAll(List.of("-XX:AOTMode=record", "-XX:AOTConfiguration=" + record));
    }
    command.addAll(userOptions);
    // The program comes last, since the AOT cache only fits a class path that starts as its own
    // did.
    String ours = Installation.join(Installation.current().classPath());
    command.addAll(
        List.of(
            "-cp",
            app.classPath().isEmpty() || record != null
                ? ours
                : ours + File.pathSeparator + app.classPath()));
    return command;
  }

  /**
   * Puts a command in the place of this JVM, with the same pid, descriptors and environment. It
   * returns only to say why it could not.
   */
  public static McaException exec(List<String> command) {
    Charset charset = Charset.forName(System.getProperty("sun.jnu.encoding"));
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment words = arena.allocate(ValueLayout.ADDRESS, command.size() + 1L);
      for (int i = 0; i < command.size(); i++) {
        words.setAtIndex(
            ValueLayout.ADDRESS,
            i,
            arena.allocateFrom(ValueLayout.JAVA_BYTE, (command.get(i) + '\0').getBytes(charset)));
      }
      Linker linker = Linker.nativeLinker();
      linker
          .downcallHandle(
              linker.defaultLookup().findOrThrow("execv"),
              FunctionDescriptor.ofVoid(ValueLayout.ADDRESS, ValueLayout.ADDRESS))
          .invokeExact(words.get(ValueLayout.ADDRESS, 0), words);
      return new McaException(
          "Cannot start " + command.getFirst() + ". Is the class path longer than 128 KiB?");
    } catch (Throwable e) {
      return new McaException("Cannot start " + command.getFirst() + ": " + e, e);
    }
  }
}
