"""Strategies for input that is almost right."""

import copy
import json

from hypothesis import strategies as st

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.sampled_from(["\ud800", "\0", 10**400]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
    ),
    max_leaves=4,
)


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


@st.composite
def damaged(draw, document):
    """`document` as JSON, with one value replaced or removed, or some bytes changed."""
    document = copy.deepcopy(document)
    holder, key = draw(st.sampled_from(list(_places(document))))
    how = draw(st.sampled_from(["replace", "replace", "replace", "remove", "bytes"]))
    if how == "replace":
        holder[key] = draw(VALUES)
    elif how == "remove":
        del holder[key]
    data = json.dumps(document).encode()
    if how == "bytes":
        start = draw(st.integers(0, len(data)))
        data = (
            data[:start] + draw(st.binary(max_size=4)) + data[draw(st.integers(start, len(data))) :]
        )
    return data
