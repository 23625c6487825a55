package io.mca4j.selector.bundles;

import io.mca4j.framework.McaException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.xml.sax.Attributes;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Reads a component's properties from its Declarative Services XML, loading none of its classes.
 */
final class Descriptors {
  private static final String MARK = "mca.framework";
  private @Nullable SAXParser parser;

  /**
   * Returns the component in a bundle, if it has one.
   *
   * @throws McaException if its metadata is unusable
   */
  Optional<ComponentBundle> read(Bundle bundle) {
    String header = bundle.getHeaders("").get("Service-Component");
    if (header == null) {
      return Optional.empty();
    }
    Handler handler = new Handler();
    for (URL entry : entries(bundle, header)) {
      try (InputStream in = entry.openStream()) {
        byte[] xml = in.readAllBytes();
        // Most bundles hold no component of ours, and parsing costs start-up time.
        if (new String(xml, StandardCharsets.UTF_8).contains(MARK)) {
          parser().parse(new ByteArrayInputStream(xml), handler);
        }
      } catch (IOException | SAXException | ParserConfigurationException e) {
        throw new McaException("its " + entry.getPath() + " cannot be read: " + e.getMessage(), e);
      }
    }
    if (handler.found.size() > 1) {
      throw new McaException(
          "it holds " + handler.found.size() + " components. Give each a bundle of its own");
    }
    return handler.found.isEmpty()
        ? Optional.empty()
        : Optional.of(new ComponentBundle(bundle, handler.found.getFirst()));
  }

  private static Stream<URL> entriesMatching(Bundle bundle, String path) {
    int slash = path.lastIndexOf('/');
    return Stream.ofNullable(
            bundle.findEntries(path.substring(0, slash + 1), path.substring(slash + 1), false))
        .flatMap(found -> Collections.list(found).stream())
        .sorted(Comparator.comparing(URL::getPath));
  }

  private static Collection<URL> entries(Bundle bundle, String header) {
    Map<String, URL> entries = new LinkedHashMap<>();
    for (String item : header.split(",", -1)) {
      String path = item.strip();
      Stream<URL> urls =
          path.contains("*")
              ? entriesMatching(bundle, "/" + path)
              : Stream.ofNullable(bundle.getEntry(path));
      urls.forEach(url -> entries.put(url.getPath(), url));
    }
    return entries.values();
  }

  private SAXParser parser() throws ParserConfigurationException, SAXException {
    if (parser == null) {
      SAXParserFactory factory = SAXParserFactory.newDefaultInstance();
      factory.setNamespaceAware(true);
      factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
      parser = factory.newSAXParser();
    }
    return parser;
  }

  private static final class Handler extends DefaultHandler {
    final List<Map<String, String>> found = new ArrayList<>();
    private Map<String, String> properties = new HashMap<>();

    @Override
    public void startElement(String uri, String element, String qualified, Attributes attributes) {
      String value = attributes.getValue("value");
      if (element.equals("property") && value != null) {
        properties.put(attributes.getValue("name"), value);
      }
    }

    @Override
    public void endElement(String uri, String element, String qualified) {
      if (element.equals("component")) {
        if (properties.containsKey(MARK)) {
          found.add(properties);
        }
        properties = new HashMap<>();
      }
    }
  }
}
