package io.mca4j.launcher.rank;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.launcher.container.Container;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;
import org.osgi.service.component.runtime.dto.ComponentDescriptionDTO;

/**
 * Runs a program that is a bundle: its activator and its components do the work while it starts.
 */
final class BundleApp {
  private BundleApp() {}

  static void run(Container container, Path jar) throws Throwable {
    Bundle bundle;
    try {
      bundle = container.context().installBundle(Container.location(jar));
      // Transient, so that a restarted rank joins the job before the program runs again.
      bundle.start(Bundle.START_TRANSIENT);
    } catch (BundleException e) {
      if (e.getType() == BundleException.ACTIVATOR_ERROR && e.getCause() != null) {
        throw e.getCause();
      }
      throw new ParameterException("The bundle " + jar + " cannot start: " + e.getMessage());
    }
    checkComponents(container.service(ServiceComponentRuntime.class), bundle);
  }

  /** SCR keeps a component's failure to itself, and the job would seem to have succeeded. */
  private static void checkComponents(ServiceComponentRuntime scr, Bundle bundle) {
    List<String> unsatisfied = new ArrayList<>();
    Collection<ComponentDescriptionDTO> descriptions = scr.getComponentDescriptionDTOs(bundle);
    for (ComponentDescriptionDTO description : descriptions) {
      for (ComponentConfigurationDTO component : scr.getComponentConfigurationDTOs(description)) {
        if (component.state == ComponentConfigurationDTO.FAILED_ACTIVATION) {
          throw new McaException(
              "The component " + description.name + " failed: " + component.failure.strip());
        }
        if (component.state == ComponentConfigurationDTO.UNSATISFIED_REFERENCE) {
          unsatisfied.add(
              description.name + " lacks its reference " + component.unsatisfiedReferences[0].name);
        }
      }
    }
    if (!unsatisfied.isEmpty() && unsatisfied.size() == descriptions.size()) {
      throw new McaException(
          "No component of %s can run: %s"
              .formatted(bundle.getSymbolicName(), String.join("; ", unsatisfied)));
    }
  }
}
