//! The choices that a tessellation offers.

use flinders_value::choice;

choice! {
    /// Which faces are divided.
    #[derive(serde::Serialize)]
    pub enum TessellateOn {
        /// Polygons are made triangles first.
        Triangles = ("triangles", "Triangles"),
        Polygons = ("polygons", "Polygons"),
    }
}

choice! {
    /// Where the cuts run from the centre of a face.
    #[derive(serde::Serialize)]
    pub enum TessellateMethod {
        /// To the middle of each edge.
        Edge = ("edge", "Edge"),
        /// To each corner.
        FaceCenter = ("face_center", "Face centre"),
    }
}
