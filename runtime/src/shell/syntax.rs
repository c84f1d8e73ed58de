//! Walks the syntax tree down to its simple commands.

use super::word::children;
use super::{Printed, Redirect, Setting, Shell, TooLarge};
use std::ops::ControlFlow;
use tree_sitter::{Node, ParseOptions, ParseState, Parser};

/// Counted in steps rather than time, so that the same command always gets the same reply.
const MOST_EFFORT: usize = 4_000;

impl Shell<'_> {
    pub(super) fn parse(&mut self, script: &str, setting: &Setting) -> Printed {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).map_err(|_| TooLarge::Effort)?;
        let mut progress = |_: &ParseState| {
            self.effort += 1;
            if self.effort > MOST_EFFORT { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let mut read = |at: usize, _| script.as_bytes().get(at..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options)).ok_or(TooLarge::Effort)?;
        self.statement(tree.root_node(), script, setting.clone())
    }

    pub(super) fn statement(&mut self, node: Node, source: &str, setting: Setting) -> Printed {
        self.deeper(|shell| match node.kind() {
            "comment" => Ok(String::new()),
            "command" | "declaration_command" | "unset_command" => shell.simple(node, source, setting),
            "redirected_statement" => shell.redirected(node, source, setting),
            "pipeline" => shell.pipeline(node, source, setting),
            "list" => shell.list(node, source, setting),
            "subshell" | "command_substitution" | "process_substitution" => {
                shell.subshell(|shell| shell.sequence(node, source, setting))
            }
            "while_statement" | "for_statement" | "c_style_for_statement" => {
                let mut setting = setting.hiding_status();
                setting.prefix.extend(node.child(0).map(|keyword| keyword.kind().to_owned()));
                shell.sequence(node, source, setting)
            }
            "if_statement" | "case_statement" | "negated_command" | "function_definition" => {
                shell.sequence(node, source, setting.hiding_status())
            }
            _ => shell.sequence(node, source, setting),
        })
    }

    /// Statements one after another: only the last one's status is the sequence's.
    fn sequence(&mut self, node: Node, source: &str, setting: Setting) -> Printed {
        let parts: Vec<Node> = children(node).into_iter().filter(|part| part.kind() != "comment").collect();
        let last = parts.iter().rposition(Node::is_named);
        let mut printed = String::new();
        for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.is_named() && part.child_count() > 0) {
            let mut setting = if Some(index) == last { setting.clone() } else { self.apart(&setting) };
            if parts.get(index + 1).is_some_and(|next| next.kind() == "&") {
                setting = setting.hiding_status();
                setting.prefix.push("&".into());
            }
            printed += &self.statement(*part, source, setting)?;
        }
        Ok(printed)
    }

    /// For a command whose failure stops nothing that follows.
    fn apart(&mut self, setting: &Setting) -> Setting {
        self.chains += 1;
        let mut apart = setting.inner().hiding_status();
        apart.flow.chain = self.chains;
        apart
    }

    /// A list leans left, one level a command, so it is unrolled rather than counted as nesting.
    fn list(&mut self, mut node: Node, source: &str, mut setting: Setting) -> Printed {
        let mut steps = Vec::new();
        while let ("list", Some(left), Some(right)) = (node.kind(), node.child(0), children(node).last().copied()) {
            let either = children(node).iter().any(|part| part.kind() == "||");
            let earlier = if either { self.apart(&setting) } else { setting.inner() };
            steps.push((right, if either { setting.hiding_status() } else { setting }));
            (node, setting) = (left, earlier);
        }
        steps.push((node, setting));
        steps.into_iter().rev().map(|(step, setting)| self.statement(step, source, setting)).collect()
    }

    fn pipeline(&mut self, node: Node, source: &str, setting: Setting) -> Printed {
        let stages: Vec<Node> = children(node).into_iter().filter(|n| n.is_named() && n.kind() != "comment").collect();
        let mut printed = setting.input.clone();
        for (index, stage) in stages.iter().enumerate() {
            let is_last = index + 1 == stages.len();
            let mut setting = if is_last { setting.clone() } else { setting.inner().hiding_status() };
            if !is_last {
                setting.prefix.push("|".into());
            }
            // The parser hangs a final here-document on the whole pipeline.
            if !is_last || setting.input.is_empty() {
                setting.input = printed;
            }
            printed = self.subshell(|shell| shell.statement(*stage, source, setting))?;
        }
        Ok(printed)
    }

    fn redirected(&mut self, node: Node, source: &str, mut setting: Setting) -> Printed {
        let body = node.child_by_field_name("body");
        let outer = setting.clone();
        let mut rest = Vec::new();
        for part in children(node).into_iter().filter(|part| Some(*part) != body) {
            rest.extend(self.redirect(part, source, &mut setting)?);
        }
        setting.flow.status_hidden |= rest.iter().any(|next| next.kind() == "pipeline");
        let mut printed = match body {
            Some(body) => self.statement(body, source, setting)?,
            None => self.command(vec![":".into()], setting)?,
        };
        for next in rest {
            let input = if next.kind() == "pipeline" { printed } else { String::new() };
            printed = self.statement(next, source, Setting { input, ..outer.clone() })?;
        }
        Ok(printed)
    }

    /// Returns the statements that follow a here-document's opener on its line, which the parser puts inside it.
    fn redirect<'t>(&mut self, node: Node<'t>, source: &str, setting: &mut Setting) -> Result<Vec<Node<'t>>, TooLarge> {
        let parts = children(node);
        let mut rest = Vec::new();
        match node.kind() {
            "file_redirect" => {
                let operator = parts.iter().position(|part| !part.is_named()).unwrap_or(0);
                let mut words = self.words(parts.get(operator + 1..).unwrap_or_default(), source, setting)?.into_iter();
                setting.redirects.extend(match (parts.get(operator).map(Node::kind), words.next()) {
                    (Some("<"), Some(file)) => Some(Redirect::From(file)),
                    (Some(">" | ">|" | "&>"), Some(file)) => Some(Redirect::Over(file)),
                    (Some(">>" | "&>>"), Some(file)) => Some(Redirect::Append(file)),
                    _ => None,
                });
                setting.late_arguments.extend(words);
            }
            "herestring_redirect" => setting.input = self.words(&parts[1..], source, setting)?.concat(),
            "heredoc_redirect" => {
                for part in parts.into_iter().filter(Node::is_named) {
                    match part.kind() {
                        "heredoc_start" | "heredoc_end" | "file_descriptor" => {}
                        "heredoc_body" => setting.input = self.here_document(part, source, setting)?,
                        "file_redirect" | "herestring_redirect" => drop(self.redirect(part, source, setting)?),
                        "word" | "string" | "raw_string" | "concatenation" | "number" => {
                            let words = self.words(&[part], source, setting)?;
                            setting.late_arguments.extend(words);
                        }
                        _ => rest.push(part),
                    }
                }
            }
            _ => {}
        }
        Ok(rest)
    }

    fn simple(&mut self, node: Node, source: &str, mut setting: Setting) -> Printed {
        let (redirects, words): (Vec<Node>, Vec<Node>) =
            children(node).into_iter().partition(|part| part.kind().ends_with("_redirect"));
        for redirect in redirects {
            self.redirect(redirect, source, &mut setting)?;
        }
        let mut words = self.words(&words, source, &setting)?;
        words.append(&mut setting.late_arguments);
        self.command(words, setting)
    }
}
