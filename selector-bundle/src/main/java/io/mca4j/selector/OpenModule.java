package io.mca4j.selector;

import io.mca4j.framework.McaModule;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.choice.Candidate;
import org.jspecify.annotations.Nullable;

/** An initialised module. Compared by identity. */
final class OpenModule<M extends McaModule> {
  final M module;

  /** Null for a framework's built-in fallback. */
  final @Nullable ComponentBundle source;

  final Candidate candidate;
  final Host.Context context;

  OpenModule(
      M module, @Nullable ComponentBundle source, Candidate candidate, Host.Context context) {
    this.module = module;
    this.source = source;
    this.candidate = candidate;
    this.context = context;
  }

  /** Returns whether its bundle is going or gone, so that it cannot be kept. */
  boolean isLeaving(Pass pass) {
    return source != null
        && (pass.isLeaving(source.bundle())
            || !source.isCurrent()
            || source.bundle().getState() != org.osgi.framework.Bundle.ACTIVE);
  }
}
