"""Running an example as a user who is not root."""

import shutil
from pathlib import Path

from support import product
from support.product import SPLIT_C, succeed

AS_NOBODY = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")


def copy_for_nobody(command, folder):
    """The same command, out of a checkout that other users may be unable to enter."""
    examples = shutil.copytree(SPLIT_C.parent, folder / "examples")
    program = examples / command[-1].relative_to(SPLIT_C.parent)
    if len(command) == 1:
        return [program]
    host = Path(succeed(command[0], "--list-runtimes").stdout.split("[")[-1].split("/shared/")[0])
    if product.BUILD in host.parents:
        host = shutil.copytree(host, folder / "runtime")
    return [host / "dotnet", program]
