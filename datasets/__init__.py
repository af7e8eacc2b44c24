"""The bundled example and the blank workbook templates."""

from pathlib import Path

DATASETS = Path(__file__).parent
EXAMPLE = DATASETS / "yeh-concrete.csv"
TEMPLATES = {
    "Recycled aggregate": DATASETS / "recycled-aggregate-template.xlsx",
    "Glass powder": DATASETS / "glass-powder-template.xlsx",
}
