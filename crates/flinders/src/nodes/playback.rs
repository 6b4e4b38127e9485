//! The Playback node: a model with its own animation, or the still model if it has none.

use flinders_graph::{Cook, Data, Kind, Output, Type, Work};
use flinders_io::Playback;
use flinders_job::Result;

use super::import;

pub(crate) static KIND: Kind = Kind {
    name: "playback",
    label: "Playback",
    help: "Reads a model with its animation, for Render. Without `frames` in the graph, it plays to its end",
    params: import::PARAMS,
    outputs: &[Output { name: "footage", ty: Type::Footage, help: "The model in motion" }],
    work: Work::Timed(cook),
};

fn cook(cook: &mut Cook) -> Result<Data> {
    let path = cook.params.required_path("path");
    let options = import::options(cook);
    // Render plays a mesh that has a clip.
    if options.pose.is_some() || options.clip.is_some() {
        return import::cook(cook);
    }
    let Some(playback) = Playback::open(path, &options, cook.timeline, &cook.context)? else {
        return import::cook(cook);
    };
    cook.files = playback.files;
    if cook.params.text("weld") != "auto" {
        cook.context.note("no_effect", "`weld` has no effect on the picture of an animation");
    }
    if options.keeps_rig {
        cook.context.note("no_effect", "`keep_rig` has no effect on a picture");
    }
    Ok(Data::Clip(playback.clip))
}
