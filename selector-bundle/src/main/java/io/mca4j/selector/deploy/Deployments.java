package io.mca4j.selector.deploy;

import io.mca4j.framework.McaException;
import io.mca4j.selector.bundles.BundleIndex;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.bundles.Origin;
import io.mca4j.selector.bundles.Requirements;
import io.mca4j.selector.bundles.TimedCall;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.Version;
import org.osgi.framework.wiring.BundleRevision;

/** Installs jars, and knows which deployed bundles are no longer wanted. Threads: one at a time. */
public final class Deployments {
  private static final String JOB_API = "io.mca4j.job";

  private final BundleContext context;
  private final BundleIndex index;
  private final Predicate<Bundle> isBase;
  private final Set<Bundle> withdrawn = new HashSet<>();

  /** {@code isBase} tells whether a bundle provides a framework. */
  public Deployments(BundleContext context, BundleIndex index, Predicate<Bundle> isBase) {
    this.context = context;
    this.index = index;
    this.isBase = isBase;
  }

  /**
   * Installs a jar as a new bundle, without starting it.
   *
   * @return empty if the folder's file of this name is installed already, with the same content
   * @throws McaException with the cause; nothing is then installed
   */
  public Optional<Bundle> install(Path jar, boolean fromFolder) {
    try (StagedJar staged = StagedJar.stage(jar, context.getDataFile("").toPath())) {
      String fileName = String.valueOf(jar.getFileName());
      String content = staged.fingerprint() + "-";
      List<Bundle> earlier =
          fromFolder ? fromFolder().getOrDefault(fileName, List.of()) : List.of();
      if (!earlier.isEmpty()
          && Origin.of(earlier.getLast()).orElseThrow().token().startsWith(content)) {
        return Optional.empty();
      }
      String unique = Long.toHexString(ThreadLocalRandom.current().nextLong());
      makeRoom(staged, unique);
      try (InputStream in = staged.open()) {
        return Optional.of(
            checked(
                context.installBundle(
                    new Origin(fromFolder, content + unique, fileName).location(), in)));
      }
    } catch (IOException | BundleException e) {
      throw new McaException("it cannot be installed: " + TimedCall.describe(e), e);
    }
  }

  /**
   * By default Felix refuses a second bundle of one name and version, also when it reopens its
   * storage, where no collision hook can intervene. So an equal version gets a qualifier.
   */
  private void makeRoom(StagedJar staged, String unique) throws IOException {
    String name = staged.symbolicName();
    Version version = staged.version();
    boolean taken = false;
    for (BundleIndex.Entry entry : index.scan()) {
      Bundle other = entry.bundle();
      if (name.equals(other.getSymbolicName())) {
        if (isBase.test(other)
            || (entry.component() == null
                && entry.defect() == null
                && !isUpdatable(other)
                && Origin.of(other).isEmpty())) {
          throw new McaException(
              Requirements.label(other)
                  + " is installed, and is not a component. Only components can be replaced in a"
                  + " running job");
        }
        taken |= other.getVersion().equals(version);
      }
    }
    if (taken) {
      staged.rewrite(
          new Version(
              version.getMajor(), version.getMinor(), version.getMicro(), "deployed-" + unique));
    }
  }

  private Bundle checked(Bundle bundle) throws BundleException {
    String defect = index.entry(bundle).defect();
    if (defect != null) {
      bundle.uninstall();
      throw new McaException(defect);
    }
    return bundle;
  }

  /** Returns whether a bundle can be started, which a fragment cannot. */
  public static boolean isStartable(Bundle bundle) {
    return (bundle.adapt(BundleRevision.class).getTypes() & BundleRevision.TYPE_FRAGMENT) == 0;
  }

  /** Returns whether a bundle is a program, rather than a part of the runtime or a library. */
  public static boolean isApplication(Bundle bundle) {
    return Requirements.imported(bundle, JOB_API) != null;
  }

  /** Returns whether a bundle is a program of which one version runs at a time. */
  private static boolean isUpdatable(Bundle bundle) {
    return Arrays.stream(
            Objects.requireNonNullElse(bundle.getRegisteredServices(), new ServiceReference<?>[0]))
        .flatMap(service -> Arrays.stream((String[]) service.getProperty(Constants.OBJECTCLASS)))
        .anyMatch((JOB_API + ".Application")::equals);
  }

  /**
   * Returns what the deploy command brought under this name: a symbolic name, a jar's, a
   * component's, or FRAMEWORK/COMPONENT.
   *
   * @throws McaException if that is nothing, or more than one thing
   */
  public List<Bundle> named(String name) {
    Set<String> deployed = new TreeSet<>();
    Set<String> meant = new TreeSet<>();
    List<Bundle> all = oldestFirst();
    all.removeIf(bundle -> Origin.of(bundle).map(Origin::folder).orElse(true));
    for (Bundle bundle : all) {
      ComponentBundle component = index.entry(bundle).component();
      deployed.add(bundle.getSymbolicName());
      if (name.equals(bundle.getSymbolicName())
          || ("/" + name).endsWith("/" + Origin.of(bundle).orElseThrow().fileName())
          || (component != null
              && (name.equals(component.name())
                  || name.equals(component.framework() + "/" + component.name())))) {
        meant.add(bundle.getSymbolicName());
      }
    }
    if (meant.size() != 1) {
      throw new McaException(
          McaException.Kind.BAD_ARGUMENT,
          (meant.isEmpty()
                  ? "mca:deploy has brought nothing named "
                  : "More than one bundle is named ")
              + name
              + ". Deployed: "
              + (deployed.isEmpty() ? "none" : String.join(", ", deployed))
              + ".");
    }
    all.removeIf(bundle -> !meant.contains(bundle.getSymbolicName()));
    return all;
  }

  /** Undoes {@link #withdraw}. */
  public void restore(Bundle bundle) {
    withdrawn.remove(bundle);
  }

  /** Takes a bundle out of the running. It is uninstalled once it has drained. */
  public void withdraw(Bundle bundle) {
    withdrawn.add(bundle);
  }

  /** Returns whether a bundle is on its way out. */
  public boolean isWithdrawn(Bundle bundle) {
    return withdrawn.contains(bundle);
  }

  /** Returns the bundles that came from the folder, by file name and oldest first. */
  Map<String, List<Bundle>> fromFolder() {
    Map<String, List<Bundle>> byFile = new HashMap<>();
    for (Bundle bundle : oldestFirst()) {
      Optional<Origin> origin = Origin.of(bundle);
      if (origin.isPresent() && origin.get().folder()) {
        byFile.computeIfAbsent(origin.get().fileName(), _ -> new ArrayList<>()).add(bundle);
      }
    }
    return byFile;
  }

  /**
   * Returns the bundles to uninstall when nothing uses them: the withdrawn, the earlier contents of
   * a file in the folder, and all but a component's last two deployments by command.
   */
  public List<Bundle> unwanted() {
    withdrawn.removeIf(bundle -> bundle.getState() == Bundle.UNINSTALLED);
    List<Bundle> unwanted = new ArrayList<>(withdrawn);
    for (List<Bundle> versions : fromFolder().values()) {
      Bundle newest = versions.getLast();
      if (index.entry(newest).component() != null || newest.getState() != Bundle.INSTALLED) {
        unwanted.addAll(versions.subList(0, versions.size() - 1));
      }
    }
    Map<String, Integer> newer = new HashMap<>();
    for (Bundle bundle : oldestFirst().reversed()) {
      Optional<Origin> origin = Origin.of(bundle);
      if (origin.isPresent()
          && !origin.get().folder()
          && (index.entry(bundle).component() != null || isUpdatable(bundle))
          && newer.merge(bundle.getSymbolicName(), 1, Integer::sum) > 2) {
        unwanted.add(bundle);
      }
    }
    return unwanted;
  }

  private List<Bundle> oldestFirst() {
    List<Bundle> bundles = new ArrayList<>(Arrays.asList(context.getBundles()));
    bundles.removeAll(withdrawn);
    Collections.sort(bundles);
    return bundles;
  }
}
