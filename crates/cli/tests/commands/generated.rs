//! What `flinders generate` prints.

use crate::desk::*;

#[test]
fn completions_and_the_man_page_have_each_flag_and_the_reference_is_current() {
    let desk = Desk::new();
    for what in ["bash", "zsh", "fish", "powershell", "elvish", "man"] {
        assert!(
            desk.run(&format!("generate {what}")).out.replace('\\', "").contains("crack-spread"),
            "{what}"
        );
    }
    let page =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference.md")).unwrap();
    assert!(
        page == desk.run("generate reference").out,
        "run `flinders generate reference > docs/reference.md`"
    );
}

#[test]
fn the_man_page_explains_every_flag() {
    let page = Desk::new().run("generate man").out;
    let entries: Vec<&str> = page.split("\n.TP\n").skip(1).collect();
    assert!(entries.len() > 100);
    for entry in entries {
        assert!(entry.lines().nth(1).is_some_and(|help| help.starts_with(char::is_alphanumeric)), "{entry}");
    }
}
