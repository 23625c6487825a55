package io.mca4j.system.packaging;

import aQute.bnd.differ.DiffPluginImpl;
import aQute.bnd.osgi.Jar;
import aQute.bnd.service.diff.Delta;
import aQute.bnd.service.diff.Diff;
import aQute.bnd.service.diff.Tree;
import aQute.bnd.service.diff.Type;
import aQute.bnd.version.Version;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The exported packages of some bundles, as bnd sees them. Their text has a line for each element,
 * indented by its depth: the kind, the name, and what removing it would mean unless that is MAJOR.
 */
record ExportedApi(SortedMap<String, Tree> packages) {
  private static final DiffPluginImpl BND = new DiffPluginImpl();
  private static final String REMOVAL = " -> ";

  /** The MPI core is exported only for the two mpi packages, which are released with it. */
  private static final String NOT_KEPT = ".*\\.internal.*|io\\.mca4j\\.mpi\\.core.*";

  static ExportedApi of(List<Path> bundles) throws Exception {
    List<Tree.Data> exported = new ArrayList<>();
    for (Path bundle : bundles) {
      try (Jar jar = new Jar(bundle.toFile())) {
        for (Tree each : BND.tree(jar).get("<api>").getChildren()) {
          if (each.getType() == Type.PACKAGE && !each.getName().matches(NOT_KEPT)) {
            exported.add(adjust(each.serialize()));
          }
        }
      }
    }
    Map<String, Tree.Data> types = new HashMap<>();
    exported.forEach(each -> Stream.of(each.children).forEach(type -> types.put(type.name, type)));
    SortedMap<String, Tree> packages = new TreeMap<>();
    for (Tree.Data each : exported) {
      Stream.of(each.children).forEach(type -> inheritFields(type, types));
      packages.put(each.name, BND.deserialize(each));
    }
    return new ExportedApi(packages);
  }

  /** bnd would miss a constant that has moved to an interface, where programs still find it. */
  private static void inheritFields(Tree.Data type, Map<String, Tree.Data> types) {
    List<Tree.Data> members = new ArrayList<>(List.of(type.children));
    for (Tree.Data parent : type.children) {
      if (parent.type == Type.IMPLEMENTS && types.containsKey(parent.name)) {
        for (Tree.Data member : types.get(parent.name).children) {
          if (member.type == Type.FIELD
              && members.stream().noneMatch(own -> own.name.equals(member.name))) {
            members.add(member);
          }
        }
      }
    }
    type.children = members.toArray(Tree.Data[]::new);
  }

  private static Tree.Data adjust(Tree.Data element) {
    if (element.type == Type.CONSTANT) {
      element.rem = Delta.MAJOR; // A compiled program holds the old value.
    }
    // Every type has the methods of Object, so they would only make the text longer.
    String methods =
        "(clone|finalize|getClass|hashCode|notify|notifyAll|toString)\\(\\)|wait\\(.*"
            + "|equals\\(java.lang.Object\\)";
    element.children =
        Stream.of(element.children)
            .filter(child -> child.type != Type.METHOD || !child.name.matches(methods))
            .map(ExportedApi::adjust)
            .toArray(Tree.Data[]::new);
    return element;
  }

  static ExportedApi parse(String text) throws Exception {
    SortedMap<String, Tree> packages = new TreeMap<>();
    for (Tree.Data each : read(new ArrayDeque<>(text.lines().toList()), "")) {
      packages.put(each.name, BND.deserialize(each));
    }
    return new ExportedApi(packages);
  }

  private static Tree.Data[] read(Deque<String> lines, String indent) {
    List<Tree.Data> elements = new ArrayList<>();
    while (!lines.isEmpty() && lines.peek().startsWith(indent)) {
      String[] line = lines.remove().substring(indent.length()).split(REMOVAL, 2);
      String[] kindAndName = line[0].split(" ", 2);
      Tree.Data element = new Tree.Data();
      element.type = Type.valueOf(kindAndName[0]);
      element.name = kindAndName[1];
      element.rem = line.length == 2 ? Delta.valueOf(line[1]) : Delta.MAJOR;
      element.add = Delta.MAJOR; // bnd asks only the newer side what an addition means.
      element.children = read(lines, indent + " ");
      elements.add(element);
    }
    return elements.toArray(Tree.Data[]::new);
  }

  String text() {
    StringBuilder text = new StringBuilder();
    packages.values().forEach(each -> write(each, "", text));
    return text.toString();
  }

  private static void write(Tree element, String indent, StringBuilder text) {
    text.append(indent).append(element.getType()).append(' ').append(element.getName());
    text.append(element.ifRemoved() == Delta.MAJOR ? "" : REMOVAL + element.ifRemoved());
    text.append('\n');
    Stream.of(element.getChildren()).forEach(child -> write(child, indent + " ", text));
  }

  /** Returns each package that has changed by more than its version and the changelog say. */
  List<String> faultsSince(ExportedApi release, String changelog) {
    List<String> faults = new ArrayList<>();
    release.packages.forEach(
        (name, old) -> {
          Tree now = packages.get(name);
          if (now == null) {
            faults.add(name + " is no longer exported");
            return;
          }
          Diff diff = now.diff(old);
          Delta delta = diff.getDelta(each -> each.getType() == Type.VERSION);
          Version was = version(old);
          if (delta == Delta.MAJOR) {
            if (version(now).getMajor() <= was.getMajor()
                || !changelog.contains("`" + name + "`")) {
              faults.add(name + " is broken: " + breaks(diff).toList());
            }
          } else if (version(now).getMajor() != was.getMajor()) {
            faults.add(
                name + " has a new major version, which no bundle of the release can import");
          } else if (delta == Delta.MINOR && version(now).getMinor() <= was.getMinor()) {
            faults.add(name + " has additions, and needs a @Version above " + was);
          }
        });
    return faults;
  }

  private static Stream<String> breaks(Diff diff) {
    String name = diff.getType() + " " + diff.getName();
    return switch (diff.getDelta()) {
      case MAJOR ->
          diff.getChildren().stream().flatMap(ExportedApi::breaks).map(each -> name + ", " + each);
      case REMOVED ->
          diff.getOlder().ifRemoved() == Delta.MAJOR ? Stream.of(name + " removed") : Stream.of();
      case ADDED ->
          diff.getNewer().ifAdded() == Delta.MAJOR ? Stream.of(name + " added") : Stream.of();
      default -> Stream.of();
    };
  }

  private static Version version(Tree exported) {
    return Stream.of(exported.getChildren())
        .filter(child -> child.getType() == Type.VERSION)
        .map(child -> new Version(child.getName()))
        .findAny()
        .orElseThrow();
  }
}
