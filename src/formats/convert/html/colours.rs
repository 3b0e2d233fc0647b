//! The colour of each element's text and of what is behind it, by the page's own styles.

use cssparser::ToCss;
use foldhash::HashMap;
use scraper::node::Element;
use scraper::{ElementRef, Html, Selector};
use selectors::parser::{ParseRelative, SelectorList};

use super::css::{self, Declaration, Rule, amount};
use crate::formats::convert::paint::{Colours, Look, Paint};

const PICTURES: [&str; 7] = ["img", "svg", "video", "canvas", "iframe", "object", "button"];
const UNKNOWN: Colours = Colours { ink: Paint::Varied, behind: Paint::Varied };

type Key = *const Element;

pub struct PageColours(HashMap<Key, Colours>);

#[derive(Clone, Copy)]
enum Setting {
    Ink(Option<Paint>),
    Fill(Paint),
    HasImage(bool),
    /// A shadow or an outline shows letters of any colour.
    HasEdge,
    Floats(bool),
}

/// What the cascade gives one element.
#[derive(Default)]
struct Own {
    look: Look,
    has_edge: bool,
    floats: bool,
}

/// Importance, and then specificity.
type Rank = (bool, u32);

struct Cascade<'a> {
    rules: Vec<(Selector, Vec<(Rank, Setting)>)>,
    /// Custom properties. One that has several values has none here.
    variables: HashMap<&'a str, &'a str>,
}

impl PageColours {
    pub fn of(page: &Html, rules: &[Rule]) -> Self {
        let (cascade, all) = (Cascade::new(rules), || page.root_element().descendent_elements());
        let own: HashMap<_, _> = all().map(|it| (key(it), cascade.apply(it))).collect();
        let has_other_sheet = all().any(brings_styles);
        let is_dark = |it: &Declaration| it.name == "color-scheme" && it.value.starts_with("dark");
        let canvas =
            match has_other_sheet || rules.iter().flat_map(|it| &it.declarations).any(is_dark) {
                true => UNKNOWN,
                false => Colours { ink: Paint::BLACK, behind: Paint::WHITE },
            };
        let with_fills_in = |behind: Paint, element: ElementRef| {
            let fills = element.descendent_elements().filter_map(|it| own[&key(it)].look.fill);
            fills.fold(behind, Paint::partly)
        };
        // With each element's colours, whether its letters have an edge.
        let mut found = HashMap::<Key, (Colours, bool)>::default();
        let mut under_floats = HashMap::<Key, Paint>::default();
        for element in all() {
            let parent = element.parent().and_then(ElementRef::wrap);
            let (mut colours, had_edge) = parent.map_or((canvas, false), |it| found[&key(it)]);
            let Own { look, has_edge, floats } = own[&key(element)];
            if has_other_sheet && element.attr("class").or(element.attr("id")).is_some() {
                colours = UNKNOWN;
            }
            // What is placed freely may lie on anything beside it, or be the backdrop of that.
            if let Some(parent) = parent.filter(|_| floats) {
                let beside = || with_fills_in(found[&key(parent)].0.behind, parent);
                let beside = *under_floats.entry(key(parent)).or_insert_with(beside);
                colours.behind = colours.behind.partly(beside);
            }
            colours = colours.with(look);
            let backdrops = element.child_elements().filter(|child| {
                own[&key(*child)].floats && child.text().all(|text| text.trim().is_empty())
            });
            colours.behind = backdrops.fold(colours.behind, with_fills_in);
            if has_edge || had_edge {
                colours.ink = Paint::Varied;
            }
            found.insert(key(element), (colours, has_edge || had_edge));
        }
        Self(found.into_iter().map(|(key, (colours, _))| (key, colours)).collect())
    }

    pub fn hide_text_of(&self, element: ElementRef) -> bool {
        self.0.get(&key(element)).is_some_and(|colours| colours.hide_text())
    }
}

fn key(element: ElementRef) -> Key {
    std::ptr::from_ref(element.value())
}

fn brings_styles(element: ElementRef) -> bool {
    match element.value().name() {
        "link" => element.attr("rel").is_some_and(|it| it.eq_ignore_ascii_case("stylesheet")),
        "style" => element.text().any(|css| css.contains("@import")),
        _ => false,
    }
}

impl<'a> Cascade<'a> {
    fn new(rules: &'a [Rule]) -> Self {
        let mut cascade = Self { rules: Vec::new(), variables: HashMap::default() };
        let declarations = rules.iter().flat_map(|rule| &rule.declarations);
        for Declaration { name, value, .. } in declarations.filter(|it| it.name.starts_with("--")) {
            let known = cascade.variables.entry(name).or_insert(value);
            if *known != value.as_str() {
                *known = "";
            }
        }
        rules.iter().for_each(|rule| cascade.add(rule));
        cascade
    }

    fn add(&mut self, rule: &Rule) {
        let written = rule.selectors.replace(":link", "[href]");
        let plain = ["::before", "::after", ":before", ":after"]
            .iter()
            .fold(written.clone(), |selectors, part| selectors.replace(part, ""));
        let parse = |text: &str| {
            let mut parser = cssparser::Parser::new(text);
            SelectorList::parse(&scraper::selector::Parser, &mut parser, ParseRelative::No).ok()
        };
        // One selector that is not understood must not spoil the others.
        let each = || plain.split(',').filter_map(parse).collect();
        let lists: Vec<_> = parse(&plain).map_or_else(each, |all| vec![all]);
        for selector in lists.iter().flat_map(|list| list.slice()) {
            let mut settings = self.settings(&rule.declarations, selector.specificity());
            let text = selector.to_css_string();
            let is_decoration = plain != written && written.contains(&format!("{text}:"));
            if rule.is_conditional || is_decoration {
                // It may or may not colour the text, so it can only make the colours uncertain.
                settings.retain_mut(|(_, setting)| {
                    *setting = match *setting {
                        Setting::Ink(_) if !is_decoration => Setting::Ink(Some(Paint::Varied)),
                        Setting::Fill(_) => Setting::Fill(Paint::Varied),
                        Setting::HasImage(true) | Setting::HasEdge => *setting,
                        _ => return false,
                    };
                    true
                });
            }
            if !settings.is_empty() {
                self.rules.extend(Selector::parse(&text).ok().map(|it| (it, settings)));
            }
        }
    }

    fn settings(&self, declarations: &[Declaration], specificity: u32) -> Vec<(Rank, Setting)> {
        let mut settings = Vec::new();
        for Declaration { name, value, is_important } in declarations {
            let variable = value.strip_prefix("var(").and_then(|it| it.split([',', ')']).next());
            let value =
                variable.and_then(|it| self.variables.get(it.trim())).map_or(&**value, |it| it);
            let has_image = value.contains("url(") || value.contains("gradient(");
            let mut set = |setting| settings.push(((*is_important, specificity), setting));
            match (name.as_str(), value) {
                ("color", "inherit" | "unset" | "currentcolor") => set(Setting::Ink(None)),
                ("color", _) => set(Setting::Ink(Some(paint(value)))),
                ("background-color", _) => set(Setting::Fill(paint(value))),
                ("background-image", _) => set(Setting::HasImage(value != "none")),
                ("background", _) => {
                    let words = [value].into_iter().chain(value.split(' ')).map(paint);
                    let fill = words.into_iter().find(|it| *it != Paint::Varied);
                    set(Setting::Fill(fill.unwrap_or(Paint::Varied)));
                    set(Setting::HasImage(has_image));
                }
                (_, "none") => {}
                ("text-shadow" | "-webkit-text-stroke" | "-webkit-text-fill-color", _)
                | ("background-clip" | "-webkit-background-clip", "text") => set(Setting::HasEdge),
                ("position", _) => set(Setting::Floats(matches!(value, "absolute" | "fixed"))),
                _ => {}
            }
        }
        settings
    }

    fn apply(&self, element: ElementRef) -> Own {
        let matching = self.rules.iter().filter(|(selector, _)| selector.matches(&element));
        let mut settings: Vec<_> = matching.flat_map(|(_, it)| it).copied().collect();
        let inline = css::declarations(element.attr("style").unwrap_or_default());
        settings.extend(self.settings(&inline, u32::MAX));
        settings.sort_by_key(|(rank, _)| *rank);

        let name = element.value().name();
        let attribute = |name| element.attr(name).map(|it| Paint::parse(it.trim()));
        let ink = match name {
            "font" => attribute("color"),
            "body" => attribute("text"),
            "a" => element.attr("href").map(|_| Paint::Varied),
            "mark" | "button" => Some(Paint::Varied),
            _ => None,
        };
        let fill = attribute("bgcolor").or((name == "mark").then_some(Paint::Varied));
        let mut own = Own { look: Look { ink, fill }, ..Own::default() };
        let mut has_image = element.attr("background").is_some();
        for (_, setting) in settings {
            match setting {
                Setting::Ink(ink) => own.look.ink = ink,
                Setting::Fill(fill) => own.look.fill = Some(fill),
                Setting::HasImage(has) => has_image = has,
                Setting::HasEdge => own.has_edge = true,
                Setting::Floats(floats) => own.floats = floats,
            }
        }
        if has_image || PICTURES.contains(&name) {
            own.look.fill = Some(Paint::Varied);
        }
        own
    }
}

fn paint(value: &str) -> Paint {
    let Some((function, arguments)) = value.strip_suffix(')').and_then(|it| it.split_once('('))
    else {
        let is_colour = value.starts_with(|c: char| c == '#' || c.is_alphabetic());
        return match value {
            "none" => Paint::Clear,
            _ if is_colour => Paint::parse(value),
            _ => Paint::Varied,
        };
    };
    let arguments: Vec<_> = arguments.split([',', '/', ' ']).filter(|it| !it.is_empty()).collect();
    let share = |at: usize, whole: f32| {
        let argument = arguments.get(at)?;
        Some(amount(argument)? / if argument.ends_with('%') { 100.0 } else { whole })
    };
    let colour = || match function {
        "rgb" | "rgba" => Some([share(0, 255.0)?, share(1, 255.0)?, share(2, 255.0)?]),
        "hsl" | "hsla" => {
            let (hue, lightness) = (share(0, 30.0)?, share(2, 100.0)?);
            let reach = share(1, 100.0)? * lightness.min(1.0 - lightness);
            let turns = [0.0, 8.0, 4.0].map(|start: f32| (start + hue).rem_euclid(12.0));
            Some(turns.map(|it| lightness - reach * (it - 3.0).min(9.0 - it).clamp(-1.0, 1.0)))
        }
        _ => None,
    };
    colour().map_or(Paint::Varied, |it| Paint::Plain(it).with_opacity(share(3, 1.0).unwrap_or(1.0)))
}
