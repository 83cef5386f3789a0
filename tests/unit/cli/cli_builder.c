#include "cli_builder.h"

#include "base/buffer.h"
#include "cli/dispatch.h"
#include "formats/nettrace/writer.h"
#include "unit.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CODE_START = 0x10000,
    CODE_END = 0x20000,
    SYMBOL_BYTES = 16,
    TICKS_PER_MS = 1000000
};
enum {
    MAIN,
    PARSE,
    PARSE_ALL,
    HOSTILE,
    SIDE,
    FIRST_DEEP
};

struct recorder {
    struct nettrace_writer *writer;
    uint32_t process, mapping, symbol, command_line, cpu;
    int64_t ticks;
    byte_buffer payload;
};

static uint32_t add_kind(struct recorder *recorder, const char *provider, uint32_t id,
                         const char *name, uint8_t version)
{
    struct nettrace_metadata metadata = {provider, name, id, .version = version};
    return nettrace_writer_add_metadata(recorder->writer, &metadata);
}

static void add_event(struct recorder *recorder, uint32_t kind, uint32_t thread, struct bytes stack)
{
    struct nettrace_event event = {
        .ticks = recorder->ticks, .stack = stack, .payload = buffer_bytes(&recorder->payload)};
    nettrace_writer_add_event(recorder->writer, kind, thread, &event);
    recorder->payload.count = 0;
}

static void put_fields(struct recorder *recorder, const uint64_t *numbers, size_t count,
                       const char *text)
{
    for (size_t i = 0; i < count; i++)
        buffer_put_varuint(&recorder->payload, numbers[i]);
    buffer_put_unsigned(&recorder->payload, strlen(text), 2);
    buffer_put(&recorder->payload, bytes_of_text(text));
}

static void add_process(struct recorder *recorder, uint32_t thread, const char *name,
                        const char *command_line)
{
    static const char *const names[] = {"main", "Parse", "ParseAll", HOSTILE_NAME, "side"};
    struct bytes no_stack = {0};
    put_fields(recorder, (uint64_t[]){0}, 1, name);
    put_fields(recorder, NULL, 0, "");
    add_event(recorder, recorder->process, thread, no_stack);
    buffer_put_utf16z(&recorder->payload, command_line);
    add_event(recorder, recorder->command_line, thread, no_stack);
    g_autofree char *path = g_strconcat("/srv/", name, NULL);
    put_fields(recorder, (uint64_t[]){thread, CODE_START, CODE_END, 0}, 4, path);
    buffer_put_varuint(&recorder->payload, 0);
    add_event(recorder, recorder->mapping, thread, no_stack);
    for (uint64_t i = 0; i < FIRST_DEEP + DEEP_FRAMES; i++) {
        uint64_t start = CODE_START + i * SYMBOL_BYTES;
        g_autofree char *deep = g_strdup_printf(
            "archive::Walker<std::string>::VisitDirectory(level%d::Entry)", (int)i - FIRST_DEEP);
        put_fields(recorder, (uint64_t[]){i, thread, start, start + SYMBOL_BYTES - 1}, 4,
                   i < FIRST_DEEP ? names[i] : deep);
        add_event(recorder, recorder->symbol, thread, no_stack);
    }
}

// The stack is main, `depth` of the deep frames, and then `leaf`.
static void add_sample(struct recorder *recorder, uint32_t thread, int depth, int leaf)
{
    uint64_t addresses[DEEP_FRAMES + 2];
    for (int i = 0; i < depth + 2; i++) {
        int symbol = i == 0 ? leaf : i <= depth ? FIRST_DEEP + depth - i : MAIN;
        addresses[i] = CODE_START + (uint64_t)symbol * SYMBOL_BYTES + 1;
    }
    buffer_put_varuint(&recorder->payload, 1);
    add_event(recorder, recorder->cpu, thread,
              (struct bytes){(uint8_t *)addresses, (size_t)(depth + 2) * sizeof *addresses});
    recorder->ticks += TICKS_PER_MS;
}

static void add_samples(struct recorder *recorder, const uint32_t threads[3])
{
    for (int ms = 0; ms < 100; ms++)
        add_sample(recorder, threads[ms >= 60], 0, ms < 60 ? PARSE : ms < 90 ? PARSE_ALL : HOSTILE);
    for (int depth = 1; depth <= DEEP_FRAMES; depth++)
        add_sample(recorder, threads[2], depth, SIDE);
}

static void add_broken_samples(struct recorder *recorder, uint32_t thread)
{
    nettrace_writer_add_lost(recorder->writer, 3);
    for (int i = 0; i < 50; i++) {
        buffer_put_varuint(&recorder->payload, 1);
        add_event(recorder, recorder->cpu, thread, (struct bytes){0});
    }
}

char *recording_build(enum recording_kind kind)
{
    struct nettrace_header header = {6, {2026, 1, 4, 1}, 0, 1000LL * TICKS_PER_MS, 8};
    struct recorder recorder = {nettrace_writer_new(&header)};
    recorder.process = add_kind(&recorder, "Universal.System", 0, "ExistingProcess", 0);
    recorder.mapping = add_kind(&recorder, "Universal.System", 3, "ProcessMapping", 0);
    recorder.symbol = add_kind(&recorder, "Universal.System", 4, "ProcessSymbol", 0);
    recorder.command_line = add_kind(&recorder, "Perfglass", 1, "CommandLine", 0);
    recorder.cpu = add_kind(&recorder, "Universal.Events", 1, "cpu", 0);
    uint32_t threads[] = {
        nettrace_writer_add_thread(recorder.writer, 100, 101, "main"),
        nettrace_writer_add_thread(recorder.writer, 100, 102, "Wörker"),
        nettrace_writer_add_thread(recorder.writer, 200, 201, NULL),
    };
    add_process(&recorder, threads[0], "dotnet", "/usr/bin/dotnet exec /srv/Shop.dll Other.dll");
    add_process(&recorder, threads[2], "backup", "=backup-to-the-archive Parse");
    for (uint8_t version = 0; version < 2; version++)
        add_event(&recorder, add_kind(&recorder, "Shop", 7, "Order", version), threads[version],
                  (struct bytes){0});
    if (kind != RECORDING_WITHOUT_SAMPLES)
        add_samples(&recorder, threads);
    if (kind == RECORDING_WITH_BROKEN_STACKS)
        add_broken_samples(&recorder, threads[0]);

    buffer_put(&recorder.payload, nettrace_writer_flush(recorder.writer));
    if (kind != RECORDING_CUT)
        buffer_put(&recorder.payload, NETTRACE_END_BLOCK);
    char *path = NULL;
    int fd = g_file_open_tmp(NULL, &path, NULL);
    assert_int_equal(write(fd, recorder.payload.items, recorder.payload.count),
                     recorder.payload.count);
    close(fd);
    buffer_deinit(&recorder.payload);
    nettrace_writer_free(recorder.writer);
    return path;
}

void recording_remove(char *path)
{
    unlink(path);
    g_free(path);
}

static char *take_contents(int fd)
{
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    char *text = g_malloc0(size + 1);
    assert_int_equal(pread(fd, text, size, 0), size);
    close(fd);
    return text;
}

struct finished cli_run_into(int out_fd, const char *path, const char *arguments)
{
    g_autofree char *quoted = g_shell_quote(path);
    g_autoptr(GString) line = g_string_append(g_string_new("perfglass "), arguments);
    g_string_replace(line, "FILE", quoted, 0);
    g_auto(GStrv) argv = NULL;
    int argc = 0;
    assert_true(g_shell_parse_argv(line->str, &argc, &argv, NULL));

    int out = memfd_create("out", 0), err = memfd_create("err", 0), status = 0;
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        dup2(out_fd >= 0 ? out_fd : out, STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        g_autofree char **words = g_memdup2(argv, (size_t)(argc + 1) * sizeof *argv);
        exit(dispatch(argc, words));
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    return (struct finished){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                             take_contents(out), take_contents(err)};
}

void finished_deinit(struct finished *finished)
{
    g_free(finished->out);
    g_free(finished->err);
}

json_t *cli_json(const char *path, const char *arguments)
{
    g_autofree char *line = g_strconcat(arguments, " --format JSON", NULL);
    g_auto(finished) run = cli_run(path, line);
    assert_string_equal(run.err, "");
    assert_int_equal(run.status, 0);
    json_t *answer = json_loads(run.out, JSON_REJECT_DUPLICATES, NULL);
    assert_non_null(answer);
    return answer;
}

void assert_json(json_t *answer, const char *path, const char *expected)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", 0);
    for (char **step = steps; *step; step++)
        answer = json_is_array(answer) ? json_array_get(answer, g_ascii_strtoull(*step, NULL, 10))
                                       : json_object_get(answer, *step);
    g_autofree char *text =
        answer ? json_dumps(answer, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12)) : NULL;
    assert_string_equal(text ?: "absent", expected);
}
