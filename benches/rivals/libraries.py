"""The rivals that are libraries. Each is imported only by its own jobs, and starts from a mesh of its own type."""

import ctypes
import ctypes.util
import json
import subprocess
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import workloads

from . import Answer, Trial

HERE = Path(__file__).parent


def assimp() -> Any:
    return ctypes.CDLL(ctypes.util.find_library("assimp"))


VERSIONS: dict[str, Callable[[], str]] = {
    "assimp": lambda: f"{assimp().aiGetVersionMajor()}.{assimp().aiGetVersionMinor()}",
    "three-pinata": lambda: json.loads((HERE / "package.json").read_text())["dependencies"]["@dgreenheck/three-pinata"],
}


def components(sparse: Any, model: workloads.Model) -> tuple[int, Any]:
    points, faces = model
    links = (np.ones(2 * len(faces), bool), (faces[:, :2].ravel(), faces[:, 1:].ravel()))
    count, of_points = sparse.csgraph.connected_components(sparse.coo_matrix(links, (len(points),) * 2), directed=False)
    return count, of_points[faces[:, 0]]


def label_by_scipy(trial: Trial) -> Answer:
    sparse, _, model = import_module("scipy.sparse"), import_module("scipy.sparse.csgraph"), workloads.load(trial.model)
    with trial.clock():
        return {"pieces": components(sparse, model)[0]}


def separate_by_scipy(trial: Trial) -> Answer:
    """No tool, but a bound: it reads one layout of PLY, checks nothing, and does not order the pieces."""
    sparse, _ = import_module("scipy.sparse"), import_module("scipy.sparse.csgraph")
    with trial.clock():
        model = workloads.load(trial.model)
        count, labels = components(sparse, model)
        (trial.folder / "theirs.ply").write_bytes(workloads.ply(model, labels))
    return {"pieces": count}


def label_by_trimesh(trial: Trial) -> Answer:
    trimesh = import_module("trimesh")
    mesh = trimesh.Trimesh(*workloads.load(trial.model), process=False)
    with trial.clock():
        labels = trimesh.graph.connected_component_labels(mesh.face_adjacency, len(mesh.faces))
    return {"pieces": int(labels.max()) + 1}


def split_by_trimesh(trial: Trial) -> Answer:
    trimesh = import_module("trimesh")
    with trial.clock():
        pieces = trimesh.load_mesh(trial.model, process=False).split(only_watertight=False, repair=False)
        trimesh.Scene({f"piece_{at}": piece for at, piece in enumerate(pieces)}).export(trial.folder / "theirs.glb")
    return {"pieces": len(pieces)}


def label_by_open3d(trial: Trial) -> Answer:
    mesh = import_module("open3d").io.read_triangle_mesh(str(trial.model))
    with trial.clock():
        return {"pieces": len(mesh.cluster_connected_triangles()[1])}


def label_by_pymeshlab(trial: Trial) -> Answer:
    meshlab = import_module("pymeshlab")
    document = meshlab.MeshSet()
    document.add_mesh(meshlab.Mesh(*workloads.load(trial.model)))
    with trial.clock():
        document.compute_color_by_conntected_component_per_face()  # So MeshLab spells it.
    return {"pieces": document.get_topological_measures()["connected_components_number"]}


def label_by_libigl(trial: Trial) -> Answer:
    igl, faces = import_module("igl"), workloads.load(trial.model)[1].astype(np.int64)
    with trial.clock():
        labels = igl.vertex_components(faces)[faces[:, 0]]
    return {"pieces": int(labels.max()) + 1}


def updated(stage: Any) -> Any:
    stage.Update()
    return stage


def regions(vtk: Any, reader: Any) -> Any:
    stage = vtk.vtkConnectivityFilter(input_data=reader.GetOutput(), color_regions=True)
    stage.SetExtractionModeToAllRegions()
    return updated(stage)


def label_by_vtk(trial: Trial) -> Answer:
    vtk = import_module("vtk")
    reader = updated(vtk.vtkPLYReader(file_name=str(trial.model)))
    with trial.clock():
        found = regions(vtk, reader)
    return {"pieces": found.GetNumberOfExtractedRegions()}


def separate_by_vtk(trial: Trial) -> Answer:
    """Its PLY cannot hold the labels, so it writes its own format, raw."""
    vtk = import_module("vtk")
    writer = vtk.vtkXMLPolyDataWriter(file_name=str(trial.folder / "theirs.vtp"), encode_appended_data=False)
    writer.SetCompressorTypeToNone()
    with trial.clock():
        found = regions(vtk, updated(vtk.vtkPLYReader(file_name=str(trial.model))))
        writer.SetInputData(found.GetOutput())
        writer.Write()
    return {"pieces": found.GetNumberOfExtractedRegions()}


def solid(trial: Trial) -> Any:
    manifold, (points, faces) = import_module("manifold3d"), workloads.load(trial.model)
    return manifold.Manifold(manifold.Mesh(points, faces.astype(np.uint32)))


def label_by_manifold3d(trial: Trial) -> Answer:
    whole = solid(trial)
    with trial.clock():
        pieces = whole.decompose()
    return {"pieces": len(pieces)}


def cells_of(whole: Any, sites: workloads.Points, reach: float) -> list[Any]:
    # Eight far sites bound every other cell.
    diagram = import_module("scipy.spatial").Voronoi(np.vstack([sites, (8 * workloads.cells(8) - 4) * reach]))
    corners = [diagram.vertices[diagram.regions[region]] for region in diagram.point_region[:-8]]
    cut = [whole ^ type(whole).hull_points(own) for own in corners]
    # Until it is asked, it has done nothing.
    sum(cell.num_tri() for cell in cut)
    return cut


def voronoi_by_manifold3d(trial: Trial) -> Answer:
    whole, points, _ = solid(trial), workloads.load(trial.model)[0], import_module("scipy.spatial")
    sites = workloads.sites(points, trial.count)
    with trial.clock():
        cut = cells_of(whole, sites, np.abs(points).max())
    volume = sum(cell.volume() for cell in cut) / whole.volume()
    return {"pieces": sum(len(cell.decompose()) for cell in cut), "volume": volume}


def concrete_by_manifold3d(trial: Trial) -> Answer:
    """It has only plain cells, so there is no answer to compare."""
    voronoi_by_manifold3d(trial)
    return {}


def fuse_by_manifold3d(trial: Trial) -> Answer:
    whole, points, _ = solid(trial), workloads.load(trial.model)[0], import_module("scipy.spatial")
    sites = workloads.sites(points, trial.count)
    with trial.clock():
        union = type(whole).batch_boolean(whole.decompose(), import_module("manifold3d").OpType.Add)
        cut = cells_of(union, sites, np.abs(points).max())
    return {"volume": sum(cell.volume() for cell in cut) / whole.volume()}


def voronoi_by_three_pinata(trial: Trial) -> Answer:
    points, faces = workloads.load(trial.model)
    job = [array.ravel().tolist() for array in (points, faces, workloads.sites(points, trial.count))]
    trial.seconds.append(float(subprocess.check_output(["node", HERE / "pinata.js"], input=json.dumps(job).encode())))
    return {}


def read_by_assimp(trial: Trial) -> Answer:
    library, pointer = assimp(), ctypes.POINTER(ctypes.c_void_p)
    library.aiImportFile.restype = pointer
    with trial.clock():
        scene = library.aiImportFile(bytes(trial.model), 0)
    # A scene's fourth word is its list of meshes, and a mesh's third number its faces.
    faces = ctypes.cast(ctypes.cast(scene[3], pointer)[0], ctypes.POINTER(ctypes.c_uint))[2]
    library.aiReleaseImport(scene)
    return {"faces": faces}


def arrays_by_flinders(trial: Trial) -> Answer:
    """No rival, but our own Python package."""
    flinders, (points, faces) = import_module("flinders"), workloads.load(trial.model)
    with trial.clock():
        labels = flinders.separate_pieces(flinders.Mesh(points, faces)).attributes["piece"]
    return {"pieces": int(labels.max()) + 1}
