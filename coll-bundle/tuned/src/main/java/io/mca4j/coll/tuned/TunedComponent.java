package io.mca4j.coll.tuned;

import io.mca4j.coll.spi.Planner;
import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.Param;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** Picks an algorithm for each call. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "coll", name = "tuned")
@ServiceRanking(30)
@Param(
    key = "coll_tuned_barrier_algorithm",
    type = Param.Type.ENUM,
    choices = "auto,dissemination,binomial",
    byDefault = "auto",
    level = 5,
    live = true,
    help = "The algorithm of a barrier.")
@Param(
    key = "coll_tuned_broadcast_algorithm",
    type = Param.Type.ENUM,
    choices = "auto,binomial,binary,chain",
    byDefault = "auto",
    level = 5,
    live = true,
    help = "The algorithm of a broadcast.")
@Param(
    key = "coll_tuned_reduce_algorithm",
    type = Param.Type.ENUM,
    choices = "auto,binomial,binary,chain",
    byDefault = "auto",
    level = 5,
    live = true,
    help = "The algorithm of a reduce.")
@Param(
    key = "coll_tuned_allreduce_algorithm",
    type = Param.Type.ENUM,
    choices = "auto,recursive_doubling,reduce_scatter_allgather,ring,binomial",
    byDefault = "auto",
    level = 5,
    live = true,
    help =
        "The algorithm of an all-reduce. For an operation that is not commutative, ring stands for reduce_scatter_allgather.")
@Param(
    key = "coll_tuned_gather_algorithm",
    type = Param.Type.ENUM,
    choices = "auto,linear,binomial",
    byDefault = "auto",
    level = 5,
    live = true,
    help = "The algorithm of a gather of equal parts.")
@Param(
    key = "coll_tuned_scatter_algorithm",
    type = Param.Type.ENUM,
    choices = "auto,linear,binomial",
    byDefault = "auto",
    level = 5,
    live = true,
    help = "The algorithm of a scatter of equal parts.")
@Param(
    key = "coll_tuned_allgather_algorithm",
    type = Param.Type.ENUM,
    choices = "auto,recursive_doubling,bruck,ring",
    byDefault = "auto",
    level = 5,
    live = true,
    help = "The algorithm of an all-gather.")
@Param(
    key = "coll_tuned_alltoall_algorithm",
    type = Param.Type.ENUM,
    choices = "auto,pairwise,bruck",
    byDefault = "auto",
    level = 5,
    live = true,
    help = "The algorithm of an all-to-all of equal parts.")
@Param(
    key = "coll_tuned_reducescatter_algorithm",
    type = Param.Type.ENUM,
    choices = "auto,pairwise,recursive_doubling",
    byDefault = "auto",
    level = 5,
    live = true,
    help = "The algorithm of a reduce-scatter.")
@Param(
    key = Setting.PIECE_SIZE,
    type = Param.Type.SIZE,
    byDefault = "0",
    max = "512M",
    level = 5,
    help =
        "The length of the messages that long broadcasts and reductions are cut into, a power of two. 0 means 32K on one host and 256K across hosts.")
public final class TunedComponent implements McaComponent<Planner> {
  @Override
  public Planner open(McaContext context) {
    return new TunedPlanner(context);
  }
}
