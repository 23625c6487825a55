package io.mca4j.shell;

import java.util.Dictionary;
import java.util.List;
import java.util.Map;
import org.apache.felix.service.command.Converter;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;

/**
 * Lets Felix's {@code stop}, {@code update} and {@code inspect} take a bundle's id or symbolic
 * name, and Configuration Admin a map. Gogo leaves conversions to its console bundles, which a rank
 * does not load.
 */
@Component(
    property = {
      Converter.CONVERTER_CLASSES + "=org.osgi.framework.Bundle",
      Converter.CONVERTER_CLASSES + "=java.util.Dictionary"
    })
public final class ArgumentConverter implements Converter {
  private final BundleContext context;

  @Activate
  public ArgumentConverter(BundleContext context) {
    this.context = context;
  }

  @Override
  public @Nullable Object convert(Class<?> type, Object word) {
    if (type == Dictionary.class && word instanceof Map<?, ?> map) {
      return FrameworkUtil.asDictionary(map);
    }
    if (type != Bundle.class) {
      return null;
    }
    if (word instanceof Long id) {
      return context.getBundle(id);
    }
    List<Bundle> found = named(context, word.toString());
    // Two versions may stand side by side, and then only an id says which is meant.
    return found.size() == 1 ? found.getFirst() : null;
  }

  /**
   * Returns the bundles with this id or symbolic name, or else those whose name ends in this word.
   */
  static List<Bundle> named(BundleContext context, String text) {
    List<Bundle> all = List.of(context.getBundles());
    List<Bundle> found =
        all.stream()
            .filter(
                bundle ->
                    text.equals(bundle.getSymbolicName())
                        || text.equals(Long.toString(bundle.getBundleId())))
            .toList();
    return found.isEmpty()
        ? all.stream()
            .filter(bundle -> String.valueOf(bundle.getSymbolicName()).endsWith("." + text))
            .toList()
        : found;
  }

  @Override
  public @Nullable CharSequence format(Object target, int level, Converter escape) {
    return null;
  }
}
