// The framework's providers that tell of tasks and requests, and their events' ids.
#pragma once

#define TASKS_PROVIDER "System.Threading.Tasks.TplEventSource"
#define HOSTING_PROVIDER "Microsoft.AspNetCore.Hosting"
#define FRAMEWORK_PROVIDER "System.Diagnostics.Eventing.FrameworkEventSource"

// What dotnet-trace must be given for tasks and for every change of activity.
#define TASK_PROVIDER_SPEC TASKS_PROVIDER ":0x400C3:5"

enum {
    TASKS_SCHEDULED = 7,
    TASKS_STARTED = 8,
    TASKS_COMPLETED = 9,
    TASKS_WAIT_BEGIN = 10,
    TASKS_WAIT_END = 11,
    TASKS_CONTINUATION_COMPLETE = 13,
    TASKS_SET_ACTIVITY_ID = 25,
    FRAMEWORK_ENQUEUE = 30,
    FRAMEWORK_DEQUEUE = 31,
};
