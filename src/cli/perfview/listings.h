// What `/?`, UserCommandHelp and ListCpuCounters print.
#pragma once

void perfview_help_print(void);
void cpu_counters_print(void);
