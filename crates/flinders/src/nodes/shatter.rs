//! The declaration of the Shatter node.

use flinders_graph::{Kind, Param, Pick, Type, Work};
use flinders_value::Unit;

use super::shatter_settings::{SCATTERED, cook};
use super::solid::{self, length_param};
use super::{APPLY_TO, INPUT, MESH};
use crate::rules::map;
use crate::substance::{SUBSTANCE, keys};

pub(crate) static KIND: Kind = Kind {
    name: "shatter",
    label: "Shatter",
    help: "Cuts a solid through its volume into closed pieces, and numbers them",
    params: &[
        INPUT,
        APPLY_TO,
        SUBSTANCE.heading("Substance"),
        Param::new("real_size", "Real size", Type::Number(Unit::Length), "", "The height that the model stands for. Bricks and textures follow it, and so do its weight and its fall in a simulation").at_least(1e-6),
        keys::PATTERN.heading("Cells"),
        Param::new(
            "count",
            "Count",
            Type::Whole,
            "100",
            "How many cells. One that falls into several lumps gives several pieces",
        )
        .at_least(1.0)
        .shown_when("pattern", &["uniform", "impact", "glass", "wood", "bricks", "window", "splinters", "masonry"]),
        Param::new(
            "exact_count",
            "Exact count",
            Type::Switch,
            "false",
            "Merge crumbs and split large pieces until there are just that many. It implies fuse",
        ),
        Param::new(
            "min_volume",
            "Min volume",
            Type::Number(Unit::Volume),
            "0",
            "Merge smaller pieces into their neighbours",
        )
        .at_least(0.0)
        .or_share_of("the solid's volume"),
        Param::new("seed", "Seed", Type::Whole, "0", "Drives all of its randomness").at_least(0.0),
        Param::new("at", "At", Type::Vector(Unit::Length), "middle", "Where it is hit")
            .or_words(&["middle"])
            .shown_when("pattern", &["impact", "glass", "window", "splinters", "masonry"]),
        length_param("radius", "Radius", "25%", "Over what distance the small pieces thin out")
            .shown_when("pattern", &["impact", "splinters", "masonry"]),
        Param::new(
            "grain",
            "Grain",
            Type::Vector(Unit::Plain),
            "longest",
            "The direction of the splinters. longest is that side of the mesh's box, or for splinters each shell's own length",
        )
        .or_words(&["longest"])
        .shown_when("pattern", &["wood", "splinters"]),
        keys::STRETCH.shown_when("pattern", &["wood", "splinters"]),
        Param::new("brick_size", "Brick size", Type::Vector(Unit::Length), "auto", "A brick's length, height and depth. auto is a real one, scaled to suit the count")
            .at_least(1e-6)
            .or_words(&["auto"])
            .shown_when("pattern", &["masonry"]),
        Param::new("points", "Points", Type::Points, "", "The sites of the cells")
            .shown_when("pattern", &["points"]),
        Param::new(
            "sites",
            "Sites",
            Type::Path,
            "",
            "A CSV file with a row of x, y and z for each site, in the model's own unit and axes",
        )
        .picks(Pick::Tables)
        .shown_when("pattern", &["points"]),
        Param::new(
            "mask",
            "Mask",
            Type::Map,
            "",
            "An image or a pattern. The brighter the surface, the smaller the pieces under it",
        )
        .or_words(map::WORDS)
        .shown_when("pattern", SCATTERED),
        Param::new(
            "levels",
            "Levels",
            Type::Whole,
            "1",
            "Each level after the first breaks some of the pieces again",
        )
        .within(1.0, 10.0),
        Param::new(
            "level_share",
            "Share",
            Type::Number(Unit::Percent),
            "30%",
            "Of the pieces, those that each further level breaks",
        )
        .within(0.0, 1.0),
        Param::new("level_count", "Cells for each", Type::Whole, "5", "Into how many cells it breaks each")
            .at_least(2.0),
        keys::SIZE_SPREAD.shown_when("pattern", &["uniform", "impact", "glass", "wood", "bricks", "splinters", "masonry"]),
        keys::CLUSTERS,
        length_param("jagged", "Jagged", "0%", "How far the cracks wander, on the outside too").preset_by("substance").heading("Cracks"),
        keys::CHIPS,
        Param::new("detail", "Detail", Type::Whole, "300", "About how many triangles jagged cracks add to each piece. A low one also simplifies hollow walls").within(10.0, 1e6),
        length_param("roughness", "Roughness", "0%", "How far noise moves the cut faces")
            .heading("Cut faces"),
        length_param("roughness_scale", "Roughness scale", "8%", "The size of the largest bumps"),
        length_param("gap", "Gap", "0m", "The space between neighbours").shown_in("mm"),
        solid::INSIDE_ID,
        solid::INSIDE_COLOR,
        solid::INSIDE_TEXTURE,
        solid::INSIDE_UV_SCALE,
        solid::FUSE,
        solid::HOLLOW,
        solid::OPEN,
        solid::THICKNESS,
        solid::DENSITY.preset_by("substance"),
    ],
    outputs: MESH,
    work: Work::Node(cook),
};
