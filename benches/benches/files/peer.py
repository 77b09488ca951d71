"""Answers each line `COMMAND FILE` with the seconds that it took and a digest of the rows."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import awkward as ak
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import uproot

FLOATS = ["pt", "eta", "phi", "mass", "dxy", "dz", "iso"]
BRANCHES = [f"Muon_{name}" for name in [*FLOATS, "charge", "stations", "jet"]]
# The events in a basket or a cluster.
CLUSTER = 100_000
THREADS = ThreadPoolExecutor(int(sys.argv[1]))


def read(path: str) -> pd.DataFrame | pa.Table:
    """Reads a file with the default settings of its usual reader."""
    if path.endswith(".csv"):
        return pd.read_csv(path)
    return pq.read_table(path) if path.endswith(".parquet") else pyarrow.feather.read_table(path)


def answer_of_tracks(command: str, path: str) -> str:
    """Times one command. `rewrite` saves a Parquet file again with pyarrow's default settings."""
    start = time.perf_counter()
    table = read(path)
    if command == "rewrite":
        start = time.perf_counter()
        pq.write_table(table, path)
    seconds = time.perf_counter() - start
    digest = table["q2pt"].to_numpy().astype(np.float32).view(np.uint32).sum(dtype=np.uint64)
    return f"{seconds} {digest}"


def write_events(path: str, count: int) -> ak.Array:
    """Writes about three muons for each event, in the format and with the codec that `path` names."""
    rng = np.random.default_rng(1)
    counts = rng.poisson(3, count)
    size = counts.sum()
    # NanoAOD too keeps only the upper bits of most floats, so that they compress.
    floats = [(rng.normal(size=size).astype(np.float32).view(np.uint32) & 0xFFFFF000).view(np.float32) for _ in FLOATS]
    integers = [rng.choice(np.array(values, np.int32), size) for values in ([-1, 1], range(5), range(-1, 12))]
    columns = {name: ak.unflatten(values, counts) for name, values in zip(BRANCHES, floats + integers, strict=True)}
    muons = ak.zip({name.removeprefix("Muon_"): values for name, values in columns.items()})
    name = Path(path).name
    with uproot.recreate(path, compression=uproot.ZLIB(1) if "zlib" in name else uproot.ZSTD(5)) as file:
        if name.startswith("tree"):
            events, dataset = {"Muon": muons}, file.mktree("Events", {"Muon": muons.type.content})
        else:
            events, dataset = columns, file.mkrntuple("Events", ak.Array(columns).layout.form)
        for first in range(0, count, CLUSTER):
            dataset.extend({name: ak.to_packed(values[first : first + CLUSTER]) for name, values in events.items()})
    return ak.Array(columns)


def answer_of_events(command: str, path: str) -> str:
    """Times `write-COUNT`, `uproot` or `uproot-threads`. No array is kept from one turn to the next."""
    start = time.perf_counter()
    if command.startswith("write-"):
        events = write_events(path, int(command.removeprefix("write-")))
    else:
        executors = ["decompression_executor", "interpretation_executor"] if command == "uproot-threads" else []
        options = dict.fromkeys(executors, THREADS)
        with uproot.open(path, handler=uproot.MemmapSource, array_cache=None) as file:
            events = file["Events"].arrays(BRANCHES, **options)
    seconds = time.perf_counter() - start
    columns = [ak.flatten(events[name]).to_numpy().view(np.uint32) for name in BRANCHES]
    words = np.concatenate([ak.num(events[BRANCHES[0]]).to_numpy().astype(np.uint32), *columns])
    return f"{seconds} {np.dot(words.astype(np.uint64), np.arange(1, len(words) + 1, dtype=np.uint64))}"


if __name__ == "__main__":
    for line in sys.stdin:
        command, path = line.rstrip("\n").split(" ", 1)
        print((answer_of_events if path.endswith(".root") else answer_of_tracks)(command, path), flush=True)
