package io.mca4j.launcher;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.launcher.container.Installation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code mca} command. */
@Command(
    name = "mca",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    synopsisSubcommandLabel = "COMMAND",
    description =
        "Runs parallel Java programs on components that can be replaced while the job runs.")
public final class Main {
  /** The exit status for bad usage or a bad parameter. */
  static final int USAGE = 2;

  private Main() {}

  public static void main(String[] args) throws Exception {
    Callable<Integer> plain = PlainCommandLine.read(List.of(args));
    try {
      System.exit(plain == null ? parseAndRun(args) : plain.call());
    } catch (McaException e) {
      System.exit(report(e));
    }
  }

  private static int parseAndRun(String[] args) {
    Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
    commands.put("run", RunCommand::new);
    commands.put("rank", RankCommand::new);
    commands.put("save", SaveCommand::new);
    commands.put("info", InfoCommand::new);
    commands.put("ps", PsCommand::new);
    commands.put("top", TopCommand::new);
    commands.put("shell", ShellCommand::new);
    commands.put("classpath", ClasspathCommand::new);
    commands.put("new", NewCommand::new);
    // Reading a command's annotations takes time, so only the one that is asked for is read.
    if (args.length > 0 && commands.containsKey(args[0])) {
      commands.keySet().retainAll(Set.of(args[0]));
    } else {
      commands.put("help", CommandLine.HelpCommand::new);
    }
    // These converters would load java.sql and java.time by reflection.
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    var line = new CommandLine(new Main());
    commands.values().forEach(command -> line.addSubcommand(command.get()));
    line.getCommandSpec()
        .usageMessage()
        .footer("%nTry: mca run -n 4 ep S%n'mca COMMAND --help' lists a command's options.");
    line.setExpandAtFiles(false)
        .setStopAtPositional(true)
        .setPosixClusteredShortOptionsAllowed(true)
        // The value of --mca may look like an option, as a negative priority does.
        .setUnmatchedOptionsAllowedAsOptionParameters(true)
        .setParameterExceptionHandler(Main::onBadUsage)
        .setExecutionExceptionHandler(Main::onFailure);
    if (args.length == 0) {
      line.usage(line.getErr());
      return USAGE;
    }
    // Picocli's help command takes any option for a request for help.
    if (args.length > 1 && args[0].equals("help") && args[1].matches("-(?!h$|-help$).*")) {
      return onBadUsage(
          new CommandLine.ParameterException(line, "Unknown option: '" + args[1] + "'"), args);
    }
    return line.execute(args);
  }

  private static int onBadUsage(CommandLine.ParameterException e, String[] args) {
    CommandLine line = e.getCommandLine();
    line.getErr().println("mca: " + e.getMessage());
    CommandLine.UnmatchedArgumentException.printSuggestions(e, line.getErr());
    line.getErr().println("See '" + line.getCommandSpec().qualifiedName() + " --help'.");
    return USAGE;
  }

  private static int onFailure(Exception e, CommandLine line, CommandLine.ParseResult parsed)
      throws Exception {
    if (e instanceof McaException failure) {
      return report(failure);
    }
    throw e;
  }

  private static int report(McaException e) {
    System.err.println("mca: " + e.getMessage());
    return e instanceof ParameterException ? USAGE : 1;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "mca4j " + Main.class.getPackage().getImplementationVersion(),
        "Installation: " + Installation.current().home(),
        "Java: "
            + Runtime.version()
            + " ("
            + System.getProperty("java.vendor")
            + ") in "
            + System.getProperty("java.home")
      };
    }
  }
}
