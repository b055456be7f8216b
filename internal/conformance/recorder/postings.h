/* Watches the point-to-point layer, and gives each operation to the call that posted it. */

enum { MAX_STEPS = 4096, MAX_PREPARED = 4096 };

/* A non-blocking step runs under the tag FIRST_STEP_TAG - step, which nothing else reaches. */
enum { FIRST_STEP_TAG = -100000000 };

typedef struct {
    bool is_send;
    int peer, tag;
    size_t bytes;
    MPI_Comm comm;
} posting;

typedef struct {
    posting *item;
    size_t n, capacity;
} postings;

static postings *blocking;             /* of the blocking call that is being recorded, if any */
static postings *in_flight[MAX_STEPS]; /* of non-blocking calls, by step */

static mca_pml_base_module_t real;
static MPI_Group world_group;
static int first_nonblocking_tag; /* of any communicator; they count down */
static struct {
    MPI_Request request;
    posting what;
} prepared[MAX_PREPARED];
static int n_prepared;

static size_t size_of(MPI_Datatype type)
{
    MPI_Count size;
    MPI_Type_size_x(type, &size);
    return size;
}

static posting describe(bool is_send, size_t count, MPI_Datatype type, int peer, int tag,
                        MPI_Comm comm)
{
    posting p = {is_send, -1, tag, count * size_of(type), comm};
    if (peer == MPI_ANY_SOURCE) return p;
    int inter;
    MPI_Group peers;
    MPI_Comm_test_inter(comm, &inter);
    (inter ? MPI_Comm_remote_group : MPI_Comm_group)(comm, &peers);
    MPI_Group_translate_ranks(peers, 1, &peer, world_group, &p.peer);
    MPI_Group_free(&peers);
    return p;
}

static postings *owner(int tag)
{
    bool is_of_step = tag <= FIRST_STEP_TAG && tag > FIRST_STEP_TAG - MAX_STEPS;
    return is_of_step ? in_flight[FIRST_STEP_TAG - tag] : blocking;
}

static void note(posting p)
{
    postings *list = owner(p.tag);
    if (list->n == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        list->item = realloc(list->item, list->capacity * sizeof *list->item);
    }
    list->item[list->n++] = p;
}

static void prepare(MPI_Request request, posting p)
{
    if (n_prepared == MAX_PREPARED) die("too many", "persistent requests");
    prepared[n_prepared].request = request;
    prepared[n_prepared++].what = p;
}

static int on_send(const void *buf, size_t count, MPI_Datatype type, int peer, int tag,
                   mca_pml_base_send_mode_t mode, MPI_Comm comm)
{
    if (owner(tag) && !is_sm_setup(__builtin_return_address(0), count))
        note(describe(true, count, type, peer, tag, comm));
    return real.pml_send(buf, count, type, peer, tag, mode, comm);
}

static int on_recv(void *buf, size_t count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                   MPI_Status *status)
{
    if (owner(tag) && !is_sm_setup(__builtin_return_address(0), count))
        note(describe(false, count, type, peer, tag, comm));
    return real.pml_recv(buf, count, type, peer, tag, comm, status);
}

static int on_isend(const void *buf, size_t count, MPI_Datatype type, int peer, int tag,
                    mca_pml_base_send_mode_t mode, MPI_Comm comm, MPI_Request *request)
{
    if (owner(tag)) note(describe(true, count, type, peer, tag, comm));
    return real.pml_isend(buf, count, type, peer, tag, mode, comm, request);
}

static int on_irecv(void *buf, size_t count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                    MPI_Request *request)
{
    if (owner(tag)) note(describe(false, count, type, peer, tag, comm));
    return real.pml_irecv(buf, count, type, peer, tag, comm, request);
}

static int on_isend_init(const void *buf, size_t count, MPI_Datatype type, int peer, int tag,
                         mca_pml_base_send_mode_t mode, MPI_Comm comm, MPI_Request *request)
{
    int rc = real.pml_isend_init(buf, count, type, peer, tag, mode, comm, request);
    if (owner(tag)) prepare(*request, describe(true, count, type, peer, tag, comm));
    return rc;
}

static int on_irecv_init(void *buf, size_t count, MPI_Datatype type, int peer, int tag,
                         MPI_Comm comm, MPI_Request *request)
{
    int rc = real.pml_irecv_init(buf, count, type, peer, tag, comm, request);
    if (owner(tag)) prepare(*request, describe(false, count, type, peer, tag, comm));
    return rc;
}

/* A persistent request counts as posted when it is started. */
static int on_start(size_t count, MPI_Request *requests)
{
    for (size_t i = 0; blocking && i < count; i++) {
        int k = n_prepared - 1;
        while (k >= 0 && prepared[k].request != requests[i]) k--;
        if (k < 0) die("started an unknown", "request");
        note(prepared[k].what);
    }
    return real.pml_start(count, requests);
}

static void interpose(void)
{
    MPI_Comm_group(MPI_COMM_WORLD, &world_group);
    MPI_Comm fresh;
    MPI_Comm_dup(MPI_COMM_SELF, &fresh);
    first_nonblocking_tag = *next_tag(fresh);
    MPI_Comm_free(&fresh);

    real = mca_pml;
    mca_pml.pml_send = on_send;
    mca_pml.pml_recv = on_recv;
    mca_pml.pml_isend = on_isend;
    mca_pml.pml_irecv = on_irecv;
    mca_pml.pml_isend_init = on_isend_init;
    mca_pml.pml_irecv_init = on_irecv_init;
    mca_pml.pml_start = on_start;
}

/* How many non-blocking collectives a blocking one ran on communicators other than its own. */
static int nonblocking_inside(const postings *list, MPI_Comm own)
{
    int found = 0;
    for (const posting *p = list->item; p < list->item + list->n; p++) {
        if (p->comm == own || p->tag > first_nonblocking_tag) continue;
        const posting *first = list->item;
        while (first->comm != p->comm || first->tag != p->tag) first++;
        found += first == p;
    }
    return found;
}

static void print_postings(FILE *out, const char *key, const postings *list, bool is_send)
{
    const char *comma = "";
    fprintf(out, ",\"%s\":[", key);
    for (const posting *p = list->item; p < list->item + list->n; p++) {
        if (p->is_send != is_send) continue;
        fprintf(out, "%s[%d,%zu]", comma, p->peer, p->bytes);
        comma = ",";
    }
    fputc(']', out);
}
