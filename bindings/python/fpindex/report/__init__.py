"""Self-contained HTML reports of a search and of an evaluation.

report.write_search("case.html", index.search(latent, threshold=0.01))
report.write_evaluation("accuracy.html", {"default": json.loads(output_of_fpindex_eval)})

From a shell: python -m fpindex.report --help
"""

from ._evaluation import write_evaluation
from ._images import images_in, read_image
from ._search import write_search

__all__ = ["images_in", "read_image", "write_evaluation", "write_search"]
