package io.mca4j.selector.bundles;

import io.mca4j.framework.McaException;
import io.mca4j.framework.Param;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.wiring.BundleCapability;
import org.osgi.framework.wiring.BundleRevision;

/** What the installed bundles declare, read once for each revision. Threads: one at a time. */
public final class BundleIndex {
  /**
   * What one bundle declares.
   *
   * @param bundle the bundle
   * @param revision when it was last installed or updated
   * @param component its component, if it has a usable one
   * @param defect why its component is unusable
   * @param parameters the attributes of each parameter that it declares
   */
  public record Entry(
      Bundle bundle,
      long revision,
      @Nullable ComponentBundle component,
      @Nullable String defect,
      List<Map<String, Object>> parameters) {}

  private static final int READ_ATTEMPTS = 5;
  private static final long READ_PAUSE_NS = 10_000_000;

  private final BundleContext context;
  private final Descriptors descriptors = new Descriptors();
  private Map<Bundle, Entry> entries = new LinkedHashMap<>();

  public BundleIndex(BundleContext context) {
    this.context = context;
  }

  /** Returns an entry for each bundle that is installed now. */
  public Collection<Entry> scan() {
    Map<Bundle, Entry> fresh = new LinkedHashMap<>();
    for (Bundle bundle : context.getBundles()) {
      try {
        fresh.put(bundle, entry(bundle));
      } catch (IllegalStateException uninstalledMeanwhile) {
        // The event that follows brings another scan.

      }
    }
    entries = fresh;
    return fresh.values();
  }

  /** Returns every installed component, started or not. */
  public List<ComponentBundle> components() {
    return scan().stream().map(Entry::component).filter(Objects::nonNull).toList();
  }

  /** Returns one bundle's entry. */
  public Entry entry(Bundle bundle) {
    Entry entry = entries.get(bundle);
    if (entry == null || entry.revision() != bundle.getLastModified()) {
      entry = read(bundle);
      entries.put(bundle, entry);
    }
    return entry;
  }

  /**
   * The refresh that follows an update closes the bundle's content for a moment, and Felix then
   * fails a reader in various ways. Kept as a defect, that would lose the component for good.
   */
  private Entry read(Bundle bundle) {
    for (int attempt = 1; attempt < READ_ATTEMPTS; attempt++) {
      try {
        Entry entry = readOnce(bundle);
        if (entry.defect() == null) {
          return entry;
        }
      } catch (RuntimeException refreshedMeanwhile) {
        // The last attempt reports a failure that stays.
      }
      LockSupport.parkNanos(READ_PAUSE_NS);
    }
    return readOnce(bundle);
  }

  private Entry readOnce(Bundle bundle) {
    long modified = bundle.getLastModified();
    List<Map<String, Object>> parameters = new ArrayList<>();
    BundleRevision revision = bundle.adapt(BundleRevision.class);
    if (revision != null) {
      for (BundleCapability capability : revision.getDeclaredCapabilities(Param.NAMESPACE)) {
        Map<String, Object> attributes = new HashMap<>(capability.getAttributes());
        // Felix leaves the manifest's escapes in a plain string attribute.
        attributes.replaceAll(
            (_, value) -> value instanceof String text ? text.replace("\\\"", "\"") : value);
        parameters.add(attributes);
      }
    }
    try {
      return new Entry(bundle, modified, descriptors.read(bundle).orElse(null), null, parameters);
    } catch (McaException e) {
      return new Entry(bundle, modified, null, e.getMessage(), List.of());
    }
  }
}
