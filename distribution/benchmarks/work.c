/* In C, the work of Cold.java and of the examples `collectives` and `ring`.
 * usage: work empty | cold | collectives | ring HOPS
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define KIB 1024
#define MIB (1024 * KIB)
#define MAX_BATCHES 20000

static int rank, size;

static void cold(void) {
  double value = 0, edge[128] = {0}, halo[128];
  int peer = 1 - rank;
  double start = MPI_Wtime();
  for (int left = 100000; left > 0; left--) {
    if (rank < peer) MPI_Send(&value, 1, MPI_DOUBLE, peer, 0, WORLD);
    MPI_Recv(&value, 1, MPI_DOUBLE, peer, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank > peer) MPI_Send(&value, 1, MPI_DOUBLE, peer, 0, WORLD);
  }
  double between = MPI_Wtime();
  for (int left = 20000; left > 0; left--) {
    MPI_Request receive;
    MPI_Irecv(halo, 128, MPI_DOUBLE, peer, 1, WORLD, &receive);
    MPI_Send(edge, 128, MPI_DOUBLE, peer, 1, WORLD);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, WORLD);
  }
  double end = MPI_Wtime();
  if (rank < peer)
    printf("round_trips %f ms\nsolver_steps %f ms\nboth %f ms\n", 1e3 * (between - start), 1e3 * (end - between),
           1e3 * (end - start));
}

static void ring(long hops) {
  long counter = 0;
  double start = MPI_Wtime();
  for (long hop = rank; hop <= hops; hop += size) {
    if (hop > 0) MPI_Recv(&counter, 1, MPI_LONG, (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
    if (counter++ != hop) MPI_Abort(WORLD, 1);
    if (hop < hops) MPI_Send(&counter, 1, MPI_LONG, (rank + 1) % size, 0, WORLD);
  }
  MPI_Bcast(&counter, 1, MPI_LONG, hops % size, WORLD);
  if (rank == 0) printf("seconds %f\n", MPI_Wtime() - start);
}

static const struct metric {
  const char *name;
  enum { BARRIER, REDUCE, BROADCAST, GATHER, EXCHANGE } kind;
  int bytes, repetitions;
} METRICS[] = {
    {"barrier", BARRIER, 0, 200},
    {"allreduce_8B", REDUCE, 8, 200},
    {"allreduce_64KiB", REDUCE, 64 * KIB, 20},
    {"allreduce_8MiB", REDUCE, 8 * MIB, 1},
    {"broadcast_1MiB", BROADCAST, MIB, 5},
    {"allgather_64KiB", GATHER, 64 * KIB, 20},
    {"alltoall_1KiB", EXCHANGE, KIB, 100},
    {"alltoall_1MiB", EXCHANGE, MIB, 2},
};

static double batch(const struct metric *metric, void *in, void *out) {
  int bytes = metric->bytes;
  double start = MPI_Wtime();
  for (int left = metric->repetitions; left > 0; left--) {
    switch (metric->kind) {
      case BARRIER: MPI_Barrier(WORLD); break;
      case REDUCE: MPI_Allreduce(MPI_IN_PLACE, in, bytes / sizeof(double), MPI_DOUBLE, MPI_SUM, WORLD); break;
      case BROADCAST: MPI_Bcast(in, bytes, MPI_BYTE, 0, WORLD); break;
      case GATHER: MPI_Allgather(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, WORLD); break;
      case EXCHANGE: MPI_Alltoall(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, WORLD); break;
    }
  }
  double own = MPI_Wtime() - start, slowest;
  MPI_Allreduce(&own, &slowest, 1, MPI_DOUBLE, MPI_MAX, WORLD);
  return slowest;
}

static int by_value(const void *left, const void *right) {
  double difference = *(const double *)left - *(const double *)right;
  return difference < 0 ? -1 : difference > 0;
}

static void collectives(void) {
  static double seconds[MAX_BATCHES];
  size_t room = (size_t)(size < 8 ? 8 : size) * MIB;
  void *in = memset(aligned_alloc(4096, room), 0, room), *out = memset(aligned_alloc(4096, room), 0, room);
  for (const struct metric *metric = METRICS; metric < METRICS + sizeof METRICS / sizeof *METRICS; metric++) {
    for (double left = 0.05; left > 0;) left -= batch(metric, in, out);
    int count = 0;
    for (double left = 0.25; left > 0 && count < MAX_BATCHES;) left -= seconds[count++] = batch(metric, in, out);
    qsort(seconds, count, sizeof(double), by_value);
    if (rank == 0) printf("%s %f us\n", metric->name, 1e6 * seconds[count / 2] / metric->repetitions);
  }
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  if (strcmp(argv[1], "empty") != 0) MPI_Barrier(WORLD);
  if (strcmp(argv[1], "cold") == 0) cold();
  if (strcmp(argv[1], "collectives") == 0) collectives();
  if (strcmp(argv[1], "ring") == 0) ring(atol(argv[2]));
  return MPI_Finalize();
}
