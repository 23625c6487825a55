package io.mca4j.launcher;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.MethodRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a program's class files say about its use of MPI. It follows the classes that they name, and
 * loads none of them.
 */
final class MpiUsage {
  /** Bounds the delay for a large program. One whose calls lie further out needs --mpi. */
  private static final int MAX_CLASSES = 5000;

  /** The same for a program that is seen to be written for Job. */
  private static final int MAX_CLASSES_WITH_JOB = 50;

  private static final Pattern API_CLASS =
      Pattern.compile(
          "mpi/(MPI|(Int(ra|er)c|C|Cart[cC]|Graph[cC])omm|(R|Pr)equest|Datatype|Group|Status)");

  /** In both APIs. Other methods start with a capital in MPJ Express, and not in Open MPI. */
  private static final Pattern AMBIGUOUS =
      Pattern.compile(
          "<init>|Init|Finalize|queryThread|clone|free|finalize|getType|getByteSize|getClass|equals|hashCode|toString");

  private static final Pattern MPJ_METHOD =
      Pattern.compile("initThread|isMainThread|(?!InitThread)[A-Z].*");

  private static final Pattern THREADS =
      Pattern.compile(
          "java/util/Timer|java/lang/Thread\\$Builder.*|java/util/concurrent/(.*Executor.*|CompletableFuture|ForkJoinPool)");

  /** With their classes, since programs have methods of their own that are called parallel. */
  private static final Pattern THREAD_METHODS =
      Pattern.compile(
          "mpi/MPI\\.[iI]nitThread|java/util/stream/\\w+\\.parallel|.*\\.parallelStream"
              + "|java/lang/Thread\\.(<init>|startVirtualThread)");

  private final Deque<String> queue = new ArrayDeque<>();
  private final Set<String> seen = new HashSet<>();
  private int limit = MAX_CLASSES;
  private boolean usesMpi;
  private boolean usesThreads;
  private @Nullable MpiApi api;

  /** Starts from these classes, whose names have slashes. */
  MpiUsage(URLClassLoader classPath, Collection<String> roots) throws IOException {
    roots.forEach(this::follow);
    String home = null;
    for (int read = 0; !queue.isEmpty() && read < limit; ) {
      String file = queue.remove() + ".class";
      URL url = classPath.findResource(file);
      if (url == null) {
        continue;
      }
      String entry = entryOf(url, file);
      home = home == null ? entry : home;
      // A library's threads are taken to be its own business.
      if (api == null || entry.equals(home)) {
        try (InputStream in = url.openStream()) {
          read(in.readAllBytes(), entry.equals(home));
        }
        read++;
      }
    }
  }

  private static String entryOf(URL url, String file) {
    String text = url.toString();
    return text.substring(0, Math.max(0, text.length() - file.length()));
  }

  /** Returns the API that the program calls, or {@code either} if its calls are in both. */
  @Nullable MpiApi api(MpiApi either) {
    return api != null ? api : usesMpi ? either : null;
  }

  /** Returns whether the program may start threads. */
  boolean usesThreads() {
    return usesThreads;
  }

  private void read(byte[] classFile, boolean own) {
    try {
      for (PoolEntry entry : ClassFile.of().parse(classFile).constantPool()) {
        if (entry instanceof ClassEntry type) {
          String name = type.asInternalName();
          usesThreads |= own && THREADS.matcher(name).matches();
          follow(name);
        } else if (entry instanceof MemberRefEntry member) {
          note(member, own);
        }
      }
    } catch (IllegalArgumentException malformed) {
      // The JVM will say so, if the program ever loads it.
    }
  }

  private void follow(String name) {
    if (API_CLASS.matcher(name).matches()) {
      usesMpi = true;
      limit = MAX_CLASSES;
    } else if (name.equals("io/mca4j/job/Job") && !usesMpi) {
      limit = MAX_CLASSES_WITH_JOB;
    } else if (!name.startsWith("java/") && !name.startsWith("[") && seen.add(name)) {
      queue.add(name);
    }
  }

  private void note(MemberRefEntry member, boolean own) {
    String owner = member.owner().asInternalName();
    String name = member.name().stringValue();
    usesThreads |= own && THREAD_METHODS.matcher(owner + "." + name).matches();
    if (api == null
        && member instanceof MethodRefEntry
        && API_CLASS.matcher(owner).matches()
        && !AMBIGUOUS.matcher(name).matches()) {
      api = MPJ_METHOD.matcher(name).matches() ? MpiApi.MPJ : MpiApi.OPENMPI;
    }
  }
}
