"""Writes files with checksums for checksums.rs, and prints the name, part, start and end of each block."""

import json
import struct
import sys
from pathlib import Path

import cramjam
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import uproot
import xxhash

X = (np.arange(600) ** 2 % 1009).astype(np.float64)


def replace(data, old, new):
    assert old in data and len(old) == len(new)
    data[:] = data.replace(old, new)


def block(data, at):
    """The start and end of what follows the ROOT key at `at`."""
    length, key_length = struct.unpack_from(">i10xh", data, at)
    return at + key_length, at + length


def root(path, codec):
    with uproot.recreate(path, compression=codec) as file:
        tree = file.mktree("t", {"x": "f8", "y": "f8"})
        for half in np.split(X, 2):
            tree.extend({"x": half, "y": half})
    with uproot.open(path) as file:
        records = [("tree", file.key("t").fSeekKey), ("streamer info", file.file.fSeekInfo)]
        branches = [("basket", file["t/x"]), ("unused", file["t/y"])]
        baskets = [(part, int(at)) for part, branch in branches for at in branch.member("fBasketSeek")[:2]]

    # ROOT compresses these records, and uproot does not. The tree's key has a copy in the directory.
    data = bytearray(path.read_bytes())
    for _, at in records:
        start, end = block(data, at)
        packed = uproot.compression.compress(bytes(data[start:end]), codec)
        data[start:end] = packed.ljust(end - start, b"\0")
        key = data[at:start]
        replace(data, key, struct.pack(">i", len(key) + len(packed)) + key[4:])
    path.write_bytes(data)
    return [(path.name, part, *block(data, at)) for part, at in records + baskets]


def parquet(path):
    pq.write_table(pa.table({"x": X}), path, compression="none", use_dictionary=False, write_page_checksum=True)
    start = path.read_bytes().index(X.tobytes())
    return [(path.name, "page", start, start + X.nbytes)]


def arrow(path, codec, frame):
    """pyarrow's frames have no checksum, so `frame` takes the place of a longer one."""
    noise = np.random.default_rng(7).random(len(X))
    table = pa.table({"x": noise})
    with pa.ipc.new_file(path, table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as file:
        file.write_table(table)
    data, old = bytearray(path.read_bytes()), pa.compress(noise.tobytes(), codec, asbytes=True)
    start = data.index(old)
    replace(data, old, frame.ljust(len(old), b"\0"))
    replace(data, struct.pack("<qq", 0, 8 + len(old)), struct.pack("<qq", 0, 8 + len(frame)))
    path.write_bytes(data)
    return [(path.name, "frame", start, start + len(frame))]


def zstd_with_checksum(data):
    frame = bytearray(pa.compress(data, "zstd", asbytes=True))
    frame[4] |= 0b100
    return frame + struct.pack("<I", xxhash.xxh64_intdigest(data) & 0xFFFFFFFF)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    blocks = [
        *root(folder / "zlib.root", uproot.ZLIB(1)),
        *root(folder / "lz4.root", uproot.LZ4(1)),
        *root(folder / "lzma.root", uproot.LZMA(1)),
        *parquet(folder / "pages.parquet"),
        *arrow(folder / "lz4.arrow", "lz4", bytes(cramjam.lz4.compress(X.tobytes()))),
        *arrow(folder / "zstd.arrow", "zstd", zstd_with_checksum(X.tobytes())),
    ]
    print(json.dumps(blocks))
