"""Passes for a .NET runtime that misbehaves: fake_runtime.py FOLDER MODE [SOCKET].

old     knows no command
silent  answers nothing
exit    passes commands on to the runtime at SOCKET, and exits at the one that starts a walk
stingy  passes them on too, but gives the first walk a buffer of 1 MB
smug    passes them on too, but answers that every dump was written
halt    passes them on too, but kills whoever starts a session, with the reply there and unread
"""

import os
import signal
import socket
import struct
import sys
import threading
from pathlib import Path

HEADER = struct.Struct("<14sH2sH")
START_SESSION = (b"\2\3", b"\2\5")
DUMP = b"\1\3"


def reply(connection, command, payload):
    size = HEADER.size + len(payload)
    connection.sendall(HEADER.pack(b"DOTNET_IPC_V1", size, command, 0) + payload)
    connection.close()


def forward(connection, message, path, mode, command):
    peer = struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]
    with connection, socket.socket(socket.AF_UNIX) as runtime:
        runtime.connect(path)
        runtime.sendall(message)
        if mode == "smug" and command == DUMP:
            runtime.recv(1)
            reply(connection, b"\xff\0", bytes(4))
            return
        if mode == "halt" and command in START_SESSION:
            os.kill(peer, signal.SIGSTOP)
            connection.sendall(runtime.recv(HEADER.size + 9, socket.MSG_WAITALL))
            os.kill(peer, signal.SIGKILL)
        while data := runtime.recv(1 << 20):
            connection.sendall(data)


def serve(listener, mode, path=None):
    Path("/proc/thread-self/comm").write_text(".NET EventPipe")
    print("ready", flush=True)
    walks = 0
    while mode != "silent":
        connection = listener.accept()[0]
        header = connection.recv(HEADER.size, socket.MSG_WAITALL)
        _, size, command, _ = HEADER.unpack(header)
        payload = connection.recv(size - HEADER.size) if size > HEADER.size else b""
        is_walk = command in START_SESSION and struct.unpack_from("<I", payload)[0] > 1
        walks += is_walk
        if mode == "old":
            reply(connection, b"\xff\xff", struct.pack("<I", 0x80131385))
            continue
        if is_walk and mode == "exit":
            os._exit(0)
        if is_walk and mode == "stingy" and walks == 1:
            payload = struct.pack("<I", 1) + payload[4:]
        arguments = connection, header + payload, path, mode, command
        threading.Thread(target=forward, args=arguments).start()
    threading.Event().wait()


def main(folder, *arguments):
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"{folder}/dotnet-diagnostic-{os.getpid()}-0-socket")
    listener.listen()
    threading.Thread(target=serve, args=(listener, *arguments), daemon=True).start()
    sys.stdin.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
