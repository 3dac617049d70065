//! Which stage's function runs for each step, worked out from the stages' own `STEPS`.

use std::collections::HashSet;
use std::iter;

use anyhow::{Context, Result};
use course::{StageId, Tree, Workbook};
use syn::{Expr, ExprStruct, ItemConst, Member};

use crate::items::Items;

/// A table with a row for each stage that still has a function in use at stage `last`.
pub fn table(workbook: &Workbook, last: StageId) -> Result<String> {
    let mut table = "| Set in the `sched.rs` of | Steps | Entries |\n|---|---|---|\n".to_owned();
    let mut replaced = HashSet::from(["entries".to_owned()]);
    for stage in iter::successors(Some(last), |stage| stage.previous()) {
        let path = Tree::Reference.folder(stage).join("src/sched.rs");
        let constant = Items::parse(&workbook.text(path)?)?.named("STEPS")?;
        let constant: ItemConst = syn::parse_str(&constant)?;
        let steps = literal(&constant.expr).context("STEPS is not a struct literal")?;
        let entries = steps.fields.iter().find_map(|field| literal(&field.expr));
        let cells = [Some(steps), entries].map(|literal| {
            let names = literal.into_iter().flat_map(field_names);
            let in_use = names.filter(|name| replaced.insert(name.clone()));
            Vec::from_iter(in_use.map(|name| format!("`{name}`"))).join(", ")
        });
        if cells.iter().any(|cell| !cell.is_empty()) {
            table += &format!("| `{stage}` | {} |\n", cells.join(" | "));
        }
    }
    Ok(table)
}

fn literal(value: &Expr) -> Option<&ExprStruct> {
    match value {
        Expr::Struct(literal) => Some(literal),
        _ => None,
    }
}

fn field_names(literal: &ExprStruct) -> impl Iterator<Item = String> {
    (literal.fields.iter()).filter_map(|field| match &field.member {
        Member::Named(name) => Some(name.to_string()),
        Member::Unnamed(_) => None,
    })
}
