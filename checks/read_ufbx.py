"""The ufbx library's own view of each file given: its faces, and the box of their corners in metres with Y up."""

import json
import os
import sys

import numpy as np
import ufbx

# The binding frees scenes and meshes that are still in use, so all are kept to the end.
kept = []


def measures(path):
    scene = ufbx.load_file(path, target_axes=ufbx.axes_right_handed_y_up, target_unit_meters=1.0)
    kept.append(scene)
    faces, corners = 0, []
    for node in scene.nodes:
        mesh = node.mesh
        kept.extend([node, mesh])
        if mesh:
            matrix = node.geometry_to_world
            columns = np.array([[own.x, own.y, own.z] for own in (matrix.c0, matrix.c1, matrix.c2, matrix.c3)])
            points = np.array([[own.x, own.y, own.z] for own in mesh.vertices])
            corners.append(points[list(mesh.vertex_indices)] @ columns[:3] + columns[3])
            faces += mesh.num_faces
    corners = np.concatenate(corners)
    return {"faces": faces, "min": corners.min(axis=0).tolist(), "max": corners.max(axis=0).tolist()}


print(json.dumps([measures(path) for path in sys.argv[1:]]), flush=True)
os._exit(0)
