package io.mca4j.monitor.jvm;

import io.mca4j.framework.admin.ComponentState;
import io.mca4j.framework.admin.FrameworkState;
import io.mca4j.framework.admin.Selector;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import javax.management.ReflectionException;

/**
 * Shows each framework's counters in JMX. Starting JMX would take a good part of a job's start, so
 * this waits until someone else has.
 */
public record CounterBeans(Selector selector) implements Runnable {
  private static final Duration LOOK = Duration.ofSeconds(2);

  /** Keeps a bean for each framework until the thread is interrupted. */
  @Override
  public void run() {
    Map<ObjectName, MBeanServer> registered = new HashMap<>();
    try {
      try {
        while (true) {
          Thread.sleep(LOOK);
          for (MBeanServer server : MBeanServerFactory.findMBeanServer(null)) {
            register(server, registered);
          }
        }
      } catch (InterruptedException stopped) {
        for (Map.Entry<ObjectName, MBeanServer> bean : registered.entrySet()) {
          bean.getValue().unregisterMBean(bean.getKey());
        }
      }
    } catch (JMException e) {
      System.err.println("mca: warning: the counters are not in JMX: " + e);
    }
  }

  private void register(MBeanServer server, Map<ObjectName, MBeanServer> registered)
      throws JMException {
    for (FrameworkState framework : selector.frameworks()) {
      ObjectName name =
          new ObjectName("io.mca4j:type=Counters,framework=" + framework.info().name());
      if (!server.isRegistered(name)) {
        server.registerMBean(new Bean(selector, framework.info().name()), name);
        registered.put(name, server);
      }
    }
  }

  /** A component's counters have its name in front, as in {@code sm_links}. */
  private record Bean(Selector selector, String framework) implements DynamicMBean {
    private Map<String, Long> counters() {
      Map<String, Long> all = new LinkedHashMap<>();
      for (FrameworkState state : selector.frameworks()) {
        if (state.info().name().equals(framework)) {
          all.putAll(state.counters());
          for (ComponentState component : state.components()) {
            component
                .counters()
                .forEach(
                    (name, value) -> all.merge(component.name() + "_" + name, value, Long::sum));
          }
        }
      }
      return all;
    }

    @Override
    public Object getAttribute(String name) throws AttributeNotFoundException {
      Long value = counters().get(name);
      if (value == null) {
        throw new AttributeNotFoundException(name);
      }
      return value;
    }

    @Override
    public AttributeList getAttributes(String[] names) {
      Map<String, Long> all = counters();
      return new AttributeList(
          Stream.of(names)
              .filter(all::containsKey)
              .map(name -> new Attribute(name, all.get(name)))
              .toList());
    }

    @Override
    public MBeanInfo getMBeanInfo() {
      MBeanAttributeInfo[] attributes =
          counters().keySet().stream()
              .map(name -> new MBeanAttributeInfo(name, "long", name, true, false, false))
              .toArray(MBeanAttributeInfo[]::new);
      return new MBeanInfo(
          getClass().getName(), "The counters of " + framework, attributes, null, null, null);
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
      throw new AttributeNotFoundException("Counters are read-only");
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
      return new AttributeList();
    }

    @Override
    public Object invoke(String operation, Object[] arguments, String[] signature)
        throws ReflectionException {
      throw new ReflectionException(new NoSuchMethodException(operation));
    }
  }
}
