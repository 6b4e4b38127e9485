//! Small helpers for the wording of messages.

/// `1240` as `1,240`.
pub fn grouped(count: usize) -> String {
    let digits = count.to_string();
    let mut out = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            out.push(',');
        }
        out.push(digit);
    }
    out
}

/// `1 face`, `1,240 faces`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A number to four significant digits, without trailing zeros.
pub fn rounded(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

/// The text on one line, with blanks for control characters and for those that XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}'),
        " ",
    )
}

/// A list of names that was split at its commas, with those parts joined again that together are one of the `known` names.
pub fn rejoined<S: AsRef<str>>(parts: &[String], known: impl IntoIterator<Item = S>) -> Vec<String> {
    let mut names = parts.to_vec();
    if parts.len() < 2 {
        return names;
    }
    for name in known.into_iter().filter(|name| name.as_ref().contains(',')) {
        let own: Vec<&str> = name.as_ref().split(',').map(str::trim).collect();
        if let Some(start) = names.windows(own.len()).position(|run| run == own) {
            names.splice(start..start + own.len(), [name.as_ref().to_owned()]);
        }
    }
    names
}

/// The end of a message, ``; did you mean `x`?``, for the known name nearest to `word`. It is empty if none is known.
///
/// Names that start with `word` come first, and then the least Damerau–Levenshtein distance decides.
pub fn suggestion<S: AsRef<str>>(word: &str, known: impl IntoIterator<Item = S>) -> String {
    let word = word.to_lowercase();
    let distance = |name: &S| {
        let name = name.as_ref().to_lowercase();
        let is_completion = name.starts_with(&word);
        (!is_completion, strsim::damerau_levenshtein(&word, &name))
    };
    let nearest = known.into_iter().min_by_key(distance);
    nearest.map(|name| format!("; did you mean `{}`?", name.as_ref())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_in_thousands() {
        assert_eq!(counted(1, "face"), "1 face");
        assert_eq!(counted(999, "face"), "999 faces");
        assert_eq!(counted(1_240_000, "face"), "1,240,000 faces");
    }

    #[test]
    fn the_nearest_name_is_suggested() {
        assert_eq!(suggestion("thikness", ["threshold", "thickness"]), "; did you mean `thickness`?");
        assert_eq!(suggestion("x", [""; 0]), "");
    }
}
