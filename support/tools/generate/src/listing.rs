//! An item as the book shows it: the doc comment as prose, which fits any screen, above the code.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::directives::fenced;

/// A link to another item, with or without its path. Only rustdoc could follow it.
static ITEM_LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[(`[^`]+`)\](\([\w:]+\))?").expect("a valid pattern"));

/// A section such as `# Safety`, which must not become a heading of the chapter.
static SECTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^# (\w+)\n+").expect("a valid pattern"));

/// The listing of an item's source, as Markdown.
pub fn listing(item: &str) -> String {
    let (mut doc, mut code) = (String::new(), item);
    while let Some((line, rest)) = code.strip_prefix("///").and_then(|it| it.split_once('\n')) {
        doc.extend([line.strip_prefix(' ').unwrap_or(line), "\n"]);
        code = rest;
    }
    let doc = ITEM_LINK.replace_all(&doc, "$1");
    let doc = SECTION.replace_all(&doc, "**$1.** ");
    let code = fenced("rust,ignore", code);
    format!("<div class=\"listing\">\n\n{doc}\n{code}\n\n</div>\n")
}
