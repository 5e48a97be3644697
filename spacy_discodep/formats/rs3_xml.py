"""Parsing the XML of .rs3 files, with the slips that annotation tools and users make."""

import re
import warnings
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from ..trees import TreeError

# As Latin-1 shows it, which is how `_mend` reads UTF-8.
_SPACE_BEFORE_DECLARATION = re.compile(
    r"^(?P<byte_order_mark>\xef\xbb\xbf)?(?P<space>\s+)(?P<declaration><\?xml.*?>)"
)
# Where an ampersand is right as it stands.
_CDATA = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
_ESCAPE = r"&(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9A-Fa-f]+);"
_ANY_ENTITY = r"&[A-Za-z_][\w.-]*;"


def parse(data: bytes, file_name: str) -> Element:
    """Give a file's root element. Entities are refused, and never expanded or fetched."""
    try:
        try:
            return ElementTree.fromstring(data)
        except ElementTree.ParseError:
            return ElementTree.fromstring(_mend(data, file_name))
    except DefusedXmlException:
        raise TreeError(
            "the XML declares an entity, and we never expand one."
        ) from None
    except ElementTree.ParseError as error:
        raise TreeError(
            "the XML is damaged, cut off, or not in the encoding that it declares "
            f"({error})."
        ) from None
    except (LookupError, ValueError) as error:
        raise TreeError(
            f"the XML declares an encoding that can't be read ({error}); UTF-8 can."
        ) from None


def _mend(data: bytes, file_name: str) -> bytes:
    """Put right the usual slips in a file's XML, and keep its line numbers."""
    # Latin-1 leaves the bytes of UTF-8, and of any one-byte encoding, as they are.
    codec = "utf-16" if data.startswith((BOM_UTF16_BE, BOM_UTF16_LE)) else "latin-1"
    xml = data.decode(codec)
    # XML allows nothing before its declaration.
    xml = _SPACE_BEFORE_DECLARATION.sub(
        r"\g<byte_order_mark>\g<declaration>\g<space>", xml
    )
    xml = _escape_bare_ampersands(xml)
    xml = _drop_text_after_end(xml, file_name)
    return xml.encode(codec)


def _escape_bare_ampersands(xml: str) -> str:
    right_as_they_are = [_CDATA, _ESCAPE]
    if "<!DOCTYPE" in xml:
        # An unknown name may then be an entity that is declared elsewhere.
        right_as_they_are.append(_ANY_ENTITY)
    pattern = re.compile(f"({'|'.join(right_as_they_are)})|&", re.DOTALL)
    return pattern.sub(lambda found: found[1] or "&amp;", xml)


def _drop_text_after_end(xml: str, file_name: str) -> str:
    """Leave out what follows </rst>, with a warning, unless it has segments to lose."""
    document, end_tag, rest = xml.partition("</rst>")
    if not rest.strip() or "<segment" in rest:
        return xml
    before_stray_text = xml.removesuffix(rest.lstrip())
    line = len(re.findall(r"\r\n?|\n", before_stray_text)) + 1
    warnings.warn(
        f"{file_name}: line {line} has text after </rst>, which is left out.",
        stacklevel=1,
    )
    return document + end_tag
