"""Writes ROOT files with uproot for root.rs, and Parquet files of the same events."""

import sys
from pathlib import Path

import awkward as ak
import numpy as np
import uproot

EVENTS = 20_000


def events():
    number = np.arange(EVENTS)
    counts = number * number % 5
    item = np.arange(counts.sum())
    muons = {"pt": (item / 4).astype(np.float32), "charge": (item % 2 * 2 - 1).astype(np.int32), "good": item % 3 == 0}
    return {
        "event": number,
        "ok": number % 7 == 0,
        "m": np.arange(6.0 * EVENTS).reshape(EVENTS, 2, 3),
        "Muon": ak.unflatten(ak.zip(muons), counts),
        "hits": ak.unflatten(np.arange((number % 3).sum(), dtype=np.uint16), number % 3),
        "triple": ak.unflatten(np.arange(3 * EVENTS, dtype=np.int32), 3 + 0 * number),
    }


def tree(file, name, columns, step=7000):
    types = {key: ak.type(values).content for key, values in columns.items()}
    made = file.mktree(name, types)
    for first in range(0, len(next(iter(columns.values()))), step):
        made.extend({key: values[first : first + step] for key, values in columns.items()})


def ntuple(file, name, columns, step=7000):
    columns = ak.Array(columns)
    made = file.mkrntuple(name, columns[:step])
    for first in range(step, len(columns), step):
        made.extend(columns[first : first + step])


def write(folder):
    columns = events()
    ak.to_parquet(ak.Array(columns), folder / "events.parquet", extensionarray=False)
    with uproot.recreate(folder / "events.root", compression=uproot.ZSTD(1)) as file:
        tree(file, "tree", columns)
        ntuple(file, "ntuple", columns)
        for name, rows in [("DF_1", slice(0, 5)), ("DF_2", slice(5, 5)), ("DF_10", slice(5, EVENTS))]:
            order = reversed(columns) if name == "DF_10" else columns
            tree(file, f"{name}/O2track", {key: columns[key][rows] for key in order})

    x = np.arange(3.0)
    with uproot.recreate(folder / "names.root") as file:
        tree(file, "twice", {"x": x})
        tree(file, "twice", {"x": x + 10})
        tree(file, "a/b/deep", {"x": x + 20})
        tree(file, "a*", {"x": x + 30})
        tree(file, "ab", {"x": x + 40})
        tree(file, "types/1", {"x": x})
        tree(file, "types/2", {"x": x.astype(np.float32)})
        tree(file, "columns/1", {"x": x})
        tree(file, "columns/2", {"x": x, "y": x})
        tree(file, "values/1", {"x": x})
        tree(file, "values/2", {"x": x / 2})
        ntuple(file, "text", {"x": x, "label": ["a", "b", "c"]})
    with uproot.recreate(folder / "one.root") as file:
        file["histogram"] = np.histogram(x)
        tree(file, "folder/only", {"x": x})
    with uproot.recreate(folder / "wide.root") as file:
        tree(file, "t", {"image": np.zeros((1, 400, 400), np.uint8), "wave": np.arange(3000)[None], "x": x[2:]})
    with uproot.recreate(folder / "pairs.root") as file:
        ntuple(file, "t", {"Muon_x": ak.unflatten(np.arange(6.0).reshape(3, 2), [2, 0, 1])})
    with uproot.recreate(folder / "outer.root") as file:
        tree(file, "folder/inner", {"x": x})
        tree(file, "outer", {"x": x + 50})
    with uproot.recreate(folder / "hostile.root") as file:
        for name in ["$(touch ran)\x1b[2J", "other"]:
            tree(file, name, {"x": x})

    with uproot.recreate(folder / "nulls.root") as file:
        vertex = [{"x": 1.0, "y": 2.0}, None, {"x": 3.0, "y": 4.0}]
        ntuple(file, "t", {"mother": [None, 7, 8], "vertex": vertex, "times": [[0.5, None], [], [None]]})


if __name__ == "__main__":
    write(Path(sys.argv[1]))
