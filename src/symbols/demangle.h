// Linker names as their languages write them.
#pragma once

// C++ names get their arguments but no return type, and Rust names lose their hashes. The marks of
// a compiler's clones stay in C ("parse.cold") and C++ ("parse() [clone .cold]"). Any other name
// comes back as it is. The result is valid UTF-8; free it with g_free.
char *demangle(const char *name);
