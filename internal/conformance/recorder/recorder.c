/*
 * Runs collectives on Open MPI 4.1 or 5.0 and writes down the point-to-point
 * operations each one posts. Built and started by launch.py.
 *
 * Usage: recorder DIR. Rank r obeys DIR/plan.r and writes DIR/log.r: one JSON
 * object per finished call and the line "end" after each case.
 */
#define _GNU_SOURCE
#include "library.h"

#include <unistd.h>

#include "data.h"
#include "postings.h"
#include "segment.h"

enum { MAX_LIST = 4096, MAX_COMMS = 8, MAX_SETTINGS = 64, WORD = 96 };

static int world_rank;
static FILE *plan, *out;

/* A waiting rank sleeps. If it only yielded, any other busy process would starve the job. */
int sched_yield(void) { return usleep(100); }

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

/* ---- Running one step ---- */

enum { APART, SEND_IN_PLACE, RECV_IN_PLACE }; /* which argument is MPI_IN_PLACE */

typedef struct {
    int step;
    char collective[WORD];
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Op op;
    int root, count, nonblocking, placement, own_offset, has_result;
    list send, recv; /* block lengths, in elements */
    /* Each block of the result reduces its share of the sources, from its first element on. */
    list sources, firsts;

    size_t size, extent, send_bytes, recv_bytes;
    uint8_t *send_buffer, *recv_buffer;
    unsigned long input_crc;
    struct { /* the arguments of the alltoallw forms, which must outlive a call in flight */
        MPI_Datatype types[MAX_LIST];
        int send_int[MAX_LIST], recv_int[MAX_LIST];
        MPI_Aint send_aint[MAX_LIST], recv_aint[MAX_LIST];
    } w;

    char component[32];
    MPI_Request request;
    postings posted;
} call;

static call *started[MAX_STEPS];

static call *read_call(const MPI_Comm *comms)
{
    char word[WORD];
    call *c = malloc(sizeof *c);
    c->step = read_int();
    if (c->step >= MAX_STEPS) die("too many", "steps");
    read_word(c->collective);
    c->comm = comms[read_int()];
    read_word(word);
    c->type = datatype_named(word);
    read_word(word);
    c->op = op_named(word);
    c->root = read_int();
    c->count = read_int();
    c->nonblocking = read_int();
    c->placement = read_int();
    c->own_offset = read_int();
    c->has_result = read_int();
    read_list(&c->send);
    read_list(&c->recv);
    read_list(&c->sources);
    read_list(&c->firsts);
    c->posted = (postings){0};
    return c;
}

static void make_buffers(call *c)
{
    MPI_Aint lower_bound, extent;
    MPI_Type_get_extent(c->type, &lower_bound, &extent);
    c->size = size_of(c->type);
    c->extent = extent;
    c->send_bytes = c->send.total * extent;
    c->recv_bytes = c->recv.total * extent;
    bool in_place = c->placement == SEND_IN_PLACE;
    if (in_place && c->send_bytes > c->recv_bytes) c->recv_bytes = c->send_bytes;
    c->send_buffer = c->send.n < 0 ? NULL : new_buffer(c->send_bytes);
    c->recv_buffer = c->recv.n < 0 ? NULL : new_buffer(c->recv_bytes);
    fill(c->send_buffer, c->send.total, c->type, c->step, world_rank, 0);
    if (in_place) memcpy(c->recv_buffer + c->own_offset * extent, c->send_buffer, c->send_bytes);
    c->input_crc = checksum(c->send_buffer, c->send.total, c->size, extent);
    for (int i = 0; i < c->send.n && i < c->recv.n; i++) {
        c->w.types[i] = c->type;
        c->w.send_aint[i] = c->w.send_int[i] = c->send.offset[i] * extent;
        c->w.recv_aint[i] = c->w.recv_int[i] = c->recv.offset[i] * extent;
    }
}

/* Frees the call, and says whether it stayed inside its buffers. */
static bool release_call(call *c)
{
    bool intact = release_buffer(c->send_buffer, c->send_bytes);
    intact &= release_buffer(c->recv_buffer, c->recv_bytes);
    free(c->posted.item);
    free(c);
    return intact;
}

/* Makes the MPI call, and notes the component that has it in the communicator's table. */
static int invoke(call *c)
{
    const void *s = c->placement == SEND_IN_PLACE ? MPI_IN_PLACE : c->send_buffer;
    void *r = c->placement == RECV_IN_PLACE ? MPI_IN_PLACE : c->recv_buffer;
    const int *sc = c->send.item, *sd = c->send.offset, *rc = c->recv.item, *rd = c->recv.offset;
    const int *sb = c->w.send_int, *rb = c->w.recv_int, n = c->count, root = c->root;
    const MPI_Aint *sa = c->w.send_aint, *ra = c->w.recv_aint;
    const MPI_Datatype t = c->type, *types = c->w.types;
    MPI_Comm comm = c->comm;

#define WHEN(name, blocking_form, ...)                           \
    if (is(c->collective, #name) && c->nonblocking) {            \
        name_component(MODULE(comm, i##name), c->component);     \
        return MPI_I##name(__VA_ARGS__, &c->request);            \
    } else if (is(c->collective, #name)) {                       \
        name_component(MODULE(comm, name), c->component);        \
        return blocking_form(__VA_ARGS__);                       \
    }
    WHEN(allgather, MPI_Allgather, s, n, t, r, n, t, comm)
    WHEN(allgatherv, MPI_Allgatherv, s, sc[0], t, r, rc, rd, t, comm)
    WHEN(allreduce, MPI_Allreduce, s, r, n, t, c->op, comm)
    WHEN(alltoall, MPI_Alltoall, s, n, t, r, n, t, comm)
    WHEN(alltoallv, MPI_Alltoallv, s, sc, sd, t, r, rc, rd, t, comm)
    WHEN(alltoallw, MPI_Alltoallw, s, sc, sb, types, r, rc, rb, types, comm)
    WHEN(barrier, MPI_Barrier, comm)
    WHEN(bcast, MPI_Bcast, r ? r : (void *)s, n, t, root, comm)
    WHEN(exscan, MPI_Exscan, s, r, n, t, c->op, comm)
    WHEN(gather, MPI_Gather, s, n, t, r, n, t, root, comm)
    WHEN(gatherv, MPI_Gatherv, s, sc[0], t, r, rc, rd, t, root, comm)
    WHEN(reduce, MPI_Reduce, s, r, n, t, c->op, root, comm)
    WHEN(reduce_scatter, MPI_Reduce_scatter, s, r, sc, t, c->op, comm)
    WHEN(reduce_scatter_block, MPI_Reduce_scatter_block, s, r, n, t, c->op, comm)
    WHEN(scan, MPI_Scan, s, r, n, t, c->op, comm)
    WHEN(scatter, MPI_Scatter, s, n, t, r, n, t, root, comm)
    WHEN(scatterv, MPI_Scatterv, s, sc, sd, t, r, rc[0], t, root, comm)
    WHEN(neighbor_allgather, MPI_Neighbor_allgather, s, n, t, r, n, t, comm)
    WHEN(neighbor_allgatherv, MPI_Neighbor_allgatherv, s, sc[0], t, r, rc, rd, t, comm)
    WHEN(neighbor_alltoall, MPI_Neighbor_alltoall, s, n, t, r, n, t, comm)
    WHEN(neighbor_alltoallv, MPI_Neighbor_alltoallv, s, sc, sd, t, r, rc, rd, t, comm)
    WHEN(neighbor_alltoallw, MPI_Neighbor_alltoallw, s, sc, sa, types, r, rc, ra, types, comm)
#undef WHEN
    die("unknown collective", c->collective);
    return MPI_ERR_OTHER;
}

static void stop_on_error(int code)
{
    char error[MPI_MAX_ERROR_STRING];
    int length;
    if (code == MPI_SUCCESS) return;
    MPI_Error_string(code, error, &length);
    fprintf(out, "{\"fault\":\"returned %s\"}\n", error);
    fflush(out);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* Whether a block of the result is what the MPI standard says. */
static bool block_is_right(const call *c, int block)
{
    int n = c->recv.item[block], each = c->sources.n / c->recv.n, first = c->firsts.item[block];
    const int *ranks = c->sources.item + block * each;
    if (ranks[0] == MPI_PROC_NULL) return true;

    uint8_t *want = new_buffer(n * c->extent), *operand = new_buffer(n * c->extent);
    fill(want, n, c->type, c->step, ranks[each - 1], first);
    for (int k = each - 2; k >= 0; k--) {
        fill(operand, n, c->type, c->step, ranks[k], first);
        MPI_Reduce_local(operand, want, n, c->type, c->op);
    }
    const uint8_t *got = c->recv_buffer + c->recv.offset[block] * c->extent;
    bool right = true;
    for (size_t at = 0; at < n * c->extent; at += c->extent)
        if (memcmp(got + at, want + at, c->size) != 0)
            right &= alike(got + at, want + at, c->type, c->op);
    release_buffer(want, n * c->extent);
    release_buffer(operand, n * c->extent);
    return right;
}

/* Logs a call that has ended, and frees it. */
static void finish(call *c, bool with_segment)
{
    fprintf(out, "{\"step\":%d,\"component\":\"%s\"", c->step, c->component);
    print_postings(out, "sends", &c->posted, true);
    print_postings(out, "recvs", &c->posted, false);
    /* With any more, han overlaps segments, and timing may decide the order. */
    int for_one_segment = (c->op != MPI_OP_NULL) + is(c->collective, "allreduce");
    if (!c->nonblocking && nonblocking_inside(&c->posted, c->comm) > for_one_segment)
        fprintf(out, ",\"overlapped\":true");

    if (c->recv_buffer && c->has_result) {
        unsigned long crc = checksum(c->recv_buffer, c->recv.total, c->size, c->extent);
        bool right = true;
        for (int block = 0; block < c->recv.n; block++) right &= block_is_right(c, block);
        fprintf(out, ",\"crc32\":\"%08lx\"%s", crc, right ? "" : ",\"wrong\":true");
    }
    if (with_segment) {
        settle(); /* nobody is using the mapping while it is read */
        if (world_rank == 0) print_sm_segment(out, c->comm);
        settle();
    }
    if (checksum(c->send_buffer, c->send.total, c->size, c->extent) != c->input_crc)
        fprintf(out, ",\"fault\":\"send buffer was changed\"");
    if (!release_call(c)) fprintf(out, ",\"fault\":\"wrote outside a buffer\"");
    fprintf(out, "}\n");
}

/* A call that is not logged, so that han and sm set themselves up unseen. */
static void rehearse(call *c)
{
    make_buffers(c);
    stop_on_error(invoke(c));
    release_call(c);
}

static void run_blocking(call *c, bool with_segment)
{
    make_buffers(c);
    n_prepared = 0;
    blocking = &c->posted;
    stop_on_error(invoke(c));
    blocking = NULL;
    finish(c, with_segment);
}

static void start(call *c)
{
    make_buffers(c);
    started[c->step] = c;
    in_flight[c->step] = &c->posted;
    int32_t tag = *next_tag(c->comm);
    *next_tag(c->comm) = FIRST_STEP_TAG - c->step;
    stop_on_error(invoke(c));
    *next_tag(c->comm) = tag;
}

static void wait_for(call *c)
{
    stop_on_error(MPI_Wait(&c->request, MPI_STATUS_IGNORE));
    in_flight[c->step] = NULL;
    finish(c, false);
}

/* ---- Running a plan ---- */

static list nodes; /* of each rank, in this case */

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
        pretend_nodes(nodes.item, world_rank); /* Open MPI has looked the other side up again */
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
    int n_comms = 0, n_saved = 0;
    bool rehearsed = false; /* the mapping of coll/sm then holds more than the steps wrote */
    char word[WORD];

    while (read_word(word)) {
        if (is(word, "case")) {
            alarm(read_int()); /* a hang ends in SIGALRM */
            read_list(&nodes);
            pretend_nodes(nodes.item, world_rank);
            rehearsed = false;
        } else if (is(word, "set") && n_saved < MAX_SETTINGS) {
            read_word(word);
            int index = saved[n_saved].index = variable_index(word);
            saved[n_saved++].value = *variable(index);
            set_variable(index, read_int());
        } else if (is(word, "comm") && n_comms < MAX_COMMS) {
            comms[n_comms++] = make_comm();
        } else if (is(word, "rehearse")) {
            rehearse(read_call(comms));
            rehearsed = true;
        } else if (is(word, "step")) {
            call *c = read_call(comms);
            if (c->nonblocking) start(c);
            else run_blocking(c, !rehearsed);
        } else if (is(word, "wait")) {
            wait_for(started[read_int()]);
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
    MPI_Op_create(affine, 0, &affine_op);
    plan = open_for_rank(argv[1], "plan", "r");
    out = open_for_rank(argv[1], "log", "w");

    check_library();
    interpose();
    run_plan();
    mca_pml = real;

    fclose(out);
    MPI_Finalize();
    return 0;
}
