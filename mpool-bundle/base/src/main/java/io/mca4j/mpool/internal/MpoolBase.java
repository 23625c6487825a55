package io.mca4j.mpool.internal;

import io.mca4j.framework.Framework;
import io.mca4j.framework.Param;
import io.mca4j.memory.Memory;
import io.mca4j.mpool.Pools;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Registers the framework and its stable service. */
@Component(
    immediate = true,
    service = {})
@Param(
    key = MpoolSettings.LIMIT,
    type = Param.Type.SIZE,
    byDefault = "0",
    level = 2,
    live = true,
    help = "The most memory that all pools of a rank together may reserve. 0 means no limit.")
@Param(
    key = MpoolSettings.TRACK_LEAKS,
    type = Param.Type.BOOL,
    byDefault = "false",
    level = 3,
    help =
        "Record where each block is allocated, for the leak report at the end. It makes allocation"
            + " slow.")
@Param(
    key = MpoolSettings.SPARE,
    type = Param.Type.SIZE,
    byDefault = "32M",
    level = 5,
    live = true,
    help = "How much memory in empty slabs each pool keeps for reuse until the next trim.")
@Param(
    key = MpoolSettings.FLOOR,
    type = Param.Type.SIZE,
    byDefault = "0",
    level = 5,
    live = true,
    help = "How much memory in empty slabs a trim leaves reserved, over all pools.")
@Param(
    key = MpoolSettings.WAIT,
    type = Param.Type.DURATION,
    byDefault = "10s",
    max = "3600s",
    level = 6,
    live = true,
    help = "How long a request waits for another pool after the last one was stopped.")
public final class MpoolBase {
  private final ServiceRegistration<?> service;
  private final ServiceRegistration<?> framework;

  @Activate
  public MpoolBase(BundleContext bundle, @Reference Memory memory) {
    MpoolFramework base = new MpoolFramework(memory);
    service = bundle.registerService(Pools.class, base.pools(), null);
    framework = bundle.registerService(Framework.class.getName(), base, null);
  }

  @Deactivate
  void deactivate() {
    framework.unregister();
    service.unregister();
  }
}
