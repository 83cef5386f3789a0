#include "symbols/native_prolog.h"

#include "base/cursor.h"

// Encodings are from Intel's manual, volume 2.
enum {
    WORD = 8,
    REX = 0x40,
    PUSH = 0x50,
    XOR = 0x31,
    MOV = 0x89,
    LOAD = 0x8b,
    LEA = 0x8d,
    MOV_NUMBER = 0xb8,
    ARITHMETIC_32 = 0x81,
    ARITHMETIC_8 = 0x83,
    RSP_TO_RBP = 0xe5, // a ModRM byte, as is the next
    SUB_FROM_RSP = 0xec,
};

// Skips what follows a ModRM byte.
static void address_skip(struct cursor *in, uint8_t operands)
{
    unsigned mode = operands >> 6, base = operands & 7;
    if (mode != 3 && base == 4)
        base = cursor_u8(in) & 7;
    cursor_skip(in, mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
}

int32_t native_prolog_depth(struct bytes code)
{
    static const uint8_t branch_target[] = {0xf3, 0x0f, 0x1e, 0xfa}; // endbr64
    struct cursor in = cursor_over(code);
    if (bytes_start_with(code, BYTES_OF(branch_target)))
        cursor_skip(&in, sizeof branch_target);
    int32_t depth = -1;
    while (!in.failed) {
        uint8_t opcode = cursor_u8(&in);
        bool is_wide = (opcode & 0xf8) == (REX | 8);
        if ((opcode & 0xf0) == REX)
            opcode = cursor_u8(&in);
        if ((opcode & ~7) == PUSH) {
            depth += depth < 0 ? 0 : WORD;
            continue;
        }
        if ((opcode & ~7) == MOV_NUMBER) { // GCC moves arguments about between the pushes
            cursor_skip(&in, is_wide ? 8 : 4);
            continue;
        }
        uint8_t operands = cursor_u8(&in);
        if ((opcode == ARITHMETIC_8 || opcode == ARITHMETIC_32) && operands == SUB_FROM_RSP) {
            int32_t size =
                opcode == ARITHMETIC_8 ? (int8_t)cursor_u8(&in) : (int32_t)cursor_u32(&in);
            return depth < 0 || size < 0 || size > INT32_MAX / 2 || in.failed ? -1 : depth + size;
        }
        if (opcode != MOV && opcode != XOR && opcode != LOAD && opcode != LEA)
            break;
        address_skip(&in, operands);
        if (opcode == MOV && operands == RSP_TO_RBP && depth < 0)
            depth = 0;
    }
    return depth;
}
