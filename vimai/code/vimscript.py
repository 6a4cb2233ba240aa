"""The functions and classes of Vim script, for which there is no grammar to install."""

import re
from typing import NamedTuple

_OPENS = re.compile(
    r"[\s:]*(?:(?:export|static|abstract|legacy|silent!?)\s+)*"
    r"(?:(?P<function>(?:fu(?:n|nc|nct|ncti|nctio|nction)?|def)(?:!\s*|\s+)[^\s(=/]+\s*\()"
    r"|class\s+[A-Z])"
)
_CLOSES = re.compile(
    r"[\s:]*(?:(?P<function>endf(?:u|un|unc|unct|uncti|unctio|unction)?|enddef)|endclass)\b"
)
_HEREDOC = re.compile(
    r"[\s:]*(?:[^\"#'=]+=|(?:lua|mz|perl|py|ruby|tcl)\w*\s*)<<\s*(?:(?:trim|eval)\s+)*(\S*)\s*$"
)


class Definition(NamedTuple):
    is_class: bool
    first: int
    last: int


def definitions(text: str) -> list[Definition]:
    """Functions before classes, and inner ones before those around them."""
    found = []
    unclosed: dict[bool, list[int]] = {False: [], True: []}
    end_marker = ""
    for number, line in enumerate(text.split("\n"), 1):
        if end_marker:
            end_marker = "" if line.strip() == end_marker else end_marker
        elif "<<" in line and (match := _HEREDOC.match(line)):
            end_marker = match[1] or "."
        elif match := _OPENS.match(line):
            unclosed[not match["function"]].append(number)
        elif (match := _CLOSES.match(line)) and unclosed[is_class := not match["function"]]:
            found.append(Definition(is_class, unclosed[is_class].pop(), number))
    return sorted(found, key=lambda each: each.is_class)
