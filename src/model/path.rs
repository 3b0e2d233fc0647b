//! Paths below a folder, as text with `/` between the names. The folder itself is `""`.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::ops::Bound;

use unicode_normalization::UnicodeNormalization;

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, name].join("/") }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn without_extension(path: &str) -> &str {
    path.rsplit_once('.')
        .filter(|(_, extension)| !extension.contains('/'))
        .map_or(path, |(stem, _)| stem)
}

pub fn has_extension(path: &str, extension: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
}

/// `plan.pdf` has one, and `Release 1.2` has none.
pub fn has_file_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| {
        end.starts_with(|c: char| c.is_ascii_alphabetic())
            && end.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

pub fn is_markdown(path: &str) -> bool {
    ["md", "markdown", "mdx"].iter().any(|extension| has_extension(path, extension))
}

/// The rest of `path` if it lies inside `folder`.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// Whether `path` is `folder` or lies inside it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path == folder || below(path, folder).is_some()
}

/// The folders that hold `path`, outermost first and without `""`.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// A path as a person typed it, with either slash and any `./`, in the form used here.
pub fn tidy(typed: &str) -> String {
    let names: Vec<_> =
        typed.trim().split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).collect();
    names.join("/")
}

/// The form in which text is compared when letter case and Unicode form must not matter.
pub fn caseless(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfc().flat_map(char::to_lowercase).collect()
    }
}

/// Before macOS 14, iCloud replaced `a.md` by a stub named `.a.md.icloud`.
pub fn name_behind_stub(name: &str) -> Option<&str> {
    name.strip_prefix('.')?.strip_suffix(".icloud")
}

/// The name of that stub.
pub fn stub_for(name: &str) -> String {
    format!(".{name}.icloud")
}

/// The entries of a map whose path is `folder` or lies inside it.
pub fn within<'a, K: Borrow<str> + Ord, V>(
    map: &'a BTreeMap<K, V>,
    folder: &str,
) -> impl Iterator<Item = (&'a K, &'a V)> + use<'a, K, V> {
    let prefix = join(folder, "");
    let own = map.get_key_value(folder).filter(|_| !folder.is_empty());
    let from_prefix = map.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
    own.into_iter()
        .chain(from_prefix.take_while(move |(path, _)| (*path).borrow().starts_with(&prefix)))
}
