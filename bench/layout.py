"""Where the benchmark finds its programs and keeps its files."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
WORK = BUILD / "bench"

PERFGLASS = str(BUILD / "perfglass")
DOTNET_TRACE = str(BUILD / "tools" / "dotnet-trace")
DOTNET_GCDUMP = str(BUILD / "tools" / "dotnet-gcdump")
LEAK = str(BUILD / "examples" / "Leak" / "Leak.dll")
MIX = [str(BUILD / "tools" / "dotnet10"), str(BUILD / "examples" / "Mix" / "Mix.dll")]
SHOP = [MIX[0], str(BUILD / "examples" / "Shop" / "Shop.dll")]
CATALOG = BUILD / "examples" / "Catalog"
PEER = [MIX[0], str(BUILD / "peer" / "Peer.dll")]
