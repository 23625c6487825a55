package io.mca4j.selector.deploy;

import io.mca4j.framework.McaException;
import io.mca4j.selector.bundles.BundleIndex;
import io.mca4j.selector.bundles.Loader;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;

/**
 * Keeps the container in step with the jars in a folder. A file counts once it has stood unchanged
 * for one scan and is a whole bundle; until then its earlier content goes on serving.
 *
 * <p>Threads: one at a time.
 */
public final class DeployFolder {
  private record Stamp(long size, FileTime modified, @Nullable Object inode) {}

  private final Path folder;
  private final Deployments deployments;
  private final BundleIndex index;
  private final Loader loader;
  private final Map<String, Stamp> handled = new HashMap<>();
  private @Nullable Map<String, Stamp> previous;
  private boolean unreadable;
  private boolean settled;
  private long listedVersion;

  public DeployFolder(Path folder, Deployments deployments, BundleIndex index, Loader loader) {
    this.folder = folder;
    this.deployments = deployments;
    this.index = index;
    this.loader = loader;
  }

  /**
   * Returns whether a scan may find more than a file that was overwritten in place. It is cheap.
   */
  public boolean hasNews() {
    return !settled || folder.toFile().lastModified() != listedVersion;
  }

  /** Installs what is new and withdraws what is gone. Returns whether anything changed. */
  public boolean scan(Consumer<String> warn) {
    Map<String, Stamp> present;
    listedVersion = folder.toFile().lastModified();
    try {
      present = list();
      unreadable = false;
    } catch (IOException | DirectoryIteratorException e) {
      if (!unreadable) {
        warn.accept(
            "The deploy folder " + folder + " cannot be read. What came from it stays as it is.");
      }
      unreadable = true;
      return false;
    }
    Map<String, Stamp> before = Objects.requireNonNullElse(previous, present);
    previous = present;
    settled = present.equals(before);
    boolean changed = false;
    for (Map.Entry<String, List<Bundle>> file : deployments.fromFolder().entrySet()) {
      // Two scans must miss it, since some tools replace a file by removing it first.
      if (!present.containsKey(file.getKey()) && !before.containsKey(file.getKey())) {
        file.getValue().forEach(deployments::withdraw);
        changed = true;
      }
    }
    handled.keySet().retainAll(present.keySet());
    Map<Bundle, Path> installed = new LinkedHashMap<>();
    present.forEach(
        (name, stamp) -> {
          if (stamp.equals(before.get(name)) && !stamp.equals(handled.put(name, stamp))) {
            Path jar = folder.resolve(name);
            try {
              deployments.install(jar, true).ifPresent(bundle -> installed.put(bundle, jar));
            } catch (McaException e) {
              warn.accept("Not deploying " + jar + " as it stands: " + e.getMessage() + ".");
            }
          }
        });
    // All are installed before any starts, because they may need each other.
    installed.forEach((bundle, jar) -> start(bundle, jar, warn));
    return changed || !installed.isEmpty();
  }

  private void start(Bundle bundle, Path jar, Consumer<String> warn) {
    try {
      if (Deployments.isStartable(bundle)) {
        loader.start(bundle, 0);
      }
    } catch (McaException e) {
      // A component is a candidate all the same, and the selection says what is wrong with it.
      if (index.entry(bundle).component() == null) {
        warn.accept("Cannot start " + jar + ": " + e.getMessage() + ".");
      }
    }
  }

  private Map<String, Stamp> list() throws IOException {
    Map<String, Stamp> files = new TreeMap<>();
    try (DirectoryStream<Path> jars = Files.newDirectoryStream(folder, "[!.]*.[jJ][aA][rR]")) {
      for (Path jar : jars) {
        try {
          BasicFileAttributes file = Files.readAttributes(jar, BasicFileAttributes.class);
          files.put(
              String.valueOf(jar.getFileName()),
              new Stamp(file.size(), file.lastModifiedTime(), file.fileKey()));
        } catch (NoSuchFileException removedMeanwhile) {
          // It is missing from this scan, like any other removed file.

        }
      }
    }
    return files;
  }
}
