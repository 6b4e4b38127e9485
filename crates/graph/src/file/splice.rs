//! Puts a value into a TOML document with the least change to its text. What is equal keeps its spelling, also inside a
//! list, and no comment goes but one inside a list that goes as a whole.

use flinders_job::{Result, bail};
use serde_json::Value as Json;
use toml_edit::{InlineTable, Item, RawString, Value as Toml};

use super::outline::to_json;

fn text_of(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

pub(super) fn has_comment(raw: Option<&RawString>) -> bool {
    text_of(raw).contains('#')
}

/// Sets a key of `table`, or removes it if `value` is null.
pub(super) fn put(table: &mut Item, key: &str, value: &Json) -> Result<()> {
    if value.is_null() {
        remove_key(table, key);
        return Ok(());
    }
    if table.get(key).is_some() {
        if assign(&mut table[key], value)? {
            return Ok(());
        }
        remove_key(table, key);
    }
    let mut value = to_toml(value)?;
    // The space before an inline table's closing brace belongs to its last value.
    if let Some((_, last)) = table.as_inline_table_mut().and_then(|table| table.iter_mut().last())
        && let Some(space) = last.decor().suffix().cloned()
    {
        value.decor_mut().set_suffix(space);
        last.decor_mut().set_suffix("");
    }
    if let Some(table) = table.as_table_like_mut() {
        table.insert(key, Item::Value(value));
    }
    Ok(())
}

/// Returns false if `old` is a table under a header or of dotted keys, and can't hold `new`.
fn assign(old: &mut Item, new: &Json) -> Result<bool> {
    let has_same_keys = |members: &serde_json::Map<String, Json>| {
        old.as_table_like().is_some_and(|table| table.len() == members.len())
            && members.keys().all(|key| old.get(key).is_some())
    };
    match new {
        Json::Object(members) if has_same_keys(members) => {
            for (key, value) in members {
                put(old, key, value)?;
            }
        }
        Json::Array(items) if old.is_array() => assign_items(old, items)?,
        _ => {
            let Some(old) = old.as_value_mut() else { return Ok(false) };
            if !is_same(&to_json(old), new) {
                let decor = old.decor().clone();
                *old = to_toml(new)?;
                *old.decor_mut() = decor;
            }
        }
    }
    Ok(true)
}

/// The items that both lists end in stay. The others are matched from the start.
fn assign_items(list: &mut Item, new: &[Json]) -> Result<()> {
    let old: Vec<Json> = list.as_array().into_iter().flatten().map(to_json).collect();
    let same_start = old.iter().zip(new).take_while(|(old, new)| is_same(old, new)).count();
    let ends = old[same_start..].iter().rev().zip(new[same_start..].iter().rev());
    let same_end = ends.take_while(|(old, new)| is_same(old, new)).count();
    let old_count = old.len() - same_end;
    let new_count = new.len() - same_end;
    for (index, item) in new[..new_count].iter().enumerate() {
        if index < old_count {
            assign(&mut list[index], item)?;
        } else {
            insert_item(list, index, to_toml(item)?);
        }
    }
    for _ in new_count..old_count {
        remove_item(list, new_count);
    }
    Ok(())
}

/// The page's numbers do not tell 1.0 from 1.
fn is_same(first: &Json, second: &Json) -> bool {
    match (first, second) {
        (Json::Number(first), Json::Number(second)) => first.as_f64() == second.as_f64(),
        (Json::Array(first), Json::Array(second)) => {
            first.len() == second.len() && first.iter().zip(second).all(|(a, b)| is_same(a, b))
        }
        (Json::Object(first), Json::Object(second)) => {
            first.len() == second.len()
                && first.iter().all(|(key, a)| second.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => first == second,
    }
}

/// A comment after an item is stored in front of the next one, or at the end of the list.
pub(super) fn insert_item(list: &mut Item, index: usize, mut item: Toml) {
    let Some(list) = list.as_array_mut() else { return };
    let index = index.min(list.len());
    let last_prefix = text_of(list.iter().last().and_then(|last| last.decor().prefix()));
    let separator = last_prefix.rfind('\n').map_or(" ", |line| &last_prefix[line..]).to_owned();
    if let Some(next) = list.get_mut(index) {
        item.decor_mut().set_prefix(text_of(next.decor().prefix()));
        next.decor_mut().set_prefix(separator);
    } else if let Some(last) = index.checked_sub(1).and_then(|last| list.get_mut(last)) {
        let closing = text_of(last.decor().suffix()).to_owned();
        last.decor_mut().set_suffix("");
        let closing = closing + text_of(Some(list.trailing()));
        let (comments, indent) = closing.split_at(closing.rfind('\n').unwrap_or(0));
        let line_break = if comments.is_empty() || separator.contains('\n') { "" } else { "\n" };
        item.decor_mut().set_prefix(format!("{comments}{line_break}{separator}"));
        list.set_trailing(indent);
    }
    list.insert_formatted(index, item);
}

pub(super) fn remove_item(list: &mut Item, index: usize) {
    let Some(list) = list.as_array_mut() else { return };
    let decor = list.remove(index).decor().clone();
    let prefix = text_of(decor.prefix());
    let is_last = index == list.len();
    let mut following = match list.get(index) {
        Some(next) => text_of(next.decor().prefix()).to_owned(),
        None => text_of(Some(list.trailing())).to_owned(),
    };
    if is_last || has_comment(decor.suffix()) {
        following.insert_str(0, text_of(decor.suffix()));
    }
    if prefix.contains('#') && following.starts_with('\n') {
        following.insert_str(0, prefix.trim_end());
    } else if prefix.contains('#') || !(is_last || following.contains(['#', '\n'])) {
        following = format!("{prefix}{}", following.trim_start());
    }
    match list.get_mut(index) {
        Some(next) => next.decor_mut().set_prefix(following),
        None => list.set_trailing(following),
    }
}

/// The comments above the key and after its value stay, on lines of their own.
fn remove_key(table: &mut Item, key: &str) {
    let is_inline = table.is_inline_table();
    let Some(entries) = table.as_table_like_mut() else { return };
    let has_value = |(_, item): &(&str, &Item)| item.is_value();
    let keys: Vec<String> = entries.iter().filter(has_value).map(|(key, _)| key.to_owned()).collect();
    let above = text_of(entries.key(key).and_then(|key| key.leaf_decor().prefix())).to_owned();
    let Some(Item::Value(removed)) = entries.remove(key) else { return };
    let after = text_of(removed.decor().suffix());
    let place = keys.iter().position(|other| other == key).unwrap_or(0);
    let previous = place.checked_sub(1).and_then(|place| entries.get_mut(&keys[place])?.as_value_mut());

    if is_inline {
        if let Some(previous) = previous {
            previous.decor_mut().set_suffix(after);
        }
        return;
    }
    let lines = format!("{above}{}", after.trim_start());
    if !lines.contains('#') {
        return;
    }
    let lines = lines.trim_end();
    if let Some(previous) = previous {
        let suffix = format!("{}\n{lines}", text_of(previous.decor().suffix()));
        previous.decor_mut().set_suffix(suffix);
    } else if let Some(mut next) = keys.get(1).and_then(|next| entries.key_mut(next)) {
        let prefix = format!("{lines}\n{}", text_of(next.leaf_decor().prefix()));
        next.leaf_decor_mut().set_prefix(prefix);
    } else if let Some(table) = table.as_table_mut() {
        let suffix = format!("{}\n{lines}", text_of(table.decor().suffix()));
        table.decor_mut().set_suffix(suffix);
    }
}

fn to_toml(value: &Json) -> Result<Toml> {
    Ok(match value {
        Json::Null => bail!("a value can't hold null"),
        Json::Bool(switch) => (*switch).into(),
        Json::Number(number) => match number.as_i64() {
            Some(integer) => integer.into(),
            None => number.as_f64().unwrap_or(0.0).into(),
        },
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().map(to_toml).collect::<Result<_>>()?,
        Json::Object(members) => {
            let entries = members.iter().map(|(key, value)| Ok((key, to_toml(value)?)));
            entries.collect::<Result<InlineTable>>()?.into()
        }
    })
}
