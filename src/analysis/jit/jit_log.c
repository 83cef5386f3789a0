#include "analysis/jit/jit_log.h"

enum {
    CLR_METHOD_LOAD_BRIEF = 141,
    FLAG_JITTED = 0x8,
    TIER_SHIFT = 7,
    TIER_MASK = 0x7,
    TIER_ON_STACK_REPLACEMENT = 5,
    // Compilations nest through class constructors. Beyond this, they are ones that failed.
    OPEN_LIMIT = 256,
};

struct open_compilation {
    uint64_t method;
    int64_t start_ns;
    uint32_t il_bytes;
};

struct compiling_thread {
    VECTOR(struct open_compilation) open;
    bool is_multicore;
};

static struct compiling_thread *thread_of(struct jit_log *log, const struct event *event)
{
    vector_extend_to(&log->threads, event->thread + 1);
    return &log->threads.items[event->thread];
}

static void on_start(void *state, const struct event *event)
{
    struct compiling_thread *thread = thread_of(state, event);
    struct clr_jit_start_fields fields;
    if (!event_decode(event, &fields))
        return;
    thread->open.count %= OPEN_LIMIT;
    vector_push(&thread->open, (struct open_compilation){fields.MethodID.number, event->time_ns,
                                                         (uint32_t)fields.MethodILSize.number});
}

static void load_add(struct jit_log *log, const struct event *event,
                     const struct clr_method_brief_fields *method)
{
    if (!(method->MethodFlags.number & FLAG_JITTED))
        return;
    struct compiling_thread *thread = thread_of(log, event);
    uint8_t tier = method->MethodFlags.number >> TIER_SHIFT & TIER_MASK;
    bool is_awaited = method->ReJITID.number == 0 || tier == TIER_ON_STACK_REPLACEMENT;
    struct compilation compilation = {
        .start_ns = event->time_ns,
        .end_ns = event->time_ns,
        .address = method->MethodStartAddress.number,
        .module = method->ModuleID.number,
        .thread = event->thread,
        .native_bytes = (uint32_t)method->MethodSize.number,
        .tier = tier,
        .trigger = thread->is_multicore ? TRIGGER_MULTICORE
                   : is_awaited         ? TRIGGER_FOREGROUND
                                        : TRIGGER_TIERED,
    };
    for (size_t i = thread->open.count; i-- > 0 && !compilation.has_start;) {
        const struct open_compilation *open = &thread->open.items[i];
        if (open->method == method->MethodID.number) {
            compilation.start_ns = MIN(open->start_ns, event->time_ns);
            compilation.il_bytes = open->il_bytes;
            compilation.has_start = true;
            thread->open.count = i;
        }
    }
    vector_push(&log->compilations, compilation);
}

static void on_load(void *state, const struct event *event)
{
    struct clr_method_fields fields;
    if (event_decode(event, &fields)) {
        load_add(state, event,
                 &(struct clr_method_brief_fields){
                     fields.MethodID, fields.ModuleID, fields.MethodStartAddress, fields.MethodSize,
                     .MethodFlags = fields.MethodFlags, .ReJITID = fields.ReJITID});
    }
}

static void on_brief_load(void *state, const struct event *event)
{
    struct clr_method_brief_fields fields;
    if (event_decode(event, &fields))
        load_add(state, event, &fields);
}

static void on_multicore(void *state, const struct event *event)
{
    static const uint16_t starting[] = u"JITTHREAD", waiting[] = u"GROUPWAIT";
    struct clr_multicore_jit_fields fields;
    if (event_decode(event, &fields) &&
        (bytes_start_with(BYTES_OF(starting), fields.String1.text) ||
         bytes_start_with(BYTES_OF(waiting), fields.String1.text)) &&
        fields.String1.text.size == sizeof starting - sizeof *starting)
        thread_of(state, event)->is_multicore = true;
}

static event_handler *subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    return event_has_layout(type->identity, &clr_jit_start_layout)         ? on_start
           : event_is(type->identity, PROVIDER_CLR, CLR_METHOD_LOAD)       ? on_load
           : event_is(type->identity, PROVIDER_CLR, CLR_METHOD_LOAD_BRIEF) ? on_brief_load
           : event_has_layout(type->identity, &clr_multicore_jit_layout)   ? on_multicore
                                                                           : NULL;
}

void jit_log_add_to(struct jit_log *log, struct scan *scan)
{
    log->trace = scan->trace;
    scan_add(scan, (struct event_subscriber){subscribe, log}, SCAN_BY_THREAD);
}

void jit_log_deinit(struct jit_log *log)
{
    for (size_t i = 0; i < log->threads.count; i++)
        vector_deinit(&log->threads.items[i].open);
    vector_deinit(&log->threads);
    vector_deinit(&log->compilations);
}

bool jit_log_is_recorded(const struct jit_log *log)
{
    return log->compilations.count > 0 || log->trace->recorded & RECORDED_JIT;
}

const char *jit_tier_name(unsigned tier)
{
    static const char *const names[TIER_MASK + 1] = {
        "Unknown",
        "MinOptJitted",
        "Optimized",
        "QuickJitted",
        "OptimizedTier1",
        "OptimizedTier1OSR",
        "QuickJittedInstrumented",
        "OptimizedTier1Instrumented",
    };
    return names[tier];
}

const char *jit_trigger_name(enum jit_trigger trigger)
{
    static const char *const names[] = {
        [TRIGGER_FOREGROUND] = "Foreground",
        [TRIGGER_TIERED] = "TieredBackground",
        [TRIGGER_MULTICORE] = "MulticoreBackground",
    };
    return names[trigger];
}

const char *compilation_method(const struct compilation *compilation, const struct trace *trace,
                               struct arena *arena)
{
    uint32_t method = code_map_find(&trace_process_of(trace, compilation->thread)->methods,
                                    compilation->address, compilation->end_ns, &ALL_TIME);
    return method != NO_ID ? code_catalog_method_name(&trace->code, method, arena) : NULL;
}

uint32_t compilation_module(const struct compilation *compilation, const struct trace *trace)
{
    return code_map_find(&trace_process_of(trace, compilation->thread)->modules,
                         compilation->module, compilation->end_ns, &ALL_TIME);
}
