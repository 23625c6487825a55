package io.mca4j.launcher;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.launcher.info.Inventory;
import io.mca4j.launcher.info.JsonFormat;
import io.mca4j.launcher.info.ParsableFormat;
import io.mca4j.launcher.info.Question;
import io.mca4j.launcher.info.TextFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code mca info}. It asks a real container, so that it agrees with a job. */
@Command(
    name = "info",
    sortOptions = false,
    description = "Shows the components and parameters that a job with the same flags would get.")
final class InfoCommand implements Runnable {
  @Option(
      names = {"--all", "-a"},
      description = "Shows every framework, component and parameter.")
  private boolean all;

  @Option(
      names = "--param",
      arity = "2",
      paramLabel = "FW COMP",
      hideParamSyntax = true,
      description =
          "Shows a component's parameters. COMP may be base or a comma list, and either may be all."
              + " Job-wide parameters are under mca base.")
  private List<String> owners = new ArrayList<>();

  @Option(
      names = {"--level", "-l"},
      paramLabel = "N",
      description =
          "Shows the parameters up to this level: 1-3 for users, 4-6 for tuners, 7-9 for authors.")
  private @Nullable Integer level;

  @Option(
      names = "--explain",
      paramLabel = "FW",
      description = "Shows why each component of a framework won or lost.")
  private List<String> explained = new ArrayList<>();

  @Option(
      names = {"--parsable", "--parseable"},
      description = "Prints lines as ompi_info does.")
  private boolean parsable;

  @Option(names = "--json", description = "Prints JSON.")
  private boolean json;

  @Mixin private McaOptions parameters = new McaOptions();

  @Override
  public void run() {
    if (parsable && json) {
      throw new ParameterException("Give --parsable or --json, not both.");
    }
    if (level != null && (level < 1 || level > Question.MAX_LEVEL)) {
      throw new ParameterException(
          "--level " + level + " is not from 1 to " + Question.MAX_LEVEL + ".");
    }
    var question =
        new Question(
            all, owners, level == null ? OptionalInt.empty() : OptionalInt.of(level), explained);
    try (var scratch = ScratchContainer.start(parameters.read(), false)) {
      List<String> warnings;
      try {
        warnings = scratch.awaitReady();
      } catch (McaException e) {
        explainFailure(question, scratch);
        throw e;
      }
      print(question, scratch.inventory(warnings));
    }
  }

  /** An explanation is wanted most when the selection fails, if it got as far as that framework. */
  private void explainFailure(Question question, ScratchContainer scratch) {
    if (explained.isEmpty()) {
      return;
    }
    Inventory inventory = scratch.inventory(List.of());
    if (inventory.frameworks().stream()
        .filter(framework -> !framework.components().isEmpty())
        .map(framework -> framework.info().name())
        .toList()
        .containsAll(explained)) {
      print(question, inventory);
    }
  }

  private void print(Question question, Inventory inventory) {
    question.check(inventory);
    String version = String.valueOf(Main.class.getPackage().getImplementationVersion());
    if (json) {
      System.out.println(JsonFormat.render(version, question.narrow(inventory)));
    } else if (parsable) {
      System.out.print(ParsableFormat.render(question, question.narrow(inventory)));
    } else {
      System.out.print(TextFormat.render(version, question, inventory));
    }
  }
}
