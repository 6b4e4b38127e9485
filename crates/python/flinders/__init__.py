"""Takes 3D models apart: separates their pieces, and breaks them into fragments.

Lengths are metres and Y is up. A keyword takes a number, or text as the command's flag does, such as "20cm".
"""

from . import _native
from .clip import Clip
from .errors import Error, FileError, JobError, NoteWarning, UsageError
from .graph import Graph
from .mesh import Mesh
from .nodes import *  # noqa: F403
from .nodes import __all__ as _nodes

__version__ = _native.VERSION
__all__ = ["Clip", "Error", "FileError", "Graph", "JobError", "Mesh", "NoteWarning", "UsageError"]
__all__ += _nodes
