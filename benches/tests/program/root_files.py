"""Writes each `TREE=FILE.csv` of the arguments into the ROOT file that the first one names."""

import sys

import numpy as np
import uproot

with uproot.recreate(sys.argv[1]) as file:
    for name, path in (argument.split("=") for argument in sys.argv[2:]):
        rows = np.genfromtxt(path, delimiter=",", names=True)
        columns = {column: rows[column] for column in rows.dtype.names}
        file.mktree(name, dict.fromkeys(columns, "f8")).extend(columns)
