"""Writes and checks files with pyarrow, pandas and uproot, for peers.rs, which makes the same rows."""

import sys
from pathlib import Path

import awkward as ak
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import uproot

ROWS = 20_000


def columns():
    bits = np.arange(ROWS, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    # Without the lowest bit of the exponent, no float is a NaN.
    single = ((bits >> np.uint64(32)).astype(np.uint32) & np.uint32(0xFF7FFFFF)).view(np.float32)
    double = (bits & np.uint64(0xFFEFFFFFFFFFFFFF)).view(np.float64)
    single[1:3] = double[1:3] = [-0.0, np.inf]
    return {
        "single": single,
        "double": double,
        "id": bits,
        "offset": bits.view(np.int64),
        "c0": bits.astype(np.int16),
        "c1": (bits >> np.uint64(16)).astype(np.int16),
        "layer": bits.astype(np.uint8),
        "ok": bits % np.uint64(3) == 0,
    }


def write(folder):
    flat = columns()
    table, frame = pa.table(flat), pd.DataFrame(flat)
    for codec in ["snappy", "zstd", "gzip", "brotli", "lz4", "none"]:
        pq.write_table(table, folder / f"pyarrow-{codec}.parquet", compression=codec, row_group_size=7000)
    pq.write_table(table, folder / "pyarrow-v2.parquet", data_page_version="2.0", write_page_checksum=True)
    for codec in ["lz4", "zstd", "uncompressed"]:
        pyarrow.feather.write_feather(table, folder / f"pyarrow-{codec}.arrow", compression=codec, chunksize=7000)
    with pa.ipc.new_stream(folder / "pyarrow.arrows", table.schema) as stream:
        stream.write_table(table, max_chunksize=7000)
    frame.to_feather(folder / "pandas.feather")
    frame.to_csv(folder / "pandas.csv")
    frame.assign(gap=np.where(flat["ok"], np.nan, 1))[["gap", *flat]].to_csv(folder / "pandas.txt", sep=" ")
    frame.to_csv(folder / "pandas.tsv.gz", sep="\t", index=False)

    nested = {name: values for name, values in flat.items() if name not in ["c0", "c1"]}
    nested["c"] = np.stack([flat["c0"], flat["c1"]], axis=1)
    pd.DataFrame({**nested, "c": list(nested["c"])}, index=flat["c0"]).to_parquet(folder / "pandas.parquet")
    ak.to_parquet(ak.Array(nested), folder / "awkward.parquet")
    for name, codec in [("zlib", uproot.ZLIB(1)), ("lz4", uproot.LZ4(1)), ("lzma", uproot.LZMA(1)), ("none", None)]:
        with uproot.recreate(folder / f"uproot-{name}.root", compression=codec) as file:
            tree = file.mktree("events", {name: (values.dtype, values.shape[1:]) for name, values in nested.items()})
            for first in range(0, ROWS, 7000):
                tree.extend({name: values[first : first + 7000] for name, values in nested.items()})
    with uproot.recreate(folder / "uproot-rntuple.root") as file:
        file.mkrntuple("events", nested)


def write_awkward(folder):
    with uproot.recreate(folder / "small.root", compression=None) as file:
        file.mktree("flat", {"x": "f8"}).extend({"x": np.arange(30.0)})
    for codec in ["lz4", "zstd"]:
        pyarrow.feather.write_feather(pa.table({"x": np.zeros(99)}), folder / f"{codec}.arrow", compression=codec)
    pq.write_table(pa.table({"x": np.zeros(99)}), folder / "zstd.parquet", compression="zstd")
    pq.write_table(pa.table({"x": np.zeros(50_000_000)}), folder / "constant.parquet", compression="zstd")


def check(folder):
    expected = columns()
    text = {"dtype": {name: values.dtype for name, values in expected.items()}, "float_precision": "round_trip"}
    found = {
        "pyarrow, Parquet": pq.read_table(folder / "ours.parquet"),
        "pyarrow, file": pa.ipc.open_file(folder / "ours.arrow").read_all(),
        "pyarrow, stream": pa.ipc.open_stream(folder / "ours.arrows").read_all(),
        "pandas, Parquet": pd.read_parquet(folder / "ours.parquet"),
        "pandas, Arrow": pd.read_feather(folder / "ours.arrow"),
        "pandas, CSV": pd.read_csv(folder / "ours.csv", **text),
        "pandas, gzip": pd.read_csv(folder / "ours.tsv.gz", sep="\t", **text),
        "uproot": uproot.open(folder / "ours.root")["Events"].arrays(),
    }
    for reader, table in found.items():
        for name, values in expected.items():
            column = table[name].to_numpy()
            assert (column.dtype, column.tobytes()) == (values.dtype, values.tobytes()), (reader, name)
    for lists in [ak.from_parquet(folder / "lists.parquet"), uproot.open(folder / "lists.root")["rows"].arrays()]:
        assert ak.num(lists["Row_id"]).tolist() == [3, 0, ROWS - 3]
        assert ak.flatten(lists["Row_id"]).to_numpy().tobytes() == expected["id"].tobytes()


if __name__ == "__main__":
    commands = {"write": write, "write_awkward": write_awkward, "check": check}
    commands[sys.argv[1]](Path(sys.argv[2]))
