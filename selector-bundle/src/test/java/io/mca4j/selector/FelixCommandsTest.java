package io.mca4j.selector;

import static io.mca4j.selector.ToyContainer.eventually;
import static io.mca4j.selector.ToyJar.base;
import static io.mca4j.selector.ToyJar.component;
import static io.mca4j.selector.ToyJar.library;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.selector.bundles.BundleIndex;
import java.io.ByteArrayInputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.FrameworkEvent;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.framework.hooks.bundle.EventHook;
import org.osgi.framework.hooks.resolver.ResolverHookFactory;
import org.osgi.framework.wiring.FrameworkWiring;

/** Felix's own install, start, stop, update, uninstall and refresh. */
class FelixCommandsTest extends ContainerFixture {
  @Test
  void aStopDrainsBeforeDeactivationAndSticks() throws Exception {
    start("", base("toy"), component("a", 10), component("b", 30));
    Bundle b = felix.bundle("b");
    Runnable release = felix.gate().hold();
    felix.stage.journal.clear();

    try (ExecutorService user = Executors.newSingleThreadExecutor()) {
      Future<?> stop =
          user.submit(
              () -> {
                b.stop();
                return null;
              });
      felix.awaitServing("a");
      assertThat(stop).isNotDone();
      release.run();
      stop.get();
    }

    assertThat(felix.journal())
        .containsExactly(
            "activate a",
            "open a",
            "init a",
            "force [a]",
            "drained b",
            "finish b",
            "close b",
            "deactivate b");
    felix.awaitOnlyLoaded("a");
    assertThatThrownBy(() -> felix.selector().swap("toy", "b"))
        .hasMessageContaining("its bundle is stopped");
    b.start();
    felix.awaitServing("b");
  }

  @Test
  void stoppingAnUnloadedComponentTakesItOutOfTheRunning() throws Exception {
    start("", base("toy").with("fallback"), component("a", 10), component("b", 30));
    felix.awaitOnlyLoaded("b");

    felix.bundle("a").stop();
    assertThat(felix.states()).containsExactly("b ACTIVE", "none STANDBY");
    felix.bundle("b").uninstall();
    assertThat(felix.gate().call()).isEqualTo("none");
  }

  @Test
  void anUnloadDoesNotOvertakeTheEventOfAUsersStart() throws Exception {
    start("", base("toy"), component("a", 30), component("b", 10));
    felix.awaitOnlyLoaded("a");
    Bundle b = felix.bundle("b");
    List<String> heard = new CopyOnWriteArrayList<>();
    CompletableFuture<Boolean> stopping = new CompletableFuture<>();
    SynchronousBundleListener slow =
        event -> {
          if (event.getType() == BundleEvent.STARTED) {
            eventually(() -> assertThat(b.getState()).isNotEqualTo(Bundle.ACTIVE));
            // A stop that is not held back gets to the listeners well within this time.
            stopping.completeOnTimeout(false, 200, TimeUnit.MILLISECONDS).join();
            heard.add("started");
          } else if (event.getType() == BundleEvent.STOPPING) {
            heard.add("stopping");
            stopping.complete(true);
          }
        };
    felix.context().addBundleListener(slow);

    b.start();

    eventually(() -> assertThat(heard).hasSize(2));
    felix.context().removeBundleListener(slow);
    assertThat(heard).containsExactly("started", "stopping");
    felix.selector().swap("toy", "b");
    assertThat(felix.gate().call()).isEqualTo("b");
  }

  @Test
  void aLoadThatQueuesBehindAUsersStartWaitsForItsEvent() throws Exception {
    start("", base("toy"), component("a", 10));
    Bundle b =
        felix.context().installBundle("b", new ByteArrayInputStream(component("b", 30).bytes()));
    Thread user = Thread.currentThread();
    // Felix marks the bundle as started, and then resolves it with its lock held.
    ResolverHookFactory untilTheSelectorStartsItToo =
        _ -> {
          if (Thread.currentThread().equals(user)) {
            eventually(
                () ->
                    assertThat(Thread.getAllStackTraces().values().stream().flatMap(Stream::of))
                        .anyMatch(frame -> frame.getMethodName().equals("startHere")));
          }
          return null;
        };
    EventHook slow =
        (event, _) -> {
          if (event.getType() == BundleEvent.STARTED && Thread.currentThread().equals(user)) {
            // Longer than the selector waits for SCR after a start of its own.
            new CompletableFuture<>().completeOnTimeout(null, 400, TimeUnit.MILLISECONDS).join();
          }
        };
    felix.context().registerService(ResolverHookFactory.class, untilTheSelectorStartsItToo, null);
    felix.context().registerService(EventHook.class, slow, null);

    b.start();

    felix.awaitServing("b");
    assertThat(errors()).doesNotContain("cannot be loaded");
  }

  @Test
  void aBundleThatIsRefreshedWhileItIsReadIsStillAComponent() throws Exception {
    start("", base("toy"), component("a", 10));
    Bundle a = felix.bundle("a");
    AtomicInteger reads = new AtomicInteger();
    InvocationHandler closedTwice =
        (_, method, arguments) ->
            switch (method.getName().equals("getEntry") ? reads.incrementAndGet() : 0) {
              case 1 -> throw new NullPointerException("the revision has no content");
              case 2 -> folder.resolve("gone.xml").toUri().toURL();
              default -> method.invoke(a, arguments);
            };
    Bundle refreshing =
        (Bundle)
            Proxy.newProxyInstance(
                Bundle.class.getClassLoader(), new Class<?>[] {Bundle.class}, closedTwice);

    assertThat(new BundleIndex(felix.context()).entry(refreshing).component().name())
        .isEqualTo("a");
  }

  @Test
  void aModuleThatWillNotDrainIsLeftToItsFramework() throws Exception {
    start("mca_drain_timeout = 20ms\ntoy = b", base("toy"), component("b", 30));
    Runnable release = felix.gate().hold();
    felix.stage.refusal.set("no replacement");

    felix.bundle("b").stop();

    assertThat(felix.journal())
        .containsSubsequence("force []", "abandon b", "deactivate b")
        .doesNotContain("finish b");
    assertThat(errors())
        .contains("asks for b, but its bundle is stopped", "stops before it has drained: 1 in use");
    release.run();
  }

  @Test
  void anUpdateOrARefreshBridgesWithTheNextAndComesBack() throws Exception {
    start("", base("toy"), component("a", 10), component("b", 30));
    Bundle b = felix.bundle("b");

    b.update(new ByteArrayInputStream(component("b", 30).version("2.0.0", "b2").bytes()));
    felix.awaitServing("b2");
    felix.awaitOnlyLoaded("b2");
    assertThat(felix.journal())
        .containsSubsequence("force [a]", "finish b", "deactivate b", "serve [b2]", "finish a");

    felix.stage.journal.clear();
    felix.context().getBundle(0).adapt(FrameworkWiring.class).refreshBundles(List.of(b));
    eventually(
        () ->
            assertThat(felix.journal())
                .containsSubsequence("force [a]", "finish b2", "deactivate b2", "serve [b2]"));
  }

  /**
   * Felix stops them in no fixed order, and in one order of three a bundle takes over after its
   * turn.
   */
  @RepeatedTest(20)
  void aComponentThatTakesOverDuringARefreshOfItsBaseIsRefreshedToo() throws Exception {
    start("", base("toy"), component("a", 10), component("c", 30));
    List<Throwable> failures = new CopyOnWriteArrayList<>();
    felix
        .context()
        .addFrameworkListener(
            event -> {
              if (event.getType() == FrameworkEvent.ERROR) {
                failures.add(event.getThrowable());
              }
            });
    Bundle system = felix.context().getBundle(0);
    List<Bundle> all =
        List.of(felix.bundle("a"), felix.bundle("c"), felix.bundles("toy.base").getFirst());

    var done = new CountDownLatch(1);
    system.adapt(FrameworkWiring.class).refreshBundles(all, _ -> done.countDown());
    done.await();
    felix.awaitServing("c");
    felix.awaitOnlyLoaded("c");
    assertThat(failures).isEmpty();
  }

  @Test
  void theHighestInstalledVersionServesOnceItsImportArrives() throws Exception {
    start("", base("toy"), component("a", 10));
    felix.add(component("a", 10).version("0.5.0", "old"));
    assertThatThrownBy(
            () -> felix.add(component("a", 10).version("2.0.0", "a2").importing("p.lib")))
        .hasMessageContaining("p.lib");
    eventually(() -> assertThat(errors()).contains("a 2.0.0 cannot be loaded"));
    assertThat(felix.gate().call()).isEqualTo("a");

    felix.add(library("lib").header("Export-Package", "p.lib"));
    felix.awaitServing("a2");
    assertThat(felix.journal()).doesNotContain("activate old");
  }

  @Test
  void aBaseThatStopsClosesItsFrameworkAndOpensItAgain() throws Exception {
    start("", base("toy"), component("a", 10));
    Bundle base = felix.bundles("toy.base").getFirst();

    base.stop();
    assertThat(felix.journal()).endsWith("close toy", "finish a", "close a", "deactivate a");
    assertThat(felix.selector().frameworks()).isEmpty();
    base.start();
    felix.awaitServing("a");
  }

  @Test
  void theBestRemainingServesWhenThirtyArriveFromSixThreads() throws Exception {
    start("", base("toy"));
    List<Callable<Bundle>> arrivals =
        IntStream.range(0, 30)
            .<Callable<Bundle>>mapToObj(i -> () -> felix.add(component("c" + i, i)))
            .collect(Collectors.toList());
    Collections.shuffle(arrivals, new Random(30));
    try (ExecutorService users = Executors.newFixedThreadPool(6)) {
      for (Future<Bundle> arrival : users.invokeAll(arrivals)) {
        arrival.get();
      }
    }

    felix.awaitServing("c29");
    eventually(() -> assertThat(felix.rows()).hasSize(30));
    for (int best = 29; best > 0; best--) {
      felix.bundle("c" + best).uninstall();
      assertThat(felix.gate().call()).isEqualTo("c" + (best - 1));
    }
    felix.awaitOnlyLoaded("c0");
  }

  @Test
  void stopsStartsAndSwapsFromSeveralThreadsNeitherDeadlockNorFailACall() throws Exception {
    start(
        "",
        base("toy").with("fallback"),
        component("a", 10),
        component("b", 20),
        component("c", 30));
    AtomicBoolean done = new AtomicBoolean();
    List<Callable<Object>> users = new ArrayList<>();
    for (Bundle bundle : List.of(felix.bundle("b"), felix.bundle("c"))) {
      users.add(
          () -> {
            for (int i = 0; i < 40; i++) {
              bundle.stop();
              bundle.start();
              felix.selector().set("toy_a_priority", i % 2 == 0 ? "25" : "10");
            }
            return null;
          });
    }
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      Future<?> caller =
          threads.submit(
              () -> {
                while (!done.get()) {
                  felix.gate().call();
                  LockSupport.parkNanos(100_000);
                }
              });
      try {
        for (Future<Object> user : threads.invokeAll(users)) {
          user.get();
        }
      } finally {
        done.set(true);
      }
      caller.get();
    }

    felix.awaitServing("c");
    felix.awaitOnlyLoaded("c");
    assertThat(errors()).doesNotContain("undrained", "did not return", "before it has drained");
  }
}
