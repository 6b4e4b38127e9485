# Made from the declarations by `python -m flinders._declared`.
from collections.abc import Iterable

from ._calls import PathLike, Value
from .clip import Clip
from .mesh import Mesh

__all__ = [
    "load",
    "separate_pieces",
    "explode",
    "shatter",
    "slice",
    "fuse",
    "hollow",
    "boolean",
    "box",
    "sphere",
    "cylinder",
    "torus",
    "grid",
    "merge",
    "transform",
    "delete",
    "selection",
    "material",
    "weld",
    "auto_edge",
    "tessellate",
    "fragment",
    "smash",
]

def load(
    path: PathLike,
    *,
    unit: Value = None,
    up: Value = None,
    weld: Value = None,
    pose: Value = None,
    clip: Value = None,
    loop: Value = None,
    clip_speed: Value = None,
    clip_start: Value = None,
    keep_rig: Value = None,
) -> Mesh:
    """Reads a glTF, OBJ, PLY, STL, FBX, 3MF or USD file as one mesh, in metres with Y up.

    unit: What the file's numbers measure, such as mm. Without it, what the file says, or metres
    up: The file's axis that points up. Without it, what the file says, or y [x, y, z]
    weld: Which of a part's vertices are one point. auto is exact for glTF, PLY and STL, and none for the rest
        [default: auto]
    pose: The time of the file's animation at which to read it. Without it, at rest
    clip: The clip that plays its skins and morph targets: a name, or a number from 0
    loop: Repeat the clip, instead of holding its last pose [default: true]
    clip_speed: How fast the clip plays. Below 0 it runs backwards [default: 1]
    clip_start: The time in the clip that shows at frame 0 [default: 0s]
    keep_rig: Carry the skeleton, weights, morph targets and clips into the output [default: false]
    """

def separate_pieces(
    mesh: Mesh,
    *,
    by: Value = None,
    output: Value = None,
    piece: Value = None,
    count: Value = None,
    invert: Value = None,
    explode: Value = None,
    min_faces: Value = None,
    min_area: Value = None,
    min_size: Value = None,
) -> Mesh:
    """Finds and numbers the pieces of a mesh, and explodes them or keeps some.

    by: What makes faces one piece: a point in common, one object of the file, a body with its cavities, or the
        same with solids apart that only touch [connected, part, body, shell; default: connected]
    output: Keep all pieces, or a run of them [all, some; default: all]
    piece: The first piece kept. Piece 0 has the most faces [default: 0]
    count: How many pieces are kept [default: 1]
    invert: Keep the other pieces instead [default: false]
    explode: Move each piece this far away from the centre [default: 0cm]
    min_faces: Drop pieces with fewer faces [default: 0]
    min_area: Drop pieces with less area [default: 0]
    min_size: Drop pieces whose box has a shorter diagonal [default: 0]
    """

def explode(
    mesh: Mesh,
    *,
    mode: Value = None,
    distance: Value = None,
    axis: Value = None,
    fixed: Value = None,
    animate: Value = None,
    stagger: Value = None,
    hold: Value = None,
    reassemble: Value = None,
) -> Mesh | Clip:
    """Moves the pieces of a mesh apart, or makes an animation in which they part and close again.

    mode: How pieces move: all equally far, in proportion to their distance from the centre, along one axis, or
        until no two boxes overlap [distance, scale, axis, clear; default: distance]
    distance: How far the furthest piece moves, or with clear the gap between the boxes. auto is 25%, or a gap of
        2% [default: auto]
    axis: The direction. auto is the axis along which the pieces are spread most [default: auto]
    fixed: The selections or parts whose pieces stay. Without it, a selection named fixed
    animate: Make an animation, in which the pieces take this long to part
    stagger: How long after the outermost piece the innermost starts [default: 20%]
    hold: How long they stay apart [default: 0s]
    reassemble: Bring them back after that [default: false]
    """

def shatter(
    mesh: Mesh,
    *,
    apply_to: Value = None,
    substance: Value = None,
    real_size: Value = None,
    pattern: Value = None,
    count: Value = None,
    exact_count: Value = None,
    min_volume: Value = None,
    seed: Value = None,
    at: Value = None,
    radius: Value = None,
    grain: Value = None,
    stretch: Value = None,
    brick_size: Value = None,
    points: Value = None,
    sites: Value = None,
    mask: Value = None,
    levels: Value = None,
    level_share: Value = None,
    level_count: Value = None,
    size_spread: Value = None,
    clusters: Value = None,
    jagged: Value = None,
    chips: Value = None,
    detail: Value = None,
    roughness: Value = None,
    roughness_scale: Value = None,
    gap: Value = None,
    inside_id: Value = None,
    inside_color: Value = None,
    inside_texture: Value = None,
    inside_uv_scale: Value = None,
    fuse: Value = None,
    hollow: Value = None,
    open: Value = None,
    thickness: Value = None,
    density: Value = None,
) -> Mesh:
    """Cuts a solid through its volume into closed pieces, and numbers them.

    apply_to: The name of a selection or a part, a list, or a pattern such as piece_*. Empty means every face
    substance: What it is made of, or a .toml file. brick,Window=glass gives a material or a selection its own. It
        implies fuse
    real_size: The height that the model stands for. Bricks and textures follow it, and so do its weight and its
        fall in a simulation
    pattern: How the cells lie [uniform, impact, glass, wood, bricks, points, window, splinters, masonry; default:
        uniform]
    count: How many cells. One that falls into several lumps gives several pieces [default: 100]
    exact_count: Merge crumbs and split large pieces until there are just that many. It implies fuse [default:
        false]
    min_volume: Merge smaller pieces into their neighbours [default: 0]
    seed: Drives all of its randomness [default: 0]
    at: Where it is hit [default: middle]
    radius: Over what distance the small pieces thin out [default: 25%]
    grain: The direction of the splinters. longest is that side of the mesh's box, or for splinters each shell's
        own length [default: longest]
    stretch: How many times as long as wide the splinters are [default: 12]
    brick_size: A brick's length, height and depth. auto is a real one, scaled to suit the count [default: auto]
    points: The sites of the cells
    sites: A CSV file with a row of x, y and z for each site, in the model's own unit and axes
    mask: An image or a pattern. The brighter the surface, the smaller the pieces under it
    levels: Each level after the first breaks some of the pieces again [default: 1]
    level_share: Of the pieces, those that each further level breaks [default: 30%]
    level_count: Into how many cells it breaks each [default: 5]
    size_spread: How much the pieces differ: a few large, concave blocks, and many small ones [default: 0%]
    clusters: Into how many groups the pieces fall, which Bonds holds together more strongly [default: 0]
    jagged: How far the cracks wander, on the outside too [default: 0%]
    chips: The share of the pieces that are flakes from the edges of the cracks [default: 0%]
    detail: About how many triangles jagged cracks add to each piece. A low one also simplifies hollow walls
        [default: 300]
    roughness: How far noise moves the cut faces [default: 0%]
    roughness_scale: The size of the largest bumps [default: 8%]
    gap: The space between neighbours [default: 0m]
    inside_id: The material of the cut faces: a name, an ID from 1, or 0 for that of a face beside them [default:
        0]
    inside_color: A colour for the cut faces, such as #c8b8a0
    inside_texture: An image for the cut faces
    inside_uv_scale: The length of a texture's side on the cut faces. auto is as on the outside [default: auto]
    fuse: First join the shells into one solid, and fill what is open, as a house without a floor is [default:
        false]
    hollow: Leave only walls this thick. It implies fuse [default: 0m]
    open: What an open shell becomes. auto caps it if its holes are small, and else thickens it [auto, cap,
        thicken; default: auto]
    thickness: What an open piece is given, if capping its holes would not make a solid [default: 2%]
    density: For the masses in exports and in the table. Without it, exports take 1000kg/m3
    """

def slice(
    mesh: Mesh,
    *,
    apply_to: Value = None,
    grid: Value = None,
    fit: Value = None,
    planes: Value = None,
    dowels: Value = None,
    dowel_clearance: Value = None,
    inside_id: Value = None,
    inside_color: Value = None,
    inside_texture: Value = None,
    inside_uv_scale: Value = None,
    fuse: Value = None,
    hollow: Value = None,
    open: Value = None,
    thickness: Value = None,
    density: Value = None,
) -> Mesh:
    """Cuts a solid by planes, by a grid, or to fit into a box, and can join the pieces by dowels.

    apply_to: The name of a selection or a part, a list, or a pattern such as piece_*. Empty means every face
    grid: Into how many it is cut along x, y and z. Without this, fit or planes, it is halved
    fit: Cut it until each piece fits into a box of this width, height and depth, such as a printer's
    planes: For each plane, a point on it and then its normal
    dowels: Drill holes of this diameter into each cut, and add pins for them [default: 0m]
    dowel_clearance: How much thinner the pins are [default: 0.2mm]
    inside_id: The material of the cut faces: a name, an ID from 1, or 0 for that of a face beside them [default:
        0]
    inside_color: A colour for the cut faces, such as #c8b8a0
    inside_texture: An image for the cut faces
    inside_uv_scale: The length of a texture's side on the cut faces. auto is as on the outside [default: auto]
    fuse: First join the shells into one solid, and fill what is open, as a house without a floor is [default:
        false]
    hollow: Leave only walls this thick. It implies fuse [default: 0m]
    open: What an open shell becomes. auto caps it if its holes are small, and else thickens it [auto, cap,
        thicken; default: auto]
    thickness: What an open piece is given, if capping its holes would not make a solid [default: 2%]
    density: For the masses in exports and in the table. Without it, exports take 1000kg/m3
    """

def fuse(
    mesh: Mesh,
    *,
    apply_to: Value = None,
    thickness: Value = None,
) -> Mesh:
    """Joins shells into one solid, with no face inside, and fills what is open.

    apply_to: The name of a selection or a part, a list, or a pattern such as piece_*. Empty means every face
    thickness: What an open piece is given, if capping its holes would not make a solid [default: 2%]
    """

def hollow(
    mesh: Mesh,
    *,
    apply_to: Value = None,
    hollow: Value = None,
    thickness: Value = None,
    inside_id: Value = None,
    inside_color: Value = None,
    inside_texture: Value = None,
    inside_uv_scale: Value = None,
) -> Mesh:
    """Fuses a model, and leaves only walls of one thickness.

    apply_to: The name of a selection or a part, a list, or a pattern such as piece_*. Empty means every face
    hollow: How thick the walls are. 0 leaves the solid full [default: 2%]
    thickness: What an open piece is given, if capping its holes would not make a solid [default: 2%]
    inside_id: The material of the cut faces: a name, an ID from 1, or 0 for that of a face beside them [default:
        0]
    inside_color: A colour for the cut faces, such as #c8b8a0
    inside_texture: An image for the cut faces
    inside_uv_scale: The length of a texture's side on the cut faces. auto is as on the outside [default: auto]
    """

def boolean(
    mesh: Mesh,
    *,
    other: Value = None,
    operation: Value = None,
    thickness: Value = None,
) -> Mesh:
    """Adds one solid to another, subtracts it, or keeps what both have.

    other: The other solid. Its faces keep their own materials
    operation: What is done with it [union, subtract, intersect; default: union]
    thickness: What an open piece is given, if capping its holes would not make a solid [default: 2%]
    """

def box(
    *,
    size: Value = None,
    segments: Value = None,
    position: Value = None,
) -> Mesh:
    """A box of quads. Each side shows the whole texture.

    size: The length of its edges: one for a cube, or x,y,z [default: 1m]
    segments: Quads along each edge [default: 1]
    position: Where its centre is [default: 0,0,0]
    """

def sphere(
    *,
    radius: Value = None,
    segments: Value = None,
    rings: Value = None,
    position: Value = None,
) -> Mesh:
    """A sphere of quads, with triangles at its poles.

    radius: From its centre to its surface [default: 0.5m]
    segments: Faces around it [default: 32]
    rings: Faces from pole to pole [default: 16]
    position: Where its centre is [default: 0,0,0]
    """

def cylinder(
    *,
    radius: Value = None,
    height: Value = None,
    segments: Value = None,
    rings: Value = None,
    caps: Value = None,
    position: Value = None,
) -> Mesh:
    """An upright cylinder.

    radius: From its axis to its side [default: 0.5m]
    height: From end to end [default: 1m]
    segments: Faces around it [default: 32]
    rings: Faces from end to end [default: 1]
    caps: Close its ends [default: true]
    position: Where its centre is [default: 0,0,0]
    """

def torus(
    *,
    radius: Value = None,
    tube_radius: Value = None,
    segments: Value = None,
    sides: Value = None,
    position: Value = None,
) -> Mesh:
    """A level ring.

    radius: From its centre to the middle of its tube [default: 0.5m]
    tube_radius: From the middle of its tube to its surface [default: 0.15m]
    segments: Faces around it [default: 32]
    sides: Faces around its tube [default: 16]
    position: Where its centre is [default: 0,0,0]
    """

def grid(
    *,
    width: Value = None,
    depth: Value = None,
    columns: Value = None,
    rows: Value = None,
    position: Value = None,
) -> Mesh:
    """A level sheet of quads that faces up.

    width: Along X [default: 1m]
    depth: Along Z [default: 1m]
    columns: Quads along X [default: 10]
    rows: Quads along Z [default: 10]
    position: Where its centre is [default: 0,0,0]
    """

def merge(
    meshes: Iterable[Mesh],
) -> Mesh:
    """Makes one mesh of several, with all their attributes, selections and materials. It welds nothing."""

def transform(
    mesh: Mesh,
    *,
    apply_to: Value = None,
    translate: Value = None,
    rotate: Value = None,
    scale: Value = None,
    pivot: Value = None,
    move_to_origin: Value = None,
) -> Mesh:
    """Scales and rotates faces about a pivot, then moves them.

    apply_to: The name of a selection or a part, a list, or a pattern such as piece_*. Empty means every face
    translate: How far to move [default: 0,0,0]
    rotate: About X, then Y, then Z [default: 0,0,0]
    scale: One factor, or x,y,z. A negative one mirrors [default: 1]
    pivot: The centre or the base of the faces' box, or a point. On a whole mesh, it becomes the pivot that Export
        writes [default: origin]
    move_to_origin: Put the pivot at the origin before translating [default: false]
    """

def delete(
    mesh: Mesh,
    *,
    apply_to: Value = None,
    invert: Value = None,
) -> Mesh:
    """Removes faces, and the points that only they used.

    apply_to: The name of a selection or a part, a list, or a pattern such as piece_*. Empty means every face
    invert: Remove the other faces instead [default: false]
    """

def selection(
    mesh: Mesh,
    *,
    name: Value = None,
    expression: Value = None,
) -> Mesh:
    """Names the faces for which an expression is true.

    name: What to call them. It replaces a selection of that name [default: selection]
    expression: Such as piece >= 3 and area < 1cm2, or part = "Lid"
    """

def material(
    mesh: Mesh,
    *,
    apply_to: Value = None,
    name: Value = None,
    color: Value = None,
    color_by: Value = None,
    metal: Value = None,
    roughness: Value = None,
    opacity: Value = None,
    color_image: Value = None,
    normal_image: Value = None,
    roughness_image: Value = None,
) -> Mesh:
    """Gives faces a material of the mesh, a new one, or a distinct colour for each value of an attribute.

    apply_to: The name of a selection or a part, a list, or a pattern such as piece_*. Empty means every face
    name: A material of the mesh, by name or by ID from 1. With any of the values below, the name of a new one
    color: #rrggbb, a name such as red, or r,g,b from 0 to 1, in sRGB
    color_by: An attribute, such as piece or part. Each of its values gets a vertex colour of its own
    metal: 0 or 1. Without it, 0. With no name or colour, this and those below change the faces' own materials
    roughness: 0 is a mirror. Without it, 0.7
    opacity: 0 is invisible. Without it, 1
    color_image: An image that the colour is multiplied by
    normal_image: A normal map, with green up as in glTF
    roughness_image: A grey image that the roughness is multiplied by
    """

def weld(
    mesh: Mesh,
    *,
    distance: Value = None,
) -> Mesh:
    """Joins points that lie close together, also across parts. No face is removed.

    distance: How near points must be. 0 joins those at exactly one position [default: 0.1mm]
    """

def auto_edge(
    mesh: Mesh,
    *,
    angle: Value = None,
) -> Mesh:
    """Pairs nearly coplanar triangles into quads, for files that hold only triangles.

    angle: The sharpest bend inside a quad [default: 10deg]
    """

def tessellate(
    mesh: Mesh,
    *,
    tessellate_on: Value = None,
    tessellate_method: Value = None,
    tension: Value = None,
    iterations: Value = None,
) -> Mesh:
    """Divides each face from its centre, and can round the shape.

    tessellate_on: Which faces are divided [triangles, polygons; default: polygons]
    tessellate_method: Cut from a face's centre to the middle of each edge, or to each corner [edge, face_center;
        default: edge]
    tension: Above 0, new points move outward and round the shape; below, inward [default: 0]
    iterations: How many times it is done [default: 1]
    """

def fragment(
    mesh: Mesh,
    *,
    parts: Value = None,
    each: Value = None,
    follow: Value = None,
    travel: Value = None,
    substance: Value = None,
    real_size: Value = None,
    type: Value = None,
    count: Value = None,
    clean_edges: Value = None,
    smoothing_angle: Value = None,
    radius: Value = None,
    visible_edges_only: Value = None,
    seed: Value = None,
    threshold: Value = None,
    apply_to: Value = None,
    from_to: Value = None,
    mask_on: Value = None,
    mask: Value = None,
    gradient: Value = None,
    variation: Value = None,
    use_lights: Value = None,
    lights: Value = None,
    light_backs: Value = None,
    sensor_spacing: Value = None,
    use_helpers: Value = None,
    helpers: Value = None,
    helper_group: Value = None,
    helper_distance: Value = None,
    crack_spread: Value = None,
    spread_time: Value = None,
    spread_gradient: Value = None,
    no_fragments: Value = None,
    speed: Value = None,
    speed_variation: Value = None,
    direction: Value = None,
    direction_variation: Value = None,
    spin: Value = None,
    inheritance: Value = None,
    track_inheritance: Value = None,
    alignment: Value = None,
    alignment_correction: Value = None,
    life_span: Value = None,
    life_variation: Value = None,
    mass: Value = None,
    density: Value = None,
    thickness: Value = None,
    segments: Value = None,
    size_dependence: Value = None,
    exclude_closed: Value = None,
    outside_id: Value = None,
    edge_id: Value = None,
    backside_id: Value = None,
    remaining: Value = None,
    remaining_thickness: Value = None,
    remaining_segments: Value = None,
    remaining_outside_id: Value = None,
    remaining_edge_id: Value = None,
    remaining_inside_id: Value = None,
    die_when_fragged: Value = None,
    tessellate: Value = None,
    tessellate_on: Value = None,
    tessellate_method: Value = None,
    tension: Value = None,
    iterations: Value = None,
    tessellate_when: Value = None,
    group: Value = None,
    time: Value = None,
    on: Value = None,
    fps: Value = None,
    frames: Value = None,
    rate: Value = None,
    start: Value = None,
    time_scale: Value = None,
    reverse: Value = None,
    until: Value = None,
    gravity: Value = None,
    frame: Value = None,
    floor: Value = None,
    collide: Value = None,
    floor_height: Value = None,
    friction: Value = None,
    bounce: Value = None,
    shape: Value = None,
    substeps: Value = None,
) -> Clip:
    """Breaks a mesh into thick fragments that fall to a floor, as `flinders fragment` does.

    parts: The parts that enter, by name or pattern. Empty means all
    each: What becomes a particle of its own [whole, part, piece; default: whole]
    follow: While true, it keeps to its file's animation, and to a position or rotation that changes over time
        [default: true]
    travel: A velocity that carries it along while it follows, for a clip that runs on the spot
    substance: What it is made of, or a .toml file. brick,Window=glass gives a material or a selection its own. It
        implies fuse [or concrete, stone, brick, plaster, ceramic, glass, tempered_glass, wood, ice]
    real_size: The height that the model stands for. Bricks and textures follow it, and so do its weight and its
        fall in a simulation
    type: Where it breaks: each triangle, patches up to creases, a count of patches, or the mesh's own pieces
        [faces, smooth, count, pieces; default: count]
    count: How many fragments, shared among the loose pieces by area [when type is count; default: 100]
    clean_edges: Cut cracks straight across the faces instead of along their edges [when type is count or smooth;
        default: true]
    smoothing_angle: A patch crosses no edge that bends more [when type is smooth; default: 30deg]
    radius: How far a patch reaches from its first face [or a % of the source's size; when type is smooth;
        default: 15%]
    visible_edges_only: Crack along the edges of polygons only, never their diagonals. It overrides clean_edges
        [when type is faces or smooth or count]
    seed: Drives all of the rule's randomness [default: 0]
    threshold: A fragment breaks off once a sensor value on it is above this, and at 0 all do. auto is 1 with
        lights or helpers, and otherwise 0 [or auto; default: 0s=1,2s=0]
    apply_to: The selections that can break off, such as a joint of a character. Empty means every face
    from_to: The sensor value is 1 at the first side, and 0 at the other [bottom_top, top_bottom, back_front,
        front_back, left_right, right_left; when mask_on is false; default: top_bottom]
    mask_on: Take the sensor values from the mask [implied by mask]
    mask: An image, through the UVs. White goes first [or checker, noise, radial, texture, color; when mask_on is
        true]
    gradient: Remaps the values. white,black reverses the order [default: black,white]
    variation: Lowers each fragment's values by a random share, up to this [default: 0%]
    use_lights: The sensor value is the light on a point, times any mask [implied by lights]
    lights: Which lights. Without any, all those of the model's file [when use_lights is true]
    light_backs: Light on the back of a face counts too, so that a beam cuts through both walls [when use_lights
        is true]
    sensor_spacing: How far apart masks and lights are sampled [or a % of the source's size; default: 0.5%]
    use_helpers: A fragment also breaks off when a helper comes near [implied by helpers, helper_group]
    helpers: Points, which may move, or the names of objects in the model's file [when use_helpers is true]
    helper_group: Particles that are helpers too [when use_helpers is true]
    helper_distance: How near. For a particle, it is multiplied by its scale [or a % of the source's size; when
        use_helpers is true; default: 10cm]
    crack_spread: How far a crack runs from a fragment that was set off [or a % of the source's size; default: 0m]
    spread_time: How long a crack takes for that [default: 0.5s]
    spread_gradient: A crack's delay over its way. A black stretch at its start is pre-tension: 0.5=0,1=1 takes
        everything [default: black,white]
    no_fragments: Make no particles, to preview the order or for a matte
    speed: How fast each leaves [default: 1m/s]
    speed_variation: Varies the speed by up to this, either way [default: 0%]
    direction: Which way each leaves [default: outward]
    direction_variation: Turns the direction by up to this [default: 0deg]
    spin: An angular velocity x,y,z, or a rate about a random axis [default: 180deg/s]
    inheritance: The share of its source's motion that each takes with it [default: 100%]
    track_inheritance: Go on sharing the source's motion, in every tick
    alignment: Each particle's orientation: about X, then Y, then Z
    alignment_correction: Leave the faces where they lay, whatever orientation a particle gets at birth [default:
        true]
    life_span: How long each lives [default: forever]
    life_variation: Varies the life span by up to this, either way [default: 0%]
    mass: The mass of each. auto is density times volume, with a sheet 1 mm thick [default: auto]
    density: What each is made of. Pieces that have a substance keep its density, unless this is given [when mass
        is auto; default: 1000kg/m3]
    thickness: How far fragments are extruded inward. At 0 they are sheets [or a % of the source's size; default:
        2%]
    segments: Rows of faces in the side walls [default: 1]
    size_dependence: Make smaller fragments thinner
    exclude_closed: Leave a fragment that is a closed surface already as it is [default: true]
    outside_id: The material of the original faces: a name, an ID from 1, or 0 to keep theirs [default: 0]
    edge_id: The material of the side walls, likewise [default: 0]
    backside_id: The material of the back, likewise [default: 0]
    remaining: What shows of the source: nothing, the faces still attached, or those over a core [none, hollow,
        solid; default: hollow]
    remaining_thickness: The thickness of what remains, or the depth of the core. same is that of the fragments
        [or a % of the source's size; when remaining is hollow or solid; default: same]
    remaining_segments: Rows of faces in the rim of each hole [when remaining is hollow; default: 1]
    remaining_outside_id: The material of the outside of what remains, or of the core [when remaining is hollow or
        solid; default: 0]
    remaining_edge_id: The material of the rims [when remaining is hollow; default: 0]
    remaining_inside_id: The material of the inside of what remains [when remaining is hollow; default: 0]
    die_when_fragged: Remove the source with its last fragment. One that stays is whole again when `on` next turns
        true. auto is true unless it has a core [default: auto]
    tessellate: Divide the source's faces before the cut [implied by tessellate_on, tessellate_method, tension,
        iterations, tessellate_when]
    tessellate_on: Which faces are divided [triangles, polygons; when tessellate is true; default: polygons]
    tessellate_method: Cut from a face's centre to the middle of each edge, or to each corner [edge, face_center;
        when tessellate is true; default: edge]
    tension: Above 0, new points move outward and round the shape; below, inward [when tessellate is true;
        default: 0]
    iterations: How many times it is done. A wire counts from 0 [when tessellate is true; default: 1]
    tessellate_when: rendering cuts and moves the coarse mesh, and refines the shapes for export and render
        [always, rendering; when tessellate is true; default: always]
    group: The group that receives the fragments [default: debris]
    time: Replaces the clock for the rule's curves and cracks
    on: While false, the rule is suspended [default: true]
    fps: Frames a second [default: 24]
    frames: The first and the last frame. Frame 0 is time 0 [default: 0..96]
    rate: Ticks a second, whatever the frame rate [default: 120]
    start: When the first tick is. Before frame 0, it is a run-up [default: 0f]
    time_scale: How fast it plays: 0.1 is slow motion. A curve over the output's time makes a speed ramp [default:
        1]
    reverse: Play the result backwards, so that the model assembles
    until: Where it ends if no frames are given. rest is when all has settled, or in slow motion after four
        seconds [last_frame, rest; default: last_frame]
    gravity: The acceleration of gravity [default: 9.81m/s2]
    frame: Make this frame alone, as a still
    floor: Put a floor under the model
    collide: Make the fragments rigid bodies, which hit each other and what remains, and pile up
    floor_height: Where the floor is. under puts it at the lowest point of the objects as they enter [default:
        under]
    friction: How it grips. 0 is ice [default: 0.6]
    bounce: The share of the speed of an impact that comes back [default: 0.25]
    shape: What stands for a body's faces. parts keeps a concave body concave [hull, parts, box, sphere; default:
        hull]
    substeps: Steps of the solver in each tick. More make tall piles firmer [default: 4]
    """

def smash(
    mesh: Mesh,
    *,
    by: Value = None,
    power: Value = None,
    at: Value = None,
    direction: Value = None,
    height: Value = None,
    knock_out: Value = None,
    delay: Value = None,
    throw: Value = None,
    projectile: Value = None,
    apply_to: Value = None,
    substance: Value = None,
    real_size: Value = None,
    pattern: Value = None,
    count: Value = None,
    exact_count: Value = None,
    min_volume: Value = None,
    seed: Value = None,
    radius: Value = None,
    grain: Value = None,
    stretch: Value = None,
    brick_size: Value = None,
    points: Value = None,
    sites: Value = None,
    mask: Value = None,
    levels: Value = None,
    level_share: Value = None,
    level_count: Value = None,
    size_spread: Value = None,
    clusters: Value = None,
    jagged: Value = None,
    chips: Value = None,
    detail: Value = None,
    roughness: Value = None,
    roughness_scale: Value = None,
    gap: Value = None,
    inside_id: Value = None,
    inside_color: Value = None,
    inside_texture: Value = None,
    inside_uv_scale: Value = None,
    fuse: Value = None,
    hollow: Value = None,
    open: Value = None,
    thickness: Value = None,
    density: Value = None,
    anchors: Value = None,
    reach: Value = None,
    cluster_strength: Value = None,
    tensile_strength: Value = None,
    compressive_strength: Value = None,
    shear_strength: Value = None,
    stand: Value = None,
    grit: Value = None,
    drift: Value = None,
    dust: Value = None,
    fps: Value = None,
    rate: Value = None,
    start: Value = None,
    time_scale: Value = None,
    reverse: Value = None,
    until: Value = None,
    gravity: Value = None,
    frame: Value = None,
    frames: Value = None,
    floor: Value = None,
    floor_height: Value = None,
    shape: Value = None,
    friction: Value = None,
    bounce: Value = None,
    substeps: Value = None,
) -> Clip:
    """Makes a finished shot in which a mesh is dropped, hit, blown up or brought down, as `flinders smash` does.

    by: What breaks it [drop, ball, bullet, blast, weight; default: drop]
    power: How hard the hit is: at 0.1 the damage is slight, and at 10 nearly total [default: 1]
    at: Where it is hit. auto is the middle, or for knock_out the foot of its right side [when by is ball or
        bullet or blast or weight; default: auto]
    direction: Which way the projectile travels. auto is across a wall, and else from the right [when by is ball
        or bullet; default: auto]
    height: How far it is dropped. auto goes by power [or a % of the model's size; when by is drop; default: auto]
    knock_out: Blow out the pieces within this distance of at [or a % of the model's size; when by is weight;
        default: 0m]
    delay: How long it stands before the hit [when by is ball or bullet or blast or weight; default: 0.5s]
    throw: About how far debris flies before the air has slowed it [or a % of the model's size; or unlimited;
        default: 100%]
    projectile: Show the ball or the bullet [when by is ball or bullet; default: true]
    apply_to: The name of a selection or a part, a list, or a pattern such as piece_*. Empty means every face
    substance: What it is made of, or a .toml file. brick,Window=glass gives a material or a selection its own. It
        implies fuse [or concrete, stone, brick, plaster, ceramic, glass, tempered_glass, wood, ice]
    real_size: The height that the model stands for. Bricks and textures follow it, and so do its weight and its
        fall in a simulation
    pattern: How the cells lie [uniform, impact, glass, wood, bricks, points, window, splinters, masonry; set by
        substance; default: uniform]
    count: How many cells. One that falls into several lumps gives several pieces [when pattern is uniform or
        impact or glass or wood or bricks or window or splinters or masonry; default: 300]
    exact_count: Merge crumbs and split large pieces until there are just that many. It implies fuse
    min_volume: Merge smaller pieces into their neighbours [or a % of the solid's volume; default: 0]
    seed: Drives all of its randomness [default: 0]
    radius: Over what distance the small pieces thin out [or a % of the mesh's size; when pattern is impact or
        splinters or masonry; default: 25%]
    grain: The direction of the splinters. longest is that side of the mesh's box, or for splinters each shell's
        own length [when pattern is wood or splinters; default: longest]
    stretch: How many times as long as wide the splinters are [when pattern is wood or splinters; set by
        substance; default: 12]
    brick_size: A brick's length, height and depth. auto is a real one, scaled to suit the count [when pattern is
        masonry; default: auto]
    points: The sites of the cells [when pattern is points]
    sites: A CSV file with a row of x, y and z for each site, in the model's own unit and axes [when pattern is
        points]
    mask: An image or a pattern. The brighter the surface, the smaller the pieces under it [or checker, noise,
        radial, texture, color; when pattern is uniform or impact or wood or splinters or masonry]
    levels: Each level after the first breaks some of the pieces again [default: 1]
    level_share: Of the pieces, those that each further level breaks [default: 30%]
    level_count: Into how many cells it breaks each [default: 5]
    size_spread: How much the pieces differ: a few large, concave blocks, and many small ones [when pattern is
        uniform or impact or glass or wood or bricks or splinters or masonry; set by substance; default: 0%]
    clusters: Into how many groups the pieces fall, which Bonds holds together more strongly [set by substance;
        default: 0]
    jagged: How far the cracks wander, on the outside too [or a % of the mesh's size; set by substance; default:
        0%]
    chips: The share of the pieces that are flakes from the edges of the cracks [set by substance; default: 0%]
    detail: About how many triangles jagged cracks add to each piece. A low one also simplifies hollow walls
        [default: 300]
    roughness: How far noise moves the cut faces [or a % of the mesh's size; default: 0%]
    roughness_scale: The size of the largest bumps [or a % of the mesh's size; default: 8%]
    gap: The space between neighbours [or a % of the mesh's size; default: 0m]
    inside_id: The material of the cut faces: a name, an ID from 1, or 0 for that of a face beside them [default:
        0]
    inside_color: A colour for the cut faces, such as #c8b8a0
    inside_texture: An image for the cut faces
    inside_uv_scale: The length of a texture's side on the cut faces. auto is as on the outside [or a % of the
        mesh's size; default: auto]
    fuse: First join the shells into one solid, and fill what is open, as a house without a floor is
    hollow: Leave only walls this thick. It implies fuse [or a % of the mesh's size; default: 0m]
    open: What an open shell becomes. auto caps it if its holes are small, and else thickens it [auto, cap,
        thicken; when fuse is false; default: auto]
    thickness: What an open piece is given, if capping its holes would not make a solid [or a % of the piece's
        size; default: 2%]
    density: For the masses in exports and in the table. Without it, exports take 1000kg/m3 [set by substance]
    anchors: Where it is held: at the floor, a side of its box, the frame of a pane, or the faces of selections or
        parts [or floor, none, left, right, front, back, top, frame; default: floor]
    reach: How far apart two faces may be and still bond. auto bridges Shatter's gap [or a % of the source's size;
        default: auto]
    cluster_strength: How many times as strong the bonds within one of Shatter's clusters are [default: 5]
    tensile_strength: The pull that a bond bears, bending included, in pascals [when model is stress; default:
        substance]
    compressive_strength: The pressure that a bond bears, in pascals [when model is stress; default: substance]
    shear_strength: The shear that a bond bears, in pascals [when model is stress; default: substance]
    stand: Strengthen the bonds that need it, so that the model stands until it is hit [when model is stress;
        default: true]
    grit: The same for grit [default: 1]
    drift: The wind that carries the dust [default: 0,0,0]
    dust: How much dust there is, beside what the substance gives. 0 is none [default: 1]
    fps: Frames a second [default: 24]
    rate: Ticks a second, whatever the frame rate [default: 120]
    start: When the first tick is. Before frame 0, it is a run-up [default: 0f]
    time_scale: How fast it plays: 0.1 is slow motion. A curve over the output's time makes a speed ramp [default:
        1]
    reverse: Play the result backwards, so that the model assembles
    until: Where it ends if no frames are given. rest is when all has settled, or in slow motion after four
        seconds [last_frame, rest; default: rest]
    gravity: The acceleration of gravity [default: 9.81m/s2]
    frame: Make this frame alone, as a still
    frames: The first and the last frame, such as 0..96. Without it, until all is at rest
    floor: Put a floor under the model
    floor_height: Where the floor is. under puts it at the lowest point of the objects as they enter [default:
        under]
    shape: What stands for a body's faces. parts keeps a concave body concave [hull, parts, box, sphere; default:
        hull]
    friction: How it grips. 0 is ice [default: 0.6]
    bounce: The share of the speed of an impact that comes back [default: 0.25]
    substeps: Steps of the solver in each tick. More make tall piles firmer [default: 4]
    """
