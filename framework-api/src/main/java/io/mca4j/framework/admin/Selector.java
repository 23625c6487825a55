package io.mca4j.framework.admin;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The selector's service. Threads: any. Reads never wait for a change in progress; changes wait for
 * each other and return when they have taken effect.
 */
@ProviderType
public interface Selector {
  /**
   * The {@code osgi.condition.id} of the condition that is registered once the first selection is
   * made and every include list is satisfied. It stays registered through swaps. Where bundles
   * arrive one by one, two properties say how far things have got: {@code mca.selected} lists the
   * frameworks whose first selection is made, and {@code mca.equipped} those that have had a
   * module.
   */
  String READY_CONDITION = "mca4j.ready";

  /**
   * Waits for the first selection.
   *
   * @throws ParameterException if a parameter or an include list cannot be honoured
   * @throws McaException if the selection fails otherwise or takes longer than {@code timeout}
   */
  void awaitReady(Duration timeout);

  /**
   * Like {@link #awaitReady}, but waits also for the components that the ready condition activates.
   * So none of those may call it.
   *
   * @since 1.1
   */
  void awaitActivated(Duration timeout);

  /** Returns every framework, in the order of opening. */
  List<FrameworkState> frameworks();

  /** Returns every declared parameter, by key. */
  List<ParameterState> parameters();

  /** Returns the warnings about the parameters, such as unknown keys. */
  List<String> warnings();

  /**
   * Returns the last thousand warnings, changes of the selection and bundle events, oldest first.
   *
   * @since 1.1
   */
  List<LogEntry> log();

  /** Validates and applies a live value. If it throws {@link McaException}, nothing changed. */
  Change set(String key, String value);

  /** Sets a component's live priority above the rest. If it throws, nothing changed. */
  Change swap(String framework, String component);

  /** Installs a bundle beside any running version of it. If it throws, nothing changed. */
  Change deploy(Path jar);

  /**
   * Drains and uninstalls every version of a bundle that {@link #deploy} brought. If it throws,
   * nothing changed.
   *
   * @param name its symbolic name, its jar's name, its component's, or FRAMEWORK/COMPONENT
   * @since 1.1
   */
  Change undeploy(String name);
}
