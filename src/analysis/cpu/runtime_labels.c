#include "analysis/cpu/runtime_labels.h"

#include "analysis/locks/lock_frames.h"

static const struct {
    const char *label, *name, *title;
} works[WORK_KINDS] = {
    [WORK_GC] = {"GC", "gc_percent", "CPU in GC"},
    [WORK_JIT] = {"JIT", "jit_percent", "CPU in JIT"},
    [WORK_LOCK] = {"LOCK_SPIN", "lock_spin_percent", "CPU in lock contention"},
};

enum name_trait {
    TRAIT_KNOWN = 1 << 0,
    TRAIT_MANAGED = 1 << 1,
    TRAIT_RUNTIME = 1 << 2,
    TRAIT_COMPILER = 1 << 3,
    TRAIT_LOCK = 1 << 4,
    TRAIT_SIGNAL = 1 << 5,
    TRAIT_SPIN = 1 << 6,
};

// A stack's tail is the native and kernel frames below its innermost managed one.
struct stack_shape {
    uint8_t tail; // the traits of those frames; 0 until the shape is known
    bool is_in_lock;
};

void runtime_labels_add_to(struct runtime_labels *labels, struct scan *scan)
{
    labels->scan = scan;
    pause_log_add_to(&labels->pauses, scan);
    jit_log_add_to(&labels->compilations, scan);
    labels->waits.trusts_pairs = true;
    wait_log_add_to(&labels->waits, scan);
}

void runtime_labels_deinit(struct runtime_labels *labels)
{
    pause_log_deinit(&labels->pauses);
    jit_log_deinit(&labels->compilations);
    wait_log_deinit(&labels->waits);
    thread_marks_deinit(&labels->compiling);
    thread_marks_deinit(&labels->contending);
    id_map_deinit(&labels->lock_sites);
    id_map_deinit(&labels->lock_methods);
    id_map_deinit(&labels->labelled);
    vector_deinit(&labels->traits);
    vector_deinit(&labels->shapes);
    vector_deinit(&labels->path);
}

static unsigned traits_of(struct runtime_labels *labels, stack_id stack)
{
    name_id id = stack_table_leaf_name(labels->table, stack);
    vector_extend_to(&labels->traits, id + 1);
    uint8_t *traits = &labels->traits.items[id];
    if (*traits == 0) {
        const struct frame_name *name = &labels->table->names.items[id];
        bool is_compiler = g_str_has_prefix(name->short_name, "libclrjit.so!");
        bool is_runtime = is_compiler || g_str_has_prefix(name->short_name, "libcoreclr.so!") ||
                          g_str_has_prefix(name->short_name, "libclrgc");
        *traits = TRAIT_KNOWN | (name->kind == FRAME_MANAGED ? TRAIT_MANAGED : 0) |
                  (is_runtime ? TRAIT_RUNTIME : 0) | (is_compiler ? TRAIT_COMPILER : 0) |
                  (frame_is_lock_slow_path(name) ? TRAIT_LOCK : 0) |
                  (strstr(name->short_name, "pthread_cond_signal") ? TRAIT_SIGNAL : 0) |
                  (g_str_has_suffix(name->short_name, "!" SYMBOL_SPIN_LOCK) ? TRAIT_SPIN : 0);
    }
    return *traits;
}

static uint64_t address_of(const struct stack_table *table, stack_id stack)
{
    return table->frames.items[table->stacks.items[stack].frame].address;
}

static struct stack_shape shape_of(struct runtime_labels *labels, stack_id stack)
{
    vector_extend_to(&labels->shapes, stack + 1);
    struct stack_shape *shape = &labels->shapes.items[stack];
    if (shape->tail != 0)
        return *shape;
    shape->tail = TRAIT_KNOWN;
    size_t runtime_depth = 0;
    for (; stack != NO_ID && !(traits_of(labels, stack) & TRAIT_MANAGED);
         stack = stack_table_caller(labels->table, stack)) {
        shape->tail |= traits_of(labels, stack);
        runtime_depth += (traits_of(labels, stack) & TRAIT_RUNTIME) != 0;
    }
    // The runtime's own spin locks are further from managed code than a Monitor's.
    shape->is_in_lock =
        shape->tail & TRAIT_LOCK || (shape->tail & TRAIT_SPIN && runtime_depth <= 2);

    // A thread spins before it reports a wait, and reports none if that gets it the lock. Before
    // .NET 10 no frame shows this, but the same call will at some time have had to wait. The same
    // method later lets go, and wakes a waiter.
    if (stack != NO_ID && shape->tail & TRAIT_RUNTIME)
        shape->is_in_lock |=
            id_map_get(&labels->lock_sites, address_of(labels->table, stack)) != NO_ID ||
            (shape->tail & TRAIT_SIGNAL &&
             id_map_get(&labels->lock_methods, stack_table_leaf_name(labels->table, stack)) !=
                 NO_ID);
    for (; stack != NO_ID && !shape->is_in_lock; stack = stack_table_caller(labels->table, stack))
        shape->is_in_lock = traits_of(labels, stack) & TRAIT_LOCK;
    return *shape;
}

static void interval_mark(struct thread_marks *marks, thread_id thread, int64_t from_ns,
                          int64_t to_ns)
{
    thread_marks_add(marks, thread, from_ns, true);
    thread_marks_add(marks, thread, to_ns, NO_ID);
}

void runtime_labels_finish(struct runtime_labels *labels, struct stack_table *table)
{
    struct scan *scan = labels->scan;
    labels->table = table;
    pause_log_finish(&labels->pauses);
    g_autoptr(stack_namer) namer =
        stack_namer_new(&scan->stacks, scan->trace, ROOTS_TRUSTED, table);
    wait_log_finish(&labels->waits, namer, table);
    labels->is_recorded[WORK_GC] = pause_log_is_recorded(&labels->pauses);
    labels->is_recorded[WORK_JIT] = jit_log_is_recorded(&labels->compilations);
    labels->is_recorded[WORK_LOCK] = wait_log_has_locks(&labels->waits);

    for (size_t i = 0; i < labels->compilations.compilations.count; i++) {
        const struct compilation *each = &labels->compilations.compilations.items[i];
        interval_mark(&labels->compiling, each->thread, each->start_ns, each->end_ns);
    }
    for (size_t i = 0; i < labels->waits.locks.count; i++) {
        const struct wait *wait = &labels->waits.locks.items[i];
        interval_mark(&labels->contending, wait->thread, wait->start_ns,
                      wait->start_ns + wait->duration_ns);
        if (!wait->has_start)
            continue;
        *id_map_place(&labels->lock_methods, stack_table_leaf_name(table, wait->stack)) = true;
        // Recorders give a caller's return address, or that less one.
        for (unsigned less = 0; less <= 1; less++)
            *id_map_place(&labels->lock_sites, address_of(table, wait->stack) - less) = true;
    }
}

static bool is_collecting(const struct runtime_labels *labels, thread_id id, int64_t time_ns)
{
    const struct thread *thread = &labels->scan->trace->threads.items[id];
    const struct pause *pause = pause_log_at(&labels->pauses, thread->process, time_ns);
    return (pause && pause->thread == id) ||
           (thread->name && (g_str_has_prefix(thread->name, ".NET Server GC") ||
                             g_str_has_prefix(thread->name, ".NET BGC")));
}

static enum runtime_work work_of(struct runtime_labels *labels, thread_id thread, int64_t time_ns,
                                 stack_id stack)
{
    struct stack_shape shape = shape_of(labels, stack);
    if (shape.tail & TRAIT_RUNTIME) {
        if (is_collecting(labels, thread, time_ns))
            return WORK_GC;
        if (shape.tail & TRAIT_COMPILER ||
            thread_marks_at(&labels->compiling, thread, time_ns).value != NO_ID)
            return WORK_JIT;
        if (thread_marks_at(&labels->contending, thread, time_ns).value != NO_ID)
            return WORK_LOCK;
    }
    return shape.is_in_lock ? WORK_LOCK : WORK_OTHER;
}

// The label goes above the tail's outermost frame of the runtime, or at the end if it has none.
static stack_id stack_labelled(struct runtime_labels *labels, stack_id stack,
                               enum runtime_work work)
{
    struct stack_table *table = labels->table;
    size_t below = 0;
    labels->path.count = 0;
    for (stack_id at = stack; at != NO_ID && !(traits_of(labels, at) & TRAIT_MANAGED);
         at = stack_table_caller(table, at)) {
        vector_push(&labels->path, at);
        below = traits_of(labels, at) & TRAIT_RUNTIME ? labels->path.count : below;
    }
    if (below > 0)
        stack = stack_table_caller(table, labels->path.items[below - 1]);
    stack = stack_table_join(table, stack, stack_table_label(table, works[work].label));
    while (below-- > 0) {
        stack_id at = labels->path.items[below];
        bool is_unnamed =
            traits_of(labels, at) & TRAIT_SPIN || stack_table_leaf(table, at)->is_unnamed;
        if (!(traits_of(labels, at) & TRAIT_RUNTIME && is_unnamed))
            stack = stack_table_join(table, stack, table->stacks.items[at].frame);
    }
    return stack;
}

enum runtime_work runtime_labels_apply(struct runtime_labels *labels, thread_id thread,
                                       int64_t time_ns, stack_id *stack)
{
    enum runtime_work work = work_of(labels, thread, time_ns, *stack);
    // A label on only some of its samples would give too low a share.
    if (!labels->is_recorded[work])
        return WORK_OTHER;
    uint32_t *labelled = id_map_place(&labels->labelled, id_pair(*stack, work));
    if (*labelled == NO_ID)
        *labelled = stack_labelled(labels, *stack, work);
    *stack = *labelled;
    return work;
}

void runtime_labels_classify(struct runtime_labels *labels, struct stack_source *source)
{
    runtime_labels_finish(labels, &source->table);
    if (!labels->is_recorded[WORK_GC] && !labels->is_recorded[WORK_JIT] &&
        !labels->is_recorded[WORK_LOCK])
        return;
    for (enum runtime_work work = WORK_OTHER + 1; work < WORK_KINDS; work++)
        vector_push(&source->classes, (struct sample_class){works[work].name, works[work].title,
                                                            labels->is_recorded[work]});
    for (size_t i = 0; i < source->samples.count; i++) {
        struct sample *sample = &source->samples.items[i];
        vector_push(&source->sample_classes,
                    runtime_labels_apply(labels, sample->thread, sample->time_ns, &sample->stack));
    }
}
