//! The kinds of buffer view in a file that we write.

/// What a buffer view holds. All accessors of one usage share a view, but each image has its own.
///
/// A `width` is the size of an element in 32-bit words.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    Vertices {
        width: usize,
    },
    Indices,
    /// Animation keys and bind matrices.
    Keys {
        width: usize,
    },
    Image,
}
