// Tells a process of the code that its runtime's events report, without which its samples can be
// neither unwound nor named.
#pragma once

#include "record/output/recording.h"

// What the owner may have to act on, and then clears.
struct code_news {
    bool has_module, has_web_server;
};

// For an event of the runtime's own provider. Gives whether it belongs in the file.
bool code_event_take(struct live_process *process, const struct recorded_type *type,
                     const struct nettrace_delivery *delivery, struct code_news *news);

// For an event of a rundown that stays out of the file, which gets only the names that its stacks
// need. Gives whether the event is one of the few that belong there all the same.
bool code_rundown_take(struct live_process *process, const struct recorded_type *type,
                       const struct nettrace_delivery *delivery, struct code_news *news);

// No more of such a rundown will come. Names what has been written without a name meanwhile.
void code_rundown_end(struct place place, struct timeline *timeline);
