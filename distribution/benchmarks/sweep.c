/* The MPI side of the messaging benchmark: the same work as Sweep.java. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WINDOW 64
#define MAX_BATCHES 20000
#define MEASURE_SECONDS 0.1
#define TIMED_TRIPS 100000
#define LARGEST (4 << 20)

static int leads;
static char *out, *in;
static long word;
static double samples[TIMED_TRIPS];

static void round_trip(int bytes) {
  if (leads) MPI_Send(out, bytes, MPI_BYTE, leads, 1, MPI_COMM_WORLD);
  MPI_Recv(in, bytes, MPI_BYTE, leads, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (!leads) MPI_Send(out, bytes, MPI_BYTE, leads, 1, MPI_COMM_WORLD);
}

static void window(int bytes) {
  MPI_Request requests[WINDOW];
  for (MPI_Request *r = requests; r < requests + WINDOW; r++) {
    if (leads) MPI_Isend(out, bytes, MPI_BYTE, 1, 1, MPI_COMM_WORLD, r);
    else MPI_Irecv(in, bytes, MPI_BYTE, 0, 1, MPI_COMM_WORLD, r);
  }
  MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
  if (leads) MPI_Recv(&word, 1, MPI_LONG, 1, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  else MPI_Send(&word, 1, MPI_LONG, 0, 2, MPI_COMM_WORLD);
}

static int by_value(const void *left, const void *right) {
  double difference = *(const double *)left - *(const double *)right;
  return difference < 0 ? -1 : difference > 0;
}

static double percentile(int count, double share) {
  qsort(samples, count, sizeof(double), by_value);
  return samples[(int)(count * share)];
}

static double median_seconds(void (*work)(int), int bytes, int repeats) {
  double deadline = MPI_Wtime() + MEASURE_SECONDS;
  int batches = 0;
  do {
    double start = MPI_Wtime();
    for (int i = 0; i < repeats; i++) work(bytes);
    double end = MPI_Wtime();
    samples[batches++] = end - start;
    word = batches < MAX_BATCHES && end < deadline;
    MPI_Bcast(&word, 1, MPI_LONG, 0, MPI_COMM_WORLD);
  } while (word);
  return percentile(batches, 0.5) / repeats;
}

static void sweep(void) {
  out = memset(aligned_alloc(4096, LARGEST), 1, LARGEST);
  in = memset(aligned_alloc(4096, LARGEST), 1, LARGEST);
  for (int bytes = 8; bytes <= LARGEST; bytes *= bytes == 8 ? 8 : 4) {
    int repeats = bytes <= 4096 ? 20 : 1;
    double trip = median_seconds(round_trip, bytes, 10 * repeats);
    double all = median_seconds(window, bytes, repeats);
    if (!leads) continue;
    printf("latency_%d %f us\n", bytes, trip / 2 * 1e6);
    printf("bandwidth_%d %f MB/s\n", bytes, WINDOW / all * bytes / 1e6);
    if (bytes == 8) printf("rate_8 %f Mmsg/s\n", WINDOW / all / 1e6);
  }
  for (int i = 0; i < TIMED_TRIPS; i++) {
    double start = MPI_Wtime();
    round_trip(8);
    samples[i] = (MPI_Wtime() - start) / 2 * 1e6;
  }
  const double shares[] = {0.5, 0.99, 0.999};
  for (int i = 0; leads && i < 3; i++) printf("latency_p%g %f us\n", shares[i] * 100, percentile(TIMED_TRIPS, shares[i]));
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  leads = rank == 0; /* With two ranks it is also the peer's rank. */
  sweep();
  return MPI_Finalize();
}
