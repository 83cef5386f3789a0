// PerfView's qualifiers, and what each becomes: see docs/perfview-commands.md.
#pragma once

#include "cli/perfview/verbs.h"

enum qualifier_type {
    QUALIFIER_SWITCH,  // true, unless its value is "false" or empty
    QUALIFIER_AMOUNT,  // a number, of which 0 means that it is off
    QUALIFIER_NUMBER,  // 0 or more
    QUALIFIER_TEXT,    // not empty
    QUALIFIER_LIST,    // the same, and it may repeat
    QUALIFIER_PATTERN, // may be empty, and may repeat
};

// What `text` is.
enum qualifier_effect {
    EFFECT_NONE,    // NULL: it is Windows' housekeeping, or what happens anyway
    EFFECT_OPTION,  // our option, which takes the same value
    EFFECT_TRIGGER, // our trigger, up to the value; an amount is in ms
    EFFECT_WORKED,  // for help, the options that code elsewhere works out
    EFFECT_NOTE,    // why it is ignored
    EFFECT_REFUSAL, // why it cannot work, and what to do
    EFFECT_ALIAS,   // the qualifier that it is another name for
};

struct qualifier {
    const char *name;
    enum qualifier_type type;
    enum qualifier_effect effect;
    const char *text;
    unsigned kinds; // of the commands that heed it; as in PerfView, the others accept it
};

// Ends with a NULL name.
extern const struct qualifier qualifiers[];

// In any letter case, and never an alias. NULL if there is none.
const struct qualifier *qualifier_find(const char *name);
