/* Times a ping-pong, a barrier, a bcast and a reduce on two ranks, in the loops
 * of the OSU benchmarks.
 *
 * OSU prints one mean, which a single interruption spoils. This prints a line
 * for each of many short batches: a name, the bytes, the mean microseconds over
 * the batch's calls and both ranks, and the latency just before and just after.
 * Those two show where a hypervisor had put the cores at the time.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SWEEPS = 10, LARGEST = 1 << 20, MOST_BATCHES = SWEEPS * 64 };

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

/* The mean microseconds of a call. A collective that moves data starts from a barrier. */
static double mean_time(void (*call)(int), int bytes, int calls) {
    double total = 0;
    if (call == ping_pong) {
        double start = MPI_Wtime();
        for (int i = 0; i < calls; i++) call(bytes);
        return (MPI_Wtime() - start) / (2 * calls) * 1e6;
    }
    for (int i = 0; i < calls; i++) {
        if (call != barrier) barrier(0);
        double start = MPI_Wtime();
        call(bytes);
        total += MPI_Wtime() - start;
    }
    return total / calls * 1e6;
}

static double latency(void) {
    mean_time(ping_pong, 8, 16);
    return mean_time(ping_pong, 8, 32);
}

static const char *names[MOST_BATCHES];
static int sizes[MOST_BATCHES], batches;
static double times[MOST_BATCHES][3];

static void batch(const char *name, void (*call)(int), int bytes) {
    int calls = bytes < 65536 ? 32 : bytes < 524288 ? 4 : 2;
    names[batches] = name;
    sizes[batches] = bytes;
    double *noted = times[batches++];
    noted[1] = latency();
    mean_time(call, bytes, calls / 2); /* warms up */
    noted[0] = mean_time(call, bytes, calls);
    noted[2] = latency();
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    input = aligned_alloc(4096, LARGEST);
    result = aligned_alloc(4096, LARGEST);
    for (int i = 0; i < LARGEST / 8; i++) ((double *)input)[i] = 1;
    memcpy(result, input, LARGEST);

    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        batch("barrier", barrier, 0);
        for (int bytes = 8; bytes <= LARGEST; bytes *= 2) {
            batch("pingpong", ping_pong, bytes);
            batch("bcast", bcast, bytes);
            batch("reduce", reduce, bytes);
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, times, 3 * batches, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; rank == 0 && i < batches; i++)
        printf("%s %d %.4f %.4f %.4f\n", names[i], sizes[i], times[i][0] / 2, times[i][1] / 2, times[i][2] / 2);
    return MPI_Finalize();
}
