package io.mca4j.selector.bundles;

import java.util.function.Function;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;
import org.osgi.service.component.runtime.dto.ComponentDescriptionDTO;
import org.osgi.service.component.runtime.dto.ReferenceDTO;
import org.osgi.service.component.runtime.dto.UnsatisfiedReferenceDTO;

/** Asks Declarative Services why a started bundle gave no component. */
final class Activation {
  private static final String CAUSED_BY = "Caused by: ";

  private Activation() {}

  /** Returns whether a user has disabled the bundle's component. */
  static boolean isDisabled(BundleContext context, Bundle bundle) {
    return ask(
        context,
        false,
        runtime ->
            runtime.getComponentDescriptionDTOs(bundle).stream()
                .anyMatch(each -> each.defaultEnabled && !runtime.isComponentEnabled(each)));
  }

  static String whyMissing(BundleContext context, Bundle bundle) {
    return ask(
        context,
        "Declarative Services (SCR) is not running",
        runtime -> whyMissing(runtime, bundle));
  }

  private static <T> T ask(
      BundleContext context, T without, Function<ServiceComponentRuntime, T> question) {
    ServiceReference<ServiceComponentRuntime> reference =
        context.getServiceReference(ServiceComponentRuntime.class);
    ServiceComponentRuntime runtime = reference == null ? null : context.getService(reference);
    if (runtime == null) {
      return without;
    }
    try {
      return question.apply(runtime);
    } finally {
      context.ungetService(reference);
    }
  }

  private static String whyMissing(ServiceComponentRuntime runtime, Bundle bundle) {
    for (ComponentDescriptionDTO description : runtime.getComponentDescriptionDTOs(bundle)) {
      try {
        var _ = bundle.loadClass(description.implementationClass).getDeclaredMethods();
      } catch (ClassNotFoundException e) {
        return "its jar lacks the class " + description.implementationClass;
      } catch (LinkageError e) {
        return "its class cannot be loaded: " + TimedCall.describe(e);
      }
      for (ComponentConfigurationDTO configuration :
          runtime.getComponentConfigurationDTOs(description)) {
        if (configuration.failure != null) {
          return "its activation threw "
              + Requirements.withMissingImport(rootCause(configuration.failure));
        }
        for (UnsatisfiedReferenceDTO unsatisfied : configuration.unsatisfiedReferences) {
          for (ReferenceDTO declared : description.references) {
            if (declared.name.equals(unsatisfied.name)) {
              return "it needs the service "
                  + declared.interfaceName
                  + ", which no bundle provides";
            }
          }
        }
      }
    }
    return "its bundle gave no McaComponent service. It needs an enabled @Component(service = McaComponent.class) whose class can be loaded";
  }

  /** The runtime keeps only the text of the stack trace. */
  private static String rootCause(String trace) {
    int last = trace.lastIndexOf(CAUSED_BY);
    return trace.substring(last < 0 ? 0 : last + CAUSED_BY.length()).lines().findFirst().orElse("");
  }
}
