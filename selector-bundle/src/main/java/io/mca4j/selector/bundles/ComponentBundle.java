package io.mca4j.selector.bundles;

import io.mca4j.framework.McaException;
import io.mca4j.selector.choice.Availability;
import io.mca4j.selector.choice.Candidate;
import java.util.Map;
import java.util.OptionalInt;
import org.osgi.framework.Bundle;
import org.osgi.framework.Version;
import org.osgi.framework.startlevel.BundleStartLevel;

/** One revision of a component bundle, known from its metadata alone. Compared by identity. */
public final class ComponentBundle {
  private final Bundle bundle;
  private final long revision;
  private final Version version;
  private final boolean deployed;
  private final String framework;
  private final String name;
  private final int ranking;
  private final boolean threadSafe;
  private final boolean checkpointable;

  ComponentBundle(Bundle bundle, Map<String, String> properties) {
    this.bundle = bundle;
    revision = bundle.getLastModified();
    version = bundle.getVersion();
    deployed = Origin.of(bundle).isPresent();
    framework = word(properties, "mca.framework");
    name = word(properties, "mca.name");
    String rank = properties.getOrDefault("service.ranking", "0");
    try {
      ranking = Integer.parseInt(rank.strip());
    } catch (NumberFormatException e) {
      throw new McaException("its service.ranking, \"" + rank + "\", is not an integer", e);
    }
    threadSafe = Boolean.parseBoolean(properties.getOrDefault("mca.threadSafe", "true"));
    checkpointable = Boolean.parseBoolean(properties.getOrDefault("mca.checkpointable", "true"));
  }

  /** Returns whether a framework or a component may have this name. */
  public static boolean isLegalName(String word) {
    return word.matches("[a-z][a-z0-9]*") && !word.equals("base") && !word.equals("mca");
  }

  private static String word(Map<String, String> properties, String key) {
    String word = properties.getOrDefault(key, "");
    if (!isLegalName(word)) {
      throw new McaException(
          ("its %s is \"%s\". Use lower-case letters and digits, starting with a letter; base and"
                  + " mca are reserved")
              .formatted(key, word));
    }
    return word;
  }

  public Bundle bundle() {
    return bundle;
  }

  public long id() {
    return bundle.getBundleId();
  }

  public String framework() {
    return framework;
  }

  public String name() {
    return name;
  }

  public int ranking() {
    return ranking;
  }

  public boolean checkpointable() {
    return checkpointable;
  }

  /** Returns the name and version, for a message. */
  public String label() {
    return name + " " + Candidate.plain(version);
  }

  /** Returns false once the bundle has been updated or uninstalled. */
  public boolean isCurrent() {
    return bundle.getState() != Bundle.UNINSTALLED && bundle.getLastModified() == revision;
  }

  /** Returns whether the user wants it started. The selector's own stops leave this as it is. */
  public boolean isPersistentlyStarted() {
    return startLevel().isPresent();
  }

  /** Returns the level at which it starts, or empty if the user does not want it started. */
  public OptionalInt startLevel() {
    try {
      BundleStartLevel start = bundle.adapt(BundleStartLevel.class);
      return isCurrent() && start.isPersistentlyStarted()
          ? OptionalInt.of(start.getStartLevel())
          : OptionalInt.empty();
    } catch (IllegalArgumentException uninstalledMeanwhile) {
      return OptionalInt.empty();
    }
  }

  /** Returns this component as the decision sees it. */
  public Candidate candidate(OptionalInt override, Availability availability) {
    return new Candidate(
        id(), name, version, deployed, ranking, threadSafe, override, availability);
  }
}
