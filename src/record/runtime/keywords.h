// The runtime's own provider: its name, keywords and levels.
#pragma once

#define RUNTIME "Microsoft-Windows-DotNETRuntime"
#define RUNTIME_SAMPLER "Microsoft-DotNETCore-SampleProfiler"

// From ClrEtwAll.man.
#define KEYWORD_GC 0x1
#define KEYWORD_LOADER 0x8
#define KEYWORD_JIT 0x10
#define KEYWORD_PRECOMPILED 0x20
#define KEYWORD_END_RUNDOWN 0x100
#define KEYWORD_CONTENTION 0x4000
#define KEYWORD_EXCEPTION 0x8000
#define KEYWORD_THREADING 0x10000
#define KEYWORD_TYPE_NAMES 0x1080000 // two that, together, name the types in a heap walk
#define KEYWORD_HEAP_WALK 0x100000
#define KEYWORD_SURVIVAL 0x400000
#define KEYWORD_COLLECT 0x800000 // a session that has it starts with a full collection
#define KEYWORD_ENTRY_POINTS 0x2000000000
#define KEYWORD_WAIT_HANDLES 0x40000000000        // .NET 9
#define KEYWORD_ALLOCATION_SAMPLING 0x80000000000 // .NET 10, where it replaces allocation ticks

enum {
    ERROR = 2,
    INFORMATIONAL = 4,
    VERBOSE = 5
};
