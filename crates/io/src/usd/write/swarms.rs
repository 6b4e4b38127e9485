//! Writes dust as one prim of points, and grit as one point instancer.
//!
//! Every sample lists all the motes, so that each keeps its index. One that does not show has no size.

use std::fmt::Display;
use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::{Actor, Frame, Pose, Puff, Shape};

use super::prim::{Object, OtherPrim};
use super::text::{array, float, floats, line_to, quatf};

#[derive(Clone, Copy, PartialEq)]
struct Mote {
    pose: Pose,
    puff: Puff,
}

impl Mote {
    fn of(actor: &Actor, shows: bool) -> Self {
        const UNSEEN: Puff = Puff { radius: 0.0, opacity: 0.0 };
        if shows {
            Self { pose: actor.pose, puff: actor.puff.unwrap_or(UNSEEN) }
        } else {
            Self { pose: Pose { scale: 0.0, ..actor.pose }, puff: UNSEEN }
        }
    }
}

/// The actors of one kind, over all the frames.
pub(super) struct Swarm {
    kind: &'static str,
    /// Each as it first was.
    actors: Vec<Actor>,
    /// Each frame's number, and the motes that there were by then.
    frames: Vec<(u32, Vec<Mote>)>,
}

impl Swarm {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, actors: Vec::new(), frames: Vec::new() }
    }

    pub fn record(&mut self, frame: &dyn Frame) {
        let actors = || frame.actors().iter().filter(|actor| actor.kind == self.kind);
        self.actors.extend(actors().skip(self.actors.len()).cloned());
        self.frames.push((frame.number(), actors().map(|actor| Mote::of(actor, actor.shown)).collect()));
    }

    /// None if it has no motes.
    pub fn prim(&self, context: &Context) -> Result<Option<OtherPrim>> {
        if self.actors.is_empty() {
            return Ok(None);
        }
        Ok(Some(if self.kind == Actor::DUST { self.points(context)? } else { self.instancer(context)? }))
    }

    fn points(&self, context: &Context) -> Result<OtherPrim> {
        let mut text = String::new();
        self.write_samples(
            &mut text,
            "point3f[] points",
            |mote| floats(&mote.pose.position.to_array()),
            context,
        )?;
        self.write_samples(
            &mut text,
            "float[] widths",
            |mote| float(2.0 * f64::from(mote.puff.radius)),
            context,
        )?;
        line_to!(text, r#"float[] primvars:displayOpacity (interpolation = "vertex")"#);
        self.write_samples(
            &mut text,
            "float[] primvars:displayOpacity",
            |mote| float(mote.puff.opacity.into()),
            context,
        )?;
        let color_of =
            |actor: &Actor| floats(&actor.shape.set.mesh.materials.first().map_or([1.0; 3], |own| own.color));
        let colors = array(self.actors.iter().map(color_of), context)?;
        line_to!(text, r#"color3f[] primvars:displayColor = {colors} (interpolation = "vertex")"#);
        Ok(OtherPrim {
            type_name: "Points",
            name: self.kind.to_owned(),
            properties: text,
            prototypes: Vec::new(),
        })
    }

    fn instancer(&self, context: &Context) -> Result<OtherPrim> {
        let mut shapes: Vec<&Shape> = Vec::new();
        let mut indices = Vec::new();
        for Actor { shape, .. } in &self.actors {
            let known =
                shapes.iter().position(|own| Arc::ptr_eq(&own.set, &shape.set) && own.index == shape.index);
            indices.push(known.unwrap_or(shapes.len()));
            if known.is_none() {
                shapes.push(shape);
            }
        }
        let prototype = |(index, shape): (usize, &Shape)| Object {
            name: format!("grain_{index}"),
            mesh: shape.mesh(),
            pivot: shape.pivot(),
            placement: String::new(),
            is_animated: false,
            skin: None,
        };
        let prototypes: Vec<Object> = shapes.into_iter().enumerate().map(prototype).collect();

        let mut text = String::new();
        let paths = prototypes.iter().map(|own| format!("</World/{}/{}>", self.kind, own.name));
        line_to!(text, "rel prototypes = {}", array(paths, context)?);
        line_to!(text, "int[] protoIndices = {}", array(indices, context)?);
        self.write_samples(
            &mut text,
            "point3f[] positions",
            |mote| floats(&mote.pose.position.to_array()),
            context,
        )?;
        let orientation = |mote: Mote| quatf(mote.pose.rotation);
        self.write_samples(&mut text, "quath[] orientations", orientation, context)?;
        self.write_samples(&mut text, "float3[] scales", |mote| floats(&[mote.pose.scale; 3]), context)?;
        Ok(OtherPrim {
            type_name: "PointInstancer",
            name: self.kind.to_owned(),
            properties: text,
            prototypes,
        })
    }

    /// Writes an array for each frame that differs from one of its neighbours.
    fn write_samples<T: Display>(
        &self,
        text: &mut String,
        declaration: &str,
        value_of: impl Fn(Mote) -> T,
        context: &Context,
    ) -> Result<()> {
        line_to!(text, "{declaration}.timeSamples = {{");
        for (index, (frame, motes)) in self.frames.iter().enumerate() {
            let around = &self.frames[index.saturating_sub(1)..self.frames.len().min(index + 2)];
            if around.len() == 3 && around.iter().all(|(_, others)| others == motes) {
                continue;
            }
            let unborn = self.actors[motes.len()..].iter().map(|actor| Mote::of(actor, false));
            line_to!(
                text,
                "{frame}: {},",
                array(motes.iter().copied().chain(unborn).map(&value_of), context)?
            );
        }
        line_to!(text, "}}");
        Ok(())
    }
}
