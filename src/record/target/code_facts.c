#include "record/target/code_facts.h"

#include <unistd.h>

enum {
    REMEMBERED_FACTS = 1 << 17
};

struct managed_function {
    struct bytes prolog;
    struct bytes code; // at the address; none inside a call, which is in no epilog
    uint64_t offset, size;
};

static struct code_facts managed_facts(struct managed_function function, bool replaces_frame)
{
    struct code_facts facts = {.kind = CODE_MANAGED};
    facts.rule = managed_epilog_rule(function.code, function.offset, function.size);
    if (facts.rule.kind == UNWIND_UNKNOWN && function.prolog.size > 0) {
        facts.rule = managed_prolog_rule(function.prolog, function.offset, true);
        facts.frame_size = managed_prolog_rule(function.prolog, function.offset, false).cfa_offset;
        facts.replaces_frame = replaces_frame;
    }
    return facts;
}

static struct code_facts method_facts(const struct managed_code *code,
                                      const struct live_method *method, uint64_t address,
                                      bool is_exact)
{
    uint8_t here[MANAGED_EPILOG_BYTES];
    struct managed_function function = {
        .prolog = {method->prolog, method->prolog_size},
        .code = is_exact ? managed_code_read(code, address, here, sizeof here) : (struct bytes){0},
        .offset = address - method->start,
        .size = method->size,
    };
    struct code_facts facts = managed_facts(function, method->replaces_frame);
    facts.method = method->id;
    return facts;
}

static struct bytes file_read(int fd, uint64_t offset, uint8_t *buffer, size_t size)
{
    ssize_t count = pread(fd, buffer, size, (off_t)offset);
    return (struct bytes){buffer, MAX(count, 0)};
}

static struct code_facts assembly_facts(const struct live_mapping *mapping, uint64_t address,
                                        uint32_t file_address, bool is_exact)
{
    struct pe_function bounds;
    if (!pe_image_function(mapping->file->pe, file_address, &bounds))
        return (struct code_facts){.kind = CODE_GENERATED}; // a thunk for an import

    uint8_t prolog[MANAGED_PROLOG_BYTES], here[MANAGED_EPILOG_BYTES];
    uint64_t file_offset = mapping->offset + (address - mapping->start);
    struct managed_function function = {.offset = file_address - bounds.start,
                                        .size = bounds.end - bounds.start};
    int fd = mapping->file->fd;
    function.prolog = file_read(fd, file_offset - function.offset, prolog, sizeof prolog);
    if (is_exact)
        function.code = file_read(fd, file_offset, here, sizeof here);
    return managed_facts(function, false);
}

static struct code_facts facts_find(struct live_process *process,
                                    const struct live_mapping *mapping, uint64_t address,
                                    bool is_exact)
{
    uint64_t file_address;
    bool is_in_file = live_mapping_file_address(mapping, address, &file_address);
    if (is_in_file && mapping->file->pe)
        return assembly_facts(mapping, address, (uint32_t)file_address, is_exact);
    if (is_in_file) {
        return (struct code_facts){
            .kind = CODE_NATIVE,
            .is_in_libc = mapping->file->is_libc,
            .rule = native_image_unwind_rule(mapping->file->elf, file_address),
        };
    }
    const struct live_method *method = managed_code_method(&process->managed, address);
    return method ? method_facts(&process->managed, method, address, is_exact)
                  : (struct code_facts){.kind = CODE_GENERATED};
}

struct code_facts code_facts_describe(void *state, uint64_t address, bool is_exact)
{
    const struct code_query *query = state;
    struct live_process *process = query->process;
    if (address > INT64_MAX)
        return (struct code_facts){.kind = CODE_NONE};
    uint64_t key = address << 1 | is_exact;
    uint32_t index = id_map_get(&process->facts_by_address, key);
    if (index != NO_ID)
        return process->facts.items[index];

    const struct live_mapping *mapping =
        address_space_find(&process->space, address, query->time_ns);
    if (!mapping)
        return (struct code_facts){.kind = CODE_NONE};
    struct code_facts facts = facts_find(process, mapping, address, is_exact);
    if (facts.kind != CODE_GENERATED && mapping->until_ns == INT64_MAX) {
        if (process->facts.count == REMEMBERED_FACTS)
            live_process_forget_addresses(process);
        *id_map_place(&process->facts_by_address, key) = (uint32_t)process->facts.count;
        vector_push(&process->facts, facts);
    }
    return facts;
}

int32_t code_facts_frame_depth(struct code_query *query, uint64_t address)
{
    struct code_facts facts = code_facts_describe(query, address, false);
    if (facts.rule.kind != UNWIND_STEP || facts.rule.base != UNWIND_BP)
        return -1;
    if (facts.kind == CODE_MANAGED)
        return facts.frame_size - facts.rule.cfa_offset;
    const struct live_mapping *mapping =
        address_space_find(&query->process->space, address, query->time_ns);
    uint64_t file_address;
    return mapping && live_mapping_file_address(mapping, address, &file_address) &&
                   mapping->file->elf
               ? native_image_frame_depth(mapping->file->elf, file_address)
               : -1;
}
