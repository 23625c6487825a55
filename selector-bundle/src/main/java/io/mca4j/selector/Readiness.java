package io.mca4j.selector;

import io.mca4j.framework.McaException;
import io.mca4j.framework.admin.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Dictionary;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.condition.Condition;

/** Tells the launcher and the application how the first selection went. Threads: any. */
final class Readiness {
  private final BundleContext context;
  private final Host host;
  private final boolean launched;
  private final CountDownLatch attempted = new CountDownLatch(1);
  private final List<String> early = new CopyOnWriteArrayList<>();
  // Registering the condition activates the application, which may run for long or send the
  // selector a command. So it has a thread of its own, which holds no lock of ours.
  private final ThreadPoolExecutor publisher =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Thread.ofPlatform().name("mca4j-ready").daemon().factory());
  private final AtomicReference<@Nullable ServiceRegistration<?>> condition =
      new AtomicReference<>();
  private volatile boolean ready;
  private volatile boolean closed;
  private volatile @Nullable McaException failure;
  private volatile CompletableFuture<?> published = new CompletableFuture<>();
  // These two are written by the holder of the life-cycle lock.
  private volatile List<List<String>> announced = List.of();
  private List<String> printed = List.of();

  /** {@code launched} means that a launcher shows the first selection's messages, once a job. */
  Readiness(BundleContext context, Host host, boolean launched) {
    this.context = context;
    this.host = host;
    this.launched = launched;
  }

  boolean isReady() {
    return ready;
  }

  /** Shows a whole line, or keeps it for the launcher. */
  void warn(String line) {
    if (launched && attempted.getCount() > 0) {
      early.add(line);
    } else {
      host.print(line);
    }
  }

  /** Shows a warning about a setting that came too late for the launcher to show it. */
  void warnOfSetting(String warning) {
    if (launched && ready) {
      host.warn(warning);
    }
  }

  List<String> warnings() {
    List<String> warnings = new ArrayList<>(host.store().warnings());
    warnings.addAll(early);
    return warnings;
  }

  /** Takes the outcome of a pass: {@code shortfall} is why some first selection is not made. */
  void update(List<Selection<?>> selections, @Nullable McaException shortfall) {
    if (!launched || ready) {
      List<String> lines = new ArrayList<>(launched ? List.of() : host.store().warnings());
      if (shortfall != null) {
        lines.add(String.valueOf(shortfall.getMessage()));
      }
      lines.stream().filter(line -> !printed.contains(line)).forEach(host::print);
      printed = lines;
    }
    failure = ready && selections.stream().allMatch(Selection::isSelected) ? null : shortfall;
    if (shortfall == null && !ready) {
      host.store().started();
      ready = true;
    }
    if (ready) {
      announce(selections);
    }
    attempted.countDown();
  }

  private void announce(List<Selection<?>> selections) {
    List<String> selected = new ArrayList<>();
    List<String> equipped = new ArrayList<>();
    for (Selection<?> selection : selections) {
      if (selection.isSelected()) {
        selected.add(selection.info().name());
      }
      if (selection.isEquipped()) {
        equipped.add(selection.info().name());
      }
    }
    if (!announced.equals(List.of(selected, equipped))) {
      announced = List.of(selected, equipped);
      published = CompletableFuture.runAsync(this::publish, publisher);
    }
  }

  /** Deactivates what needs these frameworks now, before their closing would fail its calls. */
  void retract(Set<String> closing) {
    if (!closing.isEmpty()) {
      announced =
          announced.stream()
              .map(names -> names.stream().filter(name -> !closing.contains(name)).toList())
              .toList();
      if (condition.get() != null) {
        publish();
      }
    }
  }

  private Dictionary<String, Object> properties(List<List<String>> names) {
    return FrameworkUtil.asDictionary(
        Map.of(
            Condition.CONDITION_ID,
            Selector.READY_CONDITION,
            "mca.selected",
            names.getFirst().toArray(new String[0]),
            "mca.equipped",
            names.getLast().toArray(new String[0])));
  }

  /** It repeats if a retraction overtakes it. */
  private void publish() {
    List<List<String>> names;
    do {
      names = announced;
      ServiceRegistration<?> registration = condition.get();
      if (registration != null) {
        registration.setProperties(properties(names));
      } else if (!closed) {
        condition.set(
            context.registerService(Condition.class, Condition.INSTANCE, properties(names)));
      }
    } while (!names.equals(announced));
  }

  /** Ends the wait of those who would otherwise wait for a selection that cannot come. */
  void fail(McaException cause) {
    if (!ready) {
      failure = cause;
      attempted.countDown();
    }
  }

  /** Waits until a first selection has been tried, whatever came of it. */
  void awaitAttempt(Duration timeout) {
    try {
      if (!attempted.await(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS)) {
        throw new McaException(
            host.from(
                "mca4j", "the first selection was not made within " + timeout.toMillis() + " ms."));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new McaException("Interrupted while waiting for the first selection.", e);
    }
  }

  /** See {@link Selector#awaitReady}. */
  void await(Duration timeout) {
    awaitAttempt(timeout);
    McaException cause = failure;
    if (cause != null) {
      throw cause;
    }
  }

  /** See {@link Selector#awaitActivated}. */
  void awaitActivated(Duration timeout) {
    await(timeout);
    try {
      published.copy().orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS).join();
    } catch (CompletionException e) {
      throw new McaException(
          host.from("mca4j", "the application was not activated: " + e.getCause()), e);
    }
  }

  /** Withdraws the condition, which deactivates the application while the frameworks still work. */
  void close() {
    closed = true;
    fail(new McaException("The container stopped before the first selection."));
    ServiceRegistration<?> registration = condition.getAndSet(null);
    if (registration != null) {
      registration.unregister();
    }
  }
}
