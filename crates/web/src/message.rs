//! What crosses between the script and the module: JSON, and arrays that it names by their places.
//!
//! Its bytes are a count of parts, and then each part after its length. The first part is the JSON.

use serde_json::Value;

const WORD: usize = size_of::<u32>();

#[derive(Default)]
pub struct Message {
    pub json: Value,
    arrays: Vec<Vec<u8>>,
}

impl Message {
    pub fn of(json: Value) -> Self {
        Self { json, arrays: Vec::new() }
    }

    pub fn read(bytes: &[u8]) -> Self {
        let mut parts = Vec::new();
        let mut rest = bytes.get(WORD..).unwrap_or_default();
        while let Some((length, after)) = rest.split_first_chunk::<WORD>()
            && let Some((part, after)) = after.split_at_checked(u32::from_le_bytes(*length) as usize)
        {
            parts.push(part);
            rest = after;
        }
        let json = parts.first().and_then(|text| serde_json::from_slice(text).ok()).unwrap_or_default();
        Self { json, arrays: parts.iter().skip(1).map(|part| part.to_vec()).collect() }
    }

    /// It is empty if there is none at that place.
    pub fn array<T: bytemuck::Pod>(&self, place: usize) -> Vec<T> {
        self.arrays.get(place).map_or_else(Vec::new, |bytes| bytemuck::pod_collect_to_vec(bytes))
    }

    /// Returns its place.
    pub fn add<T: bytemuck::Pod>(&mut self, array: &[T]) -> usize {
        self.arrays.push(bytemuck::cast_slice(array).to_vec());
        self.arrays.len() - 1
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let mut bytes = (1 + self.arrays.len() as u32).to_le_bytes().to_vec();
        for part in std::iter::once(self.json.to_string().into_bytes()).chain(self.arrays) {
            bytes.extend((part.len() as u32).to_le_bytes());
            bytes.extend(part);
        }
        bytes
    }
}
