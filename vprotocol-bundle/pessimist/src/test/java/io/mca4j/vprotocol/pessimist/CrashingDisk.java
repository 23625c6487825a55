package io.mca4j.vprotocol.pessimist;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Watches the syncs in a folder, and so knows what a power failure would leave of it. */
final class CrashingDisk implements SaveFolder.Sync {
  /** A name's file, or with a null inode its folder. */
  private record Entry(Object inode) {}

  private final Path root;
  private final Path links;
  private final Map<Path, Map<String, Entry>> syncedNames = new HashMap<>();
  private final Map<Object, byte[]> syncedBytes = new HashMap<>();

  /** A second name for each file, so that its inode number is never reused. */
  private final Map<Object, Path> kept = new HashMap<>();

  /** Takes all that is in {@code root} as synced. */
  CrashingDisk(Path root) throws IOException {
    this.root = root;
    links = Files.createDirectory(root.resolveSibling(root.getFileName() + "-links"));
    try (Stream<Path> all = Files.walk(root)) {
      for (Path path : all.toList()) {
        force(null, path);
      }
    }
  }

  Path root() {
    return root;
  }

  @Override
  public synchronized void force(FileChannel channel, Path path) throws IOException {
    if (Files.isDirectory(path)) {
      syncedNames.put(path, entries(path));
    } else {
      syncedBytes.put(inode(path), Files.readAllBytes(path));
    }
  }

  private Map<String, Entry> entries(Path folder) throws IOException {
    Map<String, Entry> entries = new HashMap<>();
    for (String name : Files.isDirectory(folder) ? SaveFolder.list(folder) : List.<String>of()) {
      Path path = folder.resolve(name);
      entries.put(name, new Entry(Files.isDirectory(path) ? null : inode(path)));
    }
    return entries;
  }

  private Object inode(Path file) throws IOException {
    Object inode = Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    if (!kept.containsKey(inode)) {
      kept.put(inode, Files.createLink(links.resolve(String.valueOf(kept.size())), file));
    }
    return inode;
  }

  /**
   * Writes what a failure now would leave into a new folder. Half the time that is only what was
   * synced. Otherwise each change of a name since may have got through, and the start of each file.
   */
  Path crash(Path into, long seed) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    copy(root, into, random.nextBoolean() ? null : random);
    return into;
  }

  private void copy(Path folder, Path into, SplittableRandom luck) throws IOException {
    Files.createDirectory(into);
    Map<String, Entry> synced = syncedNames.getOrDefault(folder, Map.of());
    Map<String, Entry> present = entries(folder);
    Set<String> names = new TreeSet<>(synced.keySet());
    names.addAll(present.keySet());
    for (String name : names) {
      Entry entry = (luck != null && luck.nextBoolean() ? present : synced).get(name);
      if (entry != null && entry.inode() == null) {
        copy(folder.resolve(name), into.resolve(name), luck);
      } else if (entry != null) {
        byte[] written = Files.readAllBytes(kept.get(entry.inode()));
        byte[] torn = Arrays.copyOf(written, luck == null ? 0 : luck.nextInt(written.length + 1));
        Files.write(into.resolve(name), syncedBytes.getOrDefault(entry.inode(), torn));
      }
    }
  }
}
