//! What authors write by convention, without markup that says so. Each function looks at the nodes
//! after the `Open` at a place, up to the tree's present end.

use super::{Element, Node, Tree};
use crate::text::is_longer;

const MAX_BOLD_LINE_CHARACTERS: usize = 120;
const MAX_BOLD_LINE_NODES: usize = 16;

/// Whether all is bold, short and no sentence.
pub fn is_bold_line(tree: &Tree, open: usize) -> bool {
    let content = &tree.nodes[open + 1..];
    if content.len() > MAX_BOLD_LINE_NODES {
        return false;
    }
    let (mut depth, mut bold) = (0, String::new());
    for (node, _) in content {
        match *node {
            Node::Open(Element::Strong) => depth += 1,
            Node::Close(Element::Strong) => depth -= 1,
            Node::Text(text) if depth > 0 => bold.push_str(tree.string(text)),
            Node::Text(text) if tree.string(text).trim_matches([' ', ':', '：']).is_empty() => {}
            Node::Text(_) | Node::Open(Element::Link(..) | Element::Image) => return false,
            _ => {}
        }
    }
    bold.contains(char::is_alphabetic)
        && !is_longer(&bold, MAX_BOLD_LINE_CHARACTERS)
        && !bold.trim_end().ends_with(['.', '!', ',', ';', '。', '！'])
}

/// Whether a list has no words but those of links within the site, some of them to the same page.
pub fn is_contents(tree: &Tree, open: usize) -> bool {
    let (mut is_in_link, mut has_link) = (false, false);
    for (node, _) in &tree.nodes[open + 1..] {
        match *node {
            Node::Open(Element::Link(_, address)) if !tree.string(address).contains("://") => {
                is_in_link = true;
                has_link |= tree.string(address).starts_with('#');
            }
            Node::Close(Element::Link(..)) => is_in_link = false,
            Node::Text(text) if !is_in_link && tree.string(text).contains(char::is_alphabetic) => {
                return false;
            }
            _ => {}
        }
    }
    has_link
}

/// Whether a row has only header cells.
pub fn is_header_row(tree: &Tree, open: usize) -> bool {
    let is_data = |(node, _): &(Node, u32)| matches!(node, Node::Open(Element::Cell(cell)) if !cell.is_header);
    !tree.nodes[open + 1..].iter().any(is_data)
}
