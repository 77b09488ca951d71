"""For each ROOT file that is named, writes what uproot reads of its RNTuple to `FILE.read`.

That is, for each innermost field: a line with its name and type, the lengths of each level of lists, and its values.
"""

import sys
import warnings

import awkward as ak
import numpy as np
import uproot


def dump(out, name, array):
    if array.layout.is_record:
        for field in array.fields:
            dump(out, [*name, field], array[field])
        return
    lengths = []
    while not (layout := ak.to_packed(array).layout).is_numpy:
        if layout.is_option:
            lengths.append(~ak.to_numpy(ak.is_none(array)))
            array = ak.Array(layout.project())
        else:
            lengths.append(ak.to_numpy(ak.num(array)))
            array = ak.Array(layout.content)
    out.write(f"{'.'.join(name)} {layout.dtype}\n".encode())
    out.write(b"".join(level.astype(np.uint64).tobytes() for level in lengths) + layout.data.tobytes())


warnings.simplefilter("error")
for path in sys.argv[1:]:
    with uproot.open(path) as file, open(f"{path}.read", "wb") as out:
        assert len(file.file.streamers["ROOT::RNTuple"][2].elements) == 11
        dump(out, [], file["Events"].arrays())
