#include "symbols/native_spin.h"

#include "symbols/native_unwind.h"

enum {
    AFTER_PAUSE_BYTES = 8, // the loop's counter and its branch
    FUNCTION_LIMIT_BYTES = 1024,
};

// LOCK, perhaps a REX prefix, and CMPXCHG (Intel's manual, volume 2).
static bool has_locked_exchange(const uint8_t *code, size_t size)
{
    for (size_t i = 0; i + 4 <= size; i++) {
        const uint8_t *opcode = code + i + ((code[i + 1] & 0xf0) == 0x40 ? 2 : 1);
        if (code[i] == 0xf0 && opcode[0] == 0x0f && opcode[1] == 0xb1)
            return true;
    }
    return false;
}

bool native_is_spin_lock(const struct native_file *file, const GElf_Shdr *text, uint64_t address)
{
    static const uint8_t pause[] = {0xf3, 0x90};
    uint8_t code[FUNCTION_LIMIT_BYTES];
    size_t size = AFTER_PAUSE_BYTES + sizeof pause;
    if (!native_file_read(file, text, address - AFTER_PAUSE_BYTES - text->sh_addr, code, size) ||
        !memmem(code, size, pause, sizeof pause))
        return false;
    struct function_starts starts = native_unwind_functions(file, address);
    size = starts.next - starts.last;
    return size <= sizeof code &&
           native_file_read(file, text, starts.last - text->sh_addr, code, size) &&
           has_locked_exchange(code, size) && native_file_is_unchanged(file);
}
