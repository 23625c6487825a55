/** The wireup framework: how a rank learns from its launcher who it is and where its peers are. */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("1.1.0")
package io.mca4j.wireup;
