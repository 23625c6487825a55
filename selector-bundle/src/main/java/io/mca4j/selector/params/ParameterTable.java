package io.mca4j.selector.params;

import io.mca4j.framework.Param;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Every declared parameter: the job's own, those of each framework and component, and the bundles'.
 */
final class ParameterTable {
  static final String THREAD_MULTIPLE = "mca_thread_multiple";
  static final String JOB_LABEL = "mca_job_label";
  static final String SESSION_DIR = "mca_session_dir";
  static final String MAX_RESTARTS = "mca_max_restarts";
  static final String PARAM_FILES = "mca_base_param_files";
  static final String STRICT = "mca_base_strict";

  private static final Owner JOB = new Owner("mca", "base");

  private final Map<String, Declaration> byKey = new TreeMap<>();
  private final Map<String, Declaration> bySynonym = new HashMap<>();
  private final List<String> warnings = new ArrayList<>();

  ParameterTable(List<Declarations> all, String defaultSessionDir) {
    var frameworks = new TreeSet<String>();
    var fixed = new HashSet<String>();
    for (Declarations bundle : all) {
      frameworks.add(bundle.owner().framework());
      if (!bundle.swappable()) {
        fixed.add(bundle.owner().framework());
      }
    }
    frameworks.remove(JOB.framework());
    for (Declarations bundle : all) {
      for (Map<String, Object> attributes : bundle.parameters()) {
        declare(bundle.owner(), attributes, frameworks);
      }
    }
    // The built-in parameters come last, so that no bundle can change what they mean.
    for (Declarations bundle : all) {
      if (!bundle.owner().component().equals("base")) {
        declarePriority(bundle, !fixed.contains(bundle.owner().framework()));
      }
    }
    for (String framework : frameworks) {
      declareFramework(framework, !fixed.contains(framework));
    }
    declareJob(defaultSessionDir);
    for (Declaration declaration : byKey.values()) {
      for (String synonym : declaration.synonyms()) {
        bySynonym.put(synonym, declaration);
      }
    }
  }

  /** Returns the parameter with this key or deprecated name. */
  @Nullable Declaration find(String key) {
    return byKey.getOrDefault(key, bySynonym.get(key));
  }

  Collection<Declaration> all() {
    return byKey.values();
  }

  String nearest(String key) {
    return UserText.nearest(key, byKey.keySet());
  }

  /** Returns the rest of a sentence that starts with a key that is not declared. */
  String whyUnknown(String key) {
    return " is not a parameter of any installed bundle. The nearest name is " + nearest(key) + ".";
  }

  List<String> warnings() {
    return warnings;
  }

  private void declare(Owner bundle, Map<String, Object> attributes, Set<String> frameworks) {
    String key = String.valueOf(attributes.get("key"));
    String prefix = key.substring(0, Math.max(0, key.indexOf('_')));
    // One base bundle may hold several frameworks.
    Owner owner =
        bundle.component().equals("base") && frameworks.contains(prefix)
            ? new Owner(prefix, "base")
            : bundle;
    try {
      put(Declaration.of(owner, attributes));
    } catch (BadValue e) {
      warnings.add(
          "%s/%s declares the parameter %s, which is left out because %s"
              .formatted(owner.framework(), owner.component(), UserText.shown(key), e.problem()));
    }
  }

  private void declarePriority(Declarations component, boolean live) {
    Owner owner = component.owner();
    put(
        Declaration.builtIn(
            owner.framework() + "_" + owner.component() + "_priority",
            owner,
            Param.Type.INT,
            Role.PRIORITY,
            Integer.toString(component.ranking()),
            3,
            live,
            "The priority of "
                + owner.component()
                + ". The highest wins; below 0, it runs only if the "
                + owner.framework()
                + " list names it."));
  }

  private void declareFramework(String name, boolean live) {
    var owner = new Owner(name, "base");
    String help = "The " + name + " components to use (a,b) or, after ^, to leave out (^a,b).";
    put(list(name, owner, Role.SELECTION, 2, live, help + " Empty allows all."));
    String older = "An older spelling of " + name;
    put(list(name + "_base_include", owner, Role.INCLUDE, 9, live, older + "=a,b."));
    put(list(name + "_base_exclude", owner, Role.EXCLUDE, 9, live, older + "=^a,b."));
    put(
        Declaration.builtIn(
            name + "_base_verbose",
            owner,
            Param.Type.VERBOSITY,
            Role.VERBOSITY,
            "error",
            8,
            true,
            "How much "
                + name
                + " writes to standard error. From 10 (component) it traces each step of"
                + " selection."));
  }

  private void declareJob(String defaultSessionDir) {
    put(
        job(
            THREAD_MULTIPLE,
            Param.Type.BOOL,
            "false",
            1,
            "Lets several threads of a rank send and receive at once, and excludes components that"
                + " are not thread-safe."));
    put(
        job(
                "mca_deadlock",
                Param.Type.ENUM,
                "abort",
                2,
                "What happens to a job whose ranks all wait for each other. Where another thread might"
                    + " still send, abort only warns.")
            .oneOf("abort", "warn", "off"));
    put(job(JOB_LABEL, Param.Type.TEXT, "", 1, "Free text that mca ps shows beside the job."));
    put(
        job(
            SESSION_DIR,
            Param.Type.TEXT,
            defaultSessionDir,
            2,
            "The folder for running jobs' files and sockets. Keep it short: socket paths are"
                + " limited."));
    put(
        job(
                MAX_RESTARTS,
                Param.Type.INT,
                "10",
                2,
                "How often each rank of a logged job may be restarted after a kill.")
            .atLeast("0"));
    put(
        job(
            PARAM_FILES,
            Param.Type.LIST,
            "",
            2,
            "Parameter files to read instead of the user's and the installation's. The leftmost"
                + " wins; none reads no file."));
    put(
        job(
            STRICT,
            Param.Type.BOOL,
            "false",
            2,
            "Makes an unknown parameter an error instead of a warning."));
  }

  private static Declaration list(
      String key, Owner owner, Role role, int level, boolean live, String help) {
    return Declaration.builtIn(key, owner, Param.Type.LIST, role, "", level, live, help);
  }

  private static Declaration job(
      String key, Param.Type type, String byDefault, int level, String help) {
    return Declaration.builtIn(key, JOB, type, Role.BASE, byDefault, level, false, help);
  }

  private void put(Declaration declaration) {
    byKey.put(declaration.key(), declaration);
  }
}
