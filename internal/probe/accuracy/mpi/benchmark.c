/* Times a ping-pong, a barrier, a bcast and a reduce on two ranks, in the loops
 * of the OSU benchmarks. Each line of output is a name, bytes and microseconds.
 *
 * OSU prints one mean, which a single interruption spoils. This prints the
 * median of many short batches, each averaged over its calls and both ranks.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 41, CALLS = 16, LARGEST = 1 << 20 };

static int rank;
static char *input, *result;

static void ping_pong(int bytes) {
    if (rank == 0) MPI_Send(input, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(result, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(input, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static void barrier(int bytes) {
    (void)bytes;
    MPI_Barrier(MPI_COMM_WORLD);
}

static void bcast(int bytes) { MPI_Bcast(result, bytes, MPI_BYTE, 0, MPI_COMM_WORLD); }

static void reduce(int bytes) { MPI_Reduce(input, result, bytes / 8, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD); }

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* The mean seconds of a call. A collective that moves data starts from a barrier. */
static double batch(void (*call)(int), int bytes) {
    double total = 0;
    if (call == ping_pong) {
        double start = MPI_Wtime();
        for (int i = 0; i < CALLS; i++) call(bytes);
        return (MPI_Wtime() - start) / (2 * CALLS);
    }
    for (int i = 0; i < CALLS; i++) {
        if (call != barrier) barrier(0);
        double start = MPI_Wtime();
        call(bytes);
        total += MPI_Wtime() - start;
    }
    return total / CALLS;
}

static void report(const char *name, void (*call)(int), int bytes) {
    double own[BATCHES], sums[BATCHES];
    batch(call, bytes); /* warms up */
    for (int i = 0; i < BATCHES; i++) own[i] = batch(call, bytes);
    MPI_Allreduce(own, sums, BATCHES, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    qsort(sums, BATCHES, sizeof *sums, ascending);
    if (rank == 0) printf("%s %d %.4f\n", name, bytes, sums[BATCHES / 2] / 2 * 1e6);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    input = aligned_alloc(4096, LARGEST);
    result = aligned_alloc(4096, LARGEST);
    for (int i = 0; i < LARGEST / 8; i++) ((double *)input)[i] = 1;
    memcpy(result, input, LARGEST);

    report("barrier", barrier, 0);
    for (int bytes = 8; bytes <= LARGEST; bytes *= 2) {
        report("pingpong", ping_pong, bytes);
        report("bcast", bcast, bytes);
        report("reduce", reduce, bytes);
    }
    return MPI_Finalize();
}
