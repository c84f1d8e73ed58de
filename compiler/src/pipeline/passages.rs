//! The second pass: cuts a document into passages, the spans that read on their own.

use super::markdown::{Block, Content, Markdown};
use nunchi_runtime::document::{DIRECTIVE, Document, Shape};
use std::ops::Range;

/// A list item longer than this is cut into its children.
const LONGEST_ITEM: usize = 450;
/// A code sample longer than this is a passage of its own, so that the rule above it can be sent without it.
const LONGEST_SAMPLE: usize = 250;
const SHELLS: [&str; 8] = ["", "sh", "bash", "shell", "zsh", "console", "fish", "powershell"];

pub struct Passage {
    /// The index of the heading that it stands under.
    pub heading: Option<usize>,
    /// Lead-ins and table headers first; its own lines last.
    pub runs: Vec<Range<usize>>,
    pub form: Form,
    /// The text of its lead-ins and parent items, outermost first.
    pub lead_ins: Vec<String>,
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Paragraph,
    /// A paragraph that also introduces the passages after it.
    LeadIn,
    Item,
    Step,
    Row,
    /// A commented line of a shell block, which is part of another passage too.
    Comment,
}

pub enum Part {
    /// `label` is the parent item, or the column's name.
    Prose {
        text: String,
        label: String,
    },
    Code {
        language: String,
        text: String,
    },
}

impl Passage {
    pub fn lines(&self) -> Range<usize> {
        self.runs.last().cloned().unwrap_or_default()
    }
}

pub fn is_shell(language: &str) -> bool {
    SHELLS.contains(&language)
}

pub fn cut(document: &Document) -> Vec<Passage> {
    let mut cutter = Cutter { document, passages: Vec::new() };
    cutter.sequence(&Markdown::of(document).blocks(), &[]);
    cutter.passages
}

#[derive(Clone)]
struct LeadIn {
    lines: Range<usize>,
    text: String,
}

struct Cutter<'a> {
    document: &'a Document,
    passages: Vec<Passage>,
}

impl Cutter<'_> {
    fn sequence(&mut self, blocks: &[Block], leads: &[LeadIn]) {
        let mut blocks = blocks.iter().peekable();
        while let Some(block) = blocks.next() {
            match &block.content {
                Content::Heading(_) => {}
                _ if matches!(self.document.lines[block.lines.start].shape, Shape::Heading(_))
                    && block.lines.len() == 1 => {}
                Content::Paragraph(text) => {
                    let introduces = is_lead_in(text, &self.document.lines[block.lines.end - 1].text);
                    if let Some(led) = blocks
                        .next_if(|next| introduces && matches!(next.content, Content::List { .. } | Content::Table(_)))
                    {
                        self.add(&[block], Form::LeadIn, leads);
                        self.collection(
                            led,
                            &[leads, &[LeadIn { lines: block.lines.clone(), text: text.clone() }]].concat(),
                        );
                    } else if let Some(sample) = blocks.next_if(|next| is_long_sample(next)) {
                        self.add(&[block], Form::LeadIn, leads);
                        let lead = LeadIn { lines: block.lines.clone(), text: text.clone() };
                        self.add(&[sample], Form::Paragraph, &[leads, &[lead]].concat());
                    } else {
                        let code = blocks.next_if(|next| matches!(next.content, Content::Code { .. }));
                        self.add(
                            &[Some(block), code].into_iter().flatten().collect::<Vec<_>>(),
                            Form::Paragraph,
                            leads,
                        );
                    }
                }
                Content::Code { .. } => self.add(&[block], Form::Paragraph, leads),
                Content::Group(inner) => self.sequence(inner, leads),
                _ => self.collection(block, leads),
            }
        }
    }

    fn collection(&mut self, block: &Block, leads: &[LeadIn]) {
        match &block.content {
            Content::List { ordered, items } => {
                items.iter().for_each(|item| self.item(item, if *ordered { Form::Step } else { Form::Item }, leads));
            }
            Content::Table(rows) => {
                let Some((Block { content: Content::Row(names), lines }, rows)) = rows.split_first() else { return };
                let leads = [leads, &[LeadIn { lines: lines.start..lines.end + 1, text: String::new() }]].concat();
                for row in rows {
                    let Content::Row(cells) = &row.content else { continue };
                    let part = |(cell, name): (&Block, &Block)| Part::Prose {
                        text: cell.text().into(),
                        label: name.text().into(),
                    };
                    self.push(row.lines.clone(), Form::Row, &leads, cells.iter().zip(names).map(part).collect());
                }
            }
            _ => {}
        }
    }

    fn item(&mut self, item: &Block, form: Form, leads: &[LeadIn]) {
        let Content::Group(inner) = &item.content else { return };
        let lines = &self.document.lines[item.lines.clone()];
        let child_has_directive =
            lines[1..].iter().flat_map(|line| &line.comments).any(|comment| comment.starts_with(DIRECTIVE));
        let is_long = lines.iter().map(|line| line.text.chars().count()).sum::<usize>() > LONGEST_ITEM;
        match &inner[..] {
            [own @ Block { content: Content::Paragraph(text), .. }, rest @ ..]
                if (is_long || child_has_directive)
                    && matches!(rest.first(), Some(Block { content: Content::List { .. }, .. })) =>
            {
                self.add(&[own], Form::LeadIn, leads);
                self.sequence(rest, &[leads, &[LeadIn { lines: own.lines.clone(), text: text.clone() }]].concat());
            }
            _ => self.add(&[item], form, leads),
        }
    }

    fn add(&mut self, blocks: &[&Block], form: Form, leads: &[LeadIn]) {
        let (mut parts, mut scripts) = (Vec::new(), Vec::new());
        blocks.iter().for_each(|block| flatten(block, "", &mut parts, &mut scripts));
        self.push(blocks[0].lines.start..blocks[blocks.len() - 1].lines.end, form, leads, parts);
        scripts.into_iter().filter(|lines| lines.len() > 5).for_each(|lines| self.comments(lines));
    }

    /// A catalogue of commands is no rule, but a comment in it can be.
    fn comments(&mut self, block: Range<usize>) {
        let text = |line: usize| self.document.lines[line].text.trim();
        let mut found = Vec::new();
        for line in
            (block.start + 1..block.end - 1).filter(|line| !text(*line).is_empty() && !text(*line).starts_with('#'))
        {
            let start =
                (block.start + 1..line).rev().take_while(|above| text(*above).starts_with('#')).last().unwrap_or(line);
            let (command, beside) = text(line).split_once(" # ").unwrap_or((text(line), ""));
            let (start, comment) = match beside {
                "" => (start, (start..line).map(|above| text(above).trim_start_matches('#')).collect::<String>()),
                _ => (line, beside.to_owned()),
            };
            if !comment.is_empty() {
                found.push((start..line + 1, format!("`{}`: {}", command.trim().replace('`', "'"), comment.trim())));
            }
        }
        for (lines, text) in found {
            self.push(lines, Form::Comment, &[], vec![Part::Prose { text, label: String::new() }]);
        }
    }

    fn push(&mut self, mut lines: Range<usize>, form: Form, leads: &[LeadIn], parts: Vec<Part>) {
        // A span never crosses a heading, or the hook would not find it in its section.
        let next = self.document.headings.partition_point(|heading| heading.line <= lines.start);
        lines.end = lines.end.min(self.document.headings.get(next).map_or(usize::MAX, |heading| heading.line));
        let heading = next.checked_sub(1);
        let top = heading.map_or(0, |heading| self.document.headings[heading].line + 1);
        lines.start = lines.start.max(top);
        if self.document.lines.get(lines.clone()).is_some_and(|lines| lines.iter().any(|line| line.is_shown())) {
            let above =
                leads.iter().map(|lead| lead.lines.clone()).filter(|lead| lead.start >= top && lead.end <= lines.start);
            let lead_ins = leads.iter().map(|lead| lead.text.clone()).filter(|text| !text.is_empty()).collect();
            self.passages.push(Passage {
                heading,
                runs: above.chain([lines.clone()]).collect(),
                form,
                lead_ins,
                parts,
            });
        }
    }
}

fn is_long_sample(block: &Block) -> bool {
    matches!(&block.content, Content::Code { language, text } if !is_shell(language) && text.len() > LONGEST_SAMPLE)
}

/// It ends in a colon, is all bold, or is too short to be a sentence.
fn is_lead_in(text: &str, last_line: &str) -> bool {
    let text = text.trim_end();
    let is_label = !text.ends_with(['.', '。', '!']) && text.chars().count() < 60;
    text.ends_with([':', '：'])
        || is_label
        || (last_line.starts_with("**") && last_line.ends_with("**") && text.chars().count() < 60)
}

fn flatten(block: &Block, parent: &str, parts: &mut Vec<Part>, scripts: &mut Vec<Range<usize>>) {
    match &block.content {
        Content::Paragraph(text) | Content::Heading(text) => {
            parts.push(Part::Prose { text: text.clone(), label: parent.into() })
        }
        Content::Code { language, text } => {
            scripts.extend(is_shell(language).then(|| block.lines.clone()));
            parts.push(Part::Code { language: language.clone(), text: text.clone() });
        }
        Content::Group(inner) => {
            let own = inner.first().map_or("", Block::text);
            inner
                .iter()
                .enumerate()
                .for_each(|(index, child)| flatten(child, if index == 0 { parent } else { own }, parts, scripts));
        }
        Content::List { items: inner, .. } | Content::Table(inner) | Content::Row(inner) => {
            inner.iter().for_each(|child| flatten(child, parent, parts, scripts));
        }
    }
}
