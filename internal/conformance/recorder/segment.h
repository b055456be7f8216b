/* Describes the shared mapping of coll/sm. Only 4.1 has the headers for that. */
#if OMPI_MAJOR_VERSION == 4

/* An entry in a communicator's list of enabled modules, as 4.1.4 lays it out. */
typedef struct {
    opal_list_item_t link;
    int priority;
    mca_coll_base_module_t *module;
    const char *component;
} module_entry;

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

static void print_sm_segment(FILE *out, MPI_Comm comm)
{
    module_entry *entry;
    OPAL_LIST_FOREACH(entry, comm->c_coll->module_list, module_entry) {
        const sm_view *sm = (const sm_view *)entry->module;
        if (!is(entry->component, "sm") || !sm->set_up) continue;
        int segments = *variable(variable_index("coll_sm_comm_num_segments"));
        size_t area = (size_t)*variable(variable_index("coll_sm_fragment_size")) *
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

#else
#define print_sm_segment(out, comm) ((void)0)
#endif
