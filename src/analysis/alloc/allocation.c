#include "analysis/alloc/allocation.h"

#include <math.h>

enum {
    KIB = 1024,
    MEAN_BYTES_BETWEEN_SAMPLES = 100 * KIB,
};

bool event_type_is_allocation(const struct event_type *type)
{
    return event_has_layout(type->identity, &clr_allocation_tick_layout) ||
           event_has_layout(type->identity, &clr_allocation_sampled_layout);
}

static bool tick_read(const struct event *event, const struct event_layout *layout,
                      struct allocation *allocation)
{
    struct clr_allocation_tick_fields tick;
    tick.TypeName = tick.Address = tick.ObjectSize = (struct field_value){0};
    if (!layout_decode(layout, event_payload(event), &tick) ||
        tick.AllocationKind.number >= HEAP_KINDS)
        return false;
    *allocation = (struct allocation){
        .bytes = (double)(int64_t)(tick.AllocationAmount64.number ?: tick.AllocationAmount.number),
        .object_bytes = tick.ObjectSize.number,
        .address = tick.Address.number,
        .type_name = tick.TypeName.text,
        .heap = tick.AllocationKind.number,
        .is_tick = true,
    };
    return true;
}

static bool sample_read(const struct event *event, struct allocation *allocation)
{
    struct clr_allocation_sampled_fields sample;
    if (!event_decode(event, &sample) || sample.AllocationKind.number >= HEAP_KINDS ||
        sample.ObjectSize.number == 0)
        return false;
    double size = (double)sample.ObjectSize.number;
    double chance_of_being_sampled = -expm1(-size / MEAN_BYTES_BETWEEN_SAMPLES);
    *allocation = (struct allocation){
        .bytes = round(size / chance_of_being_sampled),
        .object_bytes = sample.ObjectSize.number,
        .address = sample.Address.number,
        .type_name = sample.TypeName.text,
        .heap = sample.AllocationKind.number,
    };
    return true;
}

bool allocation_read(const struct event *event, struct allocation *allocation)
{
    return event->type->layout == &clr_allocation_tick_layout
               ? tick_read(event, event->type->layout, allocation)
               : sample_read(event, allocation);
}

bool allocation_read_amount(const struct event *event, struct allocation *allocation)
{
    const struct event_layout amounts = {clr_allocation_tick_layout.fields,
                                         offsetof(struct clr_allocation_tick_fields, TypeID) /
                                             sizeof(struct field_value)};
    return event->type->layout == &clr_allocation_tick_layout
               ? tick_read(event, &amounts, allocation)
               : sample_read(event, allocation);
}

double tick_bytes_clamp(double bytes, enum heap_kind heap)
{
    return CLAMP(bytes, 90 * KIB, heap == HEAP_SMALL ? 110 * KIB : 2 * KIB * KIB);
}
