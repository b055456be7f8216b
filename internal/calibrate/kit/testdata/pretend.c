/* Linked with measure.c, this makes one computer look like nodes of 16 cores. */
#include <mpi.h>
#include <stdio.h>

enum { CORES = 16 };

static int rank(void) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int sched_getcpu(void) { return rank() % CORES; }

int MPI_Get_processor_name(char *name, int *length) {
    *length = sprintf(name, "host%d", rank() / CORES);
    return MPI_SUCCESS;
}
