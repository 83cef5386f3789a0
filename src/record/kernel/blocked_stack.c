#include "record/kernel/blocked_stack.h"

#include "record/target/code_facts.h"

#include <sys/uio.h>

enum {
    PAGE_BYTES = 4096,
    COPY_PAGES = 16
};

// Unlike /proc/PID/mem, this stops at the guard page of the next stack. It gives whole parts only.
static void memory_copy(struct blocked_stack *stack, uint32_t tid)
{
    uint8_t copy[COPY_PAGES * PAGE_BYTES];
    struct iovec parts[COPY_PAGES];
    uint64_t at = stack->sp;
    for (size_t i = 0; i < COPY_PAGES; at += parts[i++].iov_len) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process
        parts[i] = (struct iovec){(void *)at, PAGE_BYTES - at % PAGE_BYTES};
    }
    ssize_t size =
        process_vm_readv((pid_t)tid, &(struct iovec){copy, sizeof copy}, 1, parts, COPY_PAGES, 0);
    buffer_put(&stack->memory, (struct bytes){copy, MAX(size, 0)});
}

void blocked_stack_read(struct blocked_stack *stack, uint32_t pid, uint32_t tid)
{
    // "running", or a call's number and any arguments, and then rsp and rip: see proc(5).
    g_autofree char *name = g_strdup_printf("task/%u/syscall", tid);
    g_autofree char *text = proc_file_read(pid, name, NULL);
    g_auto(GStrv) words = g_strsplit(text ?: "", " ", -1);
    unsigned count = g_strv_length(words);
    if (count < 3)
        return;
    g_autofree char *frames_name = g_strdup_printf("task/%u/stack", tid);
    stack->kernel_frames = proc_file_read(pid, frames_name, NULL);
    stack->sp = g_ascii_strtoull(words[count - 2], NULL, 16);
    stack->ip = g_ascii_strtoull(words[count - 1], NULL, 16);
    if (stack->sp > UINT32_MAX) // and so it is neither a kernel thread nor a 32-bit program
        memory_copy(stack, tid);
}

void blocked_stack_deinit(struct blocked_stack *stack)
{
    vector_deinit(&stack->memory);
    vector_deinit(&stack->chain);
    g_free(stack->kernel_frames);
}

void kernel_frames_rest(struct kernel_frames *frames)
{
    g_clear_pointer(&frames->symbols, kernel_symbols_free);
}

void kernel_frames_deinit(struct kernel_frames *frames)
{
    kernel_frames_rest(frames);
    g_clear_pointer(&frames->address_by_line, g_hash_table_unref);
}

// A line is "[<0>] NAME+OFFSET/SIZE", with a module's name after it. 0 if it is not found.
static uint64_t line_locate(struct kernel_frames *frames, const char *line)
{
    const char *name = strchr(line, ' '), *plus = name ? strchr(name, '+') : NULL;
    if (plus && !frames->symbols && !frames->is_unavailable)
        frames->is_unavailable = !kernel_symbols_open("/proc/kallsyms", &frames->symbols, NULL);
    if (!plus || !frames->symbols)
        return 0;
    g_autofree char *function = g_strndup(name + 1, plus - name - 1);
    char *rest;
    uint64_t offset = g_ascii_strtoull(plus + 1, &rest, 16);
    uint64_t size = *rest ? g_ascii_strtoull(rest + 1, NULL, 16) : 0;
    uint64_t start = kernel_symbols_locate(frames->symbols, function, size);
    return start ? start + offset : 0;
}

static void chain_build(struct blocked_stack *stack, struct kernel_frames *frames)
{
    if (!frames->address_by_line)
        frames->address_by_line = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    vector_push(&stack->chain, PERF_CONTEXT_KERNEL);
    for (char *rest = stack->kernel_frames, *line; (line = strsep(&rest, "\n")) && *line;) {
        uint64_t *address = g_hash_table_lookup(frames->address_by_line, line);
        if (!address) {
            address = g_new(uint64_t, 1);
            *address = line_locate(frames, line);
            g_hash_table_insert(frames->address_by_line, g_strdup(line), address);
        }
        // A chain's first address is that of an instruction, and the others are return addresses.
        uint64_t frame = *address - (stack->chain.count == 1);
        if (*address != 0)
            vector_push(&stack->chain, frame);
    }
}

// /proc does not give rbp. Unless a function on the way has saved it, the walk stops at the first
// whose frame pointer it is, and that one's prolog tells how far it lies above rsp.
static uint64_t frame_pointer_find(const struct blocked_stack *stack, struct place place)
{
    struct code_query query = {place.process, place.time_ns};
    struct stack_copy copy = {stack->ip, stack->sp, .memory = buffer_bytes(&stack->memory)};
    address_list frames = {0};
    struct walk_outcome outcome =
        stack_walk(&copy, &(struct code_oracle){code_facts_describe, &query}, &frames);
    int32_t depth =
        outcome.reached_root ? -1 : code_facts_frame_depth(&query, frames.items[frames.count - 1]);
    vector_deinit(&frames);
    return depth < 0 ? 0 : outcome.last_sp + depth;
}

bool blocked_stack_as_sample(struct blocked_stack *stack, struct place place,
                             struct kernel_frames *kernel, struct perf_record *sample)
{
    chain_build(stack, kernel);
    struct bytes chain = {(const uint8_t *)stack->chain.items,
                          stack->chain.count * sizeof(uint64_t)};
    *sample = (struct perf_record){.sample.ip = stack->ip, .chain = chain, .stack = {chain.data}};
    if (stack->memory.count == 0)
        return stack->chain.count > 1;
    sample->sample =
        (struct perf_sample){true, 0, frame_pointer_find(stack, place), stack->sp, stack->ip};
    sample->stack = buffer_bytes(&stack->memory);
    return true;
}
