//! An edit changes only its own bytes in the saved file.

use flinders_value::Random;
use serde_json::{Value, json};

use crate::client::{Client, put};

/// Each `@` is a number. They are spelled in many ways, and stand among comments in lists, tables and lines of rules.
const TEMPLATE: &str = r#"# Café
format = 1
fps   =@ # a second

[[node]]
kind = 'box'
id = "crate"
# Its sides.
size = [ # three
  @, # wide
  # tall
  @ ,@ # deep
]
"position"=[@,@,  @,]

[[node]]
id = "sim"
kind = "simulation"
rate = @
rule = [
  # The first.
  { id = "a", kind = "number", value = @ }, # after
  {id="b",kind="fragment",threshold={keys=[["0s",@],[ '1s' , @ ]]},speed=@},
]

[[node]]
id = "other"
kind = "simulation"

  [[node.rule]] # indented
  id = "c"
  kind = "number"
  value.keys = [[0, @]] # dotted"#;

/// For each `@`: its member, its key, and its JSON pointer in that key's value.
const PLACES: [(&str, &str, &str); 13] = [
    ("", "fps", ""),
    ("crate", "size", "/0"),
    ("crate", "size", "/1"),
    ("crate", "size", "/2"),
    ("crate", "position", "/0"),
    ("crate", "position", "/1"),
    ("crate", "position", "/2"),
    ("sim", "rate", ""),
    ("a", "value", ""),
    ("b", "threshold", "/keys/0/1"),
    ("b", "threshold", "/keys/1/1"),
    ("b", "speed", ""),
    ("c", "value", "/keys/0/1"),
];
const SPELLINGS: [&str; 7] = ["1.0", "1.50", "+2", "1_000", "0x10", "5e-1", "'3'"];

fn pick<T: Copy>(items: &[T], random: Random) -> T {
    items[(random.unit() * items.len() as f64) as usize]
}

/// The template with these numbers, and with the encoding and the line ends that `random` picks.
fn file(numbers: &[&str], random: Random) -> Vec<u8> {
    let filled = numbers.iter().fold(TEMPLATE.to_owned(), |text, number| text.replacen('@', number, 1));
    let line_count = filled.lines().count() as u64;
    let ended = |(line, index): (&str, u64)| {
        let ends: &[&str] = if index == line_count { &["\n", ""] } else { &["\n", "\r\n"] };
        format!("{line}{}", pick(ends, random.with(index)))
    };
    let text: String = filled.lines().zip(1..).map(ended).collect();
    match pick(&["plain", "marked", "wide", "latin"], random.named("encoding")) {
        "plain" => text.into_bytes(),
        "marked" => format!("\u{feff}{text}").into_bytes(),
        "wide" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => text.chars().map(|letter| letter as u8).collect(),
    }
}

/// A value as the page has it, in which 1.0 is 1.
fn as_in_the_page(value: &Value) -> Value {
    serde_json::from_str(&value.to_string().replace(".0", "")).unwrap()
}

fn value_of(state: &Value, id: &str, key: &str) -> Value {
    let nodes = state["document"]["nodes"].as_array().unwrap();
    let rules = nodes.iter().flat_map(|node| node["rules"].as_array().unwrap());
    let member = nodes.iter().chain(rules).find(|member| member["id"] == id);
    as_in_the_page(&member.unwrap_or(&state["document"])["values"][key])
}

#[test]
fn any_single_edit_changes_only_the_bytes_of_its_value() {
    let client = Client::new("format = 1\n");
    for seed in 0..3 * PLACES.len() {
        let random = Random::new(seed as u64);
        let mut numbers: Vec<&str> = (0..PLACES.len())
            .map(|place| pick(&SPELLINGS, random.named("number").with(place as u64)))
            .collect();
        let name = format!("{seed}.toml");
        client.write(&name, file(&numbers, random));
        let state = client.send(json!({ "do": "open", "path": name })).unwrap();

        let (id, key, pointer) = PLACES[seed % PLACES.len()];
        let mut value = value_of(&state, id, key);
        *value.pointer_mut(pointer).unwrap() = 7.into();
        client.send(json!({ "do": "edit", "edits": [put(id, key, value)] })).unwrap();
        client.send(json!({ "do": "save" })).unwrap();
        numbers[seed % PLACES.len()] = "7";
        let saved = std::fs::read(client.path(&name)).unwrap();
        assert!(saved == file(&numbers, random), "{seed}: {}", String::from_utf8_lossy(&saved));
    }
}

/// What becomes of the `lines` of the node `n`.
fn after(lines: &str, edits: &[Value]) -> String {
    const HEAD: &str = "format = 1\n[[node]]\nid = 'n'\nkind = 'simulation'\n";
    let client = Client::new(&format!("{HEAD}{lines}"));
    client.send(json!({ "do": "edit", "edits": edits })).unwrap();
    client.send(json!({ "do": "save" })).unwrap();
    client.text("a.toml").strip_prefix(HEAD).unwrap().to_owned()
}

#[test]
fn comments_outlive_a_reset_and_a_change_in_the_length_of_a_list() {
    let set = |value: Value| [put("n", "a", value)];
    assert_eq!(after("# above\na = 1 # after\nb = 2\n", &set(Value::Null)), "# above\n# after\nb = 2\n");
    let list = "a = [\n  1.0, # one\n  2.0, # two\n]\n";
    assert_eq!(after(list, &set(json!([1, 5, 2]))), "a = [\n  1.0, # one\n  5,\n  2.0, # two\n]\n");
    assert_eq!(after(list, &set(json!([1, 2, 5]))), "a = [\n  1.0, # one\n  2.0, # two\n  5,\n]\n");
    assert_eq!(after(list, &set(json!([1]))), "a = [\n  1.0, # one\n  # two\n]\n");
    assert_eq!(after("a = [1.0, 2.0]\n", &set(json!([2]))), "a = [2.0]\n");
    assert_eq!(after("a = [1.0, 2.0]\n", &set(json!([0, 1, 2]))), "a = [0, 1.0, 2.0]\n");
    assert_eq!(after("a = [1.0, 2.0]\n", &set(json!([1, 2, 3]))), "a = [1.0, 2.0, 3]\n");
}

#[test]
fn rules_on_a_line_each_stay_so() {
    let lines = "rule = [\n  { id = 'a', kind = 'time', x = 1 },\n  { id = 'b', kind = 'time' },\n  { id = 'c', kind = 'time' },\n]\n";
    let edits = [
        put("a", "x", Value::Null),
        put("b", "x", 2),
        json!({ "op": "shift", "id": "a", "later": true }),
        json!({ "op": "remove", "id": "c" }),
        json!({ "op": "add", "id": "d", "kind": "time", "owner": "n" }),
    ];
    let expected = "rule = [\n  { id = 'b', kind = 'time', x = 2 },\n  { id = 'a', kind = 'time' },\n  { id = \"d\", kind = \"time\" },\n]\n";
    assert_eq!(after(lines, &edits), expected);
}
