// What a recorder and the commands that steer it say to each other. Each message is one packet.
#pragma once

#include "base/error.h"

#include <stdint.h>

enum control_word {
    CONTROL_NONE,

    CONTROL_STATUS = 's',
    CONTROL_MARK = 'm',
    // These two get a second answer, once the recorder has finished.
    CONTROL_STOP = 'p',
    CONTROL_ABORT = 'a',

    CONTROL_DONE = 'K',
    CONTROL_FAILED = 'E', // the text says why
};

enum {
    CONTROL_TEXT_BYTES = 4096
};

struct control_message {
    char word;
    char text[CONTROL_TEXT_BYTES];
    char path[CONTROL_TEXT_BYTES]; // of the recording, in an answer; empty if there is none
};

// Either text may be NULL.
bool control_send(int fd, enum control_word word, const char *text, const char *path);

// Does not wait. False if the other end has gone.
bool control_receive(int fd, struct control_message *message);

// The process at the other end, or -1 if it is another user's.
int64_t control_peer(int fd);
