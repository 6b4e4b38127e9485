//! Ways to recognise and to send a mesh's shared data without copying it.

use std::sync::Arc;

use axum::body::Bytes;
use flinders_mesh::{Attribute, Values};

/// Where a shared value lies in memory. Two that are equal stand for the same value only while that is alive, so
/// whatever is filed under an address must hold on to the value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address(usize);

impl Address {
    pub fn of<T>(shared: &Arc<T>) -> Self {
        Self(Arc::as_ptr(shared) as usize)
    }
}

/// The addresses of an attribute's columns.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct AttributeAddress {
    pub values: Address,
    index: Option<Address>,
}

impl AttributeAddress {
    pub fn of(attribute: &Attribute) -> Self {
        let values = match &attribute.values {
            Values::Int(values) => Address::of(values),
            Values::Float(values) => Address::of(values),
            Values::Double(values) => Address::of(values),
        };
        Self { values, index: attribute.index.as_ref().map(Address::of) }
    }
}

/// The memory of `values`, as the body of a response.
pub(super) fn into_bytes<T: bytemuck::Pod + Send>(values: Vec<T>) -> Bytes {
    struct AsBytes<T>(Vec<T>);

    impl<T: bytemuck::Pod> AsRef<[u8]> for AsBytes<T> {
        fn as_ref(&self) -> &[u8] {
            bytemuck::cast_slice(&self.0)
        }
    }

    Bytes::from_owner(AsBytes(values))
}
