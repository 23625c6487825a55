package io.mca4j.selector.bundles;

import io.mca4j.selector.choice.Candidate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.Version;
import org.osgi.framework.wiring.BundleCapability;
import org.osgi.framework.wiring.BundleRequirement;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.FrameworkWiring;

/** Says in plain words what a bundle needs and cannot get. */
public final class Requirements {
  private static final String PACKAGE = BundleRevision.PACKAGE_NAMESPACE;
  private static final Pattern FLOOR =
      Pattern.compile("(?<!\\(!)\\((?:bundle-)?version>?=([^)]+)\\)");
  private static final Pattern CEILING = Pattern.compile("\\(!\\((?:bundle-)?version>=([^)]+)\\)");

  private static final Pattern MISSING_CLASS =
      Pattern.compile("(?:ClassNotFoundException|NoClassDefFoundError): ([\\w./]+)[./][\\w$]+");

  private Requirements() {}

  /** Adds the likely fix to the text of a failure to find a class. */
  static String withMissingImport(String failure) {
    Matcher missing = MISSING_CLASS.matcher(failure);
    return missing.find()
        ? failure + ". Its Import-Package probably lacks " + missing.group(1).replace('/', '.')
        : failure;
  }

  /** Returns the version with which a bundle exports a package, or 0.0.0. */
  public static Version exported(@Nullable Bundle exporter, String packageName) {
    BundleCapability export = export(exporter, packageName);
    return export != null && export.getAttributes().get("version") instanceof Version version
        ? version
        : Version.emptyVersion;
  }

  /** Returns the version of a package that a bundle was built for: the floor of its import. */
  public static Optional<Version> builtFor(Bundle bundle, String packageName) {
    BundleRequirement imported = imported(bundle, packageName);
    return imported == null ? Optional.empty() : bound(FLOOR, imported);
  }

  /** Returns both versions, if a bundle's import of an API does not accept what is exported. */
  public static Optional<String> mismatch(
      Bundle bundle, @Nullable Bundle exporter, String packageName, String api) {
    BundleRequirement imported = imported(bundle, packageName);
    BundleCapability export = export(exporter, packageName);
    if (imported == null || export == null || imported.matches(export)) {
      return Optional.empty();
    }
    String built = Candidate.plain(bound(FLOOR, imported).orElse(Version.emptyVersion));
    return Optional.of(
        "it was built for version %s of the %s API, and this job has version %s. Rebuild it against that version"
            .formatted(built, api, Candidate.plain(exported(exporter, packageName))));
  }

  /** Returns why a bundle does not resolve, starting with the bundle at the root of the trouble. */
  static String whyUnresolved(FrameworkWiring wiring, Bundle bundle) {
    String cause = firstUnmet(wiring, bundle, new HashSet<>());
    return cause != null
        ? cause
        : label(bundle)
            + " needs packages that are all present, but in versions that cannot be used together."
            + " Look for two bundles that export one package";
  }

  /** Returns a bundle's symbolic name and version. */
  public static String label(Bundle bundle) {
    return bundle.getSymbolicName() + " " + Candidate.plain(bundle.getVersion());
  }

  private static @Nullable String firstUnmet(
      FrameworkWiring wiring, Bundle bundle, Set<Bundle> seen) {
    BundleRevision revision = bundle.adapt(BundleRevision.class);
    if (revision == null || revision.getWiring() != null || !seen.add(bundle)) {
      return null;
    }
    for (BundleRequirement need : revision.getDeclaredRequirements(null)) {
      Map<String, String> directives = need.getDirectives();
      if (!directives.getOrDefault("resolution", "mandatory").equals("mandatory")
          || !directives.getOrDefault("effective", "resolve").equals("resolve")) {
        continue;
      }
      Collection<BundleCapability> providers = wiring.findProviders(need);
      if (providers.isEmpty()) {
        return label(bundle) + " needs " + wanted(need) + ", but " + found(wiring, need);
      }
      String cause = null;
      for (BundleCapability provider : providers) {
        cause = firstUnmet(wiring, provider.getRevision().getBundle(), seen);
        if (cause == null) {
          break;
        }
      }
      if (cause != null) {
        return cause + "; " + label(bundle) + " depends on it for " + subject(need);
      }
    }
    return null;
  }

  private static String wanted(BundleRequirement need) {
    Optional<Version> floor = bound(FLOOR, need).filter(v -> !v.equals(Version.emptyVersion));
    Optional<Version> ceiling = bound(CEILING, need);
    return subject(need)
        + floor.map(v -> " version " + v).orElse("")
        + ceiling.map(v -> (floor.isPresent() ? " or later," : "") + " below " + v).orElse("");
  }

  private static String subject(BundleRequirement need) {
    String kind =
        switch (need.getNamespace()) {
          case PACKAGE -> "package";
          case BundleRevision.BUNDLE_NAMESPACE, BundleRevision.HOST_NAMESPACE -> "bundle";
          case "osgi.ee" -> "the Java platform";
          case "osgi.extender" -> "the extender";
          default -> "the capability " + need.getNamespace();
        };
    return (kind + " " + name(need)).strip();
  }

  private static String found(FrameworkWiring wiring, BundleRequirement need) {
    String name = name(need);
    List<String> found = new ArrayList<>();
    for (Bundle other : wiring.getBundle().getBundleContext().getBundles()) {
      BundleRevision revision = other.adapt(BundleRevision.class);
      if (revision != null) {
        for (BundleCapability capability : revision.getDeclaredCapabilities(need.getNamespace())) {
          Map<String, Object> attributes = capability.getAttributes();
          if (name.equals(attributes.get(need.getNamespace()))) {
            Object version = attributes.getOrDefault("version", other.getVersion());
            Object highest = version instanceof List<?> all ? all.getLast() : version;
            found.add(highest + " (in " + other.getSymbolicName() + ")");
          }
        }
      }
    }
    return found.isEmpty()
        ? "no installed bundle provides it"
        : "found only version " + String.join(" and ", found);
  }

  private static String name(BundleRequirement need) {
    String filter = filter(need);
    String key = "(" + need.getNamespace() + "=";
    int start = filter.indexOf(key);
    return start < 0 ? "" : filter.substring(start + key.length(), filter.indexOf(')', start));
  }

  private static Optional<Version> bound(Pattern pattern, BundleRequirement need) {
    Matcher matcher = pattern.matcher(filter(need));
    try {
      return matcher.find()
          ? Optional.of(Version.parseVersion(matcher.group(1)))
          : Optional.empty();
    } catch (IllegalArgumentException notAVersion) {
      return Optional.empty();
    }
  }

  private static String filter(BundleRequirement need) {
    return need.getDirectives().getOrDefault("filter", "");
  }

  /** Returns a bundle's import of a package, if it has one. */
  public static @Nullable BundleRequirement imported(Bundle bundle, String packageName) {
    BundleRevision revision = bundle.adapt(BundleRevision.class);
    if (revision != null) {
      for (BundleRequirement need : revision.getDeclaredRequirements(PACKAGE)) {
        if (name(need).equals(packageName)) {
          return need;
        }
      }
    }
    return null;
  }

  private static @Nullable BundleCapability export(@Nullable Bundle exporter, String packageName) {
    BundleRevision revision = exporter == null ? null : exporter.adapt(BundleRevision.class);
    if (revision != null) {
      for (BundleCapability capability : revision.getDeclaredCapabilities(PACKAGE)) {
        if (packageName.equals(capability.getAttributes().get(PACKAGE))) {
          return capability;
        }
      }
    }
    return null;
  }
}
