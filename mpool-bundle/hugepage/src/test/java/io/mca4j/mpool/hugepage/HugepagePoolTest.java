package io.mca4j.mpool.hugepage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.mca4j.framework.McaException;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.memory.Memory;
import io.mca4j.memory.testing.Kernel;
import io.mca4j.mpool.Block;
import io.mca4j.mpool.PageKind;
import io.mca4j.mpool.Placement;
import io.mca4j.mpool.spi.Pool;
import io.mca4j.mpool.testing.PoolContract;
import io.mca4j.posix.Syscall;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HugepagePoolTest extends PoolContract {
  private static final int PR_SET_THP_DISABLE = 41;
  private static final long HUGE = 2 * MIB;

  @Override
  protected Pool create(Memory memory) {
    return new HugepageComponent(memory)
        .open(new TestContext().with(HugepageComponent.SIZE, 8 * MIB));
  }

  @AfterEach
  void allowTransparentPages() {
    Syscall.PRCTL.call(PR_SET_THP_DISABLE, 0, 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mpool=tested", "page_size=2M"})
  void transparentPagesServeWhereNoneAreReserved(String hints) {
    assumeTrue(
        KernelPages.SYSTEM.freeReserved(HUGE) == 0 && KernelPages.SYSTEM.isTransparent(HUGE),
        "it needs transparent huge pages only");
    try (Block block = pools.allocate(4 * HUGE, 1, hints)) {
      assertThat(block.placement())
          .isEqualTo(new Placement("tested", PageKind.TRANSPARENT_HUGE, HUGE));
      assertThat(Kernel.areaBytes(block.segment().address(), "AnonHugePages")).isEqualTo(4 * HUGE);
      // The way that kernels before 6.1 are asked.
      assertThat(KernelPages.transparentBytesIn(block.segment())).isEqualTo(4 * HUGE);
    }
  }

  @Test
  void reservedPagesComeFirst() {
    assumeTrue(
        KernelPages.SYSTEM.freeReserved(HUGE) > 0, "no huge pages are reserved (vm.nr_hugepages)");
    try (Block block = pools.allocate(100, 1, "page_size=2M")) {
      assertThat(block.placement())
          .isEqualTo(new Placement("tested", PageKind.RESERVED_HUGE, HUGE));
      assertThat(Kernel.areaBytes(block.segment().address(), "KernelPageSize")).isEqualTo(HUGE);
    }
  }

  @Test
  void withNoHugePagesAPreferenceReportsNormalOnes() {
    takeHugePagesAway();
    try (Block block = pools.allocate(2 * HUGE, 1, "mpool=tested")) {
      block.segment().fill((byte) 1);
      assertThat(block.placement())
          .isEqualTo(new Placement("tested", PageKind.NORMAL, Kernel.PAGE));
      assertThat(Kernel.areaBytes(block.segment().address(), "AnonHugePages")).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5})
  void withNoHugePagesADemandFailsWithTheCounts(int pages) {
    takeHugePagesAway();
    assertThatThrownBy(() -> pools.allocate((pages - 1) * HUGE + 1, 1, "mpool=tested,page_size=2M"))
        .isInstanceOf(McaException.class)
        .hasMessageContaining(
            "Huge pages of 2M: " + pages + " requested, 0 reserved and 0 transparent available");
    assertThat(frameworks.memoryFramework().counters()).containsEntry("mappings", 0L);
  }

  @Test
  void demandForASizeThatTheKernelLacksListsTheSizes() {
    assumeTrue(KernelPages.SYSTEM.sizes().contains(HUGE), "the kernel has no huge pages of 2M");
    assertThatThrownBy(() -> pools.allocate(8, 1, "page_size=8M"))
        .hasMessageContaining("no huge pages of 8M")
        .hasMessageContaining("2M");
  }

  private static void takeHugePagesAway() {
    assumeTrue(
        KernelPages.SYSTEM.freeReserved(HUGE) == 0 && KernelPages.SYSTEM.sizes().contains(HUGE),
        "huge pages are reserved, or unknown");
    assertThat(Syscall.PRCTL.call(PR_SET_THP_DISABLE, 1, 0)).isZero();
  }
}
