// Writes a .gcdump of any size to stdout: heaps chains|random OBJECTS.
//
// A static field holds an array, which holds chains of objects. In `chains` they lie in order. In
// `random` they are shuffled and each object also refers to any other, which defeats the caches.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHAIN_LENGTH = 100,
    OBJECT_BYTES = 32,
    FIRST_OBJECT = 4, // after the roots, the group of static fields, the field and the array
    NO_NODE = 0
};

static uint8_t *nodes;
static size_t nodes_size = 2; // the undefined node comes first

static void put(uint64_t value, size_t size)
{
    fwrite_unlocked(&value, size, 1, stdout);
}

static void text_put(const char *text)
{
    put(text ? strlen(text) : UINT32_MAX, 4);
    fputs(text ? text : "", stdout);
}

static void object_begin(const char *class, uint32_t version, uint32_t oldest_reader)
{
    fputs("\4\4\1", stdout);
    put(version, 4);
    put(oldest_reader, 4);
    text_put(class);
    putchar(6);
}

static void number_add(int32_t value)
{
    for (int shift = (31 - __builtin_clrsb(value)) / 7 * 7; shift >= 0; shift -= 7)
        nodes[nodes_size++] = (value >> shift & 0x7f) | (shift > 0) << 7;
}

// Each node before the first object has a type of its own, and the objects have the last.
static void node_begin(int32_t node, int32_t references)
{
    put(nodes_size, 4);
    number_add(2 * (1 + (node < FIRST_OBJECT ? node : FIRST_OBJECT)));
    number_add(references);
}

static void nodes_put(int32_t count, int32_t chains, bool is_random)
{
    int32_t *order = calloc(count, sizeof *order);
    int32_t *next = calloc(FIRST_OBJECT + count, sizeof *next);
    nodes = calloc(FIRST_OBJECT + count, 16);
    for (int32_t i = 0; i < count; i++) {
        int32_t other = is_random ? (int32_t)(lrand48() % (i + 1)) : i;
        order[i] = order[other];
        order[other] = FIRST_OBJECT + i;
    }
    for (int32_t i = 1; i < count; i++)
        next[order[i - 1]] = i % CHAIN_LENGTH != 0 ? order[i] : NO_NODE;

    put(FIRST_OBJECT + count, 4);
    for (int32_t node = 0; node < FIRST_OBJECT - 1; node++) {
        node_begin(node, 1);
        number_add(1);
    }
    node_begin(FIRST_OBJECT - 1, chains);
    for (int32_t i = 0; i < count; i += CHAIN_LENGTH)
        number_add(order[i] - (FIRST_OBJECT - 1));
    for (int32_t node = FIRST_OBJECT; node < FIRST_OBJECT + count; node++) {
        node_begin(node, (next[node] != NO_NODE) + is_random);
        if (next[node] != NO_NODE)
            number_add(next[node] - node);
        if (is_random)
            number_add(FIRST_OBJECT + (int32_t)(lrand48() % count) - node);
    }
    put(nodes_size, 4);
    fwrite(nodes, 1, nodes_size, stdout);
    free(nodes);
    free(next);
    free(order);
}

static void graph_put(int32_t count, bool is_random)
{
    int32_t chains = (count + CHAIN_LENGTH - 1) / CHAIN_LENGTH;
    const char *names[] = {"UNDEFINED",           "[.NET Roots]",    "[static vars]",
                           "[static var Chains]", "System.Object[]", "Link"};
    const uint64_t sizes[] = {0, 0, 0, 0, 24 + 8 * chains, OBJECT_BYTES};
    object_begin("Graphs.MemoryGraph", 1, 0);
    put(sizes[4] + sizes[5] * count, 8);
    put(0, 4);
    put(6, 4);
    for (int type = 0; type < 6; type++) {
        text_put(names[type]);
        put(sizes[type], 4);
        text_put(NULL);
    }
    nodes_put(count, chains, is_random);
    put(FIRST_OBJECT + count, 4);
    for (int32_t node = 0; node < FIRST_OBJECT + count; node++)
        put(node < FIRST_OBJECT - 1 ? 0 : 0x7f0000000000 + (uint64_t)node * OBJECT_BYTES, 8);
    fputs("\10\1\6", stdout);
}

int main(int argc, char **argv)
{
    // There is no sampling and there are no generations, and nothing is known of the process.
    static const char facts[] = "\1\0\0\x80\x3f\0\0\x80\x3f\1\1";
    static const char zeros[44];
    if (argc != 3)
        return 2;
    text_put("!FastSerialization.1");
    object_begin("GCHeapDump", 10, 8);
    graph_put((int32_t)strtol(argv[2], NULL, 10), strcmp(argv[1], "random") == 0);
    fwrite(facts, 1, sizeof facts - 1, stdout);
    fwrite(zeros, 1, sizeof zeros, stdout);
    fputs("\6\6", stdout);
    fwrite(zeros, 1, 12, stdout);
    return fflush(stdout) != 0 || ferror(stdout);
}
