//! The container of binary FBX: a tree of named records, each with a list of typed values.

/// The version that is written. Its offsets have 32 bits.
pub(super) const VERSION: i32 = 7400;

/// The size of a record's header, and of the empty record that ends a list of children.
const HEADER_SIZE: usize = 13;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Bool(bool),
    Int(i32),
    Long(i64),
    Double(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    Ints(&'a [i32]),
    Longs(&'a [i64]),
    Floats(&'a [f32]),
    Doubles(&'a [f64]),
}

/// A run of records. Each holds the offset at which it ends, so those are kept track of until the file is whole.
#[derive(Default)]
pub(super) struct Records {
    bytes: Vec<u8>,
    /// Where each record starts, and where it ends.
    spans: Vec<[usize; 2]>,
}

impl Records {
    /// Adds a record without children.
    pub fn add(&mut self, name: &str, values: &[Value]) {
        let start = self.begin(name, values);
        self.spans.push([start, self.bytes.len()]);
    }

    /// Adds a record with the children that `fill` adds.
    pub fn nest(&mut self, name: &str, values: &[Value], fill: impl FnOnce(&mut Self)) {
        let start = self.begin(name, values);
        fill(self);
        self.bytes.extend([0; HEADER_SIZE]);
        self.spans.push([start, self.bytes.len()]);
    }

    /// Adds a property: its name, its type, its type's label, its flags, and its values.
    pub fn property(&mut self, heading: [&str; 4], values: &[Value]) {
        let mut all = [Value::Int(0); 7];
        all[..4].copy_from_slice(&heading.map(Value::Text));
        all[4..4 + values.len()].copy_from_slice(values);
        self.add("P", &all[..4 + values.len()]);
    }

    pub fn properties(&mut self, fill: impl FnOnce(&mut Self)) {
        self.nest("Properties70", &[], fill);
    }

    fn begin(&mut self, name: &str, values: &[Value]) -> usize {
        let start = self.bytes.len();
        self.bytes.extend([0; HEADER_SIZE - 1]);
        self.bytes.push(name.len() as u8);
        self.bytes.extend(name.as_bytes());
        let values_start = self.bytes.len();
        for &value in values {
            self.put(value);
        }
        let size = self.bytes.len() - values_start;
        self.set_word(start + 4, values.len());
        self.set_word(start + 8, size);
        start
    }

    fn put(&mut self, value: Value) {
        use bytemuck::cast_slice;
        /// The count of items, no compression, and the size in bytes.
        fn heading<T>(items: &[T]) -> [usize; 3] {
            [items.len(), 0, size_of_val(items)]
        }
        match value {
            Value::Bool(value) => self.put_typed(b'C', &[], &[value.into()]),
            Value::Int(value) => self.put_typed(b'I', &[], &value.to_le_bytes()),
            Value::Long(value) => self.put_typed(b'L', &[], &value.to_le_bytes()),
            Value::Double(value) => self.put_typed(b'D', &[], &value.to_le_bytes()),
            Value::Text(text) => self.put_typed(b'S', &[text.len()], text.as_bytes()),
            Value::Bytes(bytes) => self.put_typed(b'R', &[bytes.len()], bytes),
            Value::Ints(items) => self.put_typed(b'i', &heading(items), cast_slice(items)),
            Value::Longs(items) => self.put_typed(b'l', &heading(items), cast_slice(items)),
            Value::Floats(items) => self.put_typed(b'f', &heading(items), cast_slice(items)),
            Value::Doubles(items) => self.put_typed(b'd', &heading(items), cast_slice(items)),
        }
    }

    fn put_typed(&mut self, code: u8, words: &[usize], data: &[u8]) {
        self.bytes.push(code);
        for &word in words {
            self.bytes.extend((word as u32).to_le_bytes());
        }
        self.bytes.extend_from_slice(data);
    }

    fn set_word(&mut self, at: usize, word: usize) {
        self.bytes[at..at + 4].copy_from_slice(&(word as u32).to_le_bytes());
    }
}

/// The bytes of a file, as the runs of records that it is made of. They are not copied into one.
pub(super) struct File {
    pub chunks: Vec<Vec<u8>>,
    pub size: usize,
}

impl File {
    /// Autodesk's reader checks these three against each other. They stand for no real time.
    pub const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
    pub const ID: [u8; 16] = 0x28b3_2aeb_b624_ccc2_bfc8_b02a_a92b_fcf1_u128.to_be_bytes();
    const FOOTER_ID: [u8; 16] = 0xfabc_ab09_d0c8_d466_b176_fb83_1cf7_267e_u128.to_be_bytes();

    pub fn new() -> Self {
        let header = [b"Kaydara FBX Binary  \0\x1a\0", &VERSION.to_le_bytes()[..]].concat();
        Self { size: header.len(), chunks: vec![header] }
    }

    pub fn push(&mut self, mut records: Records) {
        for [start, end] in std::mem::take(&mut records.spans) {
            records.set_word(start, self.size + end);
        }
        self.push_bytes(records.bytes);
    }

    /// Adds a record whose children are these runs.
    pub fn push_parent(&mut self, name: &str, children: Vec<Records>) {
        let mut parent = Records::default();
        parent.begin(name, &[]);
        let children_size: usize = children.iter().map(|run| run.bytes.len()).sum();
        parent.spans.push([0, parent.bytes.len() + children_size + HEADER_SIZE]);
        self.push(parent);
        for run in children {
            self.push(run);
        }
        self.push_bytes(vec![0; HEADER_SIZE]);
    }

    pub fn end(&mut self) {
        const MAGIC: [u8; 16] = 0xf85a_8c6a_def5_d97e_ece9_0ce3_758f_290b_u128.to_be_bytes();
        self.push_bytes([&[0; HEADER_SIZE][..], &Self::FOOTER_ID, &[0; 4]].concat());
        let padding = vec![0; 16 - self.size % 16];
        self.push_bytes([&padding[..], &VERSION.to_le_bytes(), &[0; 120], &MAGIC].concat());
    }

    fn push_bytes(&mut self, bytes: Vec<u8>) {
        self.size += bytes.len();
        self.chunks.push(bytes);
    }
}
