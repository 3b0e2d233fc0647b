//! What of a document's HTML reaches a browser: nothing that runs, loads, or poses as the page.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};
use std::sync::LazyLock;

use ammonia::Builder;

use super::{WIKI_SCHEME, stand_ins};
use crate::model::{TextHash, Uri};

/// Without the landmarks, which belong to the page, and image maps.
static TAGS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    Builder::new()
        .rm_tags(["area", "article", "aside", "footer", "header", "map", "nav"])
        .clone_tags()
});

/// Starts each attribute value that the renderer wrote and the author did not. It is the hash of
/// the text, which the text cannot hold.
pub struct Seal(String);

impl Seal {
    pub fn of(text: &str) -> Self {
        Self(format!("{:016x}", TextHash::of(text).as_u64()))
    }
}

impl Display for Seal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub fn allows(tag_name: &str) -> bool {
    TAGS.contains(&*tag_name.to_ascii_lowercase())
}

pub fn clean(
    html: &str,
    seal: Seal,
    address: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
) -> String {
    let own_schemes = [Uri::SCHEME, WIKI_SCHEME].map(|scheme| scheme.trim_end_matches([':', '/']));
    let mut builder = Builder::new();
    builder
        .tags(TAGS.clone())
        .add_clean_content_tags(["iframe", "noscript", "svg", "template", "textarea"])
        .add_generic_attributes(["class", "dir", "id"])
        .add_tag_attributes("details", ["open"])
        .rm_tag_attributes("img", ["src", "height", "width"])
        .url_schemes(["http", "https", "mailto", "tel"].into_iter().chain(own_schemes).collect())
        // The page's own headers keep its address from other sites.
        .link_rel(None)
        .attribute_filter(move |_, attribute, value| {
            match (attribute, value.strip_prefix(&seal.0)) {
                ("class" | "id" | "href", Some(own)) => Some(own.into()),
                ("class" | "id", None) => None,
                ("href", None) => Some(address(value).unwrap_or_default().into()),
                _ => Some(value.into()),
            }
        });
    for tag in ["blockquote", "ol", "table", "ul"] {
        builder.set_tag_attribute_value(tag, "dir", "auto");
    }
    stand_ins::put_in(&builder.clean(html).to_string())
}
