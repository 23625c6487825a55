package io.mca4j.selector;

import io.mca4j.framework.Framework;
import io.mca4j.framework.McaComponent;
import io.mca4j.selector.toy.api.Toy;
import io.mca4j.selector.toy.base.ToyBase;
import io.mca4j.selector.toy.component.ToyComponent;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;

/** Builds the jar of a toy framework, component or library. */
final class ToyJar {
  private static final String IMPORTS =
      "io.mca4j.framework,io.mca4j.selector.toy.stage,org.osgi.framework";

  private final Map<String, String> headers = new LinkedHashMap<>();
  private final Map<String, String> properties = new LinkedHashMap<>();
  private final Class<?> content;
  private final Class<?> service;
  private String apiRange = "[1.2,2)";
  private String moreImports = "";
  private String references = "";

  private ToyJar(String symbolicName, Class<?> content, Class<?> service) {
    this.content = content;
    this.service = service;
    headers.put("Manifest-Version", "1.0");
    headers.put("Bundle-ManifestVersion", "2");
    headers.put("Bundle-SymbolicName", symbolicName);
    headers.put("Bundle-Version", "1.0.0");
  }

  static ToyJar api() {
    return new ToyJar("toy.api", Toy.class, null)
        .header("Export-Package", Toy.class.getPackageName() + ";version=1.2.0")
        .header("Import-Package", "io.mca4j.framework");
  }

  static ToyJar library(String name) {
    return new ToyJar(name, null, null);
  }

  /** See {@link ToyBase} for the properties. */
  static ToyJar base(String name) {
    return new ToyJar(name + ".base", ToyBase.class, Framework.class).with("name", name);
  }

  /** A component of the framework "toy". See {@link ToyComponent} for the properties. */
  static ToyJar component(String name, int ranking) {
    return new ToyJar("toy." + name, ToyComponent.class, McaComponent.class)
        .with("mca.framework", "toy")
        .with("mca.name", name)
        .with("label", name)
        .with("service.ranking", Integer.toString(ranking));
  }

  ToyJar with(String property, String value) {
    properties.put(property, value);
    return this;
  }

  ToyJar with(String flag) {
    return with(flag, "true");
  }

  ToyJar header(String name, String value) {
    headers.put(name, value);
    return this;
  }

  ToyJar version(String version, String label) {
    return header("Bundle-Version", version).with("label", label);
  }

  ToyJar builtFor(String range) {
    apiRange = range;
    return this;
  }

  ToyJar importing(String clause) {
    moreImports = "," + clause;
    return this;
  }

  ToyJar needing(Class<?> other) {
    references =
        "<reference name='other' interface='" + other.getName() + "' target='(toy=true)'/>";
    return this;
  }

  /** Declares a live int parameter, which the component watches and declines on if negative. */
  ToyJar watching(String key) {
    return with("watch", key)
        .header(
            "Provide-Capability",
            "mca.parameter;key=" + key + ";type=INT;byDefault=1;live=true;help=Toy");
  }

  Path write(Path file) throws IOException {
    return Files.write(file, bytes());
  }

  byte[] bytes() throws IOException {
    Manifest manifest = new Manifest();
    headers.forEach(manifest.getMainAttributes()::putValue);
    if (service != null) {
      manifest.getMainAttributes().putValue("Service-Component", "OSGI-INF/toy.xml");
      manifest
          .getMainAttributes()
          .putIfAbsent(
              new Attributes.Name("Import-Package"),
              IMPORTS
                  + ","
                  + Toy.class.getPackageName()
                  + ";version=\""
                  + apiRange
                  + "\""
                  + moreImports);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JarOutputStream jar = new JarOutputStream(bytes, manifest)) {
      for (Class<?> type : content == null ? new Class<?>[0] : content.getNestMembers()) {
        String path = type.getName().replace('.', '/') + ".class";
        jar.putNextEntry(new ZipEntry(path));
        try (InputStream in = type.getResourceAsStream("/" + path)) {
          in.transferTo(jar);
        }
      }
      if (service != null) {
        jar.putNextEntry(new ZipEntry("OSGI-INF/toy.xml"));
        jar.write(descriptor().getBytes(StandardCharsets.UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  private String descriptor() {
    StringBuilder xml =
        new StringBuilder(
            "<scr:component xmlns:scr='http://www.osgi.org/xmlns/scr/v1.4.0' name='toy' init='2'"
                + " immediate='"
                + service.equals(Framework.class)
                + "'>");
    properties.forEach(
        (name, value) ->
            xml.append(
                "<property name='%s' value='%s' type='%s'/>"
                    .formatted(
                        name, value, name.equals("service.ranking") ? "Integer" : "String")));
    return xml
        + "<service><provide interface='"
        + service.getName()
        + "'/></service>"
        + references
        + "<implementation class='"
        + content.getName()
        + "'/></scr:component>";
  }
}
