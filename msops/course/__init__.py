"""What the lessons in `docs/tutorial` need: pictures, the student's earlier answers, and checks in a notebook."""

from .pictures import curves, grids, show
from .workbook import check, earlier

__all__ = ["check", "curves", "earlier", "grids", "show"]
