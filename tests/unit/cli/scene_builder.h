// Traces of what the threads of one process did, with stacks written as text.
#pragma once

#include "events_builder.h"

enum {
    SCENE_THREADS = 8 // with tids from 1
};

typedef struct scene {
    struct event_file file;
    GHashTable *types, *addresses; // by name
    struct arena arena;
} scene;

struct scene scene_begin(void);
void scene_deinit(struct scene *scene);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scene, scene_deinit)

// Moves on to a time, a thread and a stack: "Main;libcoreclr.so!;Work", outermost first. A frame
// is in App.dll unless it says otherwise, and unnamed if nothing follows its '!'. `stack` may be
// NULL.
struct scene *at(struct scene *scene, double ms, uint64_t tid, const char *stack);

void cpu_sample(struct scene *scene);
void thread_sample(struct scene *scene);
void switch_in(struct scene *scene, double off_cpu_ms, double ready_ms);
void still_waiting(struct scene *scene, double off_cpu_ms);
void stuck(struct scene *scene, double still_ms, bool is_from_start);
void wake(struct scene *scene, uint64_t tid);
void thread_exit(struct scene *scene);
void runtime_attached(struct scene *scene);

// From now, on this thread, until `end_ms`.
void gc_pause(struct scene *scene, double end_ms);
void compile(struct scene *scene, double end_ms);

void lock_start(struct scene *scene, uint64_t lock, uint64_t owner_tid);
void lock_stop(struct scene *scene, double said_ms);
void handle_start(struct scene *scene);
void handle_stop(struct scene *scene);
void throw(struct scene * scene, const char *type, const char *message);

// A request's number gives its activity id; with 0 it has none.
void request_start(struct scene *scene, unsigned number, const char *path);
void request_stop(struct scene *scene, unsigned number);
void work_for(struct scene *scene, unsigned number);

// A pair of events of the provider "Own", without an id.
void own_event(struct scene *scene, const char *name);

// An event of TplEventSource about a task; 10 is an await by the async method `method`.
void task_event(struct scene *scene, uint32_t id, uint32_t task, uint32_t method);

// Compares the stacks of "stacks FILE OPTIONS", as "outer;inner=metric ..." in the order of their
// text. They lack the process, the thread and "App!".
void assert_stacks(struct scene *scene, const char *options, const char *expected);

// A number in the answer, at a path such as "summary.total".
double scene_number(struct scene *scene, const char *arguments, const char *path);
