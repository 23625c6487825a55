package io.mca4j.launcher.rank;

import io.mca4j.launcher.container.ClassPathBundles;
import io.mca4j.launcher.container.Container;
import io.mca4j.launcher.control.App;
import java.io.BufferedInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleReference;

/**
 * The rank's standard streams. They behave as usual until {@link #protect} readies them for
 * restarts.
 */
final class StandardStreams {
  private static final StackWalker STACK =
      StackWalker.getInstance(
          Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE, StackWalker.Option.DROP_METHOD_INFO));

  final CountedOutput out;
  final CountedOutput err;
  private final String appLocation;
  private volatile @Nullable InputStream replayedInput;

  StandardStreams(App app) {
    appLocation = app.bundle() ? Container.location(Path.of(app.target())) : "";
    OutputStream plainOut = new FileOutputStream(FileDescriptor.out);
    out = new CountedOutput(plainOut, plainOut, false, this::isProtected);
    err =
        new CountedOutput(
            new FileOutputStream(FileDescriptor.err),
            plainOut,
            true,
            () -> isProtected() && isProgramWriting());
  }

  /**
   * Replaces the streams of {@link System}. It comes before Gogo starts, which wraps them in turn.
   */
  void install() {
    System.setOut(new PrintStream(out, false, System.out.charset()));
    System.setErr(new PrintStream(err, false, System.err.charset()));
    System.setIn(new Input(System.in));
  }

  void protect(InputStream input) {
    if (!isProtected()) {
      replayedInput = new BufferedInputStream(input);
    }
  }

  boolean isProtected() {
    return replayedInput != null;
  }

  /**
   * The runtime's diagnostics share {@code System.err} with the program, but differ from one
   * incarnation to the next.
   */
  private boolean isProgramWriting() {
    return STACK.walk(
        frames ->
            frames
                .map(StackWalker.StackFrame::getDeclaringClass)
                .dropWhile(type -> type != CountedOutput.class)
                .filter(
                    type ->
                        !type.getModule().isNamed() && !OutputStream.class.isAssignableFrom(type))
                .findFirst()
                .map(this::isProgram)
                .orElse(true));
  }

  private boolean isProgram(Class<?> type) {
    return type.getClassLoader() instanceof BundleReference loader
        ? loader.getBundle().getLocation().equals(appLocation)
        : !ClassPathBundles.isRuntime(type.getName());
  }

  private final class Input extends InputStream {
    private final InputStream inherited;

    Input(InputStream inherited) {
      this.inherited = inherited;
    }

    private InputStream current() {
      return Objects.requireNonNullElse(replayedInput, inherited);
    }

    @Override
    public int read() throws IOException {
      return current().read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return current().read(bytes, offset, length);
    }

    @Override
    public int available() throws IOException {
      return current().available();
    }
  }
}
