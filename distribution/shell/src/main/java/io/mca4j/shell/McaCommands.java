package io.mca4j.shell;

import io.mca4j.framework.McaException;
import io.mca4j.framework.admin.Change;
import io.mca4j.framework.admin.FrameworkState;
import io.mca4j.framework.admin.LogEntry;
import io.mca4j.framework.admin.ParameterState;
import io.mca4j.framework.admin.Selector;
import io.mca4j.oob.Oob;
import io.mca4j.oob.PeerState;
import io.mca4j.shell.report.Reports;
import io.mca4j.shell.report.Table;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Descriptor;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;

/**
 * The commands. Each prints its result, so that all of {@code a; b} is shown, and takes its words
 * as an array, so that a wrong count gets a usage line rather than Gogo's list of Java types.
 */
@Component(
    service = McaCommands.class,
    property = {
      "osgi.command.scope=mca",
      "osgi.command.function=frameworks",
      "osgi.command.function=components",
      "osgi.command.function=explain",
      "osgi.command.function=params",
      "osgi.command.function=set",
      "osgi.command.function=swap",
      "osgi.command.function=deploy",
      "osgi.command.function=undeploy",
      "osgi.command.function=log",
      "osgi.command.function=peers",
      "osgi.command.function=stats"
    })
public final class McaCommands {
  private final Selector selector;
  private final BundleContext context;

  @Reference(cardinality = ReferenceCardinality.OPTIONAL)
  volatile @Nullable Oob oob;

  @Activate
  public McaCommands(@Reference Selector selector, BundleContext context) {
    this.selector = selector;
    this.context = context;
  }

  @Descriptor("list the frameworks and the components that serve them")
  public void frameworks(@Descriptor("none") String[] words) {
    expect(words, 0, 0, "frameworks");
    List<FrameworkState> all = selector.frameworks();
    String details = Reports.details(all);
    System.out.print(Reports.frameworks(all) + (details.isEmpty() ? "" : "\n" + details));
  }

  @Descriptor("list the components with their versions, states and bundle ids")
  public void components(@Descriptor("[FRAMEWORK]") String[] words) {
    expect(words, 0, 1, "components [FRAMEWORK]");
    System.out.print(Reports.components(chosen(words)));
  }

  @Descriptor("show each candidate of a framework, its priority, and why it won or lost")
  public void explain(@Descriptor("FRAMEWORK") String[] words) {
    expect(words, 1, 1, "explain FRAMEWORK");
    System.out.print(Reports.explain(chosen(words).getFirst(), selector.parameters()));
  }

  @Descriptor("list parameters with their values and sources")
  public void params(@Descriptor("[TEXT]: only those whose names contain it") String[] words) {
    expect(words, 0, 1, "params [TEXT]");
    String part = words.length == 0 ? "" : words[0];
    List<ParameterState> found =
        selector.parameters().stream().filter(parameter -> parameter.key().contains(part)).toList();
    if (found.isEmpty()) {
      throw new McaException("No parameter's name contains '" + part + "'.");
    }
    System.out.print(Reports.parameters(found));
  }

  @Descriptor("validate a parameter's new value and apply it to the running job")
  public void set(@Descriptor("KEY VALUE") String[] words) {
    expect(words, 2, 2, "set KEY VALUE (quote a value that has blanks)");
    List<String> known = selector.warnings();
    Change change = selector.set(words[0], words[1]);
    selector.warnings().stream()
        .filter(warning -> !known.contains(warning))
        .forEach(warning -> System.err.println("warning: " + warning));
    selector.parameters().stream()
        .filter(
            parameter ->
                parameter.key().equals(words[0]) || parameter.synonyms().contains(words[0]))
        .forEach(
            parameter ->
                System.out.println(parameter.key() + " = " + Reports.setting(parameter.current())));
    report(change);
  }

  @Descriptor("raise a component's priority above the rest, so that it takes over")
  public void swap(@Descriptor("FRAMEWORK COMPONENT") String[] words) {
    expect(words, 2, 2, "swap FRAMEWORK COMPONENT");
    report(selector.swap(words[0], words[1]));
  }

  @Descriptor("install a bundle beside any running version of it, and switch over")
  public void deploy(CommandSession session, @Descriptor("JAR") String[] words)
      throws IOException, InterruptedException {
    expect(words, 1, 1, "deploy JAR (quote a path that has blanks)");
    try (var jar = DeployedJar.find(session, words[0])) {
      try {
        report(selector.deploy(jar.path()));
      } catch (McaException e) {
        throw jar.inUsersTerms(e);
      } finally {
        // A deploy may fail on some ranks only, so each says what it is left with.
        System.out.println(jar.versions(selector.frameworks(), context));
      }
    }
  }

  @Descriptor("drain and uninstall what deploy brought, so that what served before comes back")
  public void undeploy(@Descriptor("NAME: of a component, a jar or a bundle") String[] words) {
    expect(words, 1, 2, "undeploy [FRAMEWORK] NAME");
    report(selector.undeploy(String.join("/", words)));
  }

  @Descriptor("show this rank's latest warnings, changes of the selection and bundle events")
  public void log(@Descriptor("[COUNT] [debug|info|warn|error]") String[] words) {
    String usage = "log [COUNT] [debug|info|warn|error]";
    expect(words, 0, 2, usage);
    int count = Integer.MAX_VALUE;
    List<LogEntry> entries = selector.log();
    for (String word : words) {
      switch (word) {
        case "debug", "info" -> {}
        case "warn", "error" -> entries = entries.stream().filter(LogEntry::warning).toList();
        default -> {
          if (!word.matches("[0-9]{1,9}")) {
            throw new McaException(McaException.Kind.BAD_ARGUMENT, "Usage: mca:" + usage);
          }
          count = Integer.parseInt(word);
        }
      }
    }
    for (LogEntry entry : entries.subList(Math.max(0, entries.size() - count), entries.size())) {
      System.out.printf(
          Locale.ROOT,
          "%1$tF %1$tT.%1$tL %2$s %3$s%n",
          entry.epochMillis(),
          entry.warning() ? "WARN" : "INFO",
          entry.text());
    }
  }

  @Descriptor("show the other ranks and the transport that reaches each")
  public void peers(@Descriptor("none") String[] words) {
    expect(words, 0, 0, "peers");
    Oob messaging = oob;
    if (messaging == null) {
      throw new McaException("The oob framework is not running, so there are no peers.");
    }
    List<PeerState> peers = messaging.peers();
    var table =
        new Table("PEER", "HOST", "STATE", "TRANSPORT", "RESTARTS", "SENT", "RECEIVED", "NOTES");
    for (PeerState peer : peers) {
      table.row(
          peer.rank(),
          peer.host(),
          peer.state(),
          peer.transport(),
          peer.incarnation(),
          peer.sent(),
          peer.received(),
          String.join("; ", peer.notes()));
    }
    System.out.print(peers.isEmpty() ? "This rank has no peers.\n" : table.toString());
  }

  @Descriptor("show counters: messages, bytes, pool use and slow paths")
  public void stats(@Descriptor("[FRAMEWORK]") String[] words) {
    expect(words, 0, 1, "stats [FRAMEWORK]");
    System.out.print(Reports.counters(chosen(words)));
  }

  private List<FrameworkState> chosen(String[] words) {
    List<FrameworkState> all = selector.frameworks();
    return words.length == 0 ? all : List.of(Reports.framework(all, words[0]));
  }

  private static void report(Change change) {
    change.steps().forEach(System.out::println);
    System.out.printf(
        Locale.ROOT,
        "%s in %.1f ms.%n",
        change.steps().isEmpty() ? "No component changed; done" : "Done",
        change.took().toNanos() / 1e6);
  }

  private static void expect(String[] words, int least, int most, String usage) {
    if (words.length < least || words.length > most) {
      throw new McaException("Usage: mca:" + usage);
    }
    if (Arrays.asList(words).contains(null)) {
      throw new McaException(
          "A word is null or an unset variable. Put single quotes around text that is meant as it"
              + " stands.");
    }
  }
}
