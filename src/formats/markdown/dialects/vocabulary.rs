//! The names that site generators give their tags and arguments, in lower case. A tag that is not
//! named here still keeps its words.

use crate::formats::tree::Tone;

/// The kinds of callout.
pub fn tone(kind: &str) -> Option<Tone> {
    Some(match &*kind.to_ascii_lowercase() {
        "note" | "info" | "seealso" | "abstract" | "summary" | "todo" | "example" | "question"
        | "versionadded" | "versionchanged" => Tone::Note,
        "tip" | "hint" | "success" | "check" => Tone::Tip,
        "important" | "attention" => Tone::Important,
        "warning" | "warn" | "deprecated" => Tone::Warning,
        "caution" | "danger" | "error" | "failure" | "bug" => Tone::Danger,
        _ => return None,
    })
}

/// Callouts whose kind is an argument.
pub const CALLOUTS: &[&str] =
    &["alert", "admonition", "aside", "callout", "hint", "notice", "pageinfo"];
pub const TABS: &[&str] = &["tab", "tabitem", "tab-item", "tabpanel", "codetab"];
pub const DETAILS: &[&str] = &["details", "accordion", "expand", "collapse", "expandable"];
pub const IMAGES: &[&str] = &["image", "img", "figure", "picture", "image_with_class", "imgproc"];
/// They give the address of a page.
pub const PAGE_LINKS: &[&str] = &["page", "ref", "relref", "link", "post_url"];
/// They show another file.
pub const INCLUDES: &[&str] = &["include", "include_relative", "render", "readfile", "embed"];
/// They set a variable.
pub const ASSIGNMENTS: &[&str] = &["assign", "set"];
pub const ICONS: &[&str] = &["icon", "uswds_icon"];
/// An icon with one of these words in its name stands for yes or no. Others only adorn.
pub const VERDICTS: &[&str] =
    &["check", "checkmark", "tick", "x", "xmark", "cross", "times", "close", "ban", "minus"];
/// Kinds of block that only arrange their content, and are no word of its label.
pub const CONTAINERS: &[&str] = &[
    "details",
    "tab",
    "tabs",
    "code-group",
    "code-tabs",
    "group",
    "grid",
    "card",
    "cards",
    "columns",
    "column",
    "div",
    "center",
    "caption",
    "admonition",
    "raw",
    "v-pre",
];
/// After a fence, these words set how the code is shown. Any others are its title.
pub const CODE_SWITCHES: &[&str] = &[
    "showlinenumbers",
    "nolinenumbers",
    "linenums",
    "lines",
    "wrap",
    "expandable",
    "copy",
    "nocopy",
    "live",
    "noinline",
    "npm2yarn",
    "twoslash",
    "tab",
    "ignore",
    "no_run",
    "diff",
];
/// A component's switches that a reader sees.
pub const SHOWN_SWITCHES: &[&str] = &["required", "optional", "deprecated"];
/// They show no words.
pub const SILENT: &[&str] = &["toc", "tocinline", "raw", "endraw", "break", "continue"];
/// They choose between texts, so a reader must see where each applies.
pub const CONDITIONS: &[&str] =
    &["if", "ifversion", "unless", "elsif", "elif", "else", "case", "when", "for", "range", "with"];
/// MyST's directives that hold Markdown, beside the callouts. All others hold code.
pub const PROSE_DIRECTIVES: &[&str] = &[
    "admonition",
    "dropdown",
    "toggle",
    "tab-set",
    "tab-item",
    "tab",
    "card",
    "grid",
    "grid-item",
    "grid-item-card",
    "margin",
    "sidebar",
    "topic",
    "epigraph",
    "glossary",
    "only",
    "container",
    "div",
    "figure",
    "image",
    "include",
    "table",
    "list-table",
    "rubric",
    "contents",
];

/// The arguments that may hold a label, best first.
pub const LABELS: &[&str] = &["title", "label", "header", "heading", "summary", "tabname"];
/// Those that may hold a callout's kind.
pub const KINDS: &[&str] = &["type", "style", "color", "kind", "variant", "level"];
pub const ADDRESSES: &[&str] = &["href", "to", "url", "link"];
/// Their values are shown without their names.
pub const PROSE: &[&str] = &[
    "description",
    "text",
    "caption",
    "content",
    "subtitle",
    "tip",
    "name",
    "value",
    "path",
    "body",
    "query",
];
/// Settings that may be all that a tag says, as in `<Limit size="10 GB" />`.
pub const TELLING_SETTINGS: &[&str] = &["size", "key", "kind", "color", "lang", "src"];
/// Their values are for the layout, and no reader sees them.
pub const SETTINGS: &[&str] = &[
    "class",
    "classname",
    "id",
    "key",
    "style",
    "color",
    "variant",
    "size",
    "width",
    "height",
    "align",
    "cols",
    "src",
    "srcset",
    "image",
    "img",
    "icon",
    "icontype",
    "iconplacement",
    "target",
    "rel",
    "slot",
    "lang",
    "groupid",
    "synckey",
    "defaultvalue",
    "overflow",
    "persist",
    "loading",
    "alt",
    "sync",
    "kind",
];
