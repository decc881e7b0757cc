"""Infrastructure that every package uses: errors, options, validation, progress, resource limits and file I/O."""

import sys

# These register their types and operators as a side effect of imports.
_EAGER_PACKAGES = "numba", "llvmlite", "torch", "torchgen", "functorch"


def _keep_imports_eager() -> None:
    """Exempt `_EAGER_PACKAGES` from `python -X lazy_imports=all`."""
    previous_filter = sys.get_lazy_imports_filter()

    def is_lazy(importer: str | None, imported: str, names: tuple[str, ...] | None) -> bool:
        if importer is not None and importer.partition(".")[0] in _EAGER_PACKAGES:
            return False
        return previous_filter is None or previous_filter(importer, imported, names)

    sys.set_lazy_imports_filter(is_lazy)


if sys.get_lazy_imports() == "all":
    _keep_imports_eager()
