package io.mca4j.shell;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Function;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.wiring.FrameworkWiring;

/**
 * Lets a remote session's start take a name, as stop does, its update take a jar from the user's
 * host, and its refresh take nothing.
 */
final class BundleCommands {
  private BundleCommands() {}

  static void addTo(CommandSession session, BundleContext context) {
    session.put(
        "*:start",
        (Function)
            (current, words) ->
                felix(
                    current,
                    "start",
                    words.stream().map(word -> idOrWord(context, word)).toList()));
    session.put("*:update", (Function) (current, words) -> update(current, context, words));
    session.put("*:refresh", (Function) (current, words) -> refresh(current, context, words));
  }

  /** Felix's own throws NullPointerException when no bundle is named. */
  private static @Nullable Object refresh(
      CommandSession session, BundleContext context, List<Object> words) throws Exception {
    if (!words.isEmpty()) {
      return felix(session, "refresh", words);
    }
    context.getBundle(Constants.SYSTEM_BUNDLE_ID).adapt(FrameworkWiring.class).refreshBundles(null);
    return null;
  }

  private static Object idOrWord(BundleContext context, Object word) {
    List<Bundle> found = ArgumentConverter.named(context, String.valueOf(word));
    return found.size() == 1 ? Long.toString(found.getFirst().getBundleId()) : word;
  }

  private static @Nullable Object felix(CommandSession session, String name, List<Object> words)
      throws Exception {
    if (!(session.get("felix:" + name) instanceof Function command)) {
      throw new McaException(
          Kind.UNSUPPORTED, "This container does not have Felix's " + name + " command.");
    }
    return command.execute(session, new ArrayList<>(words));
  }

  private static @Nullable Object update(
      CommandSession session, BundleContext context, List<Object> words) throws Exception {
    List<Bundle> found =
        words.isEmpty()
            ? List.of()
            : ArgumentConverter.named(context, String.valueOf(words.getFirst()));
    if (found.size() != 1 || words.size() > 2) {
      throw new McaException(
          Kind.BAD_ARGUMENT,
          "Usage: update BUNDLE [JAR], where BUNDLE names a single bundle (lb lists the ids)");
    }
    Bundle bundle = found.getFirst();
    String source = words.size() == 2 ? String.valueOf(words.getLast()) : null;
    if (source != null && source.matches("[a-z]+:.*")) {
      return felix(session, "update", List.of(bundle, source));
    }
    if (source != null) {
      update(bundle, DeployedJar.find(session, source));
    } else if (bundle.getLocation().matches("(mca4j|classpath):.*")) {
      throw new McaException(
          Kind.BAD_ARGUMENT,
          bundle.getSymbolicName() + " has no file to be read again. Give one, or use mca:deploy.");
    } else {
      bundle.update();
    }
    return null;
  }

  private static void update(Bundle bundle, DeployedJar jar) throws IOException, BundleException {
    try (jar) {
      if (!Files.isRegularFile(jar.path())) {
        throw new McaException(Kind.BAD_ARGUMENT, jar.named() + " is not a file.");
      }
      try (InputStream in = Files.newInputStream(jar.path())) {
        bundle.update(in);
      }
    }
  }
}
