//! Converts a text layer to a binary one with `openusd`, and patches what Pixar's library would not accept in it:
//!
//! - A prim's children and the times of samples must be vectors, not arrays.
//! - A sample of visibility must be a token, not a string.
//! - A primvar's `elementSize` must have 32 bits.
//! - A short array must not be compressed.
//!
//! Nothing in the file moves. A value that grows is appended, and so is a new table of fields that points to it.

use std::io::{Cursor, Seek, SeekFrom, Write};

use flinders_job::Context;
use openusd::sdf::{self, SpecData, Value};
use openusd::usda::parser::Parser;
use openusd::usdc::{CrateFile, CrateWriter};

use crate::usd::crate_format::{
    MINOR_VERSION_OFFSET, SECTION_NAME_BYTES, SECTION_TABLE_OFFSET, ValueRep, little_endian, types,
};

pub(super) type LibraryError = Box<dyn std::error::Error + Send + Sync>;

/// The oldest version of the format that has the layout which is written, so that older programs open the file.
const MINOR_VERSION: u8 = 8;
/// Pixar's library reads a shorter array as uncompressed, whatever its flag says.
const MIN_COMPRESSED: usize = 16;
/// The size in bytes of counts, offsets and value representations.
const WORD: usize = 8;

/// The specs of one child of `World`, and of all below it.
pub(super) struct ParsedPrim(Vec<(sdf::Path, SpecData)>);

pub(super) fn parse_prim(text: &str) -> Result<ParsedPrim, LibraryError> {
    let specs = Parser::new(&format!("#usda 1.0\ndef \"World\"\n{{\n{text}}}\n")).parse()?;
    Ok(ParsedPrim(specs.into_iter().filter(|(path, _)| path.as_str().starts_with("/World/")).collect()))
}

/// The layer `text`, in which `prims` take the places of those with their paths.
pub(super) fn to_binary(
    text: &str,
    prims: Vec<ParsedPrim>,
    context: &Context,
) -> Result<Vec<u8>, LibraryError> {
    let mut specs = Parser::new(text).parse()?;
    for ParsedPrim(own) in prims {
        context.check()?;
        specs.extend(own);
    }
    let mut output = CancellableCursor { cursor: Cursor::new(Vec::new()), context };
    CrateWriter::write(&sdf::Data::from_specs(specs), &mut output)?;
    let original = output.cursor.into_inner();
    let mut patched = Patched { bytes: original.clone() };
    let mut file = CrateFile::open(Cursor::new(original))?;

    let mut reps = Vec::new();
    for (index, field) in std::mem::take(&mut file.fields).into_iter().enumerate() {
        context.check_at(index)?;
        let mut rep = ValueRep { bits: field.value_rep.0 };
        match file.tokens[field.token_index].as_str() {
            "primChildren" | "properties" => rep = ValueRep::at_offset(types::TOKEN_VECTOR, rep.payload()),
            "timeSamples" => patched.fix_time_samples(rep.payload(), &file.strings),
            "elementSize" => {
                let Value::Int64(size) = file.value(field.value_rep)? else {
                    return Err("it has a wrong size".into());
                };
                rep = ValueRep::inline(types::INT, size as usize);
            }
            _ if rep.is_compressed() && patched.word(rep.payload()) < MIN_COMPRESSED => {
                let Value::IntVec(items) = file.value(field.value_rep)? else {
                    return Err("it has packed floats".into());
                };
                rep = patched.append_integers(&items);
            }
            _ => {}
        }
        reps.extend(rep.bits.to_le_bytes());
    }

    let section =
        file.sections.iter().position(|section| section.name() == "FIELDS").ok_or("it has no fields")?;
    patched.replace_fields(section, file.sections[section].start as usize, &reps);
    patched.bytes[MINOR_VERSION_OFFSET] = MINOR_VERSION;
    Ok(patched.bytes)
}

/// A binary layer that the library has just written, so its offsets can be trusted.
struct Patched {
    bytes: Vec<u8>,
}

impl Patched {
    fn word(&self, offset: usize) -> usize {
        little_endian(&self.bytes[offset..offset + WORD])
    }

    fn rep(&self, offset: usize) -> ValueRep {
        ValueRep { bits: self.word(offset) as u64 }
    }

    fn set_word(&mut self, offset: usize, word: u64) {
        self.bytes[offset..offset + WORD].copy_from_slice(&word.to_le_bytes());
    }

    /// Where the relative offset that is stored at `offset` leads.
    fn follow(&self, offset: usize) -> usize {
        offset + self.word(offset)
    }

    /// Time samples are a jump to the value that holds their times, and after that a jump to a count and a value for
    /// each. `token_of_string` gives the token that spells each of the file's strings.
    fn fix_time_samples(&mut self, offset: usize, token_of_string: &[usize]) {
        let times = self.follow(offset);
        self.set_word(times, ValueRep::at_offset(types::DOUBLE_VECTOR, self.rep(times).payload()).bits);
        let count = self.follow(times + WORD);
        for sample in 1..=self.word(count) {
            let sample_offset = count + WORD * sample;
            let rep = self.rep(sample_offset);
            if rep == ValueRep::inline(types::STRING, rep.payload())
                && let Some(&token) = token_of_string.get(rep.payload())
            {
                self.set_word(sample_offset, ValueRep::inline(types::TOKEN, token).bits);
            }
        }
    }

    /// Appends an uncompressed array.
    fn append_integers(&mut self, items: &[i32]) -> ValueRep {
        let rep = ValueRep::array_at_offset(types::INT, self.bytes.len());
        self.bytes.extend((items.len() as u64).to_le_bytes());
        self.bytes.extend(items.iter().flat_map(|item| item.to_le_bytes()));
        rep
    }

    /// Appends a table of fields with the names of the one at `old_start` and the values `reps`, and points the
    /// entry `section` of the table of sections at it.
    fn replace_fields(&mut self, section: usize, old_start: usize, reps: &[u8]) {
        const SECTION_ENTRY_BYTES: usize = SECTION_NAME_BYTES + 2 * WORD;
        let start = self.bytes.len();
        // The table begins with the count of fields, the length of their compressed names, and those names.
        let names_length = self.word(old_start + WORD);
        self.bytes.extend_from_within(old_start..old_start + 2 * WORD + names_length);
        // The values follow as a length, a byte that says that they are not split into chunks, and an LZ4 block.
        let block = lz4_flex::compress(reps);
        self.bytes.extend((block.len() as u64 + 1).to_le_bytes());
        self.bytes.push(0);
        self.bytes.extend(block);

        let size = self.bytes.len() - start;
        let entry = self.word(SECTION_TABLE_OFFSET) + WORD + SECTION_ENTRY_BYTES * section;
        self.set_word(entry + SECTION_NAME_BYTES, start as u64);
        self.set_word(entry + SECTION_NAME_BYTES + WORD, size as u64);
    }
}

/// Stops the library's writer, by failing its next write, once the job is cancelled.
struct CancellableCursor<'a> {
    cursor: Cursor<Vec<u8>>,
    context: &'a Context,
}

impl Write for CancellableCursor<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.context.check().map_err(std::io::Error::other)?;
        self.cursor.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Seek for CancellableCursor<'_> {
    fn seek(&mut self, position: SeekFrom) -> std::io::Result<u64> {
        self.cursor.seek(position)
    }
}
