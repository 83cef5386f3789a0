// cmocka, after the headers that it expects.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// A string literal as a `struct bytes`, with any NULs in it but without the last.
#define LITERAL(text) ((struct bytes){(const uint8_t *)(text), sizeof(text) - 1})
