"""Running `perfglass view`, and calling it as its page does."""

import http.client
import json
import os
import signal
import subprocess
from contextlib import closing
from urllib.parse import urlsplit

from support.product import PERFGLASS, TIMEOUT_SECONDS

JSON = {"Content-Type": "application/json"}
SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "SSH_CONNECTION")


class Server:
    """Leaving its `with` block checks that it stops cleanly: under ASan, with no leak."""

    def __init__(self, *arguments, environment=None, cwd=None, stop=signal.SIGTERM):
        inherited = {k: v for k, v in os.environ.items() if k not in SCREEN_VARIABLES}
        self.stop = stop
        self.process = subprocess.Popen(
            [PERFGLASS, "view", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=cwd,
            env={**inherited, **(environment or {})},
        )
        self.url = urlsplit(self.process.stdout.readline().strip())
        assert self.url.port, self.process.communicate()[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(self.stop)
        try:
            self.messages = self.process.communicate(timeout=30)[1]
        finally:
            self.process.kill()
        assert self.process.returncode == 0, self.messages

    def connect(self):
        return http.client.HTTPConnection(self.url.hostname, self.url.port, timeout=TIMEOUT_SECONDS)

    def request(self, method, target, body=None, headers=None):
        with closing(self.connect()) as connection:
            connection.request(method, target, body, headers or {})
            response = connection.getresponse()
            response.body = response.read()
            return response

    def post(self, name, body, headers=None):
        return self.request("POST", f"{self.url.path}api/{name}", body, {**JSON, **(headers or {})})

    def call(self, name, /, **request):
        response = self.post(name, json.dumps(request))
        assert response.status == 200, response.body
        return json.loads(response.body)

    def ask(self, view, *args, call="query", **more):
        return self.call(call, **question(view, *args, **more))


def question(view, *args, **more):
    return {"file": 0, "view": view, "args": args, "offset": 0, "limit": 10**6, **more}
