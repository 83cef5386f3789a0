import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.product import DOTNET, ROOT, succeed  # noqa: E402


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"a test may not be skipped in CI: {report.longrepr[2]}"


@pytest.fixture(scope="session", autouse=True)
def own_sessions(tmp_path_factory):
    """So that no test marks or stops a recording of the person who runs it."""
    os.environ["PERFGLASS_SESSIONS"] = str(tmp_path_factory.mktemp("control") / "sessions")


@pytest.fixture(params=sorted(DOTNET))
def dotnet(request):
    return DOTNET[request.param]


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "trace.nettrace"


@pytest.fixture
def open_folder():
    """A folder that any user can write to."""
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o777)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """Builds one of tests/programs, with the compiler's defaults and so no frame pointers."""
    folder = tmp_path_factory.mktemp("programs")

    def build(source):
        product = folder / Path(source).stem
        if not product.exists():
            compiler = "c++" if source.endswith(".cpp") else "cc"
            succeed(compiler, "-O2", "-pthread", "-o", product, ROOT / "tests/programs" / source)
        return product

    return build
