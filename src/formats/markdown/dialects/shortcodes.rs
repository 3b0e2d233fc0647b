//! What a named tag with arguments means, in any generator's syntax. An unknown one keeps the
//! words in its arguments, or else leaves its name in brackets.

use super::arguments::{Argument, Arguments};
use super::callouts;
use super::marks::{Meaning, Words};
use super::vocabulary::*;
use crate::formats::tree::{LinkKind, Panel, Target, Tone};
use crate::model::path;
use crate::text::on_one_line;

/// `is_paired`: a closing tag follows what it covers.
pub fn meaning(name: &str, arguments: &Arguments, is_paired: bool, starts_line: bool) -> Meaning {
    let lower = path::file_name(name).to_lowercase();
    let is = |names: &[&str]| names.contains(&&*lower);
    let link = arguments.get(ADDRESSES).map(|address| Target::new(LinkKind::Url, address));
    let mut said = Said::of(arguments, is_paired);
    let panel = |panel, label: String, more: String| {
        let (label, more) =
            (Words { text: label, link: link.clone(), image: None }, Words::new(more));
        Meaning::Panel { panel, label, more, is_empty: !is_paired }
    };
    if (is(SILENT) || is(ASSIGNMENTS)) && !is_paired {
        return Meaning::Nothing;
    }
    if is(ICONS) && !is_paired {
        let icon = arguments.get(&["icon", "name"]).or(arguments.first());
        let is_verdict = |icon: &&str| icon.split(['-', '_']).any(|word| is_among(word, VERDICTS));
        return icon
            .filter(is_verdict)
            .map_or(Meaning::Nothing, |icon| Meaning::Variable(icon.into()));
    }
    if let Some(file) =
        arguments.get(&["file"]).filter(|file| !is_paired && path::is_markdown(file))
        && arguments.0.len() == 1
    {
        return Meaning::Words(Words::linking(file, Target::new(LinkKind::File, file)));
    }
    if is(IMAGES) {
        let description =
            arguments.get(&["alt"]).map(str::to_owned).or_else(|| said.take_last_unnamed());
        let file = arguments.get(&["src"]).or(arguments.first());
        let file = file.map(|file| Target::new(LinkKind::File, file));
        let image = Some((description.unwrap_or_default(), file));
        let words = Words { text: said.rest(), link: None, image };
        return if is_paired { Meaning::Span(words) } else { Meaning::Words(words) };
    }
    if is(CALLOUTS) || tone(&lower).is_some() && is_paired && starts_line {
        let kind = said.take(is_kind).or(arguments.get(KINDS).filter(|kind| tone(kind).is_some()));
        let kind = kind.unwrap_or(if is(CALLOUTS) { "note" } else { &lower });
        let title = said.take_label().unwrap_or_default();
        let tone = tone(kind).unwrap_or(Tone::Note);
        return panel(Panel::Callout(tone), callouts::labelled(kind, title).1, said.rest());
    }
    let has_label = arguments.get(LABELS).is_some();
    if (is(TABS) || starts_line && (is_paired || has_label))
        && let Some(label) = said.take_label()
    {
        if is(TABS) {
            said.take(|argument| argument.key == "value");
        }
        let kind = if is(DETAILS) { Panel::Details } else { Panel::Titled };
        return panel(kind, label.to_owned(), said.rest());
    }
    let text = said.rest();
    match link {
        _ if is_paired => Meaning::Span(Words { text, link, image: None }),
        Some(link) if text.is_empty() => Meaning::Words(Words::linking(link.address.clone(), link)),
        _ if text.is_empty() => {
            let values: String = arguments
                .0
                .iter()
                .filter(|one| one.key.is_empty() || is_among(one.key, TELLING_SETTINGS))
                .filter(|one| !one.value.starts_with("data:"))
                .map(|one| format!(" {}", one.value))
                .collect();
            Meaning::Variable(format!("{name}{values}"))
        }
        _ => Meaning::Words(Words { text, link, image: None }),
    }
}

fn is_kind(argument: &Argument) -> bool {
    (argument.key.is_empty() || is_among(argument.key, KINDS)) && tone(argument.value).is_some()
}

fn is_among(key: &str, keys: &[&str]) -> bool {
    keys.iter().any(|known| key.eq_ignore_ascii_case(known))
}

/// The arguments that are meant for people, and have not been shown yet.
struct Said<'a, 'b>(Vec<&'b Argument<'a>>);

impl<'a, 'b> Said<'a, 'b> {
    /// A tag that covers nothing has variables for its bare words.
    fn of(arguments: &'b Arguments<'a>, is_paired: bool) -> Self {
        let is_said = |argument: &&Argument| {
            let Argument { key, value, is_quoted } = **argument;
            let is_file = value.contains('/') && value.contains('.') && !value.contains(' ');
            !matches!(value.trim(), "" | "true" | "false")
                && !is_among(key, SETTINGS)
                && !is_among(key, ADDRESSES)
                && (!key.is_empty() || (is_quoted || is_paired) && !is_file)
        };
        Self(arguments.0.iter().filter(is_said).collect())
    }

    fn take(&mut self, is_wanted: impl Fn(&Argument) -> bool) -> Option<&'a str> {
        let place = self.0.iter().position(|argument| is_wanted(argument))?;
        Some(self.0.remove(place).value)
    }

    fn take_label(&mut self) -> Option<&'a str> {
        let titled =
            LABELS.iter().find_map(|key| self.take(|one| one.key.eq_ignore_ascii_case(key)));
        titled.or_else(|| self.take(|one| one.key.is_empty() || is_among(one.key, PROSE)))
    }

    /// Those before it are a file and its settings.
    fn take_last_unnamed(&mut self) -> Option<String> {
        let last = self
            .0
            .iter()
            .rfind(|argument| argument.key.is_empty())
            .map(|last| last.value.to_owned());
        self.0.retain(|argument| !argument.key.is_empty());
        last
    }

    fn rest(self) -> String {
        let (mut text, mut last_key) = (String::new(), "");
        for &Argument { key, value, .. } in self.0 {
            let goes_on = std::mem::replace(&mut last_key, key) == key;
            if !text.is_empty() {
                text += if key.is_empty() {
                    " "
                } else if goes_on {
                    ", "
                } else {
                    "; "
                };
            }
            let is_plain = key.is_empty() || goes_on || key == value;
            if !(is_plain || is_among(key, PROSE) || is_among(key, LABELS)) {
                text.extend([key, ": "]);
            }
            text += &on_one_line(value).replace("\\\"", "\"");
        }
        text
    }
}
