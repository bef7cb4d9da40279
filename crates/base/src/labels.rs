//! Names of players and actions, as people type them.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

/// The position of `wanted`: the exact label, or else the only one that differs in case or spaces.
pub fn find_label<'a>(
    labels: impl Iterator<Item = &'a str> + Clone,
    wanted: &str,
) -> Option<usize> {
    labels.clone().position(|label| label == wanted).or_else(|| {
        let plain =
            |text: &str| text.trim().nfkc().flat_map(char::to_lowercase).collect::<String>();
        let wanted = plain(wanted);
        let mut alike = labels.enumerate().filter(|(_, label)| plain(label) == wanted);
        alike.next().filter(|_| alike.next().is_none()).map(|(position, _)| position)
    })
}

/// Renames repeats to `Crane (2)`, `Crane (3)` and so on. The first keeps its name.
pub fn make_distinct(labels: &mut [String]) {
    let mut taken: HashSet<String> = labels.iter().cloned().collect();
    if taken.len() == labels.len() {
        return;
    }
    let mut last_number: HashMap<String, usize> = HashMap::new();
    for label in labels {
        let number = last_number.entry(label.clone()).or_default();
        *number += 1;
        if *number > 1 {
            while !taken.insert(format!("{label} ({number})")) {
                *number += 1;
            }
            *label = format!("{label} ({number})");
        }
    }
}

/// The first few labels, for a message.
pub fn quoted_list(labels: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 8;
    let mut labels = labels.into_iter();
    let shown: Vec<_> =
        labels.by_ref().take(SHOWN).map(|label| format!("{:?}", label.as_ref())).collect();
    match labels.count() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_get_names_that_are_not_taken() {
        let mut labels = ["Crane", "Crane (2)", "Crane", "Crane"].map(String::from);
        make_distinct(&mut labels);
        assert_eq!(labels, ["Crane", "Crane (2)", "Crane (3)", "Crane (4)"]);
    }

    #[test]
    fn case_is_ignored_only_where_that_is_unambiguous() {
        let labels = ["Up", "up", "Down"];
        assert_eq!(find_label(labels.into_iter(), "up"), Some(1));
        assert_eq!(find_label(labels.into_iter(), " down"), Some(2));
        assert_eq!(find_label(labels.into_iter(), "UP"), None);
    }
}
