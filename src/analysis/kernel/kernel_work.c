#include "analysis/kernel/kernel_work.h"

#include "model/recorded.h"

static int64_t duration_of(struct field_value value)
{
    return (int64_t)MIN(value.number, INT64_MAX);
}

static bool transfer_read(const struct event *event, struct kernel_work *work)
{
    struct perfglass_transfer_fields fields;
    if (!event_decode(event, &fields))
        return false;
    *work = (struct kernel_work){fields.Operation.text,
                                 fields.Target.text,
                                 fields.Error.text,
                                 fields.Bytes.number,
                                 .duration_ns = duration_of(fields.DurationNs),
                                 .is_unfinished = fields.Unfinished.number};
    return true;
}

static bool disk_read(const struct event *event, struct kernel_work *work)
{
    struct perfglass_disk_fields fields;
    if (!event_decode(event, &fields))
        return false;
    *work = (struct kernel_work){fields.Operation.text, fields.Device.text,
                                 .amount = fields.Bytes.number};
    return true;
}

static bool mapping_read(const struct event *event, struct kernel_work *work)
{
    struct perfglass_mapping_fields fields;
    if (!event_decode(event, &fields))
        return false;
    *work = (struct kernel_work){fields.Kind.text, fields.Path.text,
                                 .amount = fields.MappedBytes.number,
                                 .released = fields.UnmappedBytes.number};
    return true;
}

static bool fault_read(const struct event *event, struct kernel_work *work)
{
    struct perfglass_fault_fields fields;
    if (!event_decode(event, &fields))
        return false;
    *work = (struct kernel_work){fields.Kind.text, fields.Path.text, .amount = 1};
    return true;
}

static bool syscall_read(const struct event *event, struct kernel_work *work)
{
    struct perfglass_syscall_fields fields;
    if (!event_decode(event, &fields))
        return false;
    *work = (struct kernel_work){.subject = fields.Call.text,
                                 .error = fields.Error.text,
                                 .duration_ns = duration_of(fields.DurationNs),
                                 .is_unfinished = fields.Unfinished.number};
    return true;
}

static bool counter_read(const struct event *event, struct kernel_work *work)
{
    struct perfglass_counter_fields fields;
    if (!event_decode(event, &fields))
        return false;
    *work = (struct kernel_work){.subject = fields.Counter.text, .amount = fields.Period.number};
    return true;
}

kernel_work_reader *kernel_work_reader_of(const struct event_type *type, uint32_t topic)
{
    static const struct {
        enum provider provider;
        uint32_t id, topic;
        kernel_work_reader *read;
    } readers[] = {
        {PROVIDER_PERFGLASS, PERFGLASS_FILE_IO, RECORDED_FILE_IO, transfer_read},
        {PROVIDER_PERFGLASS, PERFGLASS_NETWORK_IO, RECORDED_NETWORK_IO, transfer_read},
        {PROVIDER_PERFGLASS, PERFGLASS_DISK_IO, RECORDED_DISK_IO, disk_read},
        {PROVIDER_PERFGLASS, PERFGLASS_MAPPING, RECORDED_MMAP, mapping_read},
        {PROVIDER_PERFGLASS, PERFGLASS_PAGE_FAULT, RECORDED_PAGE_FAULTS, fault_read},
        {PROVIDER_PERFGLASS, PERFGLASS_SYSCALL, RECORDED_SYSCALLS, syscall_read},
        {PROVIDER_PERFGLASS, PERFGLASS_CPU_COUNTER, RECORDED_CPU_COUNTERS, counter_read},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        if (readers[i].topic == topic &&
            event_is(type->identity, readers[i].provider, readers[i].id))
            return readers[i].read;
    }
    return NULL;
}
