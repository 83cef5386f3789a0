"""Every event of other people's traces decodes, and to the values that TraceEvent reads."""

import os
import zipfile
from pathlib import Path

import pytest

from support.event_rows import compare_with_traceevent

CORPUS = os.environ.get("PERFGLASS_CORPUS")
FILES = sorted(Path(CORPUS, "nettrace").iterdir()) if CORPUS else []

pytestmark = pytest.mark.skipif(not FILES, reason="PERFGLASS_CORPUS is not set")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_fields(path, tmp_path):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            path = archive.extract(path.stem, tmp_path)
    found, equal, differences = compare_with_traceevent(path)
    assert differences == {} and equal > 0
    assert found["quality"]["undecoded_events"] == found["quality"]["partly_decoded_events"] == 0
