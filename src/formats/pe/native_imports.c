// Metadata is in ECMA-335, II.22 to II.25; the rest is in readytorun-format.md in dotnet/runtime.
#include "formats/pe/native_imports.h"

#include "base/cursor.h"

enum {
    HEADER_BYTES = 1024, // room for any of the headers, and for a name
    READY_TO_RUN = 'R' | 'T' << 8 | 'R' << 16,
    SECTION_ENTRY_POINTS = 103,
    METHOD_IS_IMPORT = 0x2000,
    BLOCK_ELEMENTS = 16,
};

enum table {
    MODULE,
    TYPE_REF,
    TYPE_DEF,
    FIELD_POINTER,
    FIELD,
    METHOD_POINTER,
    METHOD_DEF,
    PARAM = 8,
    MODULE_REF = 0x1a,
    TYPE_SPEC,
    IMPL_MAP,
    ASSEMBLY_REF = 0x23,
    TABLES = 64
};

typedef struct assembly {
    const struct pe_image *image;
    int fd;
    uint32_t strings, tables; // addresses
    uint32_t rows[TABLES];
    size_t string_width, type_width, method_width;
    byte_buffer types, methods, entry_points;
    size_t owner_offset; // in `types`, of the last import's
} assembly;

static void assembly_deinit(struct assembly *assembly)
{
    vector_deinit(&assembly->types);
    vector_deinit(&assembly->methods);
    vector_deinit(&assembly->entry_points);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(assembly, assembly_deinit)

static struct cursor part_read(const struct assembly *assembly, uint32_t address, size_t size,
                               byte_buffer *room)
{
    pe_image_read(assembly->image, assembly->fd, address, size, room);
    return cursor_over(buffer_bytes(room));
}

static void streams_find(struct assembly *assembly, uint32_t root)
{
    g_auto(byte_buffer) room = {0};
    struct cursor in = part_read(assembly, root, HEADER_BYTES, &room);
    cursor_skip(&in, 12);
    cursor_skip(&in, (uint64_t)cursor_u32(&in) + 2); // the version's text, and flags
    for (uint16_t left = cursor_u16(&in); left > 0 && in.left > 0; left--) {
        uint32_t address = root + cursor_u32(&in);
        cursor_u32(&in);
        size_t length = in.failed ? 0 : strnlen((const char *)in.at, in.left);
        struct bytes name = cursor_slice(&in, length);
        cursor_skip(&in, 4 - length % 4);
        if (bytes_equal(name, bytes_of_text("#~")))
            assembly->tables = address;
        else if (bytes_equal(name, bytes_of_text("#Strings")))
            assembly->strings = address;
    }
}

static size_t index_width(uint32_t rows, unsigned tag_bits)
{
    return rows < 0x10000U >> tag_bits ? 2 : 4;
}

// False if it has no imports.
static bool tables_read(struct assembly *assembly)
{
    g_auto(byte_buffer) room = {0};
    struct cursor in = part_read(assembly, assembly->tables, HEADER_BYTES, &room);
    cursor_skip(&in, 6);
    uint8_t wide_heaps = cursor_u8(&in);
    cursor_u8(&in);
    uint64_t present = cursor_u64(&in);
    cursor_u64(&in);
    uint32_t *rows = assembly->rows;
    for (size_t table = 0; table < TABLES; table++)
        rows[table] = present >> table & 1 ? cursor_u32(&in) : 0;
    if (in.failed || rows[IMPL_MAP] == 0 || rows[FIELD_POINTER] || rows[METHOD_POINTER])
        return false;

    size_t string = assembly->string_width = wide_heaps & 1 ? 4 : 2;
    size_t guid = wide_heaps & 2 ? 4 : 2, blob = wide_heaps & 4 ? 4 : 2;
    size_t scope = index_width(MAX(rows[TYPE_REF], MAX(rows[MODULE_REF], rows[ASSEMBLY_REF])), 2);
    size_t base = index_width(MAX(rows[TYPE_REF], MAX(rows[TYPE_DEF], rows[TYPE_SPEC])), 2);
    assembly->type_width =
        4 + 2 * string + base + index_width(rows[FIELD], 0) + index_width(rows[METHOD_DEF], 0);
    assembly->method_width = 8 + string + blob + index_width(rows[PARAM], 0);
    size_t at = assembly->tables + (room.count - in.left) + rows[MODULE] * (2 + string + 3 * guid) +
                rows[TYPE_REF] * (scope + 2 * string);
    part_read(assembly, (uint32_t)at, rows[TYPE_DEF] * assembly->type_width, &assembly->types);
    at += assembly->types.count + rows[FIELD] * (2 + string + blob);
    part_read(assembly, (uint32_t)at, rows[METHOD_DEF] * assembly->method_width,
              &assembly->methods);
    return true;
}

static void entry_points_read(struct assembly *assembly, uint32_t header)
{
    g_auto(byte_buffer) room = {0};
    struct cursor in = part_read(assembly, header, HEADER_BYTES, &room);
    bool is_ours = cursor_u32(&in) == READY_TO_RUN;
    cursor_skip(&in, 8);
    for (uint32_t left = cursor_u32(&in); is_ours && left > 0 && !in.failed; left--) {
        uint32_t kind = cursor_u32(&in), address = cursor_u32(&in), size = cursor_u32(&in);
        if (kind == SECTION_ENTRY_POINTS)
            part_read(assembly, address, size, &assembly->entry_points);
    }
}

// As many bytes follow as the first has low bits set.
static uint32_t packed_read(struct cursor *in)
{
    uint64_t first = cursor_u8(in);
    unsigned more = (unsigned)__builtin_ctzll(~first);
    if (more == 0)
        return (uint32_t)first >> 1;
    if (more >= 4)
        return cursor_u32(in);
    return (uint32_t)((first | cursor_unsigned(in, more) << 8) >> (more + 1));
}

// A sparse array is a table of blocks, each a binary tree over the low bits of an index. A node's
// low child follows it, its high one is at a distance, and one with neither names its only element.
static bool element_find(struct bytes array, uint32_t index, struct cursor *element)
{
    struct cursor in = cursor_over(array);
    uint32_t header = packed_read(&in);
    size_t width = (size_t)1 << MIN(header & 3, 2);
    struct cursor block = in;
    cursor_skip(&block, index / BLOCK_ELEMENTS * width);
    cursor_skip(&in, cursor_unsigned(&block, width));
    bool is_there = index < header >> 2 && !block.failed;
    for (uint32_t bit = BLOCK_ELEMENTS / 2; is_there && bit > 0; bit /= 2) {
        struct cursor start = in;
        uint32_t node = packed_read(&in);
        if ((node & 3) == 0) {
            is_there = node >> 2 == index % BLOCK_ELEMENTS;
            break;
        }
        is_there = node & (index & bit ? 2 : 1);
        if (index & bit) {
            in = start;
            cursor_skip(&in, node >> 2);
        }
    }
    *element = in;
    return is_there && !in.failed;
}

static void string_append(const struct assembly *assembly, struct cursor *row, GString *text)
{
    g_auto(byte_buffer) room = {0};
    uint32_t address = assembly->strings + (uint32_t)cursor_unsigned(row, assembly->string_width);
    struct cursor in = part_read(assembly, address, HEADER_BYTES, &room);
    size_t length = in.left > 0 ? strnlen((const char *)in.at, in.left) : 0;
    if (length > 0 && text->len > 0)
        g_string_append_c(text, '.');
    if (length > 0)
        g_string_append_len(text, (const char *)in.at, (gssize)length);
}

// A type's row ends with the number of its first method. Methods must come in their order.
static void owner_append(struct assembly *assembly, uint32_t method, GString *text)
{
    size_t width = index_width(assembly->rows[METHOD_DEF], 0);
    struct cursor owner = cursor_over(bytes_of_text(""));
    struct cursor in = cursor_over(buffer_bytes(&assembly->types));
    for (cursor_skip(&in, assembly->owner_offset); in.left > 0;) {
        size_t offset = assembly->types.count - in.left;
        struct bytes row = cursor_slice(&in, assembly->type_width - width);
        if (cursor_unsigned(&in, width) > method + 1)
            break;
        owner = cursor_over(row);
        assembly->owner_offset = offset;
    }
    cursor_u32(&owner);
    struct cursor name = cursor_over(cursor_slice(&owner, assembly->string_width));
    string_append(assembly, &owner, text);
    string_append(assembly, &name, text);
}

void native_imports_visit(const struct pe_image *image, int fd, native_import_visitor *visit,
                          void *state)
{
    g_auto(assembly) assembly = {image, fd};
    g_auto(byte_buffer) room = {0};
    struct cursor header = part_read(&assembly, pe_image_cli_header(image), HEADER_BYTES, &room);
    cursor_skip(&header, 8);
    streams_find(&assembly, cursor_u32(&header));
    cursor_skip(&header, 52);
    if (!tables_read(&assembly))
        return;
    entry_points_read(&assembly, cursor_u32(&header));

    struct cursor methods = cursor_over(buffer_bytes(&assembly.methods));
    for (uint32_t method = 0; methods.left >= assembly.method_width; method++) {
        struct cursor row = cursor_over(cursor_slice(&methods, assembly.method_width)), entry;
        cursor_skip(&row, 6);
        if (!(cursor_u16(&row) & METHOD_IS_IMPORT) ||
            !element_find(buffer_bytes(&assembly.entry_points), method, &entry))
            continue;
        uint32_t id = packed_read(&entry); // its low bits tell of fix-ups
        struct pe_function function;
        if (entry.failed || !pe_image_nth_function(image, id >> (id & 1 ? 2 : 1), &function))
            continue;
        g_autoptr(GString) name = g_string_new(NULL);
        owner_append(&assembly, method, name);
        string_append(&assembly, &row, name);
        visit(state, function.start, name->str);
    }
}
