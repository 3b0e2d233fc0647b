//! File names as text, and back. A byte that is not UTF-8 becomes U+FFFD and two hex digits.

use std::ffi::OsStr;
use std::fmt::Write;
use std::path::{Path, PathBuf};

const ESCAPE: char = char::REPLACEMENT_CHARACTER;

pub fn to_text(name: &OsStr) -> String {
    from_bytes(name.as_encoded_bytes())
}

pub fn from_bytes(name: &[u8]) -> String {
    let mut text = String::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        text.push_str(&chunk.valid().replace(ESCAPE, "\u{fffd}ef\u{fffd}bf\u{fffd}bd"));
        chunk
            .invalid()
            .iter()
            .for_each(|byte| write!(text, "{ESCAPE}{byte:02x}").unwrap_or_default());
    }
    text
}

/// The place on disk of a path below `root`.
pub fn locate(root: &Path, path: &str) -> PathBuf {
    if path.is_empty() {
        return root.to_owned();
    }
    let Some((first, escaped)) = path.split_once(ESCAPE) else {
        return join(root, path.as_bytes());
    };
    let mut bytes = first.as_bytes().to_vec();
    for (digits, rest) in escaped.split(ESCAPE).filter_map(|part| part.split_at_checked(2)) {
        bytes.extend(u8::from_str_radix(digits, 16));
        bytes.extend(rest.as_bytes());
    }
    join(root, &bytes)
}

#[cfg(unix)]
fn join(root: &Path, path: &[u8]) -> PathBuf {
    root.join(<OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path))
}

/// `Path::join` would take a link's `C:` or `\\host` for a new start, and so call on that host.
#[cfg(windows)]
fn join(root: &Path, path: &[u8]) -> PathBuf {
    let mut place = root.join("").into_os_string();
    place.push(String::from_utf8_lossy(path).replace('/', "\\"));
    place.into()
}

/// The path below `root` of a place on disk.
pub fn below(root: &Path, place: &Path) -> Option<String> {
    Some(place.strip_prefix(root).ok()?.iter().map(to_text).collect::<Vec<_>>().join("/"))
}

#[cfg(all(test, windows))]
#[test]
fn no_path_starts_anew_on_another_drive_or_host() {
    for path in ["D:/a.png", "D:a.png", r"\\host\share\a.png", r"\a.png"] {
        assert!(locate(Path::new(r"C:\docs"), path).starts_with(r"C:\docs"), "{path}");
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_name_leads_back_to_its_file(name in prop::collection::vec(prop::sample::select(&b"e9\xef\xbf\xbd\xe9\xc3"[..]), 1..9)) {
            let place = Path::new("/docs").join(OsStr::from_bytes(&name));
            prop_assert_eq!(locate(Path::new("/docs"), &from_bytes(&name)), place);
        }
    }
}
