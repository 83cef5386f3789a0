// A guard that ends our event sessions in running runtimes, however we end.
//
// A runtime may notice that a reader has gone only when it has something to write. So a session
// ends by itself if its reply is yet to come, and otherwise has to be stopped. A session is known
// here by the number that its connection has in this process.
#pragma once

#include "record/attach/diagnostics_socket.h"
#include "record/attach/guard.h"

// Other threads may be running. guard_finish ends the sessions that are left.
bool session_guard_start(struct guard *guard, GError **error);

// Call before sending the command that starts a session.
void session_guard_expect(const struct guard *guard, int fd,
                          const struct diagnostics_socket *socket);

// Call until it is true before reading the reply, so that the guard can learn the session's id at
// every moment.
bool session_guard_peek(const struct guard *guard, int fd);

// Call once the session has ended or been told to: a runtime gives its id to the next one.
void session_guard_forget(const struct guard *guard, int fd);
