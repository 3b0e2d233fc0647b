//! The properties at the top of a Logseq page, which stand in for front matter.

use super::dialects;

/// Lower-case keys as front matter names them, with one entry for each item of a list.
pub fn read(body: &str) -> Vec<(String, &str)> {
    let mut entries = Vec::new();
    for (key, value) in dialects::page_properties(body) {
        let key = key.to_lowercase();
        let key = if key == "alias" { "aliases".to_owned() } else { key };
        let is_list = matches!(&*key, "aliases" | "tags");
        for item in value.split(|c| c == ',' && is_list).map(str::trim) {
            let page = item.strip_prefix("[[").and_then(|item| item.strip_suffix("]]"));
            let item = page.unwrap_or(if is_list { item.trim_start_matches('#') } else { item });
            entries.push((key.clone(), item));
        }
    }
    entries
}
