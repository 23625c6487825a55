package io.mca4j.selector.choice;

import java.util.List;
import java.util.OptionalInt;
import org.osgi.framework.Version;

/**
 * One version of a component, as the decision sees it.
 *
 * @param id its bundle's id, which grows with each deployment; {@link #BUILT_IN} for a fallback
 * @param name the component's name
 * @param version its bundle's version
 * @param deployed whether it came through the deploy command or folder
 * @param ranking its {@code service.ranking}
 * @param threadSafe whether it may serve under {@code mca_thread_multiple}
 * @param override the value of its priority parameter, if that is set
 * @param availability whether it can run
 */
public record Candidate(
    long id,
    String name,
    Version version,
    boolean deployed,
    int ranking,
    boolean threadSafe,
    OptionalInt override,
    Availability availability) {
  /** The id of a framework's built-in fallback. */
  public static final long BUILT_IN = -1;

  /** Returns whether this is the framework's fallback. */
  public boolean builtIn() {
    return id == BUILT_IN;
  }

  /** Returns whether it cannot run: for one of these causes, if any are given. */
  public boolean isRefused(Availability.Cause... causes) {
    return availability instanceof Availability.Refusal refusal
        && (causes.length == 0 || List.of(causes).contains(refusal.cause()));
  }

  /** Returns the parameter's priority, else the query's, else the ranking. */
  public int priority() {
    return override.orElse(
        availability instanceof Availability.Offer offer
            ? offer.priority().orElse(ranking)
            : ranking);
  }

  /** Returns the name and version, for a message. */
  public String label() {
    return builtIn() ? name : name + " " + plain(version);
  }

  /** Returns a version as x.y.z. */
  public static String plain(Version version) {
    return version.getMajor() + "." + version.getMinor() + "." + version.getMicro();
  }
}
