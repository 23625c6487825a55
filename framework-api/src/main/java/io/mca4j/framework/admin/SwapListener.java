package io.mca4j.framework.admin;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * A service that hears of each change to a selection after the first. It is called on the
 * selector's thread, and must be quick and not call {@link Selector} to change anything.
 *
 * @since 1.1
 */
@ConsumerType
public interface SwapListener {
  /** Takes the change in the words of a {@link Change} step. */
  void onSwap(String change);
}
