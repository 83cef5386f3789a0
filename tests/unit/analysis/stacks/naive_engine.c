#include "naive_engine.h"

enum {
    MOST_FRAMES = 64
};

struct naive_sample {
    const char *names[MOST_FRAMES]; // from "ROOT" down
    int depth;
    bool is_folded, is_broken;
    double start_ns, end_ns, metric, count;
};

static bool contains_any(const char *text, const char *words, const char *separators)
{
    g_auto(GStrv) list = g_strsplit_set(words ?: "", separators, 0);
    for (char **word = list; *word; word++) {
        if (**word && strcasestr(text, *word))
            return true;
    }
    return false;
}

struct naive_frame {
    const char *shown, *tested, *identity;
};

static struct naive_frame group_frame(struct naive_profile *profile, frame_id frame,
                                      const char *rules)
{
    const struct stack_table *table = &profile->source->table;
    const struct frame_name *name = &table->names.items[table->frames.items[frame].name];
    g_auto(GStrv) list = g_strsplit(rules ?: "", ";", 0);
    const char *group = NULL;
    for (char **rule = list; *rule; rule++) {
        char *arrow = strchr(*rule, '>');
        if (!arrow)
            continue;
        bool is_entry = arrow[-1] == '=';
        arrow[-1] = '\0';
        if (!contains_any(group ?: name->long_name, *rule, "|"))
            continue;
        group = arrow[1] ? arena_text(&profile->arena, arrow + 1) : NULL;
        if (!group)
            break;
        if (is_entry) {
            char *shown = arena_printf(&profile->arena, "%s <<%s>>", group, name->short_name);
            return (struct naive_frame){shown, shown, group};
        }
    }
    if (!group && name->is_unnamed)
        group = name->short_name;
    if (group)
        return (struct naive_frame){group, group, group};
    g_assert(name->short_name);
    const char *identity = strstr(name->short_name, ".MoveNext()")
                               ? name->short_name
                               : arena_printf(&profile->arena, "#%u", frame);
    return (struct naive_frame){name->short_name, name->long_name, identity};
}

static bool filter_stack(struct naive_profile *profile, const struct sample *sample,
                         struct settings settings, struct naive_sample *out)
{
    const struct stack_table *table = &profile->source->table;
    stack_id parts[] = {sample->stack, profile->source->thread_roots.items[sample->thread]};
    frame_id frames[MOST_FRAMES];
    int count = 0;
    for (int part = 0; part < 2; part++) {
        for (stack_id at = parts[part]; at != NO_ID; at = table->stacks.items[at].caller)
            frames[count++] = table->stacks.items[at].frame;
    }
    const char *identity = "", *survivors = "";
    out->names[out->depth++] = "ROOT";
    while (count-- > 0) {
        struct naive_frame frame = group_frame(profile, frames[count], settings.group);
        name_id name = table->frames.items[frames[count]].name;
        out->is_broken |= table->names.items[name].kind == FRAME_BROKEN;
        if (contains_any(frame.tested, settings.exclude, ";|"))
            return false;
        if (out->depth > 1 && contains_any(frame.tested, settings.fold, ";|")) {
            out->is_folded = true;
        } else if (strcmp(identity, frame.identity) != 0) {
            identity = frame.identity;
            out->names[out->depth++] = frame.shown;
            out->is_folded = false;
            survivors = arena_printf(&profile->arena, "%s\n%s", survivors, frame.tested);
        }
    }
    g_auto(GStrv) includes = g_strsplit(settings.include ?: "", ";", 0);
    for (char **include = includes; *include; include++) {
        if (**include && !contains_any(survivors, *include, "|"))
            return false;
    }
    return true;
}

static bool clip(const struct stack_source *source, const struct sample *sample,
                 struct time_range range, struct naive_sample *out)
{
    out->metric = sample->metric;
    out->start_ns = out->end_ns = (double)sample->time_ns;
    if (source->metric_is_span)
        out->end_ns += fabs(sample->metric) * 1e6;
    if (out->end_ns < range.from_ns - 600 || out->start_ns > range.to_ns + 600)
        return false;
    if (source->metric_is_span) {
        out->start_ns = fmin(fmax(out->start_ns, range.from_ns), range.to_ns);
        out->end_ns = fmax(fmin(out->end_ns, range.to_ns), range.from_ns);
        out->metric = (out->end_ns - out->start_ns) / (sample->metric < 0 ? -1e6 : 1e6);
    }
    return true;
}

// The names from one depth to another, in either direction.
static char *path_of(const struct naive_sample *sample, int from, int to)
{
    GString *path = g_string_new(sample->names[from]);
    while (from != to) {
        from += from < to ? 1 : -1;
        g_string_append_printf(path, ";%s", sample->names[from]);
    }
    return g_string_free(path, false);
}

static void fold_small(struct naive_profile *profile, double percent)
{
    g_autoptr(GHashTable) tree = naive_view(profile, VIEW_TREE, NULL);
    g_autoptr(GHashTable) names = naive_view(profile, VIEW_BY_NAME, NULL);
    double threshold = percent * profile->total / 100;
    for (unsigned i = 0; i < profile->samples->len; i++) {
        struct naive_sample *sample = profile->samples->pdata[i];
        for (int depth = 1; depth < sample->depth; depth++) {
            g_autofree char *path = path_of(sample, 0, depth);
            const struct naive_row *node = g_hash_table_lookup(tree, path);
            const struct naive_row *name = g_hash_table_lookup(names, sample->names[depth]);
            if (fabs(node->inclusive.amount.metric) < threshold &&
                fabs(name->inclusive.amount.metric) < threshold &&
                strcmp(sample->names[depth], "BROKEN") != 0) {
                sample->depth = depth;
                sample->is_folded = true;
            }
        }
    }
}

void naive_profile_init(struct naive_profile *profile, const struct stack_source *source,
                        struct settings settings)
{
    struct time_range range = settings.range ? *settings.range : OPEN_RANGE;
    *profile = (struct naive_profile){source, g_ptr_array_new()};
    double last_ns = (double)source->duration_ns;
    for (size_t i = 0; i < source->samples.count; i++) {
        const struct sample *sample = &source->samples.items[i];
        struct naive_sample *kept = arena_new(&profile->arena, struct naive_sample, 1);
        if ((settings.threads && !settings.threads[sample->thread]) ||
            !clip(source, sample, range, kept) || !filter_stack(profile, sample, settings, kept))
            continue;
        kept->count = source->counts.count > 0 ? source->counts.items[i] : 1;
        g_ptr_array_add(profile->samples, kept);
        profile->total += kept->metric;
        profile->magnitude += fabs(kept->metric);
        profile->broken += kept->is_broken ? fabs(kept->metric) : 0;
        last_ns = fmax(last_ns, kept->end_ns);
    }
    profile->from_ns = isinf(range.from_ns) ? 0 : range.from_ns;
    profile->to_ns = isinf(range.to_ns) ? last_ns : range.to_ns;
    fold_small(profile, settings.fold_percent);
}

void naive_profile_deinit(struct naive_profile *profile)
{
    g_ptr_array_unref(profile->samples);
    arena_deinit(&profile->arena);
}

struct tally {
    const struct naive_profile *profile;
    const struct naive_sample *sample;
    GHashTable *rows;
    double share;
};

// Takes the key.
static void count_in(struct tally tally, char *key, bool is_exclusive)
{
    const struct naive_sample *sample = tally.sample;
    struct naive_row *row = g_hash_table_lookup(tally.rows, key);
    if (!row) {
        row = g_memdup2(&(struct naive_row){NO_TOTALS}, sizeof *row);
        g_hash_table_insert(tally.rows, g_strdup(key), row);
    }
    g_free(key);
    struct amount *sums[] = {&row->inclusive.amount, &row->exclusive, &row->folded};
    for (int i = 0; i < (!is_exclusive ? 1 : sample->is_folded ? 3 : 2); i++) {
        sums[i]->metric += sample->metric * tally.share;
        sums[i]->count += sample->count * tally.share;
    }
    row->inclusive.first_ns = fmin(row->inclusive.first_ns, sample->start_ns);
    row->inclusive.last_ns = fmax(row->inclusive.last_ns, sample->end_ns);

    double width = (tally.profile->to_ns - tally.profile->from_ns) / WHEN_BUCKETS;
    for (int i = 0; i < WHEN_BUCKETS; i++) {
        double low = i == 0 ? -INFINITY : tally.profile->from_ns + i * width;
        double high = i == WHEN_BUCKETS - 1 ? INFINITY : tally.profile->from_ns + (i + 1) * width;
        double part = sample->start_ns >= low && sample->start_ns < high;
        if (sample->end_ns > sample->start_ns)
            part = fmax(0, fmin(high, sample->end_ns) - fmax(low, sample->start_ns)) /
                   (sample->end_ns - sample->start_ns);
        row->buckets[i] += sample->metric * tally.share * part;
    }
}

static void count_neighbours(struct tally tally, const char *focus)
{
    const char *const *names = tally.sample->names;
    int leaf = tally.sample->depth - 1, occurrences = 0;
    for (int i = 0; i <= leaf; i++)
        occurrences += strcmp(names[i], focus) == 0;
    for (int i = 0; i <= leaf; i++) {
        if (strcmp(names[i], focus) != 0)
            continue;
        tally.share = 1.0 / occurrences;
        count_in(tally, g_strdup(focus), i == leaf);
        if (i > 0)
            count_in(tally, g_strconcat("<", names[i - 1], NULL), i == leaf);
        if (i < leaf)
            count_in(tally, g_strconcat(">", names[i + 1], NULL), i + 1 == leaf);
    }
}

static int innermost(const struct naive_sample *sample, const char *name)
{
    int depth = sample->depth - 1;
    while (depth >= 0 && strcmp(sample->names[depth], name) != 0)
        depth--;
    return depth;
}

GHashTable *naive_view(const struct naive_profile *profile, enum stack_view_kind kind,
                       const char *focus)
{
    GHashTable *rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (unsigned i = 0; i < profile->samples->len; i++) {
        const struct naive_sample *sample = profile->samples->pdata[i];
        struct tally tally = {profile, sample, rows, 1};
        int leaf = sample->depth - 1;
        int start = stack_view_has_focus(kind) ? innermost(sample, focus) : 0;
        if (kind == VIEW_CALLER_CALLEE)
            count_neighbours(tally, focus);
        if (kind == VIEW_INVERTED)
            count_in(tally, g_strdup("ROOT"), leaf == 0);
        for (int depth = 0; depth <= leaf && start >= 0; depth++) {
            if (kind == VIEW_INVERTED && depth > 0) {
                g_autofree char *path = path_of(sample, leaf, depth);
                count_in(tally, g_strconcat("ROOT;", path, NULL), depth == leaf);
            }
            if (kind == VIEW_BY_NAME && innermost(sample, sample->names[depth]) == depth)
                count_in(tally, g_strdup(sample->names[depth]), depth == leaf);
            if (((kind == VIEW_TREE || kind == VIEW_CALLEES) && depth >= start) ||
                (kind == VIEW_CALLERS && depth <= start))
                count_in(tally, path_of(sample, start, depth), depth == leaf);
        }
    }
    return rows;
}

char *naive_when(const struct naive_profile *profile, const struct naive_row *row)
{
    double scale = (profile->to_ns - profile->from_ns) / WHEN_BUCKETS / 1e6;
    if (!profile->source->metric_is_span) {
        g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        for (unsigned i = 0; i < profile->samples->len; i++)
            count_in((struct tally){profile, profile->samples->pdata[i], all, 1}, g_strdup(""), 0);
        const struct naive_row *root = g_hash_table_lookup(all, "");
        scale = 0;
        for (int i = 0; i < WHEN_BUCKETS; i++)
            scale = fmax(scale, fabs(root->buckets[i]) / 2);
    }
    char *text = g_strnfill(WHEN_BUCKETS, '_');
    for (int i = 0; i < WHEN_BUCKETS; i++) {
        double ratio = round(row->buckets[i] / (scale > 0 ? scale : 1) * 1e11) / 1e11;
        int tenths = (int)(fabs(ratio) * 10 + 1e-9);
        if (ratio < 0)
            text[i] = "abcdefghijklmnopqrstuvwxy@"[MIN(tenths, 25)];
        else if (ratio >= 0.01)
            text[i] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY*"[MIN(tenths, 35)];
        else if (ratio > 0)
            text[i] = ratio < 0.001 ? '.' : 'o';
    }
    return text;
}
