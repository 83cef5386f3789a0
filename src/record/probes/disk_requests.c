#include "record/probes/disk_requests.h"

#include "base/text.h"

enum {
    SECTOR_BYTES = 512,
    MINOR_BITS = 20, // of the kernel's own dev_t
};

void disk_requests_deinit(struct disk_requests *requests)
{
    id_map_deinit(&requests->name_by_device);
    intern_table_deinit(&requests->names);
}

// Empty for a device such as a logical volume, whose requests come again for those under it.
static char *device_name_read(uint32_t device)
{
    g_autofree char *numbers =
        g_strdup_printf("%u:%u", device >> MINOR_BITS, device & ((1U << MINOR_BITS) - 1));
    g_autofree char *path = g_strconcat("/sys/dev/block/", numbers, NULL);
    g_autofree char *lower_path = g_strconcat(path, "/slaves", NULL);
    g_autoptr(GDir) lower = g_dir_open(lower_path, 0, NULL);
    if (lower && g_dir_read_name(lower))
        return g_strdup("");
    g_autofree char *link = g_file_read_link(path, NULL);
    return g_strdup(link ? text_file_name(link) : numbers);
}

const char *disk_operation(struct bytes letters, uint64_t sectors)
{
    // A first F before another operation asks for a flush ahead of it: see blk_fill_rwbs.
    bool flushes = letters.size > 0 && letters.data[0] == 'F';
    if (flushes && sectors == 0)
        return "Flush";
    int letter = letters.size > flushes ? letters.data[flushes] : 0;
    return letter == 'R' ? "Read" : letter == 'W' ? "Write" : letter == 'D' ? "Discard" : "Other";
}

void disk_requests_take(struct disk_requests *requests, const struct tracepoint_format *format,
                        struct place place, const struct perf_record *sample,
                        struct probe_output *output)
{
    struct bytes raw = sample->text;
    uint32_t device = (uint32_t)tracepoint_number(format, "dev", raw);
    uint32_t *name = id_map_place(&requests->name_by_device, device);
    if (*name == NO_ID) {
        g_autofree char *text = device_name_read(device);
        *name = intern_text(&requests->names, text);
    }
    if (!*interned_text(&requests->names, *name))
        return;
    uint64_t sectors = tracepoint_number(format, "nr_sector", raw);
    const char *operation = disk_operation(tracepoint_bytes(format, "rwbs", raw), sectors);
    bool moves_data = strcmp(operation, "Read") == 0 || strcmp(operation, "Write") == 0;
    probe_output_write(output, place, PERFGLASS_DISK_IO,
                       &(struct perfglass_disk_fields){
                           .Operation = probe_text(operation),
                           .Device = probe_text(interned_text(&requests->names, *name)),
                           .Bytes.number = moves_data ? sectors * SECTOR_BYTES : 0,
                           .Sector.number = tracepoint_number(format, "sector", raw),
                       },
                       sample);
}
