package io.mca4j.launcher.info;

import io.mca4j.framework.admin.FrameworkState;
import io.mca4j.framework.admin.ParameterState;
import java.util.List;

/** A container's frameworks and parameters, and the warnings about them. */
public record Inventory(
    List<FrameworkState> frameworks, List<ParameterState> parameters, List<String> warnings) {}
