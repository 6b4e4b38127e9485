"""The Alembic library, in a process of its own: Blender's module brings another copy of it."""

import json
import sys

import numpy as np
from alembic3d import Abc, AbcGeom


def objects(parent):
    for child in parent.children:
        yield child
        yield from objects(child)


def floats(array, width):
    return np.array([[item[lane] for lane in range(width)] for item in array], float).reshape(-1, width)


def triangles_below(parent, matrix, when):
    for child in parent.children:
        visible = child.getProperties().getPropertyHeader("visible") if has(child.getProperties(), "visible") else None
        if visible and child.getProperties().getProperty("visible").getValue(when) == 0:
            continue
        own = matrix
        if AbcGeom.IXform.matches(child.getMetaData()):
            local = AbcGeom.IXform(parent, child.getName()).getSchema().getValue(when).getMatrix()
            own = np.array([[local[row][column] for column in range(4)] for row in range(4)]) @ matrix
        elif AbcGeom.IPolyMesh.matches(child.getMetaData()):
            sample = AbcGeom.IPolyMesh(parent, child.getName()).getSchema().getValue(when)
            points = floats(sample.getPositions(), 3) @ matrix[:3, :3] + matrix[3, :3]
            corners, start = list(sample.getFaceIndices()), 0
            for size in sample.getFaceCounts():
                # Alembic winds its faces clockwise.
                face = corners[start : start + size][::-1]
                yield from (points[[face[0], b, c]] for b, c in zip(face[1:], face[2:], strict=False))
                start += size
        yield from triangles_below(child, own, when)


def has(properties, name):
    return any(header.getName() == name for header in properties.propertyheaders)


def triangles(path, *frames):
    """Writes the corners of all that is visible in each frame at 24 fps to `FILE.FRAME.bin`."""
    top = Abc.IArchive(path).getTop()
    for frame in frames:
        np.array(list(triangles_below(top, np.eye(4), Abc.ISampleSelector(int(frame) / 24)))).tofile(
            f"{path}.{frame}.bin"
        )


def contents(path, frame):
    """What each object has besides its faces."""
    when, found = Abc.ISampleSelector(int(frame) / 24), {}
    for own in objects(Abc.IArchive(path).getTop()):
        if AbcGeom.IPolyMesh.matches(own.getMetaData()):
            schema = AbcGeom.IPolyMesh(own.getParent(), own.getName()).getSchema()
            found[own.getName()] = {
                "face_sets": list(schema.getFaceSetNames()),
                "corners": len(schema.getValue(when).getFaceIndices()),
                "normals": len(schema.getNormalsParam().getExpandedValue(when).getVals()),
                "uvs": len(schema.getUVsParam().getExpandedValue(when).getVals())
                if schema.getUVsParam().valid()
                else 0,
            }
        elif AbcGeom.IPoints.matches(own.getMetaData()):
            schema = AbcGeom.IPoints(own.getParent(), own.getName()).getSchema()
            sample = schema.getValue(when)
            found[own.getName()] = {
                "ids": list(sample.getIds()),
                "points": floats(sample.getPositions(), 3).tolist(),
                "velocities": floats(sample.getVelocities(), 3).tolist(),
                "widths": list(schema.getWidthsParam().getExpandedValue(when).getVals()),
            }
    return found


print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
