/**
 * What a framework, a component and a parameter are.
 *
 * <p>A base bundle registers a {@link io.mca4j.framework.Framework}. A component bundle registers
 * one {@link io.mca4j.framework.McaComponent}, marked with {@link
 * io.mca4j.framework.ComponentInfo}. The selector brings the two together, and makes all life-cycle
 * calls one at a time: query, open, init, finish, close.
 */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("1.1.0")
package io.mca4j.framework;
