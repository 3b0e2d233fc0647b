//! Text on a slide that has the colour of what is behind it, or whose box lies wholly under an
//! opaque shape.

use super::links::Related;
use super::table_regions::{self, Switches};
use super::theme::Theme;
use super::xml::Element;
use crate::formats::convert::geometry::{Bounds, Matrix, is_rectangle};
use crate::formats::convert::paint::{Colours, Look, Paint};
use crate::model::path;

const SHAPES: [&str; 4] = ["sp", "cxnSp", "pic", "graphicFrame"];
/// Angles count in 60,000ths of a degree.
const DEGREE: f32 = 60_000.0;

pub fn remove_unreadable(parts: &mut [(&str, Element)]) {
    let (slides, others) = Related::split(parts, "sld");
    let defaults = others.roots().find_map(|root| root.at(&["defaultTextStyle"]));
    let table_styles = others.roots().find(|root| root.is("tblStyleLst"));
    for (name, root) in slides {
        let find = |from: &str, kind| others.of(from).find(|(_, root)| root.is(kind));
        let layout = find(name, "sldLayout");
        let master = layout.and_then(|(name, _)| find(name, "sldMaster"));
        let theme = master.and_then(|(name, _)| find(name, "theme")).map(|(_, root)| root);
        let [layout, master] = [layout, master].map(|part| part.map(|(_, root)| root));
        let own_roles = root.at(&["clrMapOvr", "overrideClrMapping"]).cloned();
        let roles = (own_roles.as_ref())
            .or(layout.and_then(|it| it.at(&["clrMapOvr", "overrideClrMapping"])))
            .or(master.and_then(|it| it.at(&["clrMap"])));
        // Other kinds of picture may be see-through.
        let is_photo = |link: &&Element| {
            let target = link.attribute("Target").unwrap_or_default();
            ["jpg", "jpeg"].iter().any(|end| path::has_extension(target, end))
        };
        let photos = others.links(name).filter(is_photo).filter_map(|it| it.attribute("Id"));
        let theme = Theme { root: theme, roles };
        Slide { theme, layout, master, defaults, table_styles, photos: photos.collect() }
            .hide(root);
    }
}

struct Slide<'a> {
    theme: Theme<'a>,
    layout: Option<&'a Element<'a>>,
    master: Option<&'a Element<'a>>,
    defaults: Option<&'a Element<'a>>,
    table_styles: Option<&'a Element<'a>>,
    /// The IDs of its links to pictures that are opaque.
    photos: Vec<&'a str>,
}

struct Area {
    bounds: Bounds,
    paint: Paint,
    /// It is opaque all over its bounds, and no animation moves it.
    is_solid: bool,
}

impl<'a> Slide<'a> {
    fn hide(&self, root: &mut Element) {
        let sheets = [Some(&*root), self.layout, self.master];
        let background = sheets.iter().find_map(|sheet| (*sheet)?.at(&["cSld", "bg"]));
        let paper = background.and_then(|it| match it.at(&["bgRef"]) {
            Some(reference) => Some(self.theme.referred_fill(reference)),
            None => self.theme.fill(it.at(&["bgPr"])?),
        });
        let paper = paper.unwrap_or(self.theme.named("bg1")).over(Paint::WHITE);
        let shows_next =
            |sheet: &&Element| !matches!(sheet.attribute("showMasterSp"), Some("0" | "false"));
        let depth = sheets.iter().flatten().take_while(|it| shows_next(it)).count();
        let mut areas = Vec::new();
        for sheet in sheets[1..].iter().take(depth).rev().flatten() {
            each_shape(sheet, Matrix::IDENTITY, false, &mut |shape, matrix, _| {
                areas.extend(placeholder(shape).is_none().then(|| self.area(shape, matrix, None)));
            });
        }
        let (mut next, timing) = (areas.len(), root.at(&["timing"]));
        each_shape(root, Matrix::IDENTITY, false, &mut |shape, matrix, is_copy| {
            let area = self.area(shape, matrix, timing);
            areas.push(Area { is_solid: area.is_solid && !is_copy, ..area });
        });
        root.visit(&mut |shape| {
            let is_shape = SHAPES.contains(&shape.name());
            if is_shape {
                let own = &areas[next];
                let covers = |other: &Area| other.is_solid && other.bounds.encloses(own.bounds);
                let beneath = areas[..next].iter().filter(|it| it.bounds.overlaps(own.bounds));
                let behind = beneath.fold(paper, |behind, area| match covers(area) {
                    true => area.paint,
                    false => behind.partly(area.paint),
                });
                next += 1;
                // A box of no size shows its text beside itself.
                if own.bounds.area() > 0.0 && areas[next..].iter().any(covers) {
                    shape.clear();
                } else if shape.is("graphicFrame") {
                    self.hide_in_table(shape, behind);
                } else {
                    self.hide_in_shape(shape, own.paint.over(behind));
                }
            }
            !is_shape
        });
    }

    /// The placeholders of the layout and the master that a shape takes its settings from.
    fn models(&self, shape: &Element) -> Vec<&'a Element<'a>> {
        let Some(own) = placeholder(shape) else { return Vec::new() };
        let find = |sheet: Option<&'a Element<'a>>, fits: &dyn Fn(&Element) -> bool| {
            sheet?.at(&["cSld", "spTree"])?.children().find(|it| placeholder(it).is_some_and(fits))
        };
        let is_same_kind = |other: &Element| kind(other) == kind(own);
        let in_layout = find(self.layout, &|it| it.attribute("idx") == own.attribute("idx"))
            .or_else(|| find(self.layout, &is_same_kind));
        in_layout.into_iter().chain(find(self.master, &is_same_kind)).collect()
    }

    fn area(&self, shape: &Element, matrix: Matrix, timing: Option<&Element>) -> Area {
        let models = self.models(shape);
        let lineage = || [shape].into_iter().chain(models.iter().copied());
        let corners = lineage().find_map(|it| {
            let (turn, place) = frame(it.at(&["xfrm"]).or(it.at(&["spPr", "xfrm"]))?)?;
            Some(turn.then(matrix).corners(place))
        });
        let paint = match shape.name() {
            "sp" if !shape.has_flag("useBgFill") => {
                lineage().find_map(|it| self.theme.fill_of_shape(it)).unwrap_or(Paint::Clear)
            }
            "cxnSp" => Paint::Clear,
            _ => Paint::Varied,
        };
        let is_photo = shape.at(&["blipFill", "blip"]).is_some_and(|it| {
            it.attribute("embed").is_some_and(|id| self.photos.contains(&id))
                && it.children().all(|effect| effect.is("extLst"))
        });
        let outline = shape.at(&["spPr", "prstGeom"]).and_then(|it| it.attribute("prst"));
        let id = shape.children().find_map(|it| it.at(&["cNvPr"])?.attribute("id"));
        let is_target = |it: &Element| it.is("spTgt") && it.attribute("spid") == id;
        let is_solid = (is_photo || matches!(paint, Paint::Plain(_)))
            && corners.is_some_and(|corners| is_rectangle(&corners))
            && matches!(outline, None | Some("rect"))
            && !shape.contains("custGeom")
            // An animation of a group names only the group.
            && !timing.is_some_and(|it| matrix.0 != Matrix::IDENTITY.0 || it.has(&is_target));
        let bounds = corners.map_or(Bounds::EVERYWHERE, |corners| Bounds::around(&corners, 0.0));
        Area { bounds, paint, is_solid }
    }

    fn hide_in_shape(&self, shape: &mut Element, behind: Paint) {
        let own_list = shape.at(&["txBody", "lstStyle"]).cloned();
        let styled = shape.at(&["style", "fontRef"]).map(|it| self.theme.colour(it));
        let general = match placeholder(shape).map(kind) {
            None => self.defaults,
            Some(kind) => self.master.and_then(|it| it.at(&["txStyles", &format!("{kind}Style")])),
        };
        let models = self.models(shape).into_iter().filter_map(|it| it.at(&["txBody", "lstStyle"]));
        let inherited: Vec<_> = models.chain(general).collect();
        self.hide_runs(shape, &|level| {
            let level = format!("lvl{}pPr", u16::from(level) + 1);
            let ink_in = |list: &Element| self.ink(list.at(&[&level, "defRPr"])?);
            let ink = own_list.as_ref().and_then(ink_in).or(styled);
            let ink = ink.or_else(|| inherited.iter().find_map(|list| ink_in(list)));
            Colours { ink: ink.unwrap_or(self.theme.named("tx1")), behind }
        });
    }

    fn hide_in_table(&self, frame: &mut Element, behind: Paint) {
        let data = frame.children_mut().flat_map(Element::children_mut);
        let Some(table) = data.flat_map(Element::children_mut).find(|it| it.is("tbl")) else {
            return;
        };
        let properties = table.at(&["tblPr"]);
        let is_on = |name| properties.is_some_and(|it| it.has_flag(name));
        let switches = [["firstRow", "lastRow", "bandRow"], ["firstCol", "lastCol", "bandCol"]]
            .map(|names| names.map(is_on))
            .map(|[first, last, bands]| Switches { first, last, bands });
        let id = properties.and_then(|it| it.at(&["tableStyleId"])?.text());
        let mut styles = self.table_styles.into_iter().flat_map(Element::children);
        let style = styles.find(|style| style.attribute("styleId") == id);
        let mut colours = Colours { ink: self.theme.named("tx1"), behind };
        // PowerPoint knows its own styles without their definitions.
        if style.map_or(id.is_some(), |style| style.contains("tblBg")) {
            colours = Colours { ink: Paint::Varied, behind: Paint::Varied };
        }
        colours =
            colours.with(Look { ink: None, fill: properties.and_then(|it| self.theme.fill(it)) });
        let rows = table.children().filter(|it| it.is("tr")).count();
        for (row_at, row) in table.children_mut().filter(|it| it.is("tr")).enumerate() {
            let cells = row.children().filter(|it| it.is("tc")).count();
            for (at, cell) in row.children_mut().filter(|it| it.is("tc")).enumerate() {
                let own =
                    Look { ink: None, fill: cell.at(&["tcPr"]).and_then(|it| self.theme.fill(it)) };
                let regions = table_regions::of_cell(switches, [(row_at, rows), (at, cells)]);
                let looks =
                    regions.filter_map(|region| Some(self.look_of_region(style?.at(&[region])?)));
                let colours = colours.with(looks.fold(own, Look::or));
                self.hide_runs(cell, &|_| colours);
            }
        }
    }

    fn look_of_region(&self, region: &Element) -> Look {
        let text = region
            .at(&["tcTxStyle"])
            .filter(|it| it.children().any(|it| it.name().ends_with("Clr")));
        let fill = region.at(&["tcStyle", "fill"]).and_then(|it| self.theme.fill(it));
        let referred = region.at(&["tcStyle", "fillRef"]).map(|it| self.theme.referred_fill(it));
        Look { ink: text.map(|it| self.theme.colour(it)), fill: fill.or(referred) }
    }

    /// `at_level` gives the colours of a paragraph by its level in a list.
    fn hide_runs(&self, holder: &mut Element, at_level: &dyn Fn(u8) -> Colours) {
        let bodies = holder.children_mut().filter(|child| child.is("txBody"));
        for paragraph in bodies.flat_map(Element::children_mut) {
            let colours =
                at_level(paragraph.at(&["pPr"]).and_then(|it| it.number("lvl")).unwrap_or(0));
            for run in paragraph.children_mut() {
                let ink = run.at(&["rPr"]).and_then(|properties| self.ink(properties));
                let fill = run.at(&["rPr", "highlight"]).map(|it| self.theme.colour(it));
                if colours.with(Look { ink, fill }).hide_text() {
                    run.children_mut().filter(|it| it.is("t")).for_each(Element::blank_text);
                }
            }
        }
    }

    /// A link has a colour of its own, and an outline or a shadow shows letters of any colour.
    fn ink(&self, properties: &Element) -> Option<Paint> {
        let varies = properties.children().any(|it| match it.name() {
            "ln" => self.theme.fill(it).is_some_and(|line| line != Paint::Clear),
            "effectLst" => it.children().next().is_some(),
            name => name == "hlinkClick",
        });
        varies.then_some(Paint::Varied).or_else(|| self.theme.fill(properties))
    }
}

/// From back to front, each with the way from its group's coordinates to the slide's, and whether
/// it only repeats another for older programs.
fn each_shape(
    parent: &Element,
    mut matrix: Matrix,
    is_copy: bool,
    visit: &mut impl FnMut(&Element, Matrix, bool),
) {
    let inner = parent.at(&["grpSpPr", "xfrm"]).filter(|_| parent.is("grpSp")).and_then(|it| {
        let (turn, [x, y, width, height]) = frame(it)?;
        let [left, top, inner_width, inner_height] = rectangle(it, "chOff", "chExt")?;
        let scale = [width / inner_width.max(1.0), height / inner_height.max(1.0)];
        Some(Matrix([scale[0], 0.0, 0.0, scale[1], x, y]).moved([-left, -top]).then(turn))
    });
    matrix = inner.map_or(matrix, |inner| inner.then(matrix));
    for child in parent.children() {
        if SHAPES.contains(&child.name()) {
            visit(child, matrix, is_copy);
        } else {
            each_shape(child, matrix, is_copy || child.is("Fallback"), visit);
        }
    }
}

/// How a shape is flipped and turned about its centre, and its place before that.
fn frame(frame: &Element) -> Option<(Matrix, [f32; 4])> {
    let place @ [x, y, width, height] = rectangle(frame, "off", "ext")?;
    let (sin, cos) = (frame.number::<f32>("rot").unwrap_or(0.0) / DEGREE).to_radians().sin_cos();
    let [across, down] = ["flipH", "flipV"].map(|it| if frame.has_flag(it) { -1.0 } else { 1.0 });
    let [x, y] = [x + width / 2.0, y + height / 2.0];
    let turn = Matrix([across * cos, across * sin, -down * sin, down * cos, x, y]);
    Some((turn.moved([-x, -y]), place))
}

fn rectangle(frame: &Element, start: &str, size: &str) -> Option<[f32; 4]> {
    let (start, size) = (frame.at(&[start])?, frame.at(&[size])?);
    Some([start.number("x")?, start.number("y")?, size.number("cx")?, size.number("cy")?])
}

fn placeholder<'e, 'a>(shape: &'e Element<'a>) -> Option<&'e Element<'a>> {
    shape.children().find_map(|child| child.at(&["nvPr", "ph"]))
}

/// As the master's styles of text are named.
fn kind(placeholder: &Element) -> &'static str {
    match placeholder.attribute("type") {
        Some("title" | "ctrTitle") => "title",
        Some("dt" | "ftr" | "sldNum") => "other",
        _ => "body",
    }
}
