#include "record/target/managed_code.h"

#include "base/text.h"
#include "model/code_catalog.h"
#include "record/clock.h"

#include <fcntl.h>
#include <unistd.h>

#define LINGER_NS (2 * NS_PER_SECOND)

enum {
    TIER_SHIFT = 7, // in MethodFlags
    TIER_MASK = 7,
    TIER_ON_STACK_REPLACEMENT = 5,
    UNSIZED_METHOD_BYTES = 32 << 10,
    MISSED_LIMIT = 1 << 16,
};

static void *key_of(uint64_t number)
{
    return GSIZE_TO_POINTER(number); // NOLINT(performance-no-int-to-ptr): it is never followed
}

static int compare_keys(const void *a, const void *b, void *state G_GNUC_UNUSED)
{
    return compare_values(GPOINTER_TO_SIZE(a), GPOINTER_TO_SIZE(b));
}

static struct load_event load_event_of(const struct nettrace_delivery *event)
{
    struct bytes payload = event->event.payload;
    return (struct load_event){event->event.ticks, g_memdup2(payload.data, payload.size),
                               (uint32_t)payload.size, event->metadata->version};
}

static void method_free(void *method)
{
    g_free(((struct live_method *)method)->loaded.payload);
    g_free(method);
}

static void module_free(void *module)
{
    g_free(((struct load_event *)module)->payload);
    g_free(module);
}

void managed_code_init(struct managed_code *code, uint32_t pid)
{
    if (code->methods)
        return;
    code->methods = g_tree_new_full(compare_keys, NULL, NULL, method_free);
    code->entry_names = g_hash_table_new(NULL, NULL);
    code->modules = g_hash_table_new_full(NULL, NULL, NULL, module_free);
    g_autofree char *path = g_strdup_printf("/proc/%u/mem", pid);
    code->memory_fd = open(path, O_RDONLY | O_CLOEXEC);
}

void managed_code_deinit(struct managed_code *code)
{
    if (!code->methods)
        return;
    g_tree_unref(code->methods);
    g_hash_table_unref(code->entry_names);
    g_hash_table_unref(code->modules);
    arena_deinit(&code->names);
    id_map_deinit(&code->unloaded);
    id_map_deinit(&code->missed);
    vector_deinit(&code->departures);
    if (code->memory_fd >= 0)
        close(code->memory_fd);
}

struct bytes managed_code_read(const struct managed_code *code, uint64_t address, uint8_t *buffer,
                               size_t size)
{
    ssize_t count = pread(code->memory_fd, buffer, size, (off_t)address);
    return (struct bytes){buffer, MAX(count, 0)};
}

// The prologs of an assembly's own code are read from its file.
static struct live_method *method_add(struct managed_code *code, uint64_t id, uint64_t start,
                                      uint32_t size, bool in_assembly)
{
    struct live_method *method = g_new0(struct live_method, 1);
    method->id = id;
    method->start = start;
    method->size = size;
    if (!in_assembly) {
        method->prolog_size =
            managed_code_read(code, start, method->prolog, MIN(size, sizeof method->prolog)).size;
    }
    g_tree_replace(code->methods, key_of(start), method);
    return method;
}

// Where it starts, a new method takes the place of an old one. Further on, the old would hide it.
static void covered_remove(struct managed_code *code, const struct live_method *method)
{
    for (GTreeNode *node; (node = g_tree_upper_bound(code->methods, key_of(method->start)));) {
        const struct live_method *next = g_tree_node_value(node);
        if (next->start - method->start >= method->size ||
            next->loaded.time_ns >= method->loaded.time_ns)
            return;
        g_tree_remove(code->methods, key_of(next->start));
    }
}

static struct live_method *method_load(struct managed_code *code,
                                       const struct clr_method_fields *fields,
                                       const struct nettrace_delivery *event, bool in_assembly)
{
    struct live_method *method =
        method_add(code, fields->MethodID.number, fields->MethodStartAddress.number,
                   (uint32_t)fields->MethodSize.number, in_assembly);
    method->module_id = fields->ModuleID.number;
    method->replaces_frame =
        (fields->MethodFlags.number >> TIER_SHIFT & TIER_MASK) == TIER_ON_STACK_REPLACEMENT;
    method->loaded = load_event_of(event);
    return method;
}

void managed_code_add_method(struct managed_code *code, const struct clr_method_fields *fields,
                             const struct nettrace_delivery *event)
{
    covered_remove(code, method_load(code, fields, event, false));
}

static bool is_named(const struct live_method *method)
{
    return method && method->loaded.payload;
}

void managed_code_list_method(struct managed_code *code, const struct clr_method_fields *fields,
                              const struct nettrace_delivery *event, bool in_assembly)
{
    uint64_t start = fields->MethodStartAddress.number;
    if (!is_named(g_tree_lookup(code->methods, key_of(start))) &&
        id_map_get(&code->unloaded, start) == NO_ID)
        method_load(code, fields, event, in_assembly)->loaded.written_segment = LISTED_NOT_WRITTEN;
}

// A rundown comes on a stream of its own, and may still list what has gone since.
static void unload_note(struct managed_code *code, uint64_t key)
{
    if (code->is_awaited)
        *id_map_place(&code->unloaded, key) = 0;
}

void managed_code_remove_method(struct managed_code *code, const struct clr_method_fields *fields,
                                int64_t time_ns)
{
    // Another thread's events may have told us first of the method that took its place.
    void *key = key_of(fields->MethodStartAddress.number);
    const struct live_method *method = g_tree_lookup(code->methods, key);
    if (method && method->loaded.time_ns <= time_ns)
        g_tree_remove(code->methods, key);
    unload_note(code, fields->MethodStartAddress.number);
}

void managed_code_add_module(struct managed_code *code, uint64_t id,
                             const struct nettrace_delivery *event)
{
    struct load_event module = load_event_of(event);
    g_hash_table_replace(code->modules, key_of(id), g_memdup2(&module, sizeof module));
}

struct sweep {
    const struct departure *departures;
    struct id_map by_module; // the last of them
    VECTOR(uint64_t) starts; // of the methods that went with them
};

static gboolean method_sweep(void *key G_GNUC_UNUSED, void *value, void *state)
{
    const struct live_method *method = value;
    struct sweep *sweep = state;
    uint32_t index = id_map_get(&sweep->by_module, method->module_id);
    if (index != NO_ID && method->loaded.time_ns <= sweep->departures[index].time_ns)
        vector_push(&sweep->starts, method->start);
    return false;
}

// The methods of a collectible assembly have no unload events of their own.
static void departed_forget(struct managed_code *code, int64_t before_ns)
{
    struct departure *departures = code->departures.items;
    struct sweep sweep = {departures};
    uint32_t count = 0;
    for (; count < code->departures.count && departures[count].time_ns < before_ns; count++) {
        uint64_t id = departures[count].module_id;
        const struct load_event *module = managed_code_module(code, id);
        if (module && module->time_ns <= departures[count].time_ns)
            g_hash_table_remove(code->modules, key_of(id));
        *id_map_place(&sweep.by_module, id) = count;
    }
    g_tree_foreach(code->methods, method_sweep, &sweep);
    for (size_t i = 0; i < sweep.starts.count; i++)
        g_tree_remove(code->methods, key_of(sweep.starts.items[i]));
    code->departures.count -= count;
    memmove(departures, departures + count, code->departures.count * sizeof *departures);
    id_map_deinit(&sweep.by_module);
    vector_deinit(&sweep.starts);
}

// It lingers until the events that came before have been written, which a new segment may hold.
void managed_code_remove_module(struct managed_code *code, uint64_t id, int64_t time_ns)
{
    vector_push(&code->departures, (struct departure){id, time_ns});
    if (code->departures.items[0].time_ns < time_ns - 2 * LINGER_NS)
        departed_forget(code, time_ns - LINGER_NS);
    unload_note(code, id);
}

void managed_code_list_module(struct managed_code *code, uint64_t id,
                              const struct nettrace_delivery *event)
{
    if (managed_code_module(code, id) || id_map_get(&code->unloaded, id) != NO_ID)
        return;
    managed_code_add_module(code, id, event);
    managed_code_module(code, id)->written_segment = LISTED_NOT_WRITTEN;
}

void managed_code_miss(struct managed_code *code, uint64_t address)
{
    if (code->methods && code->missed.count < MISSED_LIMIT)
        *id_map_place(&code->missed, address) = 0;
}

void managed_code_end_rundown(struct managed_code *code, byte_buffer *named)
{
    for (size_t i = 0; i < code->missed.capacity; i++) {
        uint64_t address = code->missed.slots[i].key;
        if (code->missed.slots[i].id != NO_ID && is_named(managed_code_method(code, address)))
            buffer_put(named, BYTES_OF(address));
    }
    id_map_clear(&code->missed);
    id_map_clear(&code->unloaded);
    code->is_awaited = false;
}

void managed_code_add_entry_point(struct managed_code *code,
                                  const struct clr_entry_point_fields *fields, bool in_assembly)
{
    uint64_t entry_point = fields->EntryPoint.number;
    if (is_named(g_tree_lookup(code->methods, key_of(entry_point))))
        return;
    if (!in_assembly) {
        method_add(code, fields->MethodID.number, entry_point, UNSIZED_METHOD_BYTES, false);
        code->has_unsized = true;
    } else if (!managed_code_entry_name(code, entry_point)) {
        g_hash_table_insert(code->entry_names, key_of(entry_point),
                            managed_method_name(fields->MethodNamespace.text,
                                                fields->MethodName.text,
                                                fields->MethodSignature.text, &code->names));
    }
}

void managed_code_add_entry_name(struct managed_code *code, uint64_t entry_point, const char *name)
{
    if (!managed_code_entry_name(code, entry_point) &&
        !g_tree_lookup(code->methods, key_of(entry_point)))
        g_hash_table_insert(code->entry_names, key_of(entry_point),
                            text_from_utf8(&code->names, bytes_of_text(name)));
}

struct live_method *managed_code_method(const struct managed_code *code, uint64_t address)
{
    if (!code->methods)
        return NULL;
    GTreeNode *next = g_tree_upper_bound(code->methods, key_of(address));
    GTreeNode *node = next ? g_tree_node_previous(next) : g_tree_node_last(code->methods);
    struct live_method *method = node ? g_tree_node_value(node) : NULL;
    return method && address - method->start < method->size ? method : NULL;
}

const char *managed_code_entry_name(const struct managed_code *code, uint64_t entry_point)
{
    return code->methods ? g_hash_table_lookup(code->entry_names, key_of(entry_point)) : NULL;
}

struct load_event *managed_code_module(const struct managed_code *code, uint64_t id)
{
    return g_hash_table_lookup(code->modules, key_of(id));
}
