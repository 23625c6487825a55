package io.mca4j.selector;

import static io.mca4j.selector.ToyContainer.eventually;
import static io.mca4j.selector.ToyJar.base;
import static io.mca4j.selector.ToyJar.component;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.osgi.framework.Bundle;
import org.osgi.framework.startlevel.BundleStartLevel;
import org.osgi.framework.startlevel.FrameworkStartLevel;
import org.osgi.service.component.runtime.ServiceComponentRuntime;

/** What the owner of a container does to it, apart from starting and stopping bundles. */
class ContainerLifeTest extends ContainerFixture {
  @Test
  void theFirstSelectionWaitsForAComponentAtALaterStartLevel() throws Exception {
    felix = new ToyContainer(folder, "");
    felix.add(component("late", 50)).adapt(BundleStartLevel.class).setStartLevel(90);
    eventually(
        () ->
            assertThat(
                    felix
                        .bundles("toy.late")
                        .getFirst()
                        .adapt(BundleStartLevel.class)
                        .getStartLevel())
                .isEqualTo(90));
    felix.launch(base("toy"), component("early", 10));

    assertThatThrownBy(() -> felix.selector().awaitReady(ToyContainer.PATIENCE))
        .hasMessageContaining("waits for the container to reach start level 90");
    felix.context().getBundle(0).adapt(FrameworkStartLevel.class).setStartLevel(100);

    felix.awaitServing("late");
    assertThat(felix.journal()).doesNotContain("serve [early]");
  }

  /** Declarative Services' API is a bundle's here, so this goes by reflection. */
  private void scr(String method, Bundle bundle) throws Exception {
    var reference =
        felix.context().getAllServiceReferences(ServiceComponentRuntime.class.getName(), null)[0];
    Object runtime = felix.context().getService(reference);
    Class<?> api = reference.getBundle().loadClass(ServiceComponentRuntime.class.getName());
    for (Object each :
        (Iterable<?>)
            api.getMethod("getComponentDescriptionDTOs", Bundle[].class)
                .invoke(runtime, (Object) new Bundle[] {bundle})) {
      api.getMethod(method, each.getClass()).invoke(runtime, each);
    }
  }

  @Test
  void aDisabledComponentStaysOutUntilItIsEnabled() throws Exception {
    start("", base("toy"), component("a", 10), component("b", 5));
    Bundle a = felix.bundle("a");

    scr("disableComponent", a);
    eventually(() -> assertThat(felix.row("a").reason()).contains("it is disabled"));
    felix.add(component("c", 1));
    felix.selector().set("toy_c_priority", "2");
    assertThat(felix.gate().call()).isEqualTo("b");

    scr("enableComponent", a);
    felix.awaitServing("a");
  }
}
