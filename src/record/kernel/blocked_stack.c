#include "record/kernel/blocked_stack.h"

#include "record/target/proc_files.h"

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
    stack->sp = g_ascii_strtoull(words[count - 2], NULL, 16);
    stack->ip = g_ascii_strtoull(words[count - 1], NULL, 16);
    if (stack->sp > UINT32_MAX) // and so it is neither the kernel's nor a 32-bit program's
        memory_copy(stack, tid);
}

void blocked_stack_deinit(struct blocked_stack *stack)
{
    vector_deinit(&stack->memory);
}

bool blocked_stack_as_sample(const struct blocked_stack *stack, struct perf_record *sample)
{
    *sample = (struct perf_record){
        .sample = {.has_registers = true, .sp = stack->sp, .ip = stack->ip},
        .chain = {stack->memory.items, 0},
        .stack = buffer_bytes(&stack->memory),
    };
    return stack->memory.count > 0;
}
