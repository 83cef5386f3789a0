// The triggers, for --help: lines of at most 80 columns.
#pragma once

#define TRIGGERS_HELP                                                                              \
    "TRIGGER (quote it; times take ms, s or m, and sizes KB, MB or GB):\n"                         \
    "  cpu>90                  Of what is recorded; 100 is one core, or with --all\n"              \
    "                          the whole machine\n"                                                \
    "  process-cpu>150         Of any one process; 100 is one core\n"                              \
    "  machine-cpu>90          Percent of all CPUs\n"                                              \
    "  memory>2GB              Resident, of what is recorded; also process-memory,\n"              \
    "                          machine-memory>90% and available-memory<500MB\n"                    \
    "  counter:NAME>N          Of System.Runtime; PROVIDER/NAME is any other\n"                    \
    "                          All of these also take <, and ' for 3s' at the end\n"               \
    "  gc-pause>200ms          Also gc-suspend and gc-final-pause\n"                               \
    "  gen2                    A blocking collection of generation 2\n"                            \
    "  exception~REGEX         In 'Type: Message'; exception alone is any\n"                       \
    "  request>2s              Of ASP.NET Core, also one that never ends\n"                        \
    "  event:PROVIDER/EVENT    Then ;FieldFilter=Size>5 ;TriggerMSec=100 and the\n"                \
    "                          other keys of PerfView's /StopOnEtwEvent\n"                         \
    "  log:FILE~REGEX          A line that is added to the file\n"
