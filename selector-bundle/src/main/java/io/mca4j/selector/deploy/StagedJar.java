package io.mca4j.selector.deploy;

import io.mca4j.framework.McaException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import org.osgi.framework.Constants;
import org.osgi.framework.Version;

/** A private, verified copy of a bundle's jar, which whoever writes the original cannot change. */
record StagedJar(Path copy, Manifest manifest, long checksum) implements AutoCloseable {
  private static final long MAX_BYTES = 256L << 20;
  private static final long MAX_UNPACKED_BYTES = 4 * MAX_BYTES;

  /** Copies and checks a jar, or throws {@link McaException} with what is wrong with it. */
  static StagedJar stage(Path jar, Path workspace) {
    try {
      if (!Files.isRegularFile(jar)) {
        throw new McaException(
            Files.exists(jar) ? "it is not a regular file" : "there is no such file");
      }
      if (Files.size(jar) > MAX_BYTES) {
        throw new McaException("it is larger than the limit of " + (MAX_BYTES >> 20) + " MiB");
      }
      Path copy = workspace.resolve("staged.jar");
      CRC32 checksum = new CRC32();
      try (InputStream in = new CheckedInputStream(Files.newInputStream(jar), checksum);
          OutputStream out = Files.newOutputStream(copy)) {
        in.transferTo(out);
      }
      try {
        return new StagedJar(copy, verify(copy), checksum.getValue());
      } catch (IOException | McaException e) {
        Files.delete(copy);
        throw e;
      }
    } catch (ZipException | java.io.EOFException e) {
      throw new McaException(
          "it is not a complete jar: it is half copied, damaged or another kind of file", e);
    } catch (AccessDeniedException e) {
      throw new McaException("there is no permission to use " + e.getFile(), e);
    } catch (IOException e) {
      throw new McaException("it cannot be read: " + e.getMessage(), e);
    }
  }

  private static Manifest verify(Path copy) throws IOException {
    try (JarFile jar = new JarFile(copy.toFile(), false)) {
      byte[] buffer = new byte[8192];
      long unpacked = 0;
      // A copier that sets the length first leaves a good directory over missing data.
      for (ZipEntry entry : Collections.list(jar.entries())) {
        CRC32 crc = new CRC32();
        try (InputStream in = jar.getInputStream(entry)) {
          for (int n = in.read(buffer); n >= 0; n = in.read(buffer)) {
            crc.update(buffer, 0, n);
            unpacked += n;
            if (unpacked > MAX_UNPACKED_BYTES) {
              throw new McaException(
                  "it unpacks to more than the limit of " + (MAX_UNPACKED_BYTES >> 20) + " MiB");
            }
          }
        }
        if (crc.getValue() != entry.getCrc()) {
          throw new ZipException(entry.getName());
        }
      }
      Manifest manifest = jar.getManifest();
      if (manifest == null
          || manifest.getMainAttributes().getValue(Constants.BUNDLE_SYMBOLICNAME) == null) {
        throw new McaException(
            "it is a plain jar, not a bundle: its manifest has no Bundle-SymbolicName. Build it"
                + " with bnd");
      }
      return manifest;
    }
  }

  String symbolicName() {
    String header = manifest.getMainAttributes().getValue(Constants.BUNDLE_SYMBOLICNAME);
    return header.split(";", 2)[0].strip();
  }

  Version version() {
    String text = manifest.getMainAttributes().getValue(Constants.BUNDLE_VERSION);
    try {
      return Version.parseVersion(text);
    } catch (IllegalArgumentException e) {
      throw new McaException("its Bundle-Version, \"" + text + "\", is not of the form 1.2.3", e);
    }
  }

  /** Returns what tells this content from an earlier file of the same name. */
  String fingerprint() {
    return Long.toHexString(checksum);
  }

  InputStream open() throws IOException {
    return Files.newInputStream(copy);
  }

  /** Gives the copy another Bundle-Version. */
  void rewrite(Version version) throws IOException {
    Attributes main = manifest.getMainAttributes();
    main.putIfAbsent(Attributes.Name.MANIFEST_VERSION, "1.0");
    main.putValue(Constants.BUNDLE_VERSION, version.toString());
    Path rewritten = copy.resolveSibling("rewritten.jar");
    try (JarFile jar = new JarFile(copy.toFile(), false);
        JarOutputStream out = new JarOutputStream(Files.newOutputStream(rewritten), manifest)) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (!entry.getName().equalsIgnoreCase(JarFile.MANIFEST_NAME)) {
          out.putNextEntry(new ZipEntry(entry.getName()));
          try (InputStream in = jar.getInputStream(entry)) {
            in.transferTo(out);
          }
        }
      }
    }
    Files.move(rewritten, copy, java.nio.file.StandardCopyOption.REPLACE_EXISTING);
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(copy);
  }
}
