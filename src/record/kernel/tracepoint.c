#include "record/kernel/tracepoint.h"

#include <glib.h>
#include <sys/mount.h>
#include <unistd.h>

// TRACE_FLAG_HARDIRQ and TRACE_FLAG_SOFTIRQ.
enum {
    INTERRUPT_FLAGS = 0x08 | 0x10
};

// A mount that no one else sees, and that ends with the descriptor.
static int tracefs_mount(void)
{
    int context = fsopen("tracefs", FSOPEN_CLOEXEC);
    if (context < 0)
        return -1;
    int root = fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0
                   ? fsmount(context, FSMOUNT_CLOEXEC, 0)
                   : -1;
    close(context);
    return root;
}

char *tracefs_read(const char *name)
{
    char *text = NULL;
    g_autofree char *path = g_strdup_printf("/sys/kernel/tracing/%s", name);
    if (g_file_get_contents(path, &text, NULL, NULL))
        return text;
    int root = tracefs_mount();
    if (root < 0)
        return NULL;
    g_autofree char *own_path = g_strdup_printf("/proc/self/fd/%d/%s", root, name);
    g_file_get_contents(own_path, &text, NULL, NULL);
    close(root);
    return text;
}

static uint32_t number_after(const char *text, const char *label)
{
    const char *found = text ? strstr(text, label) : NULL;
    return found ? (uint32_t)g_ascii_strtoull(found + strlen(label), NULL, 10) : 0;
}

struct tracepoint tracepoint_find(const char *name, const char *field)
{
    g_autofree char *path = g_strdup_printf("events/%s/format", name);
    g_autofree char *format = tracefs_read(path);
    g_autofree char *label = g_strdup_printf(" %s;\toffset:", field);
    uint32_t offset = number_after(format, label);
    return (struct tracepoint){offset > 0 ? number_after(format, "\nID:") : 0, offset};
}

struct tracepoint_hit tracepoint_read(struct tracepoint tracepoint, struct bytes raw)
{
    struct cursor common = cursor_over(raw), own = common;
    cursor_u16(&common); // the id
    bool is_in_interrupt = cursor_u8(&common) & INTERRUPT_FLAGS;
    cursor_u8(&common);
    cursor_skip(&own, tracepoint.field_offset);
    return (struct tracepoint_hit){is_in_interrupt, cursor_u32(&common), own};
}
