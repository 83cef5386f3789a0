// The stack sources of page faults, I/O, mappings, system calls and the processor's counters.
#pragma once

#include "analysis/sources.h"

source_builder page_faults_source_build, file_io_source_build, file_time_source_build,
    disk_io_source_build, network_io_source_build, network_time_source_build, mmap_source_build,
    munmap_source_build, syscalls_source_build, cpu_counter_source_build;

// Whether a catalogued trace can give the sources of this RECORDED_ flag.
bool trace_has_kernel_topic(const struct trace *trace, uint32_t topic);
