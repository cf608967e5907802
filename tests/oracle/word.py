"""What python-docx finds in a Word document, as JSON: python word.py FILE"""

import io
import json
import sys
from xml.etree import ElementTree

import docx
import numpy as np
from docx.table import Table
from PIL import Image

EMBED = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}embed"


def block(item: Table | docx.text.paragraph.Paragraph) -> dict[str, object]:
    if isinstance(item, Table):
        rows = [[cell.text.replace("\xa0", " ") for cell in row.cells] for row in item.rows]
        return {"rows": rows, "header": bool(item.rows[0]._tr.xpath("w:trPr/w:tblHeader"))}
    return {"style": item.style.name, "text": item.text, "fields": item._p.xpath(".//w:instrText/text()")}


def picture(shape: docx.shape.InlineShape, parts: dict[str, docx.opc.part.Part]) -> dict[str, object]:
    png, svg = (parts[node.get(EMBED)].blob for node in shape._inline.iter() if node.get(EMBED))
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
    blue = np.all(pixels == (0x00, 0x72, 0xB2), axis=2)
    height, width = blue.shape
    middles = (blue * (np.arange(height)[:, None] + 0.5)).sum(axis=0) / np.maximum(blue.sum(axis=0), 1)
    ElementTree.fromstring(svg)
    return {
        "alt": shape._inline.docPr.get("descr"),
        "svg": svg.decode(),
        "dots_per_inch": width / shape.width.inches,
        # For each column of pixels, the middle of what is drawn there in the first model's colour.
        "blue": middles.tolist(),
    }


document = docx.Document(sys.argv[1])
found = {
    "title": document.core_properties.title,
    "blocks": [block(item) for item in document.iter_inner_content()],
    "pictures": [picture(shape, document.part.related_parts) for shape in document.inline_shapes],
}
print(json.dumps(found))
