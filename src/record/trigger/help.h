// The triggers, for --help: lines of at most 80 columns.
#pragma once

#define TRIGGERS_HELP "TRIGGER:\n"
