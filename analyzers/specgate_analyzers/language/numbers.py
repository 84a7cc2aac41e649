"""The values of figures: 1,500 and 1.500 and 2,5."""

import re

Number = int | float

_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}([., \xa0\u202f])[0-9]{3}(?:\1[0-9]{3})*(?:[.,][0-9]+)?")
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]*)(?:[.,][0-9]+)?")
_LONGEST_FIGURE = 40


def numbers_in(figure: str, *, english: bool = True) -> tuple[Number, ...]:
    """The readings of a figure. Outside English, 1.500 and 1,500 each have two."""
    if len(figure) > _LONGEST_FIGURE:
        return ()
    figure = figure.replace("−", "-")
    readings = []
    if (grouped := _GROUPED.fullmatch(figure)) and not (english and grouped[1] == "."):
        readings.append(figure.replace(grouped[1], "").replace(",", "."))
    if _PLAIN.fullmatch(figure) and not (english and readings):
        readings.append(figure.replace(",", "."))
    return tuple(float(each) if "." in each else int(each) for each in readings)


def whole_if_possible(number: Number) -> Number:
    """Without the noise of binary fractions: 1.1 * 100 is 110."""
    rounded = round(number, 9)
    return int(rounded) if rounded == int(rounded) else rounded
