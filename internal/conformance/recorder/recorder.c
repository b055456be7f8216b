/*
 * Runs collectives on Open MPI 4.1 and writes down the point-to-point
 * operations each one posts. Built and started by launch.py.
 *
 * Usage: recorder DIR. Rank r obeys DIR/plan.r and writes DIR/log.r: one JSON
 * object per step and the line "end" after each case.
 */
#define _GNU_SOURCE
#include "ompi_config.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "mpi.h"
#include "ompi/communicator/communicator.h"
#include "ompi/datatype/ompi_datatype.h"
#include "ompi/mca/coll/coll.h"
#include "ompi/mca/pml/pml.h"
#include "opal/mca/base/mca_base_var.h"
#include "opal/mca/common/sm/common_sm.h"

enum { MAX_LIST = 4096, MAX_COMMS = 8, MAX_SETTINGS = 32, WORD = 96, GUARD = 256, BLANK = 0xA5 };

static int world_rank;
static MPI_Group world_group;
static FILE *plan, *out;

static void die(const char *what, const char *detail)
{
    fprintf(stderr, "recorder: %s %s\n", what, detail);
    exit(2);
}

static bool is(const char *a, const char *b) { return strcmp(a, b) == 0; }

/* A barrier that touches none of the components being recorded. */
static void settle(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* ---- Reading the plan ---- */

typedef struct {
    int n; /* -1: this rank has no such buffer */
    int item[MAX_LIST], offset[MAX_LIST];
    size_t total;
} list;

static bool read_word(char word[WORD]) { return fscanf(plan, "%95s", word) == 1; }

static int read_int(void)
{
    int value;
    if (fscanf(plan, "%d", &value) != 1) die("bad plan:", "expected a number");
    return value;
}

static void read_list(list *l)
{
    l->n = read_int();
    l->total = 0;
    l->item[0] = 0;
    if (l->n > MAX_LIST) die("bad plan:", "list too long");
    for (int i = 0; i < l->n; i++) {
        l->offset[i] = (int)l->total;
        l->total += l->item[i] = read_int();
    }
}

/* ---- Watching the point-to-point layer ---- */

typedef struct {
    bool is_send;
    int peer;
    size_t bytes;
} posting;

static mca_pml_base_module_t real;
static bool watching;
static posting *posted;
static size_t n_posted, posted_capacity;
static struct {
    MPI_Request request;
    posting what;
} prepared[MAX_LIST];
static int n_prepared;

static posting describe(bool is_send, size_t count, MPI_Datatype type, int peer, MPI_Comm comm)
{
    posting p = {is_send, -1, count * type->super.size};
    if (peer != MPI_ANY_SOURCE)
        MPI_Group_translate_ranks(comm->c_remote_group, 1, &peer, world_group, &p.peer);
    return p;
}

static void note(posting p)
{
    if (n_posted == posted_capacity) {
        posted_capacity = 2 * posted_capacity + 64;
        posted = realloc(posted, posted_capacity * sizeof *posted);
    }
    posted[n_posted++] = p;
}

static void prepare(MPI_Request request, posting p)
{
    if (n_prepared == MAX_LIST) die("too many", "persistent requests");
    prepared[n_prepared].request = request;
    prepared[n_prepared++].what = p;
}

/* The only message coll/sm itself sends is the name of its mapping, on first use. */
static bool is_sm_setup(void *caller, size_t count)
{
    Dl_info info;
    return count == sizeof(opal_shmem_ds_t) && dladdr(caller, &info) &&
           strstr(info.dli_fname, "mca_coll_sm");
}

static int on_send(const void *buf, size_t count, MPI_Datatype type, int peer, int tag,
                   mca_pml_base_send_mode_t mode, MPI_Comm comm)
{
    if (watching && !is_sm_setup(__builtin_return_address(0), count))
        note(describe(true, count, type, peer, comm));
    return real.pml_send(buf, count, type, peer, tag, mode, comm);
}

static int on_recv(void *buf, size_t count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                   MPI_Status *status)
{
    if (watching && !is_sm_setup(__builtin_return_address(0), count))
        note(describe(false, count, type, peer, comm));
    return real.pml_recv(buf, count, type, peer, tag, comm, status);
}

static int on_isend(const void *buf, size_t count, MPI_Datatype type, int peer, int tag,
                    mca_pml_base_send_mode_t mode, MPI_Comm comm, MPI_Request *request)
{
    if (watching) note(describe(true, count, type, peer, comm));
    return real.pml_isend(buf, count, type, peer, tag, mode, comm, request);
}

static int on_irecv(void *buf, size_t count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                    MPI_Request *request)
{
    if (watching) note(describe(false, count, type, peer, comm));
    return real.pml_irecv(buf, count, type, peer, tag, comm, request);
}

static int on_isend_init(const void *buf, size_t count, MPI_Datatype type, int peer, int tag,
                         mca_pml_base_send_mode_t mode, MPI_Comm comm, MPI_Request *request)
{
    int rc = real.pml_isend_init(buf, count, type, peer, tag, mode, comm, request);
    if (watching) prepare(*request, describe(true, count, type, peer, comm));
    return rc;
}

static int on_irecv_init(void *buf, size_t count, MPI_Datatype type, int peer, int tag,
                         MPI_Comm comm, MPI_Request *request)
{
    int rc = real.pml_irecv_init(buf, count, type, peer, tag, comm, request);
    if (watching) prepare(*request, describe(false, count, type, peer, comm));
    return rc;
}

/* A persistent request counts as posted when it is started. */
static int on_start(size_t count, MPI_Request *requests)
{
    for (size_t i = 0; watching && i < count; i++) {
        int k = n_prepared - 1;
        while (k >= 0 && prepared[k].request != requests[i]) k--;
        if (k < 0) die("started an unknown", "request");
        note(prepared[k].what);
    }
    return real.pml_start(count, requests);
}

static void interpose(void)
{
    real = mca_pml;
    mca_pml.pml_send = on_send;
    mca_pml.pml_recv = on_recv;
    mca_pml.pml_isend = on_isend;
    mca_pml.pml_irecv = on_irecv;
    mca_pml.pml_isend_init = on_isend_init;
    mca_pml.pml_irecv_init = on_irecv_init;
    mca_pml.pml_start = on_start;
}

static void print_postings(const char *key, bool is_send)
{
    const char *comma = "";
    fprintf(out, ",\"%s\":[", key);
    for (size_t i = 0; i < n_posted; i++) {
        if (posted[i].is_send != is_send) continue;
        fprintf(out, "%s[%d,%zu]", comma, posted[i].peer, posted[i].bytes);
        comma = ",";
    }
    fputc(']', out);
}

/* ---- Input data and operations (as in internal/reference) ---- */

static MPI_Op affine_op;

static uint64_t hash(uint64_t step, uint64_t rank, uint64_t index)
{
    uint64_t z = (step << 48 | rank << 32 | index) + 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

static uint64_t as_uint64(uint64_t h) { return h | 1ull << 32; }

static void fill(void *buf, size_t n, MPI_Datatype type, int step)
{
    for (size_t i = 0; i < n; i++) {
        uint64_t h = hash(step, world_rank, i), sign = h >> 63, e = h >> 56 & 7;
        if (type == MPI_BYTE) {
            ((uint8_t *)buf)[i] = (uint8_t)h;
        } else if (type == MPI_INT32_T) {
            ((uint32_t *)buf)[i] = e == 0 ? 0 : (uint32_t)h;
        } else if (type == MPI_INT64_T) {
            ((uint64_t *)buf)[i] = h;
        } else if (type == MPI_UINT64_T) {
            ((uint64_t *)buf)[i] = as_uint64(h);
        } else if (type == MPI_FLOAT) {
            ((uint32_t *)buf)[i] = (uint32_t)(sign << 31 | (123 + e) << 23 | (h & 0x7FFFFF));
        } else if (type == MPI_DOUBLE) {
            ((uint64_t *)buf)[i] = sign << 63 | (1019 + e) << 52 | (h & 0xFFFFFFFFFFFFFu);
        } else {
            struct { double value; int index; } *pair = buf;
            pair[i].value = (double)e - 4;
            pair[i].index = world_rank;
        }
    }
}

/* The map x -> f(g(x)). */
static uint64_t compose(uint64_t f, uint64_t g)
{
    uint32_t a = (uint32_t)(f >> 32);
    return (uint64_t)(a * (uint32_t)(g >> 32)) << 32 | (a * (uint32_t)g + (uint32_t)f);
}

static void affine(void *in, void *inout, int *n, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *n; i++)
        ((uint64_t *)inout)[i] = compose(((uint64_t *)in)[i], ((uint64_t *)inout)[i]);
}

static MPI_Datatype datatype_named(const char *name)
{
    if (is(name, "byte")) return MPI_BYTE;
    if (is(name, "int32")) return MPI_INT32_T;
    if (is(name, "int64")) return MPI_INT64_T;
    if (is(name, "uint64")) return MPI_UINT64_T;
    if (is(name, "float32")) return MPI_FLOAT;
    if (is(name, "float64")) return MPI_DOUBLE;
    if (!is(name, "double_int")) die("unknown datatype", name);
    return MPI_DOUBLE_INT;
}

static MPI_Op op_named(const char *name)
{
    const struct { const char *name; MPI_Op op; } ops[] = {
        {"sum", MPI_SUM},   {"prod", MPI_PROD},     {"min", MPI_MIN},       {"max", MPI_MAX},
        {"band", MPI_BAND}, {"bor", MPI_BOR},       {"bxor", MPI_BXOR},     {"land", MPI_LAND},
        {"lor", MPI_LOR},   {"maxloc", MPI_MAXLOC}, {"minloc", MPI_MINLOC}, {"affine", affine_op},
        {"-", MPI_OP_NULL},
    };
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++)
        if (is(name, ops[i].name)) return ops[i].op;
    die("unknown op", name);
    return MPI_OP_NULL;
}

/* ---- Buffers, with a blank margin on each side to catch stray writes ---- */

static uint8_t *new_buffer(size_t bytes)
{
    uint8_t *block = malloc(bytes + 2 * GUARD);
    if (!block) die("out of", "memory");
    return (uint8_t *)memset(block, BLANK, bytes + 2 * GUARD) + GUARD;
}

/* Frees the buffer and says whether its margins were left alone. */
static bool release_buffer(uint8_t *buf, size_t bytes)
{
    bool intact = true;
    if (!buf) return true;
    for (int i = 0; i < GUARD; i++) intact &= buf[-1 - i] == BLANK && buf[bytes + i] == BLANK;
    free(buf - GUARD);
    return intact;
}

/* CRC-32 of n elements, without the padding between them. */
static unsigned long checksum(const uint8_t *buf, size_t n, size_t size, size_t extent)
{
    unsigned long crc = 0;
    if (size == extent) return crc32_z(0, buf, n * size);
    for (size_t i = 0; i < n; i++) crc = crc32_z(crc, buf + i * extent, size);
    return crc;
}

/* ---- MCA variables ---- */

static int variable_index(const char *name)
{
    int index;
    if (mca_base_var_find_by_name(name, &index) != OPAL_SUCCESS) die("unknown variable", name);
    return index;
}

static int get_variable(int index)
{
    const int *value;
    mca_base_var_get_value(index, &value, NULL, NULL);
    return *value;
}

static void set_variable(int index, int value)
{
    if (mca_base_var_set_value(index, &value, sizeof value, MCA_BASE_VAR_SOURCE_SET, NULL) !=
        OPAL_SUCCESS)
        die("cannot set", "a variable");
}

/* ---- Looking inside a communicator ---- */

/* An entry in a communicator's list of enabled modules, as 4.1.4 lays it out. */
typedef struct {
    opal_list_item_t link;
    int priority;
    mca_coll_base_module_t *module;
    const char *component;
} module_entry;

static const char *component_of(MPI_Comm comm, const mca_coll_base_module_t *module)
{
    module_entry *entry;
    OPAL_LIST_FOREACH(entry, comm->c_coll->module_list, module_entry)
        if (entry->module == module) return entry->component;
    return "unknown";
}

/* Where coll/sm 4.1.4 keeps the fields read below; its header is not installed. */
typedef struct {
    mca_coll_base_module_t base;
    bool set_up;
    struct {
        mca_common_sm_module_t *mapping;
        void *unread[5];
        struct { uint8_t *control, *data; } *segments;
    } *state;
} sm_view;

static void print_sm_segment(MPI_Comm comm)
{
    module_entry *entry;
    OPAL_LIST_FOREACH(entry, comm->c_coll->module_list, module_entry) {
        const sm_view *sm = (const sm_view *)entry->module;
        if (!is(entry->component, "sm") || !sm->set_up) continue;
        int segments = get_variable(variable_index("coll_sm_comm_num_segments"));
        size_t area = (size_t)get_variable(variable_index("coll_sm_fragment_size")) *
                      ompi_comm_size(comm);
        const mca_common_sm_module_t *mapping = sm->state->mapping;
        const uint8_t *end = mapping->module_data_addr + mapping->module_seg->seg_size;
        size_t mapped = end - (const uint8_t *)mapping->module_seg;
        if (sm->state->segments[segments - 1].data + area > end) {
            fprintf(out, ",\"fault\":\"the sm segments overrun their mapping\"");
            return;
        }
        unsigned long crc = 0;
        for (int i = 0; i < segments; i++) crc = crc32_z(crc, sm->state->segments[i].data, area);
        fprintf(out, ",\"segment_bytes\":%zu,\"segment_data_crc32\":\"%08lx\"", mapped, crc);
    }
}

/* ---- Running one step ---- */

typedef struct {
    char collective[WORD];
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Op op;
    int extent, root, count;
    list send, recv; /* block lengths, in elements */
} call;

/* Makes the MPI call; *module is the table entry that serves it. */
static int invoke(const call *c, const void *s, void *r, mca_coll_base_module_t **module)
{
    static MPI_Datatype types[MAX_LIST];
    static int sb[MAX_LIST], rb[MAX_LIST];
    static MPI_Aint sa[MAX_LIST], ra[MAX_LIST];
    const int *sc = c->send.item, *sd = c->send.offset, *rc = c->recv.item, *rd = c->recv.offset;
    const int n = c->count, root = c->root;
    MPI_Datatype t = c->type;
    MPI_Comm comm = c->comm;

    for (int i = 0; i < c->send.n; i++) {
        types[i] = t;
        sa[i] = sb[i] = sd[i] * c->extent;
        ra[i] = rb[i] = rd[i] * c->extent;
    }
#define WHEN(name, mpi_call)                          \
    if (is(c->collective, #name)) {                   \
        *module = comm->c_coll->coll_##name##_module; \
        return mpi_call;                              \
    }
    WHEN(allgather, MPI_Allgather(s, n, t, r, n, t, comm))
    WHEN(allgatherv, MPI_Allgatherv(s, sc[0], t, r, rc, rd, t, comm))
    WHEN(allreduce, MPI_Allreduce(s, r, n, t, c->op, comm))
    WHEN(alltoall, MPI_Alltoall(s, n, t, r, n, t, comm))
    WHEN(alltoallv, MPI_Alltoallv(s, sc, sd, t, r, rc, rd, t, comm))
    WHEN(alltoallw, MPI_Alltoallw(s, sc, sb, types, r, rc, rb, types, comm))
    WHEN(barrier, MPI_Barrier(comm))
    WHEN(bcast, MPI_Bcast(r ? r : (void *)s, n, t, root, comm))
    WHEN(exscan, MPI_Exscan(s, r, n, t, c->op, comm))
    WHEN(gather, MPI_Gather(s, n, t, r, n, t, root, comm))
    WHEN(gatherv, MPI_Gatherv(s, sc[0], t, r, rc, rd, t, root, comm))
    WHEN(reduce, MPI_Reduce(s, r, n, t, c->op, root, comm))
    WHEN(reduce_scatter, MPI_Reduce_scatter(s, r, sc, t, c->op, comm))
    WHEN(reduce_scatter_block, MPI_Reduce_scatter_block(s, r, n, t, c->op, comm))
    WHEN(scan, MPI_Scan(s, r, n, t, c->op, comm))
    WHEN(scatter, MPI_Scatter(s, n, t, r, n, t, root, comm))
    WHEN(scatterv, MPI_Scatterv(s, sc, sd, t, r, rc[0], t, root, comm))
    WHEN(neighbor_allgather, MPI_Neighbor_allgather(s, n, t, r, n, t, comm))
    WHEN(neighbor_allgatherv, MPI_Neighbor_allgatherv(s, sc[0], t, r, rc, rd, t, comm))
    WHEN(neighbor_alltoall, MPI_Neighbor_alltoall(s, n, t, r, n, t, comm))
    WHEN(neighbor_alltoallv, MPI_Neighbor_alltoallv(s, sc, sd, t, r, rc, rd, t, comm))
    WHEN(neighbor_alltoallw, MPI_Neighbor_alltoallw(s, sc, sa, types, r, rc, ra, types, comm))
#undef WHEN
    die("unknown collective", c->collective);
    return MPI_ERR_OTHER;
}

/* Whether result is the composition, in the order given, of the ranks' inputs. */
static bool in_rank_order(const uint64_t *result, size_t n, int step, const list *ranks, int first)
{
    for (size_t i = 0; i < n && ranks->n > 0; i++) {
        uint64_t want = as_uint64(0); /* the identity map */
        for (int k = 0; k < ranks->n; k++)
            want = compose(want, as_uint64(hash(step, ranks->item[k], first + i)));
        if (result[i] != want) return false;
    }
    return true;
}

enum { APART, SEND_IN_PLACE, RECV_IN_PLACE }; /* which argument is MPI_IN_PLACE */

static void run_step(int step, const MPI_Comm *comms)
{
    static call c;
    static list operands;
    char word[WORD], error[MPI_MAX_ERROR_STRING];

    read_word(c.collective);
    c.comm = comms[read_int()];
    read_word(word);
    c.type = datatype_named(word);
    read_word(word);
    c.op = op_named(word);
    c.root = read_int();
    c.count = read_int();
    int placement = read_int(), own_offset = read_int(), defined = read_int();
    read_list(&c.send);
    read_list(&c.recv);
    int first_operand = read_int();
    read_list(&operands);

    size_t size = c.type->super.size, extent = c.type->super.ub - c.type->super.lb;
    size_t send_bytes = c.send.total * extent, recv_bytes = c.recv.total * extent;
    c.extent = (int)extent;
    if (placement == SEND_IN_PLACE && send_bytes > recv_bytes) recv_bytes = send_bytes;
    uint8_t *send = c.send.n < 0 ? NULL : new_buffer(send_bytes);
    uint8_t *recv = c.recv.n < 0 ? NULL : new_buffer(recv_bytes);
    fill(send, c.send.total, c.type, step);
    if (placement == SEND_IN_PLACE) memcpy(recv + own_offset * extent, send, send_bytes);
    unsigned long input_crc = checksum(send, c.send.total, size, extent);

    mca_coll_base_module_t *module;
    n_posted = n_prepared = 0;
    watching = true;
    int rc = invoke(&c, placement == SEND_IN_PLACE ? MPI_IN_PLACE : send,
                    placement == RECV_IN_PLACE ? MPI_IN_PLACE : recv, &module);
    watching = false;

    if (rc != MPI_SUCCESS) {
        int length;
        MPI_Error_string(rc, error, &length);
        fprintf(out, "{\"fault\":\"returned %s\"}\n", error);
        fflush(out);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }

    fprintf(out, "{\"component\":\"%s\"", component_of(c.comm, module));
    print_postings("sends", true);
    print_postings("recvs", false);
    if (recv && defined)
        fprintf(out, ",\"crc32\":\"%08lx\"", checksum(recv, c.recv.total, size, extent));

    const char *fault = NULL;
    if (!in_rank_order((uint64_t *)recv, c.recv.total, step, &operands, first_operand))
        fprintf(out, ",\"misordered\":true");
    if (checksum(send, c.send.total, size, extent) != input_crc) fault = "send buffer was changed";
    if (!release_buffer(send, send_bytes) || !release_buffer(recv, recv_bytes))
        fault = "wrote outside a buffer";
    if (fault) fprintf(out, ",\"fault\":\"%s\"", fault);

    settle(); /* nobody is using the sm mapping while it is read */
    if (world_rank == 0) print_sm_segment(c.comm);
    settle();
    fprintf(out, "}\n");
}

/* ---- Running a plan ---- */

static MPI_Comm make_comm(void)
{
    static list a, b;
    char kind[WORD];
    MPI_Comm comm, half;

    read_word(kind);
    read_list(&a);
    read_list(&b);
    if (is(kind, "world")) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    } else if (is(kind, "split")) { /* a: colour */
        MPI_Comm_split(MPI_COMM_WORLD, a.item[0], world_rank, &comm);
    } else if (is(kind, "inter")) { /* a: side, position, other side's leader */
        MPI_Comm_split(MPI_COMM_WORLD, a.item[0], a.item[1], &half);
        MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, a.item[2], 0, &comm);
        MPI_Comm_free(&half);
    } else if (is(kind, "cart")) { /* a: dims, b: periods */
        MPI_Cart_create(MPI_COMM_WORLD, a.n, a.item, b.item, 0, &comm);
    } else { /* a: running degree totals, b: edges */
        MPI_Graph_create(MPI_COMM_WORLD, a.n, a.item, b.item, 0, &comm);
    }
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    return comm;
}

static void run_plan(void)
{
    MPI_Comm comms[MAX_COMMS];
    struct { int index, value; } saved[MAX_SETTINGS];
    int n_comms = 0, n_saved = 0, step = 0;
    char word[WORD];

    while (read_word(word)) {
        if (is(word, "case")) {
            alarm(read_int()); /* a hang ends in SIGALRM */
            step = 0;
        } else if (is(word, "set") && n_saved < MAX_SETTINGS) {
            read_word(word);
            int index = saved[n_saved].index = variable_index(word);
            saved[n_saved++].value = get_variable(index);
            set_variable(index, read_int());
        } else if (is(word, "comm") && n_comms < MAX_COMMS) {
            comms[n_comms++] = make_comm();
        } else if (is(word, "step")) {
            run_step(step++, comms);
        } else if (is(word, "end")) {
            while (n_comms > 0) MPI_Comm_free(&comms[--n_comms]);
            for (; n_saved > 0; n_saved--)
                set_variable(saved[n_saved - 1].index, saved[n_saved - 1].value);
            fprintf(out, "end\n");
            fflush(out);
            settle();
        } else {
            die("bad plan at", word);
        }
    }
    alarm(0);
}

static FILE *open_for_rank(const char *dir, const char *name, const char *mode)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.%d", dir, name, world_rank);
    FILE *file = fopen(path, mode);
    if (!file) die("cannot open", path);
    return file;
}

int main(int argc, char **argv)
{
    if (argc != 2) die("usage:", "recorder DIR");
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_group(MPI_COMM_WORLD, &world_group);
    MPI_Op_create(affine, 0, &affine_op);
    plan = open_for_rank(argv[1], "plan", "r");
    out = open_for_rank(argv[1], "log", "w");

    interpose();
    run_plan();
    mca_pml = real;

    fclose(out);
    MPI_Finalize();
    return 0;
}
