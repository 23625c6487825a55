package io.mca4j.shell;

import io.mca4j.framework.McaException;
import io.mca4j.framework.admin.Selector;
import io.mca4j.shell.relay.ClientFiles;
import io.mca4j.shell.wire.Reply;
import io.mca4j.shell.wire.Request;
import io.mca4j.shell.wire.Wire;
import java.io.EOFException;
import java.io.File;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Converter;
import org.apache.felix.service.command.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs requests in this rank's Gogo. Each gets a Gogo session of its own, so a client that vanishes
 * leaves no thread behind; only variables are carried from one to the next. Threads: any.
 */
final class Interpreter {
  /** The variable in which Felix's cd, ls and install keep the working directory. */
  static final String FELIX_DIRECTORY = "_cwd";

  /** The variable that holds a relayed command's {@link ClientFiles}. */
  static final String CLIENT_FILES = ".mca4j.files";

  /** Beyond this many clients, the one that has been quiet for longest loses its variables. */
  private static final int MAX_SESSIONS = 64;

  private final CommandProcessor processor;
  private final Consumer<CommandSession> prepare;
  private final Supplier<Optional<Selector>> selector;
  private final Duration deadline;
  private final ApplicationStreams streams = new ApplicationStreams();

  /** Guarded by itself. */
  private final LinkedHashMap<String, Map<String, Object>> variables = new LinkedHashMap<>();

  /** {@code prepare} adds commands to each session. */
  Interpreter(
      CommandProcessor processor,
      Consumer<CommandSession> prepare,
      Supplier<Optional<Selector>> selector,
      Duration deadline) {
    this.prepare = prepare;
    this.processor = processor;
    this.selector = selector;
    this.deadline = deadline;
  }

  /**
   * Answers a request for one rank, this one.
   *
   * @param files null if the client is on this host
   */
  Reply answer(Request request, @Nullable ClientFiles files) {
    int rank = request.ranks().getFirst();
    return switch (request.kind()) {
      case RUN -> run(rank, request, files);
      case COMPLETE ->
          new Reply(rank, true, String.join("\n", complete(request.text().lines().toList())), "");
      case FORGET -> {
        synchronized (variables) {
          variables.remove(request.session());
        }
        yield new Reply(rank, true, "", "");
      }
    };
  }

  private List<String> complete(List<String> words) {
    try (CommandSession session =
        processor.createSession(
            InputStream.nullInputStream(),
            OutputStream.nullOutputStream(),
            OutputStream.nullOutputStream())) {
      return Completions.after(words, names(session, ".commands"), selector.get().orElse(null));
    }
  }

  private Reply run(int rank, Request request, @Nullable ClientFiles files) {
    var out = new Capture();
    var err = new Capture();
    String failure = "";
    boolean ok = false;
    streams.lend();
    try (CommandSession session =
        processor.createSession(InputStream.nullInputStream(), out, err)) {
      restore(session, request);
      session.put(CLIENT_FILES, files);
      var task = new FutureTask<Boolean>(() -> execute(session, request.text(), out, err));
      Thread.ofPlatform().daemon().name("mca4j-shell-command").start(task);
      try {
        ok = task.get(deadline.toNanos(), TimeUnit.NANOSECONDS);
      } catch (ExecutionException e) {
        failure = cause(e);
      } catch (TimeoutException e) {
        failure =
            "The command did not finish within "
                + deadline.toSeconds()
                + " s, and was interrupted.";
      }
      keep(session, request.session());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      failure = "The command was interrupted.";
    } catch (IllegalStateException | IllegalArgumentException e) {
      failure = "Cannot run the command: " + e.getMessage();
    } finally {
      streams.takeBack();
    }
    if (failure.isEmpty() && (out.overflowed() || err.overflowed())) {
      failure = "The output was cut off at " + (Wire.MAX_OUTPUT_BYTES >> 20) + " MiB.";
    }
    return new Reply(
        rank,
        ok && failure.isEmpty(),
        FelixMessages.plain(out.text()),
        FelixMessages.plain(err.text() + (failure.isEmpty() ? "" : failure + "\n")));
  }

  /** Returns false if a statement printed a failure instead of throwing it. */
  private static boolean execute(CommandSession session, String line, Capture out, Capture err)
      throws Exception {
    boolean ok = true;
    List<String> statements = Statements.of(line);
    for (int i = 0; i < statements.size(); i++) {
      String statement = statements.get(i).strip();

      int outBefore = out.text().length();
      int errBefore = err.text().length();
      Object result = session.execute(statement);
      if (statement.startsWith("scr:") && Boolean.FALSE.equals(result)) {
        throw new McaException(
            statement + " changed no component. scr:list shows their names and states.");
      }
      if (i == statements.size() - 1 || !statement.matches("(?s)\\S+\\s+=\\s.*")) {
        show(session, result, out);
      }
      ok &=
          !FelixMessages.showFailure(
              statement, out.text().substring(outBefore), err.text().substring(errBefore));
    }
    return ok;
  }

  /** Returns the working directory, which Felix's cd keeps in a variable. */
  static Path directory(CommandSession session) {
    return session.get(FELIX_DIRECTORY) instanceof File changed
        ? changed.toPath()
        : session.currentDir();
  }

  private static void show(CommandSession session, @Nullable Object result, Capture out) {
    // Gogo garbles the text of a closure, which is the result of defining one.
    String text =
        result == null || result instanceof Function
            ? ""
            : session.format(result, Converter.INSPECT).toString();
    if (!text.isEmpty()) {
      out.line(text);
    }
  }

  private void restore(CommandSession session, Request request) {
    session.put("SCOPE", "mca:felix:*");
    TextCommands.addTo(session);
    prepare.accept(session);
    session.put(FELIX_DIRECTORY, new File(request.directory()));
    synchronized (variables) {
      variables.getOrDefault(request.session(), Map.of()).forEach(session::put);
    }
    session.currentDir(
        session.get(FELIX_DIRECTORY) instanceof File directory
            ? directory.toPath()
            : Path.of(request.directory()));
  }

  private void keep(CommandSession session, String id) {
    if (id.isEmpty()) {
      return;
    }
    var kept = new HashMap<String, Object>();
    for (String name : names(session, ".variables")) {
      // Gogo's own variables hold exceptions, and with them the classes of swapped-out bundles.
      Object value =
          name.startsWith(".") || name.startsWith("*:") || name.equals("pipe-exception")
              ? null
              : session.get(name);
      if (value != null) {
        kept.put(name, value);
      }
    }
    synchronized (variables) {
      variables.putLast(id, kept);
      if (variables.size() > MAX_SESSIONS) {
        variables.pollFirstEntry();
      }
    }
  }

  private static List<String> names(CommandSession session, String list) {
    return session.get(list) instanceof Collection<?> names
        ? names.stream().map(String::valueOf).toList()
        : List.of();
  }

  private static String cause(ExecutionException wrapper) {
    Throwable cause = wrapper;
    while (cause instanceof ExecutionException && cause.getCause() != null) {
      cause = cause.getCause();
    }
    String message = String.valueOf(cause.getMessage());
    // Gogo's parser gives its own error as the cause, which a command that reads a file would not.
    if (cause instanceof EOFException
        && cause.getCause() != null
        && cause.getCause().getClass().getSimpleName().equals("EOFError")) {
      return Reply.INCOMPLETE + message;
    }
    if (message.startsWith("Cannot coerce ") && message.contains("(")) {
      String command = message.substring("Cannot coerce ".length(), message.indexOf('('));
      return "The arguments do not fit "
          + command
          + (message.contains("Bundle") ? ", or name no single bundle (lb lists the ids)" : "")
          + ". See help "
          + command
          + ".";
    }
    if (message.startsWith("Command not found")) {
      return message + ". Type help for a list.";
    }
    return cause instanceof McaException || cause instanceof IllegalArgumentException
        ? message
        : cause.toString();
  }
}
