package io.mca4j.selector;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.Dictionary;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.startlevel.BundleStartLevel;
import org.osgi.service.cm.Configuration;
import org.osgi.service.cm.ConfigurationAdmin;
import org.osgi.service.cm.ConfigurationException;
import org.osgi.service.cm.ManagedService;

/** Takes parameters from Configuration Admin. Load it only if that optional import is wired. */
final class ConfigurationLink implements ManagedService {
  private static final String PID = "io.mca4j";

  private final BundleContext context;
  private final Host host;
  private final Commands commands;

  /** Null while the first selection waits for them. */
  private volatile @Nullable Map<String, String> latest;

  private ConfigurationLink(BundleContext context, Host host, Commands commands) {
    this.context = context;
    this.host = host;
    this.commands = commands;
  }

  /**
   * Gives the store the configuration that exists now, and then follows its changes. The first
   * callback is asynchronous, so it would come too late for the first selection.
   */
  static void connect(BundleContext context, Host host, Commands commands) {
    ConfigurationLink link = new ConfigurationLink(context, host, commands);
    Map<String, String> settings = link.existing();
    String awaited = settings == null ? link.awaited() : null;
    settings = Objects.requireNonNullElse(settings, Map.of());
    link.latest = awaited == null ? settings : null;
    context.registerService(
        ManagedService.class, link, FrameworkUtil.asDictionary(Map.of(Constants.SERVICE_PID, PID)));
    if (awaited != null) {
      throw new ParameterException(
          host.from(
              "mca4j", "the first selection waits for Configuration Admin to " + awaited + "."));
    }
    if (!settings.isEmpty()) {
      host.store().setConfiguration(settings);
    }
  }

  /** Returns what must happen before settings that are on their way can arrive, or null. */
  private @Nullable String awaited() {
    if (unread() != null) {
      return "read " + unread();
    }
    if (context.getServiceReference(ConfigurationAdmin.class) == null) {
      for (Bundle bundle : context.getBundles()) {
        if (String.valueOf(bundle.getHeaders("").get(Constants.PROVIDE_CAPABILITY))
                .contains(ConfigurationAdmin.class.getName())
            && bundle.adapt(BundleStartLevel.class).isPersistentlyStarted()) {
          return "start";
        }
      }
    }
    return null;
  }

  /**
   * Returns the file that FileInstall, as in Karaf, will turn into the configuration, if there is
   * one.
   */
  private @Nullable Path unread() {
    String folder = context.getProperty("felix.fileinstall.dir");
    Path file = folder == null ? null : Path.of(folder, PID + ".cfg");
    return file != null && Files.exists(file) ? file : null;
  }

  private @Nullable Map<String, String> existing() {
    ServiceReference<ConfigurationAdmin> reference =
        context.getServiceReference(ConfigurationAdmin.class);
    ConfigurationAdmin admin = reference == null ? null : context.getService(reference);
    if (admin == null) {
      return null;
    }
    try {
      Configuration[] found =
          admin.listConfigurations("(" + Constants.SERVICE_PID + "=" + PID + ")");
      return found == null ? null : settings(found[0].getProperties());
    } catch (IOException | InvalidSyntaxException e) {
      throw new McaException("The configuration " + PID + " cannot be read: " + e.getMessage(), e);
    } finally {
      context.ungetService(reference);
    }
  }

  @Override
  public void updated(@Nullable Dictionary<String, ?> properties) throws ConfigurationException {
    Map<String, String> settings = settings(properties);
    if (settings.equals(latest) || (latest == null && properties == null && unread() != null)) {
      return;
    }
    latest = settings;
    try {
      commands.configure(settings);
    } catch (McaException e) {
      // Nobody waits for this call, and Configuration Admin only logs the exception.
      host.warn("The configuration " + PID + " was not applied: " + e.getMessage());
      throw new ConfigurationException(null, e.getMessage());
    }
  }

  private static Map<String, String> settings(@Nullable Dictionary<String, ?> properties) {
    Map<String, String> settings = new TreeMap<>();
    if (properties != null) {
      for (String key : Collections.list(properties.keys())) {
        // No parameter has a dot in its name; service.pid and other bookkeeping do.
        if (!key.contains(".")) {
          settings.put(key, text(properties.get(key)));
        }
      }
    }
    return settings;
  }

  private static String text(Object value) {
    if (value.getClass().isArray()) {
      return text(
          IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)).toList());
    }
    return value instanceof Collection<?> items
        ? items.stream().map(String::valueOf).collect(Collectors.joining(","))
        : value.toString();
  }
}
