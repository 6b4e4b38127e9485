//! Makes a binary layer of a text one, and mends where `openusd` differs from Pixar's library: a prim's children and
//! the times of samples must be vectors, not arrays; visibility must be a token; and short arrays must not be packed.

use std::io::Cursor;

use openusd::sdf::Value;
use openusd::usdc::{CrateFile, CrateWriter};

use super::little_endian;

pub(super) type Fault = Box<dyn std::error::Error + Send + Sync>;

/// The oldest version of the format with the layout that is written, so that older programs open it.
const MINOR_VERSION: u8 = 8;
const LEAST_PACKED: usize = 16;
/// The flags and the type of a value, above its offset.
const TOKEN_VECTOR: u64 = 41 << 48;
const DOUBLE_VECTOR: u64 = 48 << 48;
const INLINE_STRING: u64 = 1 << 62 | 10 << 48;
const INLINE_TOKEN: u64 = 1 << 62 | 11 << 48;
const INTEGER_ARRAY: u64 = 1 << 63 | 3 << 48;

fn number(bytes: &[u8], at: usize) -> usize {
    little_endian(&bytes[at..at + 8])
}

fn set(bytes: &mut [u8], at: usize, number: u64) {
    bytes[at..at + 8].copy_from_slice(&number.to_le_bytes());
}

pub(super) fn binary(text: &str) -> Result<Vec<u8>, Fault> {
    let mut written = Cursor::new(Vec::new());
    CrateWriter::write(&openusd::usda::parse(text)?, &mut written)?;
    let (mut bytes, mut values) = (written.get_ref().clone(), Vec::new());
    written.set_position(0);
    let mut file = CrateFile::open(written)?;
    for field in std::mem::take(&mut file.fields) {
        let (mut value, at) = (field.value_rep.0, field.value_rep.payload() as usize);
        match file.tokens[field.token_index].as_str() {
            "primChildren" | "properties" => value = TOKEN_VECTOR | at as u64,
            "timeSamples" => {
                let times = at + number(&bytes, at);
                let offset = number(&bytes, times) as u64 & ((1 << 48) - 1);
                set(&mut bytes, times, DOUBLE_VECTOR | offset);
                let samples = times + 8 + number(&bytes, times + 8);
                for sample in (1..=number(&bytes, samples)).map(|sample| samples + 8 * sample) {
                    let string = number(&bytes, sample) ^ INLINE_STRING as usize;
                    file.strings
                        .get(string)
                        .iter()
                        .for_each(|&&token| set(&mut bytes, sample, INLINE_TOKEN | token as u64));
                }
            }
            _ if field.value_rep.is_compressed() && number(&bytes, at) < LEAST_PACKED => {
                let Value::IntVec(items) = file.value(field.value_rep)? else {
                    return Err("it has packed floats".into());
                };
                value = INTEGER_ARRAY | bytes.len() as u64;
                bytes.extend((items.len() as u64).to_le_bytes());
                bytes.extend(items.iter().flat_map(|item| item.to_le_bytes()));
            }
            _ => {}
        }
        values.extend(value.to_le_bytes());
    }

    // A new table of fields: its count, its packed names, and its packed values with their length and no chunks.
    let place =
        file.sections.iter().position(|section| section.name() == "FIELDS").ok_or("it has no fields")?;
    let (old, new, packed) = (file.sections[place].start as usize, bytes.len(), lz4_flex::compress(&values));
    bytes.extend_from_within(old..old + 16 + number(&bytes, old + 8));
    bytes.extend([&(packed.len() as u64 + 1).to_le_bytes()[..], &[0], &packed].concat());
    let (entry, length) = (number(&bytes, 16) + 8 + 32 * place + 16, bytes.len() - new);
    set(&mut bytes, entry, new as u64);
    set(&mut bytes, entry + 8, length as u64);
    bytes[9] = MINOR_VERSION;
    Ok(bytes)
}
