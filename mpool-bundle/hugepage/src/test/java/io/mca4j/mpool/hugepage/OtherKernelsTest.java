package io.mca4j.mpool.hugepage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.mpool.Block;
import io.mca4j.mpool.PageKind;
import io.mca4j.mpool.testing.TestPools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The pool, reading a proc and a sys that describe another machine. */
class OtherKernelsTest {
  private static final long MIB = 1 << 20;
  private static final String PMD_SIZE = "sys/kernel/mm/transparent_hugepage/hpage_pmd_size";

  @TempDir Path root;
  private final TestPools frameworks = new TestPools(TestPools.defaults());
  private KernelPages kernel;

  @BeforeEach
  void describeALargeMachine() throws IOException {
    write("proc/meminfo", "MemAvailable:   1048576 kB");
    write("sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never");
    write(PMD_SIZE, 2 * MIB);
    kernel = new KernelPages(root);
    frameworks.serve("tested", new HugepagePool(frameworks.memory(), kernel, 32 * MIB));
  }

  @AfterEach
  void close() {
    frameworks.close();
  }

  private void write(String name, Object text) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text + "\n");
  }

  @Test
  void aLimitAboveThisCgroupRefusesWhatWouldCallTheOomKiller() throws IOException {
    write("proc/self/cgroup", "0::/job/task");
    write("sys/fs/cgroup/job/task/memory.max", "max");
    write("sys/fs/cgroup/job/task/memory.current", MIB);
    write("sys/fs/cgroup/job/memory.max", 100 * MIB);
    write("sys/fs/cgroup/job/memory.current", 96 * MIB);
    write("sys/fs/cgroup/job/memory.stat", "active_file 1\ninactive_file " + 6 * MIB);
    assertThatThrownBy(() -> frameworks.pools().allocate(64 * MIB, 1, "page_size=2M"))
        .hasMessageContaining("32 requested, 0 reserved and 5 transparent available");
    try (Block block = frameworks.pools().allocate(64 * MIB, 1, "mpool=tested")) {
      assertThat(block.placement().pageKind()).isEqualTo(PageKind.NORMAL);
    }
  }

  @Test
  void aContainerOfVersion1SeesItsLimitAtTheTopOfTheMount() throws IOException {
    write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/a:b\n0::/");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", 100 * MIB);
    write("sys/fs/cgroup/memory/memory.usage_in_bytes", 90 * MIB);
    write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file " + MIB);
    assertThat(kernel.availableBytes()).isEqualTo(11 * MIB);

    write("sys/fs/cgroup/memory/memory.usage_in_bytes", 0);
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", Long.MAX_VALUE - 4095);
    assertThat(kernel.availableBytes()).as("with no limit").isEqualTo(1024 * MIB);
  }

  @Test
  void aSmallBlockTakesOneSlabWherePagesAre64KiB() throws IOException {
    write(PMD_SIZE, 512 * MIB);
    try (var _ = frameworks.pools().allocate(100, 1, "mpool=tested")) {
      assertThat(frameworks.pools().usage().reservedBytes()).isEqualTo(32 * MIB);
    }
    assertThat(kernel.usualBytes(512 * MIB)).isEqualTo(512 * MIB);
  }
}
