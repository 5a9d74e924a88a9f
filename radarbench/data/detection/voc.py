"""Pascal VOC labels: an XML file for each image, with corners in pixels, taken as written."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from ...errors import InputError
from ..delimited import to_number
from ..found import class_key
from ..members import member_at
from .annotations import Annotations, Row, class_list
from .folders import Export

LARGEST = 2**23
CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read_voc(export: Export) -> Annotations:
    """Classes are in the order of classes.txt or its like, else of the alphabet. A `difficult` box is ignored."""
    spellings: Counter[str] = Counter()
    numbers: dict[str, int] = {}

    def read(file: Path) -> tuple[list[Row], tuple[float, float] | None]:
        root, rows = _parsed(file), []
        for thing in root.iterfind("object"):
            if not (name := (thing.findtext("name") or "").strip()):
                raise InputError(f"{file}: an <object> has no <name>.")
            spellings[name] += 1
            left, top, right, bottom = (_number(file, thing, f"bndbox/{corner}") for corner in CORNERS)
            difficult = (thing.findtext("difficult") or "").strip().lower() in ("1", "true")
            rows.append((float(numbers.setdefault(class_key(name), len(numbers))), left, top, right, bottom, difficult))
        width, height = (_number(file, root, f"size/{side}", "0") for side in ("width", "height"))
        export.repairs.update(["label files that state no image size"] * (not width > 0 < height))
        return rows, (width, height) if width > 0 < height else None

    images = list(zip(export.samples, export.splits(export.samples), strict=True))
    entries = export.entries(images, export.labels(".xml"), read)
    names = {class_key(name): name for name in export.class_names()}
    for name in sorted(spellings, key=lambda name: (class_key(name), -spellings[name])):
        if names.setdefault(class_key(name), name) != name:
            export.repairs["boxes whose class is spelled in another letter case, merged"] += spellings[name]
    index = [[*names].index(key) for key in numbers]
    entries = [replace(entry, rows=[(index[int(row[0])], *row[1:]) for row in entry.rows]) for entry in entries]
    found = export.annotations(entries, class_list(export.root, names.values()))
    if ignored := sum(row[5] for entry in entries for row in entry.rows):
        found.notes.append(f"{ignored:,} boxes are marked difficult, and count neither for nor against a model.")
    return found


def _parsed(file: Path) -> Element:
    try:
        root = fromstring(member_at(file).read(LARGEST).strip() or b"<annotation/>")
    except DefusedXmlException as error:
        raise InputError(f"{file} declares XML entities, which are never expanded. Remove its DOCTYPE.") from error
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{file} is not valid XML: {error}.") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation":
        raise InputError(f"{file} is not Pascal VOC: it starts with <{root.tag}>, not <annotation>.")
    return root


def _number(file: Path, parent: Element, path: str, missing: str = "") -> float:
    text = (parent.findtext(path) or "").strip() or missing
    if not isinstance(value := to_number(text), float):
        raise InputError(f"{file}: <{path}> is {f'{text[:20]!r}, not a number' if text else 'missing'}.")
    return value
