//! Finds the items of a Rust file, and gives back their text as it was written.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, anyhow};
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Ident, ImplItem, TraitItem, Type};

/// The named items of one file.
pub struct Items<'a> {
    text: &'a str,
    items: Vec<Item>,
    /// The type or trait whose items are being visited.
    owner: Option<String>,
}

struct Item {
    name: String,
    owner: Option<String>,
    /// From its doc comment to its end, counting from 1.
    lines: RangeInclusive<usize>,
    /// For a function or a struct, the line of its opening brace.
    body_line: Option<usize>,
}

impl<'a> Items<'a> {
    /// Parses a whole file.
    pub fn parse(text: &'a str) -> Result<Self> {
        let file = syn::parse_file(text)
            .map_err(|error| anyhow!("line {}: {error}", error.span().start().line))?;
        let mut items = Self {
            text,
            items: Vec::new(),
            owner: None,
        };
        items.visit_file(&file);
        Ok(items)
    }

    /// The item called `name` or `Type::name`, with its doc comment. A bare name means a free item
    /// if there is one, and otherwise a method.
    pub fn named(&self, name: &str) -> Result<String> {
        let exact = self.items.iter().find(|item| item.full_name() == name);
        let item = exact.or_else(|| self.items.iter().find(|item| item.name == name));
        let item = item.with_context(|| {
            let names: Vec<_> = self.items.iter().map(Item::full_name).collect();
            format!(
                "no item is called `{name}`. There are: {}",
                names.join(", ")
            )
        })?;
        Ok(self.excerpt(item.lines.clone()))
    }

    /// The doc comment and signature of the innermost function or struct around a line.
    pub fn contract_around(&self, line: usize) -> Result<String> {
        let around = self
            .items
            .iter()
            .rev()
            .filter(|item| item.lines.contains(&line));
        let mut heads = around.filter_map(|item| Some(*item.lines.start()..=item.body_line?));
        let head = heads
            .next()
            .with_context(|| format!("line {line} is not in a function or a struct"))?;
        Ok(self.excerpt(head).trim_end_matches(['{', ' ', '\n']).into())
    }

    fn excerpt(&self, range: RangeInclusive<usize>) -> String {
        let lines: Vec<_> = self
            .text
            .lines()
            .take(*range.end())
            .skip(range.start() - 1)
            .collect();
        let indent = &lines[0][..lines[0].len() - lines[0].trim_start().len()];
        let dedent = |line: &&str| format!("{}\n", line.strip_prefix(indent).unwrap_or(line));
        lines.iter().map(dedent).collect()
    }

    fn add(&mut self, name: &Ident, span: Span, body: Option<Span>) {
        self.items.push(Item {
            name: name.to_string(),
            owner: self.owner.clone(),
            lines: span.start().line..=span.end().line,
            body_line: body.map(|body| body.start().line),
        });
    }
}

impl Item {
    fn full_name(&self) -> String {
        match &self.owner {
            Some(owner) => format!("{owner}::{}", self.name),
            None => self.name.clone(),
        }
    }
}

impl Visit<'_> for Items<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        use syn::Item::*;
        let (name, body) = match item {
            Const(it) => (Some(&it.ident), None),
            Enum(it) => (Some(&it.ident), None),
            Fn(it) => (Some(&it.sig.ident), Some(it.block.span())),
            Macro(it) => (it.ident.as_ref(), None),
            Static(it) => (Some(&it.ident), None),
            Struct(it) => (Some(&it.ident), Some(it.fields.span())),
            Trait(it) => (Some(&it.ident), None),
            Type(it) => (Some(&it.ident), None),
            Union(it) => (Some(&it.ident), None),
            _ => (None, None),
        };
        if let Some(name) = name {
            self.add(name, item.span(), body);
        }
        let owner = match item {
            Impl(it) => type_name(&it.self_ty),
            Trait(it) => Some(it.ident.to_string()),
            _ => None,
        };
        let outer = std::mem::replace(&mut self.owner, owner);
        visit::visit_item(self, item);
        self.owner = outer;
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        match item {
            ImplItem::Const(it) => self.add(&it.ident, item.span(), None),
            ImplItem::Fn(it) => self.add(&it.sig.ident, item.span(), Some(it.block.span())),
            _ => {}
        }
    }

    fn visit_trait_item(&mut self, item: &TraitItem) {
        if let TraitItem::Fn(it) = item {
            let body = it.default.as_ref().map(Block::span);
            self.add(&it.sig.ident, item.span(), body);
        }
    }
}

fn type_name(of: &Type) -> Option<String> {
    match of {
        Type::Path(it) => Some(it.path.segments.last()?.ident.to_string()),
        _ => None,
    }
}
