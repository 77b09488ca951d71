"""Answers each line `read FILE` or `rewrite FILE` with the seconds that it took and a digest of the rows."""

import sys
import time

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq


def read(path: str) -> pd.DataFrame | pa.Table:
    """Reads a file with the default settings of its usual reader."""
    if path.endswith(".csv"):
        return pd.read_csv(path)
    return pq.read_table(path) if path.endswith(".parquet") else pyarrow.feather.read_table(path)


def answer(command: str, path: str) -> str:
    """Times one command. `rewrite` saves a Parquet file again with pyarrow's default settings."""
    start = time.perf_counter()
    table = read(path)
    if command == "rewrite":
        start = time.perf_counter()
        pq.write_table(table, path)
    seconds = time.perf_counter() - start
    digest = table["q2pt"].to_numpy().astype(np.float32).view(np.uint32).sum(dtype=np.uint64)
    return f"{seconds} {digest}"


if __name__ == "__main__":
    for line in sys.stdin:
        print(answer(*line.rstrip("\n").split(" ", 1)), flush=True)
