// PerfView's commands and user commands, and what each becomes.
#pragma once

#include <stddef.h>

// Commands of one kind take the same operands and qualifiers.
enum verb_kind {
    KIND_RUN = 1 << 0,
    KIND_COLLECT = 1 << 1, // and start
    KIND_END = 1 << 2,     // stop and abort
    KIND_MARK = 1 << 3,
    KIND_SNAPSHOT = 1 << 4,
    KIND_FORCE_GC = 1 << 5,
    KIND_READ = 1 << 6, // runs a view on files
    KIND_VIEW = 1 << 7, // the viewer
    KIND_USER = 1 << 8, // its first operand is the real command
    KIND_OTHER = 1 << 9,
    KIND_OURS = 1 << 10, // PerfView lacks it, and it reads no trace
    KIND_RECORDS = KIND_RUN | KIND_COLLECT,
};

// What to do with the translated command.
enum verb_action {
    ACTION_RUN_IT,
    ACTION_CHECK_FILE,
    ACTION_GC_FIGURES,
    ACTION_GC_FILES,
    ACTION_JIT_FILES,
    ACTION_CPU_FILE,
    ACTION_LIST_COUNTERS, // these two have no command of ours
    ACTION_HELP,
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): tables give the fields in this order
struct verb {
    const char *word;
    enum verb_kind kind;
    const char *command; // ours, or NULL
    enum verb_action action;
    const char *refusal; // what to do instead, or NULL
};

// Each ends with a NULL word.
extern const struct verb verbs[], user_verbs[];

// In any letter case. NULL if there is none.
const struct verb *verb_find(const struct verb *table, const char *word);
