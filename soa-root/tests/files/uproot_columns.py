"""Prints every numeric column that uproot reads from the ROOT files that are named.

A line has these between tabs: the file, the dataset, the column, the type of its branch or field, the type
of its numbers, its levels, the offsets of each list, and the values. The last two are hexadecimal bytes.
"""

import re
import sys

import awkward as ak
import numpy as np
import uproot


def leaves(layout, name, levels=(), offsets=()):
    """The numeric columns in a packed array."""
    if layout.parameter("__array__") in ("string", "bytestring"):
        return
    if layout.is_numpy:
        yield name, (*levels, *map(str, layout.data.shape[1:])), offsets, layout.data
    elif layout.is_regular:
        yield from leaves(layout.content, name, (*levels, str(layout.size)), offsets)
    elif layout.is_list:
        layout = layout.to_ListOffsetArray64(True)
        yield from leaves(layout.content, name, (*levels, "list"), (*offsets, layout.offsets.data))
    elif layout.is_record:
        for field in layout.fields:
            yield from leaves(layout.content(field), f"{name}.{field}", levels, offsets)
    elif layout.is_option:
        lengths = 1 - np.asarray(layout.mask_as_bool(valid_when=False))
        present = (*offsets, np.concatenate([[0], np.cumsum(lengths)]))
        yield from leaves(layout.project().to_packed(), name, (*levels, "list"), present)
    elif layout.is_union:
        for index in range(len(layout.contents)):
            yield from leaves(layout.project(index).to_packed(), f"{name}._{index}", levels, offsets)


def branches(parent, top=None):
    for branch in parent.branches:
        name = branch.name.rstrip(".")
        if top:
            name = top + "." + re.sub(r"\[.*", "", name).removeprefix(top + ".")
        if branch.has_member("fType") and branch.member("fType") in (3, 4):
            yield name + "_", branch, uproot.AsDtype(">i4")
        elif not branch.branches:
            yield name, branch, None
        yield from branches(branch, top or name)


def arrays(dataset):
    if isinstance(dataset, uproot.TTree):
        for name, branch, interpretation in branches(dataset):
            yield name, branch.typename, branch.array(interpretation)
    else:
        whole = dataset.arrays()
        for name in whole.fields:
            yield name, dataset[name].typename, whole[name]


for path in sys.argv[1:]:
    with uproot.open(path, handler=uproot.MemmapSource) as file:
        for key, kind in file.classnames().items():
            if kind not in ("TTree", "TNtuple", "TNtupleD", "ROOT::RNTuple"):
                continue
            for top, typename, array in arrays(file[key]):
                for name, levels, offsets, values in leaves(ak.to_layout(array).to_packed(), top):
                    number = values.dtype.newbyteorder("=")
                    lists = ",".join(np.asarray(one, "=u8").tobytes().hex() for one in offsets)
                    numbers = values.astype(number).tobytes().hex()
                    print(path, key, name, typename, number.name, ",".join(levels), lists, numbers, sep="\t")
