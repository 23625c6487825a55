package io.mca4j.shell;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads what Felix's own commands print. They throw for few of their failures, and show
 * requirements as filters.
 */
final class FelixMessages {
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?s)(felix:)?(bundlelevel|frameworklevel|headers|help|inspect|install|lb|refresh|resolve|start|stop|uninstall|update|which)(\\s.*)?");

  private static final Pattern FAILURE =
      Pattern.compile(
          "(?m)^(Bundle ID '|Cannot specify |Must specify |Specified start level |Unable to |Invalid |Class not found|No matching bundles|No methods found|Not all bundles|[\\w.$]+(Exception|Error)\\b)");

  private static final Pattern REQUIREMENT =
      Pattern.compile("(?m)^.*?Unable to resolve (\\S+).*?missing requirement.*$");
  private static final Pattern NAME =
      Pattern.compile(
          "\\(osgi\\.(?:wiring\\.)?(\\w+)=([^)]+)\\)(?:\\(version>?=([^)]+)\\))?(?:\\(!\\(version>=([^)]+)\\)\\))?");

  private FelixMessages() {}

  /**
   * Returns whether a statement has failed, given what it printed. Gogo reports the early stages of
   * a pipe by name.
   */
  static boolean showFailure(String statement, String out, String err) {
    return err.startsWith("gogo: ")
        || (COMMAND.matcher(statement).matches() && FAILURE.matcher(out + "\n" + err).find());
  }

  /** Puts each report of a bundle that does not resolve into words. */
  static String plain(String text) {
    return REQUIREMENT
        .matcher(text)
        .replaceAll(
            report -> {
              // The innermost cause comes last, before a repetition of the first.
              Matcher need = NAME.matcher(report.group().split("Unresolved requirements", 2)[0]);
              String what = "something that no bundle provides";
              while (need.find()) {
                what =
                    "the "
                        + need.group(1)
                        + " "
                        + need.group(2)
                        + (need.group(3) == null ? "" : ", version " + need.group(3))
                        + (need.group(4) == null ? "" : " or later and below " + need.group(4))
                        + ", which no bundle provides";
              }
              return Matcher.quoteReplacement(
                  "Unable to resolve " + report.group(1) + ": it needs " + what + ".");
            });
  }
}
