/* One round of collsim's measurements. run.sh builds this program, and starts it
 * once for each round, with a rank on each core, in the order of the cores.
 *
 *     measure PLAN FOLDER [loopback]
 *
 * It measures what the file PLAN lists, and writes the rows to files in FOLDER.
 * With "loopback", each rank counts as a node of its own.
 *
 * The loops are those that collsim simulates. A row is the lower quartile of many
 * calls, because an interruption only ever adds time.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <glob.h>
#include <mpi.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef CPUS
#define CPUS "/sys/devices/system/cpu"
#endif

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { KIB = 1024, MIB = 1024 * KIB };
enum { BUFFER = 16 * MIB }; /* the most that a rank sends, or receives, in one call */
enum { WINDOW = 64 };       /* messages that a stream sends before it waits */
enum { WARM_UP = 3, LEAST_SAMPLES = 7, MOST_SAMPLES = 200 };
static const double ROW_SECONDS = 0.002; /* is spent on a row, within those limits */
static const double SLOW_SECONDS = 0.05; /* after a sample this long, larger sizes are left out */

static int me, world_size, loopback;
static char *input, *result;

static void fail(const char *what, const char *why) {
    fprintf(stderr, "measure: %s: %s\n", what, why);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

/* Memory whose pages exist, so that no timed call has to wait for them. */
static void *allocate(size_t bytes) {
    void *memory;
    if (posix_memalign(&memory, 4096, bytes) != 0) fail("a buffer", "there is not enough memory");
    return memset(memory, 1, bytes);
}

/* Adds text to a file at once, so that a job that is killed loses nothing. A new
 * file first gets the library's version and the header. Only rank 0 writes. */
static void append(const char *name, const char *header, const char *format, ...) {
    if (me != 0) return;
    FILE *file = fopen(name, "a");
    if (!file || fseek(file, 0, SEEK_END) != 0) fail(name, strerror(errno));
    if (ftell(file) == 0) {
        char library[MPI_MAX_LIBRARY_VERSION_STRING];
        int length;
        MPI_Get_library_version(library, &length);
        fprintf(file, "# library: %.*s\n%s\n", (int)strcspn(library, ",\n"), library, header);
    }
    va_list values;
    va_start(values, format);
    vfprintf(file, format, values);
    va_end(values);
    if (fclose(file) != 0) fail(name, strerror(errno));
}

/* Where the ranks are */

/* The smallest domain that two ranks share. */
enum level { L3, NUMA, SOCKET, NODE, NETWORK };
static const char *const level_names[] = {"l3", "numa", "socket", "node", "network"};

struct seat {
    char host[MPI_MAX_PROCESSOR_NAME];
    int cpu, socket, numa, l3, l3_kib;
    int node, position; /* the position counts the ranks of one node */
};

static struct seat *seats; /* by rank */
static int nodes, cores;   /* cores is the number of ranks on the smallest node */

/* The first number in one of Linux's files about a CPU, or 0 if there is none. */
static int cpu_number(int cpu, const char *name) {
    char path[200];
    int number = 0;
    snprintf(path, sizeof path, CPUS "/cpu%d/%s", cpu, name);
    FILE *file = fopen(path, "r");
    if (!file) return 0;
    if (fscanf(file, "%d", &number) != 1) number = 0;
    fclose(file);
    return number;
}

static struct seat my_seat(void) {
    struct seat seat = {.cpu = sched_getcpu()};
    int length;
    MPI_Get_processor_name(seat.host, &length);
    seat.socket = cpu_number(seat.cpu, "topology/physical_package_id");
    seat.l3 = cpu_number(seat.cpu, "cache/index3/shared_cpu_list");
    seat.l3_kib = cpu_number(seat.cpu, "cache/index3/size");

    char pattern[200];
    glob_t found;
    snprintf(pattern, sizeof pattern, CPUS "/cpu%d/node[0-9]*", seat.cpu);
    if (glob(pattern, 0, NULL, &found) == 0) seat.numa = atoi(strrchr(found.gl_pathv[0], '/') + strlen("/node"));
    globfree(&found);
    return seat;
}

static void find_seats(void) {
    struct seat mine = my_seat();
    seats = allocate(world_size * sizeof mine);
    MPI_Allgather(&mine, sizeof mine, MPI_BYTE, seats, sizeof mine, MPI_BYTE, MPI_COMM_WORLD);
    cores = world_size;
    for (int rank = 0, position = 0; rank < world_size; rank++) {
        seats[rank].node = nodes;
        seats[rank].position = position++;
        if (loopback || rank + 1 == world_size || strcmp(seats[rank].host, seats[rank + 1].host) != 0) {
            cores = MIN(cores, position);
            position = 0;
            nodes++;
        }
    }
    for (int rank = 0; rank < me; rank++) {
        if (strcmp(seats[rank].host, mine.host) != 0) continue;
        if (seats[rank].cpu == mine.cpu) fail(mine.host, "two ranks share a core; let run.sh place the ranks");
        if (!loopback && seats[rank].node != seats[me].node) fail(mine.host, "its ranks are not consecutive; let run.sh place them");
    }
}

static enum level level_between(int a, int b) {
    if (seats[a].node != seats[b].node) return NETWORK;
    if (seats[a].socket != seats[b].socket) return NODE;
    if (seats[a].numa != seats[b].numa) return SOCKET;
    return seats[a].l3 != seats[b].l3 ? NUMA : L3;
}

/* How many ranks share a domain with rank 0, itself included. */
static int ranks_within(enum level level) {
    int count = 0;
    for (int rank = 0; rank < world_size; rank++) count += level_between(0, rank) <= level;
    return count;
}

/* The size of an L3 cache, divided by the most ranks that share one. It is 0 if Linux does not say. */
static int cache_kib_per_core(void) {
    int most = 1;
    for (int rank = 1, sharers = 1; rank < world_size && strcmp(seats[rank].host, seats[0].host) == 0; rank++) {
        sharers = seats[rank].socket == seats[rank - 1].socket && seats[rank].l3 == seats[rank - 1].l3 ? sharers + 1 : 1;
        most = MAX(most, sharers);
    }
    return seats[0].l3_kib / most;
}

/* All the cores of this computer, also those that the job may not use. */
static int cores_here(void) {
    int count = 0;
    for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) count += cpu_number(cpu, "topology/thread_siblings_list") == cpu;
    return count;
}

static void record_placement(void) {
    for (int rank = 0; rank < world_size; rank++) {
        const struct seat *s = &seats[rank];
        append("placement.csv", "rank,node,host,cpu,socket,numa,l3", "%d,%d,%s,%d,%d,%d,%d\n",
               rank, s->node, s->host, s->cpu, s->socket, s->numa, s->l3);
    }
}

/* Writes the first node as a machine file: the ranks on each L3 cache, by socket and NUMA domain. */
static void record_node(void) {
    static const char *const after_cache[] = {[NUMA] = ", ", [SOCKET] = "], [", [NODE] = "]], [[", [NETWORK] = "]]]}\n"};
    const char *file = "node.yaml";
    append(file, "# The first node, as far as the job could use it.", "node: {layout: [[[");
    for (int rank = 0, sharers = 1, ranks = ranks_within(NODE); rank < ranks; rank++, sharers++) {
        enum level to_next = rank + 1 < ranks ? level_between(rank, rank + 1) : NETWORK;
        if (to_next == L3) continue;
        append(file, "", "%d%s", sharers, after_cache[to_next]);
        sharers = 0;
    }
    if (cache_kib_per_core() > 0) append(file, "", "memory: {cache_per_core: %dKiB}\n", cache_kib_per_core());
    if (loopback) append(file, "", "preset: tcp-10g\n");
    else append(file, "", "# cores in all: %d\n", cores_here());
}

/* A communicator of the ranks that take part. The others get MPI_COMM_NULL. */
static MPI_Comm join(int takes_part) {
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, takes_part ? 0 : MPI_UNDEFINED, me, &comm);
    return comm;
}

/* Waits for all ranks. One that took no part sleeps: if it spun, it would slow those that measure. */
static void leave(MPI_Comm comm) {
    int idle = comm == MPI_COMM_NULL;
    if (!idle) MPI_Comm_free(&comm);
    MPI_Request all_here;
    MPI_Ibarrier(MPI_COMM_WORLD, &all_here);
    for (int done = 0; !done; MPI_Test(&all_here, &done, MPI_STATUS_IGNORE))
        if (idle) usleep(500);
}

/* Timing */

struct trial {
    void (*call)(const struct trial *);
    int from_barrier; /* each call starts after a barrier */
    MPI_Comm comm;
    int rank, size, bytes;
    char *from, *to;
};

static struct trial trial_on(MPI_Comm comm, void (*call)(const struct trial *), int from_barrier) {
    struct trial t = {.call = call, .from_barrier = from_barrier, .comm = comm, .from = input, .to = result};
    MPI_Comm_rank(comm, &t.rank);
    MPI_Comm_size(comm, &t.size);
    return t;
}

static int by_value(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Takes each call's mean time over the ranks, and returns the lower quartile of those. */
static double time_calls(const struct trial *t, int calls) {
    double mine[MOST_SAMPLES], sums[MOST_SAMPLES];
    for (int i = 0; i < calls; i++) {
        if (t->from_barrier) MPI_Barrier(t->comm);
        double start = MPI_Wtime();
        t->call(t);
        mine[i] = MPI_Wtime() - start;
    }
    MPI_Barrier(t->comm);
    MPI_Reduce(mine, sums, calls, MPI_DOUBLE, MPI_SUM, 0, t->comm);
    double quartile = 0;
    if (t->rank == 0) {
        qsort(sums, calls, sizeof *sums, by_value);
        quartile = sums[calls / 4] / t->size;
    }
    MPI_Bcast(&quartile, 1, MPI_DOUBLE, 0, t->comm); /* all ranks must decide alike what comes next */
    return quartile;
}

static double seconds_of(const struct trial *t) {
    double calls = ROW_SECONDS / time_calls(t, WARM_UP);
    return time_calls(t, (int)MAX(LEAST_SAMPLES, MIN(calls, MOST_SAMPLES)));
}

/* A line of the plan. Its sizes go from least to most, each factor times the one before. */
struct series {
    char file[64], benchmark[32], algorithm[64];
    int least, most, factor;
};

/* The size after this one, or -1. */
static int next_size(const struct series *s, int bytes, double seconds) {
    return bytes > 0 && bytes <= s->most / s->factor && seconds < SLOW_SECONDS ? bytes * s->factor : -1;
}

/* Point to point. The first half of the ranks pairs with the second. */

static int leads(const struct trial *t) { return t->rank < t->size / 2; }

static int peer(const struct trial *t) { return (t->rank + t->size / 2) % t->size; }

/* One short round trip would mostly time the clock. */
static int round_trips(const struct trial *t) { return t->bytes < 64 * KIB ? 8 : 1; }

static void ping_pong(const struct trial *t) {
    for (int i = 0; i < round_trips(t); i++) {
        if (leads(t)) MPI_Send(t->from, t->bytes, MPI_BYTE, peer(t), 0, t->comm);
        MPI_Recv(t->to, t->bytes, MPI_BYTE, peer(t), 0, t->comm, MPI_STATUS_IGNORE);
        if (!leads(t)) MPI_Send(t->from, t->bytes, MPI_BYTE, peer(t), 0, t->comm);
    }
}

static void exchange_window(const struct trial *t, int sends, int receives) {
    MPI_Request requests[2 * WINDOW];
    int n = 0;
    for (int i = 0; i < receives; i++) MPI_Irecv(t->to, t->bytes, MPI_BYTE, peer(t), 0, t->comm, &requests[n++]);
    for (int i = 0; i < sends; i++) MPI_Isend(t->from, t->bytes, MPI_BYTE, peer(t), 0, t->comm, &requests[n++]);
    MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
}

static void one_way(const struct trial *t) {
    if (leads(t)) {
        exchange_window(t, WINDOW, 0);
        MPI_Recv(t->to, 0, MPI_BYTE, peer(t), 1, t->comm, MPI_STATUS_IGNORE);
    } else {
        exchange_window(t, 0, WINDOW);
        MPI_Send(t->from, 0, MPI_BYTE, peer(t), 1, t->comm);
    }
}

static void both_ways(const struct trial *t) { exchange_window(t, WINDOW, WINDOW); }

/* Times the first ranks, each with a partner at a level, if the job has such partners. */
static void time_pairs(const struct series *s, void (*call)(const struct trial *), enum level level, int pairs) {
    int offset = level == L3 ? pairs : ranks_within(level - 1);
    for (int rank = 0; rank < pairs; rank++)
        if (rank + offset >= world_size || level_between(rank, rank + offset) != level) return;

    MPI_Comm comm = join(me < pairs || (me >= offset && me < offset + pairs));
    if (comm != MPI_COMM_NULL) {
        struct trial t = trial_on(comm, call, pairs > 1);
        double seconds = 0;
        for (t.bytes = s->least; t.bytes >= 0; t.bytes = next_size(s, t.bytes, seconds)) {
            seconds = seconds_of(&t);
            double moved = (double)t.bytes * WINDOW * pairs * (call == both_ways ? 2 : 1);
            if (call == ping_pong)
                append(s->file, "level,bytes,latency_us", "%s,%d,%.4f\n",
                       level_names[level], t.bytes, seconds / (2 * round_trips(&t)) * 1e6);
            else
                append(s->file, "benchmark,level,pairs,window,bytes,bandwidth_MB/s", "%s,%s,%d,%d,%d,%.4f\n",
                       s->benchmark, level_names[level], pairs, WINDOW, t.bytes, moved / seconds / 1e6);
        }
    }
    leave(comm);
}

static void time_one_pair(const struct series *s, void (*call)(const struct trial *)) {
    for (enum level level = L3; level <= NETWORK; level++) time_pairs(s, call, level, 1);
}

/* Inside a node, the senders share one L3 cache. Between nodes, they grow to a whole node. */
static void time_many_pairs(const struct series *s) {
    for (enum level level = L3; level < NETWORK; level++) {
        int pairs = level == L3 ? ranks_within(L3) / 2 : ranks_within(L3);
        if (pairs > 1) time_pairs(s, one_way, level, pairs);
    }
    for (int pairs = cores; pairs > 1; pairs /= 4) time_pairs(s, one_way, NETWORK, pairs);
}

/* Collectives. A size is one rank's block, or the whole vector if there are no blocks. */

static void barrier(const struct trial *t) { MPI_Barrier(t->comm); }

static void bcast(const struct trial *t) { MPI_Bcast(t->to, t->bytes, MPI_BYTE, 0, t->comm); }

static void reduce(const struct trial *t) {
    MPI_Reduce(t->from, t->to, t->bytes / 4, MPI_INT32_T, MPI_SUM, 0, t->comm);
}

static void allreduce(const struct trial *t) {
    MPI_Allreduce(t->from, t->to, t->bytes / 4, MPI_INT32_T, MPI_SUM, t->comm);
}

static void gather(const struct trial *t) {
    MPI_Gather(t->from, t->bytes, MPI_BYTE, t->to, t->bytes, MPI_BYTE, 0, t->comm);
}

static void scatter(const struct trial *t) {
    MPI_Scatter(t->from, t->bytes, MPI_BYTE, t->to, t->bytes, MPI_BYTE, 0, t->comm);
}

static void allgather(const struct trial *t) {
    MPI_Allgather(t->from, t->bytes, MPI_BYTE, t->to, t->bytes, MPI_BYTE, t->comm);
}

static void alltoall(const struct trial *t) {
    MPI_Alltoall(t->from, t->bytes, MPI_BYTE, t->to, t->bytes, MPI_BYTE, t->comm);
}

static const struct collective {
    const char *name;
    void (*call)(const struct trial *);
    int has_blocks;
} collectives[] = {
    {"barrier", barrier, 0}, {"bcast", bcast, 0},     {"reduce", reduce, 0},       {"allreduce", allreduce, 0},
    {"gather", gather, 1},   {"scatter", scatter, 1}, {"allgather", allgather, 1}, {"alltoall", alltoall, 1},
};

/* Sets the algorithm of the communicators that are made from now on. "ignore" leaves the choice to Open MPI. */
static void force(const char *collective, const char *algorithm) {
    char name[100], item[100];
    int index, count, number, items = 0, unused = 0;
    MPI_Datatype type;
    MPI_T_enum choices;
    snprintf(name, sizeof name, "coll_tuned_%s_algorithm", collective);
    if (MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS) fail(name, "this MPI library has no such parameter; use Open MPI");
    MPI_T_cvar_get_info(index, NULL, NULL, &unused, &type, &choices, NULL, NULL, &unused, &unused);
    MPI_T_enum_get_info(choices, &items, NULL, NULL);
    for (int i = 0; i < items; i++) {
        int length = sizeof item;
        MPI_T_enum_get_item(choices, i, &number, item, &length);
        if (strcmp(item, algorithm) != 0) continue;
        MPI_T_cvar_handle handle;
        MPI_T_cvar_handle_alloc(index, NULL, &handle, &count);
        if (MPI_T_cvar_write(handle, &number) != MPI_SUCCESS) fail(name, "this parameter cannot be changed");
        MPI_T_cvar_handle_free(&handle);
        return;
    }
    fail(algorithm, "Open MPI has no such algorithm for this collective");
}

/* Times a collective on the first nodes. On each, its ranks are spread evenly over the cores. */
static void time_job(const struct series *s, const struct collective *c, int job_nodes, int per_node) {
    int stride = cores / per_node, ranks = job_nodes * per_node;
    const struct seat *seat = &seats[me];
    MPI_Comm comm = join(seat->node < job_nodes && seat->position % stride == 0 && seat->position / stride < per_node);
    if (comm != MPI_COMM_NULL) {
        struct trial t = trial_on(comm, c->call, c->call != barrier);
        int largest = c->has_blocks ? BUFFER / ranks : BUFFER;
        double seconds = 0;
        for (t.bytes = s->least; t.bytes >= 0 && t.bytes <= largest; t.bytes = next_size(s, t.bytes, seconds)) {
            seconds = seconds_of(&t);
            append(s->file, "collective,algorithm,ranks,nodes,map_by,bytes,latency_us,statistic",
                   "%s,%s,%d,%d,ppr:%d:node:PE=%d,%d,%.4f,avg\n",
                   c->name, s->algorithm, ranks, job_nodes, per_node, stride, t.bytes, seconds * 1e6);
        }
    }
    leave(comm);
}

/* One node, two nodes and all of them, each from full to nearly empty. */
static void time_collective(const struct series *s, const struct collective *c) {
    int forced = strcmp(s->algorithm, "ignore") != 0;
    if (forced) force(c->name, s->algorithm);
    for (int per_node = cores; per_node > 1; per_node /= 4) time_job(s, c, 1, per_node);
    if (nodes > 2) time_job(s, c, 2, cores);
    for (int per_node = cores; nodes > 1 && per_node > 1; per_node /= 8) time_job(s, c, nodes, per_node);
    if (nodes > 1) time_job(s, c, nodes, 1);
    if (forced) force(c->name, "ignore");
}

/* Memory */

static void copy(const struct trial *t) { memcpy(t->to, t->from, t->bytes); }

static void add(const struct trial *t) { MPI_Reduce_local(t->from, t->to, t->bytes / 4, MPI_INT32_T, MPI_SUM); }

/* The MB/s that the first ranks reach together, each between two buffers of its own. */
static double rate_of(void (*call)(const struct trial *), int ranks, int bytes) {
    MPI_Comm comm = join(me < ranks);
    double rate = 0;
    if (comm != MPI_COMM_NULL) {
        struct trial t = trial_on(comm, call, 1);
        t.bytes = bytes;
        t.from = allocate(bytes);
        t.to = allocate(bytes);
        rate = (double)bytes * ranks / seconds_of(&t) / 1e6;
        free(t.from);
        free(t.to);
    }
    leave(comm);
    return rate;
}

static void time_memory(const struct series *s) {
    const int cached = 128 * KIB;
    /* Two buffers of this size are four times the cache that their rank can have. */
    const int uncached_alone = MAX(32, MIN(seats[0].l3_kib / KIB * 2, 512)) * MIB;
    const int uncached_together = MAX(16, MIN(cache_kib_per_core() / KIB * 2, 512)) * MIB;

    double copy_rate = rate_of(copy, 1, cached);
    double reduce_rate = rate_of(add, 1, cached);
    double numa_rate = rate_of(copy, ranks_within(NUMA), cached);
    double uncached_copy = rate_of(copy, 1, uncached_alone);
    double uncached_add = rate_of(add, 1, uncached_alone);
    double socket_rate = rate_of(copy, ranks_within(SOCKET), uncached_together);
    append(s->file, "# Keys of a machine file.",
           "memory: {copy_rate: %.0fMB/s, reduce_rate: %.0fMB/s, bandwidth: %.0fMB/s, "
           "uncached_rate: %.0fMB/s, dram_bandwidth: %.0fMB/s}\n",
           copy_rate, reduce_rate, numa_rate, (uncached_copy + uncached_add) / 2, socket_rate);
}

/* The plan */

static const struct collective *collective_named(const char *name) {
    for (int i = 0; i < COUNT(collectives); i++)
        if (strcmp(name, collectives[i].name) == 0) return &collectives[i];
    fail(name, "this program has no such benchmark");
    return NULL;
}

static void time_series(const struct series *s) {
    if (strcmp(s->benchmark, "latency") == 0) time_one_pair(s, ping_pong);
    else if (strcmp(s->benchmark, "bandwidth") == 0) time_one_pair(s, one_way);
    else if (strcmp(s->benchmark, "bibw") == 0) time_one_pair(s, both_ways);
    else if (strcmp(s->benchmark, "mbw_mr") == 0) time_many_pairs(s);
    else if (strcmp(s->benchmark, "memory") == 0) time_memory(s);
    else time_collective(s, collective_named(s->benchmark));
}

static void follow(FILE *plan) {
    char line[256];
    while (fgets(line, sizeof line, plan)) {
        line[strcspn(line, "#\n")] = '\0';
        struct series s = {.factor = 2};
        int words = sscanf(line, "%63s %31s %63s %9d %9d %9d", s.file, s.benchmark, s.algorithm, &s.least, &s.most, &s.factor);
        if (words == EOF) continue;
        if (words < 3 || s.least < 0 || s.least > s.most || s.most > BUFFER || s.factor < 2)
            fail(line, "write a file, a benchmark, an algorithm, two sizes up to 16777216, and a factor from 2");
        time_series(&s);
    }
}

int main(int argc, char **argv) {
    int threads;
    MPI_Init(&argc, &argv);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &threads);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    if (argc < 3) fail("too few arguments", "start this program with run.sh");
    FILE *plan = fopen(argv[1], "r");
    if (!plan) fail(argv[1], "every node must be able to read this file");
    if (me == 0 && chdir(argv[2]) != 0) fail(argv[2], strerror(errno));
    if (world_size < 2) fail("one rank", "at least two cores are needed; after --host, give each host its cores, as in a:64,b:64");

    input = allocate(BUFFER);
    result = allocate(BUFFER);
    loopback = argc > 3 && strcmp(argv[3], "loopback") == 0;
    find_seats();
    if (me == 0) record_placement();
    if (me == 0) record_node();
    follow(plan);

    fclose(plan);
    MPI_T_finalize();
    return MPI_Finalize();
}
