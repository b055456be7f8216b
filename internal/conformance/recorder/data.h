/* The input data and the operations, which are those of collsim, and buffers to hold the data. */
#include <math.h>
#include <zlib.h>

enum { GUARD = 256, BLANK = 0xA5 };

static MPI_Op affine_op;

static uint64_t hash(uint64_t step, uint64_t rank, uint64_t index)
{
    uint64_t z = (step << 48 | rank << 32 | index) + 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

/* Elements first to first + n - 1 of a rank's input. */
static void fill(void *buf, size_t n, MPI_Datatype type, int step, int rank, size_t first)
{
    for (size_t i = 0; i < n; i++) {
        uint64_t h = hash(step, rank, first + i), sign = h >> 63, e = h >> 56 & 7;
        if (type == MPI_BYTE) {
            ((uint8_t *)buf)[i] = (uint8_t)h;
        } else if (type == MPI_INT32_T) {
            ((uint32_t *)buf)[i] = e == 0 ? 0 : (uint32_t)h;
        } else if (type == MPI_INT64_T) {
            ((uint64_t *)buf)[i] = h;
        } else if (type == MPI_UINT64_T) {
            ((uint64_t *)buf)[i] = h | 1ull << 32;
        } else if (type == MPI_FLOAT) {
            ((uint32_t *)buf)[i] = (uint32_t)(sign << 31 | (123 + e) << 23 | (h & 0x7FFFFF));
        } else if (type == MPI_DOUBLE) {
            ((uint64_t *)buf)[i] = sign << 63 | (1019 + e) << 52 | (h & 0xFFFFFFFFFFFFFu);
        } else {
            struct { double value; int index; } *pair = buf;
            pair[i].value = (double)e - 4;
            pair[i].index = rank;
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

/* Whether two elements are equal, but for the rounding of another order of combination. */
static bool alike(const void *got, const void *want, MPI_Datatype type, MPI_Op op)
{
    if (type != MPI_FLOAT && type != MPI_DOUBLE) return false;
    if (op != MPI_SUM && op != MPI_PROD) return false;
    double a = type == MPI_FLOAT ? *(const float *)got : *(const double *)got;
    double b = type == MPI_FLOAT ? *(const float *)want : *(const double *)want;
    return fabs(a - b) < 1e-3 * (fabs(b) + (op == MPI_SUM));
}
