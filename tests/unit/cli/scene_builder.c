#include "scene_builder.h"

#include "unit.h"

#include <math.h>

#define RUNTIME "Microsoft-Windows-DotNETRuntime"
#define HOSTING "Microsoft.AspNetCore.Hosting"
#define TASKS "System.Threading.Tasks.TplEventSource"

enum {
    FIRST_THREAD = 10,
    CODE_BYTES = 0x100,
};

struct scene scene_begin(void)
{
    struct scene scene = {event_file_begin(),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (uint64_t tid = 1; tid <= SCENE_THREADS; tid++)
        stream_add_thread(&scene.file.stream, FIRST_THREAD + tid, STREAM_PID, tid, NULL);
    return scene;
}

void scene_deinit(struct scene *scene)
{
    event_file_deinit(&scene->file);
    g_hash_table_unref(scene->types);
    g_hash_table_unref(scene->addresses);
    arena_deinit(&scene->arena);
}

static uint32_t type_of(struct scene *scene, const char *provider, uint32_t id, uint8_t version,
                        const char *name, const char *fields)
{
    char *key = g_strdup_printf("%s %u", provider, id);
    uint32_t type = GPOINTER_TO_UINT(g_hash_table_lookup(scene->types, key))
                        ?: event_file_declare(&scene->file, provider, id, version, name, fields);
    g_hash_table_insert(scene->types, key, GUINT_TO_POINTER(type));
    return type;
}

#define emit(scene, provider, id, version, name, ...)                                              \
    event_file_add(&(scene)->file, type_of(scene, provider, id, version, name, ""), __VA_ARGS__)

// Each frame is a file of its own. Roots pass for whole because they are in a program called App.
static uint64_t address_of(struct scene *scene, const char *frame)
{
    uint64_t id = GPOINTER_TO_UINT(g_hash_table_lookup(scene->addresses, frame));
    if (id != 0)
        return id * CODE_BYTES;
    id = g_hash_table_size(scene->addresses) + 1;
    g_hash_table_insert(scene->addresses, g_strdup(frame), GUINT_TO_POINTER(id));
    const char *bang = strchr(frame, '!'), *function = bang ? bang + 1 : frame;
    g_autofree char *module = bang ? g_strndup(frame, bang - frame) : g_strdup("App");
    g_autofree char *path = g_strconcat("/", module, strstr(module, ".so") ? "" : ".dll", NULL);
    uint64_t start = id * CODE_BYTES;
    if (id == 1)
        emit(scene, "Universal.System", 0, 0, "ExistingProcess", "vcc", UINT64_C(1), "App", "");
    emit(scene, "Universal.System", 3, 0, "ProcessMapping", "vvvvcv", id, start, start + CODE_BYTES,
         UINT64_C(0), path, UINT64_C(0));
    if (*function)
        emit(scene, "Universal.System", 4, 0, "ProcessSymbol", "vvvvc", id, id, start,
             start + CODE_BYTES - 1, function);
    return start;
}

struct scene *at(struct scene *scene, double ms, uint64_t tid, const char *stack)
{
    struct event_file *file = &scene->file;
    file->ms = ms;
    file->thread = FIRST_THREAD + tid;
    file->depth = file->activity = 0;
    g_auto(GStrv) frames = g_strsplit(stack ?: "", ";", 0);
    size_t depth = g_strv_length(frames);
    uint64_t *addresses = arena_new(&scene->arena, uint64_t, depth + 1);
    for (size_t i = 0; i < depth; i++)
        addresses[depth - 1 - i] = address_of(scene, frames[i]);
    file->frames = addresses;
    file->depth = depth;
    return scene;
}

static uint64_t ticks_of(double ms)
{
    return llround(ms * STREAM_TICKS_PER_MS);
}

void cpu_sample(struct scene *scene)
{
    emit(scene, "Universal.Events", 1, 0, "cpu", "v", UINT64_C(1));
}

void thread_sample(struct scene *scene)
{
    emit(scene, "Microsoft-DotNETCore-SampleProfiler", 0, 0, "", "i", 1);
}

void switch_in(struct scene *scene, double off_cpu_ms, double ready_ms)
{
    emit(scene, "Universal.Events", 2, 1, "cswitch", "vv", ticks_of(off_cpu_ms),
         (uint64_t)llround(ready_ms * 1e6));
}

void still_waiting(struct scene *scene, double off_cpu_ms)
{
    emit(scene, "Perfglass", 6, 1, "Waiting", "vv", ticks_of(off_cpu_ms), UINT64_C(0));
}

void stuck(struct scene *scene, double still_ms, bool is_from_start)
{
    emit(scene, "Perfglass", 16, 0, "Stuck", "vv", (uint64_t)llround(still_ms * 1e6),
         (uint64_t)is_from_start);
}

void wake(struct scene *scene, uint64_t tid)
{
    emit(scene, "Perfglass", 7, 0, "Wake", "v", tid);
}

void runtime_attached(struct scene *scene)
{
    emit(scene, "Perfglass", 17, 0, "RuntimeEvents", "");
}

void thread_exit(struct scene *scene)
{
    emit(scene, "Perfglass", 8, 0, "ThreadExit", "");
}

void gc_pause(struct scene *scene, double end_ms)
{
    emit(scene, RUNTIME, 9, 1, "", "ii2", 1, 0, 0);
    emit(scene, RUNTIME, 8, 1, "", "2", 0);
    scene->file.ms = end_ms;
    emit(scene, RUNTIME, 3, 1, "", "2", 0);
}

void compile(struct scene *scene, double end_ms)
{
    const uint64_t method = 7, module = 8, address = 0x7000000;
    emit(scene, RUNTIME, 145, 1, "", "uuiisss2", method, module, 0, 10, "T", "M", "void ()", 0);
    scene->file.ms = end_ms;
    emit(scene, RUNTIME, 143, 1, "", "uuuiiisss2", method, module, address, 50, 0, 0x188, "T", "M",
         "void ()", 0);
}

void lock_start(struct scene *scene, uint64_t lock, uint64_t owner_tid)
{
    emit(scene, RUNTIME, 81, 2, "", "12uuu", 0, 0, lock, lock, owner_tid);
}

void lock_stop(struct scene *scene, double said_ms)
{
    emit(scene, RUNTIME, 91, 1, "", "12d", 0, 0, said_ms * 1e6);
}

void handle_start(struct scene *scene)
{
    emit(scene, RUNTIME, 301, 0, "", "1u2", 0, UINT64_C(0), 0);
}

void handle_stop(struct scene *scene)
{
    emit(scene, RUNTIME, 302, 0, "", "2", 0);
}

void throw(struct scene * scene, const char *type, const char *message)
{
    emit(scene, RUNTIME, 80, 1, "", "ssui22", type, message, UINT64_C(0), 0, 0, 0);
}

static uint8_t activity_of(unsigned number)
{
    return number > 0 ? FIRST_PATH + number : 0;
}

void request_start(struct scene *scene, unsigned number, const char *path)
{
    scene->file.activity = activity_of(number);
    event_file_add(&scene->file, type_of(scene, HOSTING, 3, 0, "RequestStart", "s:method s:path"),
                   "ss", "GET", path);
}

void request_stop(struct scene *scene, unsigned number)
{
    scene->file.activity = activity_of(number);
    emit(scene, HOSTING, 4, 0, "RequestStop", "");
}

void work_for(struct scene *scene, unsigned number)
{
    emit(scene, TASKS, 25, 0, "SetActivityId", "p", activity_of(number));
    scene->file.activity = activity_of(number);
}

void own_event(struct scene *scene, const char *name)
{
    emit(scene, "Own", g_str_hash(name) % 1000, 0, name, "");
}

void task_event(struct scene *scene, uint32_t id, uint32_t task, uint32_t method)
{
    if (id == 13)
        emit(scene, TASKS, id, 0, "Task", "i", task);
    else
        emit(scene, TASKS, id, 0, "Task", "iiiii", 1, 0, task, 2, method);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void assert_stacks(struct scene *scene, const char *options, const char *expected)
{
    g_autofree char *arguments = g_strconcat("stacks FILE --view tree ", options, NULL);
    json_t *answer = cli_json(event_file_path(&scene->file), arguments),
           *rows = json_object_get(answer, "rows");
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    const char *paths[100] = {""};
    for (size_t i = 1; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        const char *name = json_string_value(json_object_get(row, "name"));
        json_int_t depth = json_integer_value(json_object_get(row, "depth"));
        const char *above = paths[depth - 1];
        paths[depth] = g_str_has_prefix(name, "Process64 ") || g_str_has_prefix(name, "Thread (")
                           ? above
                           : arena_printf(&scene->arena, "%s%s%s", above, *above ? ";" : "",
                                          name + (g_str_has_prefix(name, "App!") ? 4 : 0));
        double metric = json_number_value(json_object_get(row, "exclusive"));
        if (metric != 0)
            g_ptr_array_add(lines, g_strdup_printf("%s=%g", paths[depth], metric));
    }
    json_decref(answer);
    g_ptr_array_sort(lines, compare_texts);
    g_ptr_array_add(lines, NULL);
    g_autofree char *found = g_strjoinv(" ", (char **)lines->pdata);
    assert_string_equal(found, expected);
}

double scene_number(struct scene *scene, const char *arguments, const char *path)
{
    json_t *answer = cli_json(event_file_path(&scene->file), arguments), *value = answer;
    g_auto(GStrv) steps = g_strsplit(path, ".", 0);
    for (char **step = steps; *step; step++)
        value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(*step, NULL, 10))
                                     : json_object_get(value, *step);
    assert_true(json_is_number(value));
    double number = json_number_value(value);
    json_decref(answer);
    return number;
}
