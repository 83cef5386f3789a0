#include "record/control/control_message.h"

#include <sys/socket.h>
#include <unistd.h>

bool control_send(int fd, enum control_word word, const char *text, const char *path)
{
    struct control_message message = {(char)word};
    g_strlcpy(message.text, text ?: "", sizeof message.text);
    g_strlcpy(message.path, path ?: "", sizeof message.path);
    return send(fd, &message, sizeof message, MSG_NOSIGNAL | MSG_DONTWAIT) == sizeof message;
}

bool control_receive(int fd, struct control_message *message)
{
    if (recv(fd, message, sizeof *message, MSG_DONTWAIT) != sizeof *message)
        return false;
    message->text[CONTROL_TEXT_BYTES - 1] = message->path[CONTROL_TEXT_BYTES - 1] = '\0';
    return true;
}

int64_t control_peer(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    bool is_ours =
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
    return is_ours ? peer.pid : -1;
}
