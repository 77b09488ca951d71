"""Writes a TTree and an RNTuple in each codec, and one large basket, into the folder that is named."""

import sys
from pathlib import Path

import awkward as ak
import numpy as np
import uproot

folder = Path(sys.argv[1])
random = np.random.default_rng(1)
TYPES = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64"]
CODECS = {"none": None, "zlib": uproot.ZLIB(1), "lz4": uproot.LZ4(1), "lzma": uproot.LZMA(1), "zstd": uproot.ZSTD(1)}


def numbers(name, *shape):
    """Any bits, but few different ones, so that they are compressed."""
    choices = np.array([False, True]) if name == "bool" else np.frombuffer(random.bytes(64), name)
    return random.choice(choices, shape)


def columns(entries):
    counts = random.poisson(1.5, entries)
    flat = {name: numbers(name, entries) for name in TYPES}
    lists = {f"{name}s": ak.unflatten(numbers(name, counts.sum()), counts) for name in ("bool", "int16", "float64")}
    arrays = {"vector": numbers("float32", entries, 3), "matrix": numbers("int64", entries, 2, 3)}
    return flat | lists | arrays


for name, codec in CODECS.items():
    with uproot.recreate(folder / f"{name}.root", compression=codec) as file:
        first = columns(200)
        tree = file.mktree("a/b/tree", {name: ak.Array(column).type.content for name, column in first.items()})
        tree.extend(first)
        # More baskets than a new tree has room for.
        for entries in (1, 150, *[3] * 9):
            tree.extend(columns(entries))
        file.mkrntuple("ntuple", first).extend(columns(150))

# Three blocks, of which two have all the 16 MiB that a block can.
with uproot.recreate(folder / "large", compression=CODECS["zstd"]) as file:
    file.mktree("large", {"x": "uint64"}).extend({"x": np.arange(4_500_000, dtype="uint64") // 1000})
