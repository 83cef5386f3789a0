"""PerfView's command lines, as published guides write them."""

import csv
import re
import shlex
import signal
import subprocess
from contextlib import contextmanager

import pytest
from support.churn import CHURN
from support.leak import running_leak
from support.product import DOTNET, PERFGLASS, ROOT, answer, perfglass, succeed

HIGH_CPU = (
    'collect /merge /zip /AcceptEULA "/StopOnPerfCounter=Processor:% Processor Time:_Total>90"'
    " /nogui /NoNGenRundown /DelayAfterTriggerSec=30"
)
PROVIDERS = (
    '/DataFile:HighCPU.etl /BufferSizeMB:256 /Providers:"Microsoft-Windows-DotNETRuntime:0x1:5,'
    'Microsoft-Windows-DotNETRuntimeRundown:0x1:5" collect'
)
GC_STATS = "/NoGui /AcceptEula /DataFile:LoadTest.etl GcStats"
MEAN = "Gen2 Pause Time Mean"


def typed(line, folder, *more):
    return succeed(PERFGLASS, *shlex.split(line), *more, cwd=folder)


@contextmanager
def collecting(line, folder, pid):
    """Runs until the block ends, and gives a list that then has all the lines of its stderr."""
    words = [str(PERFGLASS), *shlex.split(line), "--pid", str(pid)]
    with subprocess.Popen(words, cwd=folder, stderr=subprocess.PIPE, text=True) as recorder:
        said = []
        try:
            while not said or not said[-1].startswith("perfglass: recording"):
                said.append(recorder.stderr.readline())
                assert said[-1], said
            yield said
        finally:
            recorder.send_signal(signal.SIGTERM)
            said += recorder.stderr.readlines()
    assert recorder.returncode == 0, said


def figure(output, label):
    (line,) = [line for line in output.splitlines() if label in line]
    return line.removeprefix(f"{label}: ")


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def service():
    with running_leak("net10", "steps") as leak:
        yield leak


@pytest.fixture(scope="module")
def load_test(tmp_path_factory):
    """A folder with a recording of two processes that collect."""
    folder = tmp_path_factory.mktemp("perfview")
    script = f"{DOTNET['net8']} {CHURN} 30; {DOTNET['net10']} {CHURN} 60; echo its own >&2"
    done = typed("/DataFile:LoadTest.etl /LogFile:log.txt run sh -c", folder, script)
    assert done.stderr == "its own\n"
    assert "the file is LoadTest.nettrace" in (folder / "log.txt").read_text()
    return folder


def test_the_line_that_waits_for_high_cpu(service, tmp_path):
    with collecting(HIGH_CPU, tmp_path, service.pid) as said:
        service.grow()
    assert "--stop-on 'machine-cpu>90 for 3s' --delay-after-trigger 30" in said[0]
    assert [path.name for path in tmp_path.iterdir()] == ["PerfViewData.nettrace"]
    assert service.pid in [
        row["pid"] for row in answer("info", tmp_path / "PerfViewData.etl")["rows"]
    ]
    assert "nothing to merge" in typed("merge", tmp_path).stderr


def test_the_line_that_names_providers(service, tmp_path):
    with collecting(PROVIDERS, tmp_path, service.pid) as said:
        typed("forcegc", tmp_path, service.pid)
        typed("Mark /NoGui collected", tmp_path)
    collections = answer("gc", tmp_path / "HighCPU.etl.zip")["rows"]
    assert 2 in [row["generation"] for row in collections]
    assert "Rundown" not in "".join(said) + str(answer("info", tmp_path / "HighCPU.etl"))


def test_a_counter_stops_it_and_the_command_gets_the_name_as_data(service, tmp_path):
    folder = tmp_path / "a $(b) 'c'"
    folder.mkdir()
    done = typed(
        "collect /GCCollectOnly /MinSecForTrigger 0"
        f" '/StopOnPerfCounter:Process:Working Set:{service.pid} > 1000000'"
        r" /DelayAfterTriggerSec:0 '/StopCommand:cp %OUTPUTDIR%\%OUTPUTBASENAME%.etl copy'",
        tmp_path,
        folder / "x y.etl",
        "--pid",
        service.pid,
    )
    reason = answer("info", tmp_path / "copy")["summary"]["stop_reason"]
    assert reason.startswith("process-memory>1MB"), done.stderr


def test_a_heap_snapshot_replaces_none(service, tmp_path):
    (tmp_path / "PerfViewGCHeap.gcdump").write_text("earlier")
    typed("/AcceptEULA HeapSnapshot", tmp_path, service.pid)
    assert (tmp_path / "PerfViewGCHeap.gcdump").read_text() == "earlier"
    assert answer("heap", tmp_path / "PerfViewGCHeap.1.gcdump")["summary"]["objects"] > 1000


def test_the_recorder_takes_every_trigger_that_a_counter_becomes(tmp_path):
    counters = [
        "Memory:Available MBytes:<1",
        "Process:% Processor Time:*>99",
        ".NET CLR Exceptions:# of Exceps Thrown / sec:*>9",
        ".NET CLR LocksAndThreads:Contention Rate / sec:*>9",
        ".NET CLR Loading:Current Assemblies:*>9",
        *(
            f"ASP.NET:{name}:>9"
            for name in ("Requests/Sec", "Requests Current", "Request Execution Time")
        ),
        *(f".NET CLR Memory:Gen {number} heap size:*>9" for number in range(3)),
        ".NET CLR Memory:% Time in GC:_Global_>9",
        ".NET CLR Memory:# Bytes in all Heaps:*>9",
        ".NET CLR Memory:# Total committed Bytes:*>9",
        ".NET CLR Memory:Large Object Heap size:*>9",
        ".NET CLR Memory:Allocated Bytes/sec:*>9",
    ]
    events = (
        "/StopOnGCOverMsec:9 /StopOnGCSuspendOverMSec:9 /StopOnBGCFinalPauseOverMsec:9"
        " /StopOnGen2GC /StopOnException: /StopOnEventLogMessage:./log@x /StopOnEtwEvent:A/B"
    )
    done = typed(events, tmp_path, f"/StopOnPerfCounter:{','.join(counters)}", "run", "true")
    assert done.stderr.splitlines()[0].count("--stop-on") == len(counters) + 7


def test_gcstats_has_the_figure_of_the_worst_process(load_test):
    generations = answer("gc", load_test / "LoadTest.etl")["summary"]["generations"]
    means = {row["pid"]: row["mean_pause_ms"] for row in generations if row["generation"] == 2}
    assert len(means) == 2
    for options, expected in [("", max(means.values()))] + [
        (f"/Process:{pid}", mean) for pid, mean in means.items()
    ]:
        number, unit = figure(typed(f"{GC_STATS} {options}", load_test).stdout, MEAN).split()
        assert (float(number), unit) == (pytest.approx(expected, abs=0.00051), "ms")


def test_gcstats_tells_no_collections_from_no_data(load_test, tmp_path):
    assert figure(typed(GC_STATS, load_test, "--generation", 0).stdout, MEAN) == "0.000 ms"
    typed("/DataFile:LoadTest.etl run true", tmp_path)
    done = perfglass(*GC_STATS.split(), cwd=tmp_path)
    assert (done.returncode, figure(done.stdout, MEAN)) == (1, "not recorded")


def test_user_commands_write_a_file_for_each_process(load_test):
    typed("UserCommand GCStats LoadTest.etl.zip", load_test)
    typed("UserCommand JITStats LoadTest.etl", load_test)
    collections = answer("gc", load_test / "LoadTest.etl")["rows"]
    methods = answer("jit", load_test / "LoadTest.etl", "--sort", "start_ms")["rows"]
    pids = list(dict.fromkeys(row["pid"] for row in collections))
    for pid in pids:
        rows = rows_of(load_test / f"LoadTest.gcStats.{pid}.csv")
        own = [row for row in collections if row["pid"] == pid]
        assert [(int(row["Num"]), int(row["Gen"][0]), float(row["PauseMSec"])) for row in rows] == [
            (row["number"], row["generation"], row["pause_ms"]) for row in own
        ]
        assert [float(row["AfterMB"]) for row in rows] == pytest.approx(
            [row["heap_after_bytes"] / 1e6 for row in own]
        )
        assert "2NI" in [row["Gen"] for row in rows]
        rows = rows_of(load_test / f"LoadTest.jitStats.{pid}.csv")
        assert [row["MethodName"] for row in rows] == [
            row["name"] for row in methods if row["pid"] == pid
        ]
    assert "AllocLarge" in (load_test / "LoadTest.gcStats.html").read_text()
    assert "Churn.Program.Main" in (load_test / "LoadTest.jitStats.html").read_text()

    typed("UserCommand SaveCPUStacksAsCsv LoadTest.etl Churn", load_test)
    last = answer("stacks", load_test / "LoadTest.etl", "--process", pids[-1])["rows"]
    assert {
        row["Name"]: float(row["Exc"]) for row in rows_of(load_test / "LoadTest.perfView.csv")
    } == {row["name"]: row["exclusive"] for row in last}


def test_the_page_has_every_qualifier(tmp_path):
    page = (ROOT / "docs/perfview-commands.md").read_text()
    listed = typed("/?", tmp_path).stdout.partition("Qualifiers:")[2]
    assert [name for name in re.findall(r" (/\w+)", listed) if name not in page] == []
