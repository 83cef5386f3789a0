#include "formats/perfdata/record.h"

#include "base/cursor.h"

enum {
    TRAILER_BYTES = 16 // without an id
};

static void task_read(struct cursor *in, struct perf_record *record)
{
    record->pid = cursor_u32(in);
    record->tid = cursor_u32(in);
}

static void sample_read(struct cursor *in, uint64_t sample_type, struct perf_record *record)
{
    task_read(in, record);
    record->time_ns = (int64_t)cursor_u64(in);
    if (sample_type & PERF_SAMPLE_ADDR)
        record->sample.address = cursor_u64(in);
    if (sample_type & PERF_SAMPLE_ID)
        record->event_id = cursor_u64(in);
    uint64_t depth = cursor_u64(in);
    record->chain = cursor_slice(in, MIN(depth, UINT16_MAX) * sizeof(uint64_t));
    if (sample_type & PERF_SAMPLE_RAW)
        record->text = cursor_slice(in, cursor_u32(in));

    uint64_t abi = cursor_u64(in);
    if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
        record->sample.has_registers = abi == PERF_SAMPLE_REGS_ABI_64;
        record->sample.bx = cursor_u64(in);
        record->sample.bp = cursor_u64(in);
        record->sample.sp = cursor_u64(in);
        record->sample.ip = cursor_u64(in);
    }
    record->stack = cursor_slice(in, cursor_u64(in));
    if (record->stack.size > 0) {
        uint64_t copied = cursor_u64(in);
        record->stack.size = MIN(record->stack.size, copied);
    }
}

static struct bytes text_read(struct cursor *in)
{
    return cursor_slice(in, strnlen((const char *)in->at, in->left) + 1);
}

static void mapping_read(struct cursor *in, struct perf_record *record)
{
    task_read(in, record);
    record->mapping.start = cursor_u64(in);
    record->mapping.size = cursor_u64(in);
    record->mapping.offset = cursor_u64(in);
    record->mapping.device_major = cursor_u32(in);
    record->mapping.device_minor = cursor_u32(in);
    record->mapping.inode = cursor_u64(in);
    cursor_skip(in, 16); // the inode's generation, the protection and the flags
    record->text = text_read(in);
}

bool perf_record_read(struct bytes bytes, uint64_t sample_type, struct perf_record *record)
{
    *record = (struct perf_record){0};
    struct cursor in = cursor_over(bytes);
    record->type = cursor_u32(&in);
    record->misc = cursor_u16(&in);
    cursor_u16(&in); // the size
    if (record->type == PERF_RECORD_SAMPLE) {
        sample_read(&in, sample_type, record);
        return !in.failed;
    }

    size_t id_bytes = sample_type & PERF_SAMPLE_ID ? sizeof record->event_id : 0;
    struct cursor body = cursor_over(cursor_slice(&in, in.left - TRAILER_BYTES - id_bytes));
    task_read(&in, record);
    record->time_ns = (int64_t)cursor_u64(&in);
    record->event_id = id_bytes > 0 ? cursor_u64(&in) : 0;
    if (record->type == PERF_RECORD_MMAP2) {
        mapping_read(&body, record);
    } else if (record->type == PERF_RECORD_COMM) {
        task_read(&body, record);
        record->text = text_read(&body);
    } else if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT) {
        record->pid = cursor_u32(&body);
        record->parent.pid = cursor_u32(&body);
        record->tid = cursor_u32(&body);
        record->parent.tid = cursor_u32(&body);
    } else if (record->type == PERF_RECORD_READ) {
        task_read(&body, record);
        record->task_count = cursor_u64(&body);
    } else if (record->type == PERF_RECORD_LOST) {
        cursor_u64(&body); // the event's id
        record->lost_count = cursor_u64(&body);
    }
    return !in.failed && !body.failed;
}
