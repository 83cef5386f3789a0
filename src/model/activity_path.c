#include "model/activity_path.h"

#include <string.h>

bool activity_id_is_path(const uint8_t id[16])
{
    // The last word is a checksum, exclusive-or'ed with the pid as the runtime saw it. That may be
    // one of another namespace, so only the bits above Linux's largest pid are compared.
    const uint32_t seed = 0x599D99AD, pid_bits = 22;
    uint32_t words[4];
    memcpy(words, id, sizeof words);
    return words[0] != 0 && ((words[0] + words[1] + words[2] + seed) ^ words[3]) >> pid_bits == 0;
}
