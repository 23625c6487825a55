package io.mca4j.selector.params;

import io.mca4j.framework.ParameterException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The one syntax of parameter and tune files. Every error names the file and the line. */
final class FileParser {
  /** A file may state the version of this syntax that it is written in. */
  static final String FORMAT_KEY = "mca_file_format";

  static final int MAX_SETTINGS = 10_000;

  private static final String FORMAT = "1";
  private static final String FORMS = "Write KEY = VALUE, --mca KEY VALUE or -x NAME=VALUE.";
  private static final String CURLY_QUOTES = "\u201C\u201D\u201E\u2018\u2019";

  private final String text;
  private final Source source;
  private final String file;
  private final List<RawSetting> entries = new ArrayList<>();
  private final Map<String, String> exports = new LinkedHashMap<>();
  private int at;
  private int line = 1;

  private FileParser(String text, Source source, String file) {
    this.text = text.replace("\r\n", "\n").replace('\r', '\n') + "\n";
    this.source = source;
    this.file = file;
  }

  static ParameterFile parse(String text, Source source, String file) {
    return new FileParser(text, source, file).statements();
  }

  private ParameterFile statements() {
    if (text.indexOf('\0') >= 0) {
      line += newlines(0, text.indexOf('\0'));
      throw error("this is not UTF-8 text; it may be UTF-16. Save the file as UTF-8.");
    }
    while (at < text.length()) {
      if (atLineEnd()) {
        at++;
        line++;
      } else if (next() == '-') {
        option();
      } else {
        assignment();
      }
      if (entries.size() + exports.size() > MAX_SETTINGS) {
        throw error("a file may hold at most " + MAX_SETTINGS + " settings.");
      }
    }
    return new ParameterFile(entries, exports);
  }

  private void assignment() {
    int start = at;
    int keyLine = line;
    String key = name();
    skipBlanks();
    if (key.isEmpty() || next() != '=') {
      throw error("cannot read '" + restOfLine(start) + "'. " + FORMS);
    }
    at++;
    add(key, value(), keyLine);
  }

  private String value() {
    int start = at;
    skipBlanks();
    // After the equals sign, "#fff" with no blank before it and "//host/share" are values.
    boolean literal =
        (at == start && next() == '#')
            || (text.startsWith("//", at) && !UserText.isBlank(text.charAt(at + 2)));
    if (!literal && atLineEnd()) {
      return "";
    }
    String value = atQuote() ? quoted() : bare();
    if (!atLineEnd()) {
      throw error(
          "'"
              + restOfLine(at)
              + "' follows the value. Put one pair of quotes around the whole value, or # before a"
              + " comment.");
    }
    return value;
  }

  private String bare() {
    int start = at;
    do {
      at++;
    } while (next() != '\n' && !(UserText.isBlank(text.charAt(at - 1)) && atComment()));
    return checked(UserText.strip(text.substring(start, at)));
  }

  private void option() {
    do {
      int start = at;
      int optionLine = line;
      switch (word()) {
        case "-mca", "--mca" -> {
          String key = argument("--mca needs a key and a value.");
          if (!isName(key)) {
            throw error(
                "'" + UserText.shown(key) + "' is not a parameter name. Write --mca KEY VALUE.");
          }
          if (atLineEnd() || atOption()) {
            throw error("--mca " + UserText.shown(key) + " needs a value.");
          }
          add(key, word(), optionLine);
        }
        case "-x" -> export(optionLine);
        default ->
            throw error(
                "cannot read '%s'. %s A value with blanks needs quotes."
                    .formatted(restOfLine(start), FORMS));
      }
    } while (!atLineEnd());
  }

  private void export(int optionLine) {
    String pair = argument("-x needs NAME=VALUE.");
    int equals = pair.indexOf('=');
    if (equals < 0 || !isName(pair.substring(0, equals))) {
      throw error(
          "-x needs NAME=VALUE, not '"
              + UserText.shown(pair)
              + "'. Ranks inherit the launcher's variables without it.");
    }
    String name = pair.substring(0, equals);
    String value = pair.substring(equals + 1);
    if (name.startsWith(Snapshot.ENVIRONMENT_PREFIX)) {
      // Ranks take their settings from the launcher, so they would never read this variable.
      add(name.substring(Snapshot.ENVIRONMENT_PREFIX.length()), value, optionLine);
    }
    exports.put(name, value);
  }

  private boolean atOption() {
    for (String option : List.of("-mca", "--mca", "-x")) {
      if (text.startsWith(option, at) && UserText.isBlank(text.charAt(at + option.length()))) {
        return true;
      }
    }
    return false;
  }

  private String argument(String missing) {
    if (atLineEnd()) {
      throw error(missing);
    }
    return word();
  }

  /** Reads up to a blank. Quotes count at the word's start and after its first equals sign. */
  private String word() {
    int start = at;
    int quoteAt = start;
    while (!UserText.isBlank(next())) {
      if (at == quoteAt && atQuote()) {
        String word = text.substring(start, at) + quoted();
        if (!UserText.isBlank(next())) {
          throw error(
              "'"
                  + restOfLine(at)
                  + "' follows the closing quote. Put one pair of quotes around the whole value.");
        }
        return checked(word);
      }
      if (next() == '=' && quoteAt == start) {
        quoteAt = at + 1;
      }
      at++;
    }
    return checked(text.substring(start, at));
  }

  private boolean atQuote() {
    if (CURLY_QUOTES.indexOf(next()) >= 0) {
      throw error("the value starts with a typographic quote. Use straight quotes (\").");
    }
    return next() == '"' || next() == '\'';
  }

  private String quoted() {
    char quote = next();
    int start = ++at;
    while (next() != quote) {
      if (next() == '\n') {
        throw error("the quote " + quote + " is not closed on this line.");
      }
      at++;
    }
    return checked(text.substring(start, at++));
  }

  private String checked(String value) {
    if (value.indexOf('\uFFFD') >= 0) {
      throw error("'" + UserText.shown(value) + "' is not UTF-8 text. Save the file as UTF-8.");
    }
    return value;
  }

  private void add(String key, String value, int keyLine) {
    if (!key.equals(FORMAT_KEY)) {
      entries.add(new RawSetting(key, value, source, file, keyLine));
    } else if (!value.equals(FORMAT)) {
      throw error(
          "the file is in format '%s', but this mca4j reads format %s."
              .formatted(UserText.shown(value), FORMAT));
    }
  }

  /** Skips blanks and comments, and returns whether that ends the line. */
  private boolean atLineEnd() {
    for (skipBlanks(); atComment(); skipBlanks()) {
      if (text.startsWith("/*", at)) {
        int end = text.indexOf("*/", at + 2);
        if (end < 0) {
          throw error("the comment that starts with /* is never closed with */.");
        }
        line += newlines(at, end);
        at = end + 2;
      } else {
        at = text.indexOf('\n', at);
      }
    }
    return next() == '\n';
  }

  private boolean atComment() {
    return next() == '#' || text.startsWith("//", at) || text.startsWith("/*", at);
  }

  private void skipBlanks() {
    while (next() != '\n' && UserText.isBlank(next())) {
      at++;
    }
  }

  private String name() {
    int start = at;
    while (isNamePart(next())) {
      at++;
    }
    return text.substring(start, at);
  }

  static boolean isName(String word) {
    return !word.isEmpty() && word.chars().allMatch(c -> isNamePart((char) c));
  }

  private static boolean isNamePart(char c) {
    return Character.isLetterOrDigit(c) || c == '_' || c == '.' || c == '-';
  }

  /** The text ends with a newline, and nothing but {@link #statements} steps over one. */
  private char next() {
    return text.charAt(at);
  }

  private int newlines(int from, int to) {
    return (int) text.substring(from, to).chars().filter(c -> c == '\n').count();
  }

  private String restOfLine(int start) {
    return UserText.shown(UserText.strip(text.substring(start, text.indexOf('\n', start))));
  }

  private ParameterException error(String problem) {
    return new ParameterException(file + " line " + line + ": " + problem);
  }
}
