#include "record/output/code_names.h"

#include "base/cursor.h"
#include "model/code_catalog.h"

#include <inttypes.h>
#include <jansson.h>

#define KERNEL_START UINT64_C(0xffff800000000000)

#define NOT_CONNECTED                                                                              \
    "its runtime did not connect. It needs .NET 5 or later, the environment that perfglass gave "  \
    "it, and DOTNET_EnableDiagnostics not set to 0."
#define NOT_REACHED                                                                                \
    "its runtime was not reached. That needs .NET 6 or later, and a process that runs for some "   \
    "tenths of a second."

// All processes share these two mappings, and so their symbols.
enum {
    KERNEL_MAPPING_ID = 1,
    LABELS_MAPPING_ID,
    FIRST_OWN_ID
};

void code_names_deinit(struct code_names *names)
{
    id_map_deinit(&names->written_symbols);
    g_clear_pointer(&names->kernel, kernel_symbols_free);
}

size_t code_names_symbol_count(const struct code_names *names)
{
    return names->symbols_segment == names->segment->number ? names->written_symbols.count : 0;
}

static uint32_t id_next(struct code_names *names)
{
    return FIRST_OWN_ID + names->last_id++;
}

// True the first time that a segment meets something with this stamp.
static bool stamp(const struct code_names *names, uint32_t *written_segment)
{
    bool is_first = *written_segment != names->segment->number;
    *written_segment = names->segment->number;
    return is_first;
}

static bool is_new_symbol(struct code_names *names, uint32_t mapping_id, uint32_t key)
{
    if (stamp(names, &names->symbols_segment))
        id_map_clear(&names->written_symbols);
    uint32_t *mark = id_map_place(&names->written_symbols, id_pair(mapping_id, key));
    bool is_new = *mark == NO_ID;
    *mark = 0;
    return is_new;
}

static void symbol_write(struct code_names *names, struct place place, uint32_t mapping_id,
                         struct native_symbol bounds, const char *name)
{
    struct universal_symbol_fields fields = {
        .Id.number = id_next(names),
        .MappingId.number = mapping_id,
        .StartAddress.number = bounds.start,
        .EndAddress.number = bounds.end - 1,
        .Name.text = segment_fit_text(name),
    };
    segment_write_fields(names->segment, place, PROVIDER_UNIVERSAL_SYSTEM, UNIVERSAL_SYMBOL,
                         &fields);
}

static void mapping_write(struct code_names *names, struct place place,
                          const struct live_mapping *mapping, const char *path,
                          uint64_t metadata_id)
{
    struct universal_mapping_fields fields = {
        .Id.number = mapping->written_id,
        .StartAddress.number = mapping->start,
        .EndAddress.number = mapping->end,
        .FileOffset.number = mapping->offset,
        .FileName.text = segment_fit_text(path),
        .MetadataId.number = metadata_id,
    };
    segment_write_fields(names->segment, place, PROVIDER_UNIVERSAL_SYSTEM, UNIVERSAL_MAPPING,
                         &fields);
}

static void label_name(struct code_names *names, struct place place, uint64_t address)
{
    if (stamp(names, &place.process->labels_written_segment)) {
        struct live_mapping labels = {LABEL_FOR_BROKEN, END_OF_LABELS,
                                      .written_id = LABELS_MAPPING_ID};
        mapping_write(names, place, &labels, MAPPING_NAME_LABELS, 0);
    }
    const char *text = address == LABEL_FOR_KERNEL   ? "KERNEL (not sampled)"
                       : address == LABEL_FOR_EXITED ? LABEL_EXITED
                                                     : LABEL_BROKEN;
    if (is_new_symbol(names, LABELS_MAPPING_ID, (uint32_t)address)) {
        symbol_write(names, place, LABELS_MAPPING_ID, (struct native_symbol){address, address + 2},
                     text);
    }
}

static void kernel_name(struct code_names *names, struct place place, uint64_t address)
{
    if (stamp(names, &place.process->kernel_written_segment)) {
        struct live_mapping kernel = {KERNEL_START, UINT64_MAX, .written_id = KERNEL_MAPPING_ID};
        mapping_write(names, place, &kernel, MAPPING_NAME_KERNEL, 0);
    }
    g_autoptr(GError) error = NULL;
    if (!names->is_kernel_loaded && !kernel_symbols_open("/proc/kallsyms", &names->kernel, &error))
        warnings_add(names->warnings, "Kernel functions have no names: %s.", error->message);
    names->is_kernel_loaded = true;

    struct native_symbol symbol;
    if (names->kernel && kernel_symbols_find(names->kernel, address, &symbol) &&
        is_new_symbol(names, KERNEL_MAPPING_ID, symbol.index)) {
        symbol_write(names, place, KERNEL_MAPPING_ID, symbol,
                     kernel_symbols_name(names->kernel, symbol.index));
    }
}

// What a symbol server needs to find the same file later. Gives its id, or 0.
static uint64_t identity_write(struct code_names *names, struct place place,
                               const struct live_mapping *mapping)
{
    struct code_file *file = mapping->file;
    struct native_segment code;
    if (!file->elf ||
        !native_image_segment(file->elf, mapping->offset, mapping->end - mapping->start, &code))
        return 0;
    if (!stamp(names, &file->written_segment))
        return file->written_metadata_id;

    g_autofree char *address = g_strdup_printf("0x%" PRIx64, code.address);
    g_autofree char *offset = g_strdup_printf("0x%" PRIx64, code.offset);
    json_t *identity =
        json_pack("{ss ss* ss ss}", "type", "ELF", "build_id", native_image_build_id(file->elf),
                  "p_vaddr", address, "p_offset", offset);
    json_object_set_new(identity, "debug_link", json_string(native_image_debug_link(file->elf)));
    g_autofree char *text = json_dumps(identity, JSON_COMPACT);
    json_decref(identity);
    struct universal_mapping_metadata_fields fields = {
        .Id.number = file->written_metadata_id = id_next(names),
        .SymbolMetadata.text = segment_fit_text(text),
    };
    segment_write_fields(names->segment, place, PROVIDER_UNIVERSAL_SYSTEM,
                         UNIVERSAL_MAPPING_METADATA, &fields);
    return file->written_metadata_id;
}

// A thread that spins for a Monitor writes no event, and from .NET 10 has no frame that shows it.
static void spin_lock_name(struct code_names *names, struct place place,
                           const struct live_mapping *mapping, uint64_t file_address,
                           uint64_t shift)
{
    const uint32_t above_indexes = 1U << 31;
    if (g_str_has_suffix(mapping->file->path, "/libcoreclr.so") &&
        is_new_symbol(names, mapping->written_id, (uint32_t)file_address | above_indexes) &&
        native_image_is_spin_lock(mapping->file->elf, file_address))
        symbol_write(names, place, mapping->written_id,
                     (struct native_symbol){file_address + shift, file_address + shift + 1},
                     SYMBOL_SPIN_LOCK);
}

// `shift` takes the file's addresses to the process's.
static void native_name(struct code_names *names, struct place place,
                        const struct live_mapping *mapping, uint64_t file_address, uint64_t shift)
{
    struct native_symbol symbol;
    if (!native_image_symbol(mapping->file->elf, file_address, &symbol)) {
        spin_lock_name(names, place, mapping, file_address, shift);
        return;
    }
    if (!is_new_symbol(names, mapping->written_id, symbol.index))
        return;
    g_autofree char *name = native_image_symbol_name(mapping->file->elf, symbol.index);
    symbol_write(names, place, mapping->written_id,
                 (struct native_symbol){symbol.start + shift, symbol.end + shift}, name);
}

// A rundown names these methods too, but a process that is killed never gives one.
static bool precompiled_name(struct code_names *names, struct place place,
                             const struct live_mapping *mapping, uint64_t file_address,
                             uint64_t shift)
{
    struct pe_function function;
    if (!pe_image_function(mapping->file->pe, (uint32_t)file_address, &function))
        return false;
    struct native_symbol bounds = {function.start + shift, function.end + shift};
    const char *name = managed_code_entry_name(&place.process->managed, bounds.start);
    if (name && is_new_symbol(names, mapping->written_id, function.start))
        symbol_write(names, place, mapping->written_id, bounds, name);
    return name != NULL;
}

// Once every method is known, the rest of the runtime's code heap is its stubs: call dispatch and
// the write barrier. Readers prefer a method's name, should one turn up after all.
static bool stub_name(struct code_names *names, struct place place,
                      const struct live_mapping *mapping, uint64_t address)
{
    if (!managed_code_is_complete(&place.process->managed, place.time_ns) ||
        !g_str_has_prefix(mapping->file->path, MAPPING_NAME_JIT))
        return false;
    // PerfView ignores a symbol of one byte.
    if (is_new_symbol(names, mapping->written_id, (uint32_t)(address - mapping->start)))
        symbol_write(names, place, mapping->written_id,
                     (struct native_symbol){address, address + 2}, "void [coreclr] Stub[Stub]");
    return true;
}

// Repeats a load as the event with which a rundown would have begun this segment.
static void load_repeat(struct code_names *names, struct place place, uint32_t rundown_id,
                        struct load_event *load)
{
    if (load->written_segment == 0 || !stamp(names, &load->written_segment))
        return;
    segment_write(
        names->segment, place,
        segment_known_type(names->segment, PROVIDER_CLR_RUNDOWN, rundown_id, load->version),
        (struct nettrace_event){.payload = {load->payload, load->size}});
}

static void module_repeat(struct code_names *names, struct place place, uint64_t id)
{
    struct load_event *module = managed_code_module(&place.process->managed, id);
    if (module)
        load_repeat(names, place, RUNDOWN_MODULE_AT_START, module);
}

// Gives whether the address needs no name from the runtime.
static bool mapped_code_name(struct code_names *names, struct place place,
                             struct live_mapping *mapping, uint64_t address)
{
    struct code_file *file = mapping->file;
    uint64_t file_address;
    bool is_in_file = live_mapping_file_address(mapping, address, &file_address);
    if (stamp(names, &mapping->written_segment)) {
        mapping->written_id = id_next(names);
        mapping_write(names, place, mapping, file->path, identity_write(names, place, mapping));
    }
    if ((file->pe || g_str_has_prefix(file->path, MAPPING_NAME_JIT)) &&
        !place.process->managed.methods && !place.process->is_copy)
        warnings_add(names->warnings, "Managed code in %s has no names: %s",
                     live_process_title(place.process),
                     names->is_attached ? NOT_REACHED : NOT_CONNECTED);
    if (is_in_file && file->pe)
        return precompiled_name(names, place, mapping, file_address, address - file_address);
    if (is_in_file)
        native_name(names, place, mapping, file_address, address - file_address);
    return is_in_file;
}

// False if the address may mean other code by the time of the next event.
static bool address_name(struct code_names *names, struct place place, uint64_t address)
{
    if (address >= KERNEL_START) {
        kernel_name(names, place, address);
        return true;
    }
    if (address == LABEL_FOR_BROKEN || address == LABEL_FOR_KERNEL || address == LABEL_FOR_EXITED) {
        label_name(names, place, address);
        return true;
    }
    struct live_mapping *mapping =
        address_space_find(&place.process->space, address, place.time_ns);
    bool is_named = mapping && mapped_code_name(names, place, mapping, address);
    struct live_method *method = managed_code_method(&place.process->managed, address);
    if (method) {
        module_repeat(names, place, method->module_id);
        load_repeat(names, place, RUNDOWN_METHOD_AT_START, &method->loaded);
        is_named |= method->loaded.payload != NULL;
    } else if (mapping) {
        is_named |= stub_name(names, place, mapping, address);
    }
    if (!is_named)
        managed_code_miss(&place.process->managed, address);
    return mapping && mapping->until_ns == INT64_MAX;
}

void code_names_write(struct code_names *names, struct place place, struct bytes stack)
{
    struct id_map *named = &place.process->named_addresses;
    for (struct cursor in = cursor_over(stack); in.left > 0;) {
        uint64_t address = cursor_u64(&in);
        if (id_map_get(named, address) == NO_ID && address_name(names, place, address))
            *id_map_place(named, address) = 0;
    }
}

void code_names_enter(struct code_names *names, struct place place)
{
    id_map_clear(&place.process->named_addresses);
    if (!place.process->managed.modules)
        return;
    GHashTableIter modules;
    g_hash_table_iter_init(&modules, place.process->managed.modules);
    for (struct load_event *module; g_hash_table_iter_next(&modules, NULL, (void **)&module);) {
        load_repeat(names, place, RUNDOWN_MODULE_AT_START, module);
        if (names->is_sparing && module->written_segment == names->segment->number)
            break; // one shows readers that the process has a runtime
    }
}

void code_names_note(struct code_names *names, struct place place, const struct recorded_type *type,
                     struct bytes payload)
{
    struct live_process *process = place.process;
    struct load_event *load = NULL;
    struct clr_method_fields method;
    struct clr_module_fields module;
    if (event_is(type->identity, PROVIDER_CLR, CLR_METHOD_LOAD) &&
        layout_decode(&clr_method_layout, recorded_payload(type, payload), &method)) {
        struct live_method *known =
            managed_code_method(&process->managed, method.MethodStartAddress.number);
        load = known ? &known->loaded : NULL;
        if (known)
            module_repeat(names, place, known->module_id);
    } else if (event_is(type->identity, PROVIDER_CLR, CLR_MODULE_LOAD) &&
               layout_decode(&clr_module_layout, recorded_payload(type, payload), &module)) {
        load = managed_code_module(&process->managed, module.ModuleID.number);
    }
    if (load && bytes_equal((struct bytes){load->payload, load->size}, payload))
        stamp(names, &load->written_segment);
}
