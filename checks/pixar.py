"""Pixar's USD library, in a process of its own: Blender's module brings another copy of it."""

import json
import sys

from pxr import Sdf, Usd, UsdGeom, UsdValidation


def shown(stage, time):
    """The world's points and the face count of each mesh that shows, in metres."""
    unit = UsdGeom.GetStageMetersPerUnit(stage)
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        mesh = UsdGeom.Mesh(prim)
        if mesh and mesh.ComputeVisibility(time) != "invisible" and mesh.ComputePurpose() == "default":
            matrix = mesh.ComputeLocalToWorldTransform(time)
            points = [list(matrix.Transform(point) * unit) for point in mesh.GetPointsAttr().Get(time)]
            yield prim.GetName(), points, len(mesh.GetFaceVertexCountsAttr().Get(time))


def validate(*paths):
    assert paths, "there is no file to validate"
    context = UsdValidation.ValidationContext(UsdValidation.ValidationRegistry().GetOrLoadAllValidators())
    return [f"{path}: {error.GetMessage()}" for path in paths for error in context.Validate(Usd.Stage.Open(path))]


def faces(*paths):
    return [sum(mesh[2] for mesh in shown(Usd.Stage.Open(path), 0)) for path in paths]


def measures(*paths):
    def measure(path):
        meshes = list(shown(Usd.Stage.Open(path), 0))
        lanes = list(zip(*(point for _, points, _ in meshes for point in points), strict=True))
        return {"faces": sum(mesh[2] for mesh in meshes), "min": list(map(min, lanes)), "max": list(map(max, lanes))}

    return [measure(path) for path in paths]


def boxes(path, *frames):
    stage = Usd.Stage.Open(path)

    def box(points):
        return [[end(lane) for lane in zip(*points, strict=True)] for end in (min, max)]

    return [{name: box(points) for name, points, _ in shown(stage, float(frame))} for frame in frames]


def swarms(path, *frames):
    stage = Usd.Stage.Open(path)
    dust = UsdGeom.Points.Get(stage, "/World/dust")
    grit = UsdGeom.PointInstancer.Get(stage, "/World/grit")

    def at(time):
        matrices = grit.ComputeInstanceTransformsAtTime(time, time)
        return {
            "widths": list(dust.GetWidthsAttr().Get(time)),
            "opacities": list(dust.GetDisplayOpacityPrimvar().Get(time)),
            "grain_scales": [matrix.GetRow3(0).GetLength() for matrix in matrices],
            "grain_heights": [matrix.ExtractTranslation()[1] for matrix in matrices],
        }

    return [at(float(frame)) for frame in frames]


def resave(source, *paths):
    return [Sdf.Layer.FindOrOpen(source).Export(path) for path in paths]


print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
