//! What the script can ask for, in the terms of the library.

use std::collections::BTreeMap;
use std::error::Error;

use flinders::{Anchors, Asset, Hit, Mesh, Piece, Pieces, State};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::message::Message;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Request {
    /// Its arrays are the fields of a [`Mesh`], in their order. With `anchors`, the pieces become a breakable.
    Cut {
        kind: String,
        values: Vec<(String, String)>,
        anchors: Option<Value>,
    },
    Hit {
        id: u32,
        point: [f32; 3],
        velocity: [f32; 3],
        mass: f32,
    },
    Damage {
        id: u32,
        centre: [f32; 3],
        radius: f32,
    },
    Settle {
        id: u32,
        gravity: f32,
    },
    Stresses {
        id: u32,
        gravity: f32,
    },
    Clone {
        id: u32,
    },
    Dispose {
        id: u32,
    },
}

/// The breakables that the script holds, by their IDs.
#[derive(Default)]
pub struct World {
    states: BTreeMap<u32, State>,
    last_id: u32,
}

impl World {
    pub fn answer(&mut self, message: Message) -> Message {
        self.carry_out(&message).unwrap_or_else(|error| Message::of(json!({ "error": error.to_string() })))
    }

    fn carry_out(&mut self, message: &Message) -> Result<Message> {
        Ok(Message::of(match Request::deserialize(&message.json)? {
            Request::Cut { kind, values, anchors } => return self.cut(message, &kind, &values, anchors),
            Request::Hit { id, point, velocity, mass } => {
                json!(self.state(id)?.hit(&Hit { point, velocity, mass })?)
            }
            Request::Damage { id, centre, radius } => json!(self.state(id)?.damage(centre, radius)?),
            Request::Settle { id, gravity } => json!(self.state(id)?.settle(gravity)?),
            Request::Stresses { id, gravity } => json!(self.state(id)?.stresses(gravity)?),
            Request::Clone { id } => {
                let copy = self.state(id)?.clone();
                json!(self.keep(copy))
            }
            Request::Dispose { id } => json!(self.states.remove(&id).is_some()),
        }))
    }

    fn state(&mut self, id: u32) -> Result<&mut State> {
        Ok(self.states.get_mut(&id).ok_or("this breakable has been disposed of")?)
    }

    fn keep(&mut self, state: State) -> u32 {
        self.last_id += 1;
        self.states.insert(self.last_id, state);
        self.last_id
    }

    fn cut(
        &mut self,
        message: &Message,
        kind: &str,
        values: &[(String, String)],
        anchors: Option<Value>,
    ) -> Result<Message> {
        let mesh = Mesh {
            positions: &message.array(0),
            triangles: &message.array(1),
            normals: &message.array(2),
            uvs: &message.array(3),
            materials: &message.array(4),
        };
        let anchors = anchors.map(anchors_of).transpose()?;
        let pieces = flinders::cut(kind, &mesh, values)?;
        let mut answer = message_of(&pieces);
        if let Some(anchors) = anchors {
            let asset = Asset::new(&pieces, &anchors)?;
            let bonds = asset
                .bonds()
                .map(|bond| json!({ "pieces": bond.pieces, "area": bond.area, "centre": bond.centre }));
            answer.json["bonds"] = bonds.collect();
            answer.json["id"] = self.keep(State::new(&asset)).into();
        }
        Ok(answer)
    }
}

fn anchors_of(value: Value) -> Result<Anchors> {
    Ok(match value.as_str() {
        Some("floor") => Anchors::Floor,
        Some("frame") => Anchors::Frame,
        Some("none") => Anchors::None,
        _ => Anchors::Pieces(
            serde_json::from_value(value)
                .map_err(|_| "`anchors` is floor, frame, none, or a list of pieces' numbers")?,
        ),
    })
}

fn message_of(cut: &Pieces) -> Message {
    let mut message = Message::default();
    let pieces: Vec<Value> = cut.pieces.iter().map(|piece| piece_json(piece, &mut message)).collect();
    let mut materials = Vec::new();
    for material in &cut.materials {
        materials.push(json!({
            "number": material.number,
            "name": material.name,
            "color": material.color,
            "roughness": material.roughness,
            "colorMap": material.color_map.as_ref().map(|bytes| message.add(bytes)),
            "normalMap": material.normal_map.as_ref().map(|bytes| message.add(bytes)),
        }));
    }
    message.json = json!({ "pieces": pieces, "materials": materials, "notes": cut.notes });
    message
}

fn piece_json(piece: &Piece, message: &mut Message) -> Value {
    let groups = piece.groups.iter().map(|group| {
        json!({
            "start": 3 * group.triangles.start,
            "count": 3 * group.triangles.len(),
            "material": group.material,
            "isInside": group.is_inside,
        })
    });
    json!({
        "positions": message.add(&piece.positions),
        "indices": message.add(&piece.triangles),
        "normals": message.add(&piece.normals),
        "uvs": message.add(&piece.uvs),
        "groups": Vec::from_iter(groups),
        "centre": piece.centre,
        "volume": piece.volume,
        "mass": piece.mass,
    })
}
