// The operands of each command, and the files that /DataFile names.
#pragma once

#include "cli/perfview/translation.h"

// Adds the options that operands stand for, and leaves in the line those that our command takes.
bool operands_translate(struct translation *self, GError **error);
