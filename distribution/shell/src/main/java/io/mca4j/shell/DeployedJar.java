package io.mca4j.shell;

import io.mca4j.framework.Framework;
import io.mca4j.framework.McaException;
import io.mca4j.framework.admin.ComponentState;
import io.mca4j.framework.admin.FrameworkState;
import io.mca4j.shell.relay.ClientFiles;
import io.mca4j.shell.report.Reports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.apache.felix.service.command.CommandSession;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;

/**
 * The jar that a user named.
 *
 * @param named its path on the user's host
 * @param path the same, or a temporary copy if this rank runs elsewhere
 */
record DeployedJar(Path named, Path path) implements AutoCloseable {
  static DeployedJar find(CommandSession session, String name)
      throws IOException, InterruptedException {
    Path named = Interpreter.directory(session).resolve(name);
    if (!(session.get(Interpreter.CLIENT_FILES) instanceof ClientFiles files)) {
      return new DeployedJar(named, named);
    }
    byte[] bytes;
    try {
      bytes = files.read(named.toString());
    } catch (IOException e) {
      throw new McaException(
          "Cannot fetch " + named + " from the shell's host: " + e.getMessage() + ".", e);
    }
    var jar =
        new DeployedJar(
            named, Files.createTempDirectory("mca4j-deploy").resolve(named.getFileName()));
    try {
      Files.write(jar.path, bytes);
    } catch (IOException e) {
      jar.close();
      throw new McaException(
          "Cannot keep a copy of " + named + " in " + jar.path + ": " + e.getMessage() + ".", e);
    }
    return jar;
  }

  /** Returns the failure with the user's path in place of the copy's. */
  McaException inUsersTerms(McaException failure) {
    return new McaException(
        String.valueOf(failure.getMessage()).replace(path.toString(), named.toString()), failure);
  }

  /** Says which versions of this jar's component are installed or, if none is, what is active. */
  String versions(List<FrameworkState> frameworks, BundleContext context) {
    String symbolicName = symbolicName();
    var same = new ArrayList<String>();
    var active = new ArrayList<String>();
    for (FrameworkState framework : frameworks) {
      for (ComponentState component : framework.components()) {
        String text =
            "%s/%s %s (%s)"
                .formatted(
                    framework.info().name(),
                    component.name(),
                    component.version(),
                    Reports.word(component.state()));
        Bundle bundle = context.getBundle(component.bundleId());
        if (bundle != null && symbolicName.equals(bundle.getSymbolicName()) && !isBase(bundle)) {
          same.add(text);
        }
        if (component.state() == ComponentState.State.ACTIVE) {
          active.add(text);
        }
      }
    }
    List<String> shown = same.isEmpty() ? active : same;
    return "This rank has "
        + (shown.isEmpty() ? "no active component" : String.join(", ", shown))
        + ".";
  }

  /** A built-in module is listed under its base's bundle, whose jar holds no component. */
  private static boolean isBase(Bundle bundle) {
    ServiceReference<?>[] services = bundle.getRegisteredServices();
    return services != null
        && Arrays.stream(services)
            .flatMap(each -> Arrays.stream((String[]) each.getProperty(Constants.OBJECTCLASS)))
            .anyMatch(Framework.class.getName()::equals);
  }

  @Override
  public void close() throws IOException {
    if (!path.equals(named)) {
      Files.deleteIfExists(path);
      Files.deleteIfExists(Objects.requireNonNull(path.getParent()));
    }
  }

  private String symbolicName() {
    if (!Files.isRegularFile(path)) {
      return "";
    }
    try (var jar = new JarFile(path.toFile())) {
      Manifest manifest = jar.getManifest();
      String header =
          manifest == null
              ? null
              : manifest.getMainAttributes().getValue(Constants.BUNDLE_SYMBOLICNAME);
      return header == null ? "" : header.split(";", 2)[0].strip();
    } catch (IOException e) {
      // The selector has already said what is wrong with the file.
      return "";
    }
  }
}
