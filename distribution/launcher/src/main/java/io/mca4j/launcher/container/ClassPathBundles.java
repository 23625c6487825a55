package io.mca4j.launcher.container;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.connect.ConnectContent;
import org.osgi.framework.connect.ConnectModule;
import org.osgi.framework.connect.FrameworkUtilHelper;
import org.osgi.framework.connect.ModuleConnector;

/**
 * Lets jars of the class path be bundles, through OSGi Connect, so that the program, the launcher
 * and the bases share their classes. Its state is static because {@link FrameworkUtil} makes an
 * instance of its own. Threads: any.
 */
public final class ClassPathBundles implements ModuleConnector, FrameworkUtilHelper {
  private static final String SCHEME = "classpath:";

  /** Marks a bundle that is no part of every job, such as an API that the program chose. */
  private static final String MARK = "META-INF/mca4j-bundle";

  private static final ClassLoader LOADER = ClassPathBundles.class.getClassLoader();
  private static final Map<String, Jar> JARS = new ConcurrentHashMap<>();
  private static volatile @Nullable BundleContext container;

  /** Returns the location of each bundle that a new container gets. */
  static List<String> locations(Installation installation) throws IOException {
    List<String> locations = new ArrayList<>();
    for (Path bundle : installation.bundles()) {
      Path twin = installation.home().resolve("lib").resolve(bundle.getFileName());
      locations.add(isOnClassPath(twin) ? SCHEME + twin : Container.location(bundle));
    }
    for (URL mark : Collections.list(LOADER.getResources(MARK))) {
      if (mark.openConnection() instanceof JarURLConnection jar) {
        locations.add(SCHEME + Installation.path(jar.getJarFileURL()));
      }
    }
    return locations;
  }

  /** A Maven project has its own copies of these jars, and only of those that it depends on. */
  private static boolean isOnClassPath(Path jar) throws IOException {
    if (Files.exists(jar)) {
      try (var zip = new ZipFile(jar.toFile())) {
        for (var entries = zip.entries(); entries.hasMoreElements(); ) {
          String name = entries.nextElement().getName();
          if (name.endsWith(".class") && !name.endsWith("-info.class")) {
            return LOADER.getResource(name) != null;
          }
        }
      }
    }
    return false;
  }

  /** Returns whether this JVM has, or had, a container. */
  public static boolean hasContainer() {
    return container != null;
  }

  /** Returns whether a class of the class path is the runtime's, and not the program's. */
  public static boolean isRuntime(String className) {
    return className.startsWith("io.mca4j.launcher.")
        || className.startsWith("org.apache.felix.")
        || locationOf(className) != null;
  }

  private static @Nullable String locationOf(String className) {
    String entry = className.replace('.', '/') + ".class";
    for (Map.Entry<String, Jar> jar : JARS.entrySet()) {
      if (jar.getValue().zip().getEntry(entry) != null) {
        return jar.getKey();
      }
    }
    return null;
  }

  static void serve(BundleContext context) {
    container = context;
  }

  @Override
  public Optional<Bundle> getBundle(Class<?> type) {
    BundleContext context = container;
    String location = LOADER.equals(type.getClassLoader()) ? locationOf(type.getName()) : null;
    return Optional.ofNullable(
        context == null || location == null ? null : context.getBundle(location));
  }

  @Override
  public Optional<ConnectModule> connect(String location) throws BundleException {
    if (location.startsWith(SCHEME) && !JARS.containsKey(location)) {
      try {
        JARS.put(location, new Jar(new ZipFile(location.substring(SCHEME.length()))));
      } catch (IOException e) {
        throw new BundleException("Cannot read " + location, e);
      }
    }
    Jar jar = JARS.get(location);
    return jar == null ? Optional.empty() : Optional.of(() -> jar);
  }

  @Override
  public void initialize(File storage, Map<String, String> configuration) {}

  @Override
  public Optional<BundleActivator> newBundleActivator() {
    return Optional.empty();
  }

  /** It stays open, as it does in the class loader. */
  private record Jar(ZipFile zip) implements ConnectContent {
    @Override
    public Optional<Map<String, String>> getHeaders() {
      return Optional.empty();
    }

    @Override
    public Iterable<String> getEntries() {
      return zip.stream().map(ZipEntry::getName).toList();
    }

    @Override
    public Optional<ConnectEntry> getEntry(String path) {
      return Optional.ofNullable(zip.getEntry(path)).map(entry -> new Entry(zip, entry));
    }

    @Override
    public Optional<ClassLoader> getClassLoader() {
      return Optional.of(LOADER);
    }

    @Override
    public void open() {}

    @Override
    public void close() {}
  }

  private record Entry(ZipFile zip, ZipEntry entry) implements ConnectContent.ConnectEntry {
    @Override
    public String getName() {
      return entry.getName();
    }

    @Override
    public long getContentLength() {
      return entry.getSize();
    }

    @Override
    public long getLastModified() {
      return 0;
    }

    @Override
    public InputStream getInputStream() throws IOException {
      return zip.getInputStream(entry);
    }
  }
}
