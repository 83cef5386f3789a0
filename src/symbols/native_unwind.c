#include "symbols/native_unwind.h"

#include <dwarf.h>
#include <stdlib.h>

// Register numbers of the x86-64 psABI.
enum {
    DWARF_RBX = 3,
    DWARF_RBP = 6,
    DWARF_RSP = 7
};

enum {
    OFFSET_LIMIT = 1 << 29
}; // what an unwind_slot holds

// libdw gives every rule as an expression, whatever its form in the file.
struct expression {
    Dwarf_Op *operations;
    size_t count;
    Dwarf_Op storage[3];
};

static bool offset_narrow(Dwarf_Word word, int32_t *offset)
{
    int64_t value = (int64_t)word;
    *offset = (int32_t)value;
    return value > -OFFSET_LIMIT && value < OFFSET_LIMIT;
}

// Reads "register + offset", for a register that the walk follows.
static bool base_read(const Dwarf_Op *operation, enum unwind_register *base, int32_t *offset)
{
    bool is_extended = operation->atom == DW_OP_bregx;
    switch (is_extended ? operation->number : (Dwarf_Word)operation->atom - DW_OP_breg0) {
    case DWARF_RSP:
        *base = UNWIND_SP;
        break;
    case DWARF_RBP:
        *base = UNWIND_BP;
        break;
    case DWARF_RBX:
        *base = UNWIND_BX;
        break;
    default:
        return false;
    }
    return offset_narrow(is_extended ? operation->number2 : operation->number, offset);
}

// A lazy PLT stub pushes a word part of the way through, which linkers describe for the whole table
// as rsp + 8 + (((rip & 15) >= N) << 3). Loading moves code by whole pages, so rip & 15 is known.
static bool plt_push_read(const struct expression *cfa, uint64_t address, int32_t *pushed_bytes)
{
    enum {
        THRESHOLD = 4
    };
    static const uint8_t shape[] = {DW_OP_bregx, DW_OP_breg16, DW_OP_lit15, DW_OP_and, DW_OP_lit0,
                                    DW_OP_ge,    DW_OP_lit3,   DW_OP_shl,   DW_OP_plus};
    if (cfa->count != sizeof shape || cfa->operations[1].number != 0)
        return false;
    for (size_t i = 1; i < sizeof shape; i++) {
        if (i != THRESHOLD && cfa->operations[i].atom != shape[i])
            return false;
    }
    unsigned threshold = (unsigned)cfa->operations[THRESHOLD].atom - DW_OP_lit0;
    *pushed_bytes = (address & 15) >= threshold ? 8 : 0;
    return threshold < 16;
}

static bool cfa_read(Dwarf_Frame *frame, uint64_t address, struct unwind_rule *rule)
{
    struct expression cfa = {0};
    enum unwind_register base = UNWIND_SP;
    if (dwarf_frame_cfa(frame, &cfa.operations, &cfa.count) != 0 || cfa.count == 0 ||
        !base_read(&cfa.operations[0], &base, &rule->cfa_offset))
        return false;
    rule->base = base;
    rule->cfa_is_loaded = cfa.count == 2 && cfa.operations[1].atom == DW_OP_deref;
    if (cfa.count == 1 || rule->cfa_is_loaded)
        return true;
    int32_t pushed_bytes = 0;
    if (!plt_push_read(&cfa, address, &pushed_bytes))
        return false;
    rule->cfa_offset += pushed_bytes;
    return true;
}

static bool location_read(Dwarf_Frame *frame, int number, struct expression *location)
{
    return dwarf_frame_register(frame, number, location->storage, &location->operations,
                                &location->count) == 0;
}

static bool location_is_undefined(const struct expression *location)
{
    return location->count == 0 && location->operations;
}

static struct unwind_slot slot_of(const struct expression *location)
{
    const struct unwind_slot lost = {SLOT_LOST};
    if (location->count == 0)
        return location_is_undefined(location) ? lost : (struct unwind_slot){SLOT_UNCHANGED};
    if (location->count > 2 || location->operations[0].atom != DW_OP_call_frame_cfa)
        return lost;
    if (location->count == 1)
        return (struct unwind_slot){SLOT_AT_CFA, 0};

    const Dwarf_Op *operation = &location->operations[1];
    enum unwind_register base = UNWIND_SP;
    int32_t offset = 0;
    if (operation->atom == DW_OP_plus_uconst && offset_narrow(operation->number, &offset))
        return (struct unwind_slot){SLOT_AT_CFA, offset};
    if (base_read(operation, &base, &offset) && base == UNWIND_BP)
        return (struct unwind_slot){SLOT_AT_BP, offset};
    return lost;
}

static struct unwind_slot saved_register_read(Dwarf_Frame *frame, int number,
                                              const struct unwind_rule *rule)
{
    struct expression location;
    if (!location_read(frame, number, &location))
        return (struct unwind_slot){SLOT_LOST};
    // libdw's list of preserved registers has rax in place of rbx, so an rbx that the function
    // never mentions reads as undefined.
    if (number == DWARF_RBX && location_is_undefined(&location))
        return (struct unwind_slot){SLOT_UNCHANGED};
    // At the `ret` of a realigned frame, GCC leaves in force the rules for registers it has popped.
    struct unwind_slot slot = slot_of(&location);
    if (slot.kind == SLOT_AT_BP && rule->base == UNWIND_SP)
        return (struct unwind_slot){SLOT_UNCHANGED};
    return slot;
}

// The caller's rsp is the CFA, except in code that switches stacks.
static bool stays_on_stack(Dwarf_Frame *frame)
{
    struct expression sp;
    return location_read(frame, DWARF_RSP, &sp) && sp.count == 2 &&
           sp.operations[0].atom == DW_OP_call_frame_cfa &&
           sp.operations[1].atom == DW_OP_stack_value;
}

static struct unwind_rule rule_of_frame(Dwarf_Frame *frame, uint64_t address)
{
    const struct unwind_rule unknown = {UNWIND_UNKNOWN};
    bool is_signal = false;
    int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal);
    struct expression return_address;
    if (return_register < 0 || !location_read(frame, return_register, &return_address))
        return unknown;
    if (location_is_undefined(&return_address))
        return (struct unwind_rule){UNWIND_ROOT};

    struct unwind_rule rule = {UNWIND_STEP};
    if (!cfa_read(frame, address, &rule))
        return unknown;
    // Other code is marked as a signal frame too, but has no ucontext to load rsp from.
    if (is_signal && rule.cfa_is_loaded && rule.base == UNWIND_SP)
        return (struct unwind_rule){UNWIND_SIGNAL};

    struct unwind_slot return_slot = slot_of(&return_address);
    rule.return_is_in_register =
        return_address.count == 1 && return_address.operations[0].atom == DW_OP_regx;
    if (!stays_on_stack(frame) || (return_slot.kind != SLOT_AT_CFA && !rule.return_is_in_register))
        return unknown;
    rule.return_offset = return_slot.offset;
    rule.bp = saved_register_read(frame, DWARF_RBP, &rule);
    rule.bx = saved_register_read(frame, DWARF_RBX, &rule);
    return rule;
}

struct unwind_rule native_unwind_rule(Dwarf_CFI *frames, uint64_t address)
{
    Dwarf_Frame *frame = NULL;
    if (dwarf_cfi_addrframe(frames, address, &frame) != 0)
        return (struct unwind_rule){UNWIND_UNKNOWN};
    struct unwind_rule rule = rule_of_frame(frame, address);
    free(frame);
    return rule;
}

// libdw does not tell where functions start, but the index in .eh_frame_hdr does (Linux Standard
// Base, "Exception Frames"). Every linker gives it the same encodings.
struct function_starts native_unwind_functions(const struct native_file *file, uint64_t address)
{
    static const uint8_t format[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                     DW_EH_PE_datarel | DW_EH_PE_sdata4};
    struct {
        uint8_t format[sizeof format];
        uint32_t frames, count;
    } header;
    GElf_Shdr index = native_file_section(file, ".eh_frame_hdr");
    struct function_starts starts = {0, UINT64_MAX};
    if (!native_file_read(file, &index, 0, &header, sizeof header) ||
        memcmp(header.format, format, sizeof format) != 0)
        return starts;

    for (uint64_t low = 0, high = header.count; low < high;) {
        struct {
            int32_t start, frame;
        } row;
        uint64_t middle = (low + high) / 2;
        if (!native_file_read(file, &index, sizeof header + middle * sizeof row, &row, sizeof row))
            break;
        uint64_t start = index.sh_addr + (uint64_t)row.start;
        if (start > address) {
            starts.next = start;
            high = middle;
        } else {
            starts.last = start;
            low = middle + 1;
        }
    }
    return starts;
}
