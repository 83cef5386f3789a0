// Hands the recorder's entries to the triggers that want them, as the events that analyses take,
// and keeps what each trigger knows of each process for as long as that lives.
#pragma once

#include "record/trigger/trigger.h"

// The triggers must outlive it.
struct live_feed *live_feed_new(struct trigger *triggers, size_t count);
void live_feed_free(struct live_feed *feed);

void live_feed_take(struct live_feed *feed, const struct timeline_entry *entry);

// Hands on the events that were held back to be put in order.
void live_feed_release(struct live_feed *feed, int64_t until_ns);

// Does that up to the settled time, and lets each trigger check each process.
void live_feed_check(struct live_feed *feed, struct check_time time);

// Whether any event of a .NET runtime has come.
bool live_feed_has_runtime(const struct live_feed *feed);

// Whether a process that some trigger follows has lost events.
bool live_feed_has_losses(const struct live_feed *feed);
