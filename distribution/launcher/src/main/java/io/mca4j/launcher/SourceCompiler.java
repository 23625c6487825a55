package io.mca4j.launcher;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.launcher.container.Installation;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles a source file, and those beside it that it uses, as {@code java Hello.java} would. */
final class SourceCompiler {
  private SourceCompiler() {}

  /** Returns the file's first class or, if that has no main method, the one named like the file. */
  static String compile(Path file, List<Path> classPath, Path classes) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    if (compiler == null) {
      throw new McaException(
          "Running %s needs a JDK, and %s has no compiler."
              .formatted(file, System.getProperty("java.home")));
    }
    String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    List<JavaFileObject> source =
        List.of(new Source(file, text.startsWith("\uFEFF") ? text.substring(1) : text));
    var messages = new StringWriter();
    var parser =
        compiler.getTask(new StringWriter(), null, null, List.of("-proc:none"), null, source);
    CompilationUnitTree unit = ((JavacTask) parser).parse().iterator().next();
    String packageName = unit.getPackageName() == null ? "" : unit.getPackageName().toString();

    Files.createDirectories(classes);
    List<String> options =
        List.of(
            "-proc:none",
            "-g",
            "-Xprefer:source",
            "-d",
            classes.toString(),
            "-cp",
            Installation.join(classPath),
            "-sourcepath",
            sourceRoot(file, packageName).toString());
    if (!compiler.getTask(messages, null, null, options, null, source).call()) {
      throw new ParameterException(
          file + " does not compile:\n" + messages.toString().stripTrailing());
    }
    String stem = String.valueOf(file.getFileName()).replaceFirst("\\.java$", "");
    List<ClassTree> types =
        unit.getTypeDecls().stream()
            .filter(ClassTree.class::isInstance)
            .map(ClassTree.class::cast)
            .toList();
    if (!types.isEmpty()) {
      ClassTree first = types.getFirst();
      ClassTree main =
          types.stream()
              .filter(type -> type.equals(first) || type.getSimpleName().contentEquals(stem))
              .filter(SourceCompiler::declaresMain)
              .findFirst()
              .orElse(first);
      return (packageName.isEmpty() ? "" : packageName + ".") + main.getSimpleName();
    }
    // A file of methods alone makes a class of its own name.
    if (!unit.getTypeDecls().isEmpty()) {
      return stem;
    }
    throw new ParameterException(file + " declares no class.");
  }

  private static boolean declaresMain(ClassTree type) {
    return type.getMembers().stream()
        .anyMatch(member -> member instanceof MethodTree m && m.getName().contentEquals("main"));
  }

  private static Path sourceRoot(Path file, String packageName) {
    Path folder = Objects.requireNonNull(file.toAbsolutePath().normalize().getParent());
    Path packagePath = Path.of(packageName.replace('.', '/'));
    return !packageName.isEmpty() && folder.endsWith(packagePath)
        ? folder.resolve("../".repeat(packagePath.getNameCount())).normalize()
        : folder;
  }

  private static final class Source extends SimpleJavaFileObject {
    private final Path file;
    private final String text;

    Source(Path file, String text) {
      super(file.toUri(), Kind.SOURCE);
      this.file = file;
      this.text = text;
    }

    @Override
    public String getName() {
      return file.toString();
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return text;
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return kind == Kind.SOURCE && !simpleName.endsWith("-info");
    }
  }
}
