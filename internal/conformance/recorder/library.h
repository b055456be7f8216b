/*
 * What the recorder needs from inside Open MPI. Debian's 4.1 installs its internal headers.
 * Builds of 5.0 do not, so the few layouts are described here, and check_library() tests them
 * against the running library.
 */
#if __has_include("ompi_config.h")
#include "ompi_config.h" /* has to come first */
#endif

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mpi.h"

static void die(const char *what, const char *detail)
{
    fprintf(stderr, "recorder: %s %s\n", what, detail);
    exit(2);
}

static bool is(const char *a, const char *b) { return strcmp(a, b) == 0; }

/* An object starts with its class, and a class with its name, such as mca_coll_han_module_t. */
static void name_component(const void *module, char name[static 32])
{
    const char *class = **(const char **const *)module;
    if (sscanf(class, "%*[a-z]_coll_%31[a-z]", name) != 1) strcpy(name, "unknown");
}

#if OMPI_MAJOR_VERSION == 4 && OMPI_MINOR_VERSION == 1

#include "ompi/communicator/communicator.h"
#include "ompi/mca/coll/coll.h"
#include "ompi/mca/pml/pml.h"
#include "opal/mca/base/mca_base_var.h"
#include "opal/mca/common/sm/common_sm.h"

#define MODULE(comm, name) ((comm)->c_coll->coll_##name##_module)

static volatile int32_t *next_tag(MPI_Comm comm) { return &comm->c_nbc_tag; }

/* The only message coll/sm itself sends is the name of its mapping, on first use. */
static bool is_sm_setup(void *caller, size_t count)
{
    Dl_info info;
    return count == sizeof(opal_shmem_ds_t) && dladdr(caller, &info) &&
           strstr(info.dli_fname, "mca_coll_sm");
}

static void check_library(void) {}

#elif OMPI_MAJOR_VERSION == 5 && OMPI_MINOR_VERSION == 0

typedef int mca_pml_base_send_mode_t;
typedef int start_recv(void *, size_t, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
typedef int start_send(const void *, size_t, MPI_Datatype, int, int, int, MPI_Comm, MPI_Request *);

typedef struct {
    void *unread[7];
    start_recv *pml_irecv_init, *pml_irecv;
    int (*pml_recv)(void *, size_t, MPI_Datatype, int, int, MPI_Comm, MPI_Status *);
    start_send *pml_isend_init, *pml_isend;
    int (*pml_send)(const void *, size_t, MPI_Datatype, int, int, int, MPI_Comm);
    void *probes[2];
    int (*pml_start)(size_t, MPI_Request *);
} mca_pml_base_module_t;

extern mca_pml_base_module_t mca_pml;

typedef struct {
    struct {
        void *list_item[5];
        struct { uint32_t jobid, vpid; } proc_name;
        uint32_t proc_arch;
        uint16_t proc_flags;
    } super;
} ompi_proc_t;

enum { OPAL_PROC_ALL_LOCAL = 0x0FFF, OPAL_PROC_NON_LOCAL = 0x8000 };
ompi_proc_t **ompi_proc_world(size_t *);

enum { MCA_BASE_VAR_SOURCE_SET = 4 };
int mca_base_var_find_by_name(const char *, int *);
int mca_base_var_get_value(int, void *, void *, void *);
int mca_base_var_set_value(int, const void *, size_t, int, const char *);

typedef struct {
    void *function, *module;
} table_entry;

static int table_word; /* which pointer in a communicator is its table of collectives */
static int tag_word;   /* which int32 in a communicator is its next non-blocking tag */

/* The table holds the 17 collectives blocking, non-blocking and persistent, then the other 5. */
static table_entry entry_of(MPI_Comm comm, const char *name)
{
    static const char *names[] = {
        "allgather", "allgatherv", "allreduce", "alltoall", "alltoallv", "alltoallw", "barrier",
        "bcast", "exscan", "gather", "gatherv", "reduce", "reduce_scatter", "reduce_scatter_block",
        "scan", "scatter", "scatterv", "neighbor_allgather", "neighbor_allgatherv",
        "neighbor_alltoall", "neighbor_alltoallv", "neighbor_alltoallw",
    };
    const table_entry *table = ((table_entry **)comm)[table_word];
    int nonblocking = name[0] == 'i', k = 0;
    while (!is(names[k], name + nonblocking)) k++;
    return table[k < 17 ? k + 17 * nonblocking : k + 2 * 17 + 5 * nonblocking];
}

#define MODULE(comm, name) (entry_of(comm, #name).module)

static volatile int32_t *next_tag(MPI_Comm comm) { return (int32_t *)comm + tag_word; }

/* Under 5.0 every blocking step is rehearsed, so coll/sm is already set up. */
#define is_sm_setup(caller, count) false

static void expect_symbol(const void *found, const char *name)
{
    if (found != dlsym(RTLD_DEFAULT, name)) die("unknown layout: cannot find", name);
}

/* The table's address lies four words after the error handler. */
static void find_table(void)
{
    void **self = (void **)MPI_COMM_SELF;
    while (self[table_word] != MPI_ERRORS_ARE_FATAL)
        if (++table_word == 60) die("unknown layout: cannot find", "the error handler");
    table_word += 4;
    expect_symbol(entry_of(MPI_COMM_SELF, "iallgather").function, "ompi_coll_libnbc_iallgather");
    expect_symbol(entry_of(MPI_COMM_SELF, "ineighbor_alltoallw").function,
                  "ompi_coll_libnbc_ineighbor_alltoallw");
}

/* The tag is the negative number that a non-blocking call lowers by one. */
static void find_tag(void)
{
    int32_t before[120];
    MPI_Request request;
    memcpy(before, MPI_COMM_SELF, sizeof before);
    MPI_Ibarrier(MPI_COMM_SELF, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    while (before[tag_word] >= 0 || *next_tag(MPI_COMM_SELF) + 1 != before[tag_word])
        if (++tag_word == 120) die("unknown layout: cannot find", "the next tag");
}

static void check_library(void)
{
    expect_symbol(mca_pml.pml_irecv_init, "mca_pml_ob1_irecv_init");
    expect_symbol(mca_pml.pml_irecv, "mca_pml_ob1_irecv");
    expect_symbol(mca_pml.pml_recv, "mca_pml_ob1_recv");
    expect_symbol(mca_pml.pml_isend_init, "mca_pml_ob1_isend_init");
    expect_symbol(mca_pml.pml_isend, "mca_pml_ob1_isend");
    expect_symbol(mca_pml.pml_send, "mca_pml_ob1_send");
    expect_symbol(mca_pml.pml_start, "mca_pml_ob1_start");
    find_table();
    find_tag();
}

#else
#error "the recorder needs Open MPI 4.1 or 5.0"
#endif

/* ---- MCA variables ---- */

static int variable_index(const char *name)
{
    int index;
    if (mca_base_var_find_by_name(name, &index) != 0) die("unknown variable", name);
    return index;
}

static int *variable(int index)
{
    int *value;
    mca_base_var_get_value(index, &value, NULL, NULL);
    return value;
}

/* Open MPI refuses to set a variable that it calls read-only, though it reads it at each call. */
static void set_variable(int index, int value)
{
    if (mca_base_var_set_value(index, &value, sizeof value, MCA_BASE_VAR_SOURCE_SET, NULL) != 0)
        *variable(index) = value;
}

/* ---- Several nodes on one machine ---- */

/*
 * Marks the ranks of other nodes as remote, for all communicators that are made from now on.
 * The transports are already chosen, so messages still go through shared memory.
 */
static void pretend_nodes(const int *node_of, int my_rank)
{
    size_t ranks;
    int expected = 0, found;
    ompi_proc_t **procs = ompi_proc_world(&ranks);
    for (size_t rank = 0; rank < ranks; rank++) {
        if (procs[rank]->super.proc_name.vpid != rank) die("unknown layout of", "a process");
        bool is_local = node_of[rank] == node_of[my_rank];
        procs[rank]->super.proc_flags = is_local ? OPAL_PROC_ALL_LOCAL : OPAL_PROC_NON_LOCAL;
        expected += is_local;
    }
    free(procs);

    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &found);
    MPI_Comm_free(&node);
    if (found != expected) die("cannot split", "the machine into nodes");
}
