// Ready-made groups. They are regular expressions, since "%" stops at the hyphens, plus signs and
// brackets of Linux module names.
#include "analysis/stacks/filter.h"

#define SLASH "[/\\\\]"
#define FOLDER "@^(?:[^!]*" SLASH ")?+"
#define MODULE "[^!]*+"

// A managed method follows the last dot, or is ".ctor"; a native one follows the last "::".
#define CLASSES(arrow)                                                                             \
    FOLDER "(" MODULE "![^(]*?)\\.\\.?[^.(]*+\\(" arrow "class $1;" FOLDER "(" MODULE              \
           "![^(]*)::" arrow "class $1"

#define FRAMEWORK_MODULES "(?:System|Microsoft)(?:\\.[^!]*)?|mscorlib[^!]*|netstandard"

// clang-format off
static const char not_my_code[] =
    // The shared frameworks, and their assemblies wherever an application keeps them.
    "@^[^!]*" SLASH "shared" SLASH "Microsoft\\.[^!]*\\.App" SLASH "=>OTHER;"
    FOLDER "(?:" FRAMEWORK_MODULES ")!=>OTHER;"
    // The runtime and its host.
    FOLDER "(?:lib)?(?:coreclr|clr|clrjit|clrgc\\w*|hostfxr|hostpolicy|mscor\\w+|dotnet|"
           "System\\.[^!]*)(?:\\.so[^!]*|\\.dylib)?!=>OTHER;"
    // The system's library folders, but not an application's folder within them.
    "@^(?:/usr)?/lib(?:32|64|x32)?/(?:[\\w.]+-linux-\\w+/[^!]*|[^/!]*)!=>OTHER;"
    "@^[^!]*\\\\(?:Windows|SystemRoot)\\\\[^!]*!=>OTHER;"
    // System libraries by name, since containers and toolchains keep them anywhere.
    FOLDER "(?:lib(?:c|m|dl|rt|z|pthread|gcc_s|stdc\\+\\+|c\\+\\+(?:abi)?|ssl|crypto|icu\\w+)"
           "(?:-[\\d.]+)?\\.so[^!]*|ld-[^!]*\\.so[^!]*|libc\\.musl[^!]*|"
           "ntdll|kernel32|kernelbase|ucrtbase|msvcrt|msvcp\\d+|vcruntime\\w+)!=>OTHER;"
    // The kernel, its modules and the vdso.
    FOLDER "(?:\\[[^!]*\\]|vmlinu[xz][^!]*|ntoskrnl|hal|[^!]*\\.(?:sys|ko(?:\\.\\w+)?))!=>OTHER;"
    // Code that belongs to no file.
    "@^(?:\\?!(?:\\?$|System\\.|Microsoft\\.|dynamicClass\\.)|/?memfd:|//anon)=>OTHER";
// clang-format on

const struct group_preset group_presets[] = {
    {"my-code", "your own modules; the rest by where it was entered", SCOPE_CODE, not_my_code},
    {"modules", "one name for each module", SCOPE_CODE, FOLDER "(" MODULE ")!->module $1"},
    {"module-entries", "each module by where it was entered", SCOPE_CODE,
     FOLDER "(" MODULE ")!=>module $1"},
    {"module-path-entries", "the same, with the module's folder", SCOPE_CODE,
     "@^(" MODULE ")!=>module $1"},
    {"classes", "one name for each class", SCOPE_CODE, CLASSES("->")},
    {"class-entries", "each class by where it was entered", SCOPE_CODE, CLASSES("=>")},
    {"framework", "System.* and Microsoft.* by where they were entered", SCOPE_CODE,
     FOLDER "(?:" FRAMEWORK_MODULES ")!=>LIB"},
    {"merge-threads", "all threads of a process as one", SCOPE_ROOTS, "^Thread ->AllThreads"},
    {"ignore-ids", "processes by name and threads as one", SCOPE_ROOTS,
     "^Thread ->Thread;@^Process\\d* (.*?) \\(\\d+\\)->$1"},
    {NULL},
};
