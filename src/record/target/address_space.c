#include "record/target/address_space.h"

void address_space_deinit(struct address_space *space)
{
    for (size_t i = 0; i < space->current.count; i++)
        code_file_release(space->current.items[i].file);
    address_space_forget_before(space, INT64_MAX);
    vector_deinit(&space->current);
    vector_deinit(&space->replaced);
}

static struct live_mapping part_of(const struct live_mapping *whole, uint64_t start, uint64_t end)
{
    whole->file->users++;
    return (struct live_mapping){
        start,          end, whole->offset + (start - whole->start), whole->file, whole->since_ns,
        whole->until_ns};
}

void address_space_copy(struct address_space *space, const struct address_space *parent)
{
    for (size_t i = 0; i < parent->current.count; i++) {
        const struct live_mapping *mapping = &parent->current.items[i];
        vector_push(&space->current, part_of(mapping, mapping->start, mapping->end));
    }
}

// The first mapping that ends after the address.
static size_t index_after(const struct address_space *space, uint64_t address)
{
    size_t low = 0;
    for (size_t high = space->current.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (space->current.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The kernel reports a code heap again, whole, each time that it grows.
static bool shows_same_code(const struct live_mapping *a, const struct live_mapping *b)
{
    return a->file == b->file && a->start - a->offset == b->start - b->offset;
}

bool address_space_map(struct address_space *space, struct live_mapping mapping)
{
    size_t first = index_after(space, mapping.start), last = first;
    while (last < space->current.count && space->current.items[last].start < mapping.end)
        last++;
    struct live_mapping *old = space->current.items;
    if (last == first + 1 && shows_same_code(&old[first], &mapping) &&
        old[first].start <= mapping.start && mapping.end <= old[first].end) {
        code_file_release(mapping.file);
        return false;
    }

    struct live_mapping parts[3];
    size_t count = 0;
    if (first < last && old[first].start < mapping.start)
        parts[count++] = part_of(&old[first], old[first].start, mapping.start);
    parts[count++] = mapping;
    if (first < last && old[last - 1].end > mapping.end)
        parts[count++] = part_of(&old[last - 1], mapping.end, old[last - 1].end);

    bool has_replaced = false;
    for (size_t i = first; i < last; i++) {
        if (shows_same_code(&old[i], &mapping)) {
            code_file_release(old[i].file);
        } else {
            old[i].until_ns = mapping.since_ns;
            vector_push(&space->replaced, old[i]);
            has_replaced = true;
        }
    }
    size_t tail = space->current.count - last;
    vector_reserve(&space->current, first + count + tail);
    struct live_mapping *all = space->current.items;
    memmove(all + first + count, all + last, tail * sizeof *all);
    memcpy(all + first, parts, count * sizeof *all);
    space->current.count = first + count + tail;
    return has_replaced;
}

struct live_mapping *address_space_find(struct address_space *space, uint64_t address,
                                        int64_t time_ns)
{
    size_t index = index_after(space, address);
    if (index == space->current.count || space->current.items[index].start > address)
        return NULL;
    struct live_mapping *mapping = &space->current.items[index];
    for (size_t i = 0; time_ns < mapping->since_ns && i < space->replaced.count; i++) {
        struct live_mapping *old = &space->replaced.items[i];
        if (old->start <= address && address < old->end && time_ns < old->until_ns)
            return old;
    }
    return mapping;
}

void address_space_forget_before(struct address_space *space, int64_t time_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < space->replaced.count; i++) {
        if (space->replaced.items[i].until_ns > time_ns)
            space->replaced.items[kept++] = space->replaced.items[i];
        else
            code_file_release(space->replaced.items[i].file);
    }
    space->replaced.count = kept;
}

bool live_mapping_file_address(const struct live_mapping *mapping, uint64_t address,
                               uint64_t *file_address)
{
    struct code_file *file = mapping->file;
    code_file_load(file);
    uint64_t offset = mapping->offset + (address - mapping->start);
    struct native_segment segment;
    uint32_t relative;
    if (file->elf &&
        native_image_segment(file->elf, mapping->offset, mapping->end - mapping->start, &segment))
        *file_address = segment.address + (offset - segment.offset);
    else if (file->pe && pe_image_address(file->pe, offset, &relative))
        *file_address = relative;
    else
        return false;
    return true;
}
