//! One HTML file that works offline. All text goes in through a template that escapes it.

mod latex;
mod picture;
mod table;
mod terms;

use maud::{DOCTYPE, Html, html};
use serde::Serialize;
use strictest_base::{Error, Result};

pub use picture::Picture;
pub use table::{Row, Table};
use terms::Unexplained;

/// Nothing may be fetched, whatever a name holds.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// All but the sections should fit on the first screen.
#[derive(Clone, Debug, Default)]
pub struct Page {
    /// The name of the data or the game.
    pub title: String,
    /// What it holds, in a sentence or two.
    pub subject: String,
    /// The answer. Its first sentence stands out.
    pub finding: Vec<String>,
    /// The few things that decide how far to trust it.
    pub trust: Vec<String>,
    pub sections: Vec<Section>,
    /// By the positions that the figures use.
    pub players: Vec<PlayerDetails>,
}

/// One with nothing to show is left out.
#[derive(Clone, Debug)]
pub struct Section {
    pub heading: &'static str,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub enum Block {
    Paragraph(String),
    List(Vec<String>),
    Table(Table),
    Picture(Picture),
    /// Names, each with its text.
    Facts(Vec<(String, String)>),
    /// Names, each with text to copy.
    Settings(Vec<(String, String)>),
    /// A line that opens to show more.
    Folded(String, Vec<Block>),
}

#[derive(Clone, Debug, Serialize)]
pub struct PlayerDetails {
    pub name: String,
    pub facts: Vec<String>,
    /// Other players' positions, each with what links the two.
    pub links: Vec<(usize, String)>,
}

impl From<Table> for Block {
    fn from(table: Table) -> Self {
        Self::Table(table)
    }
}

impl From<Picture> for Block {
    fn from(picture: Picture) -> Self {
        Self::Picture(picture)
    }
}

impl Section {
    pub fn new(heading: &'static str, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self { heading, blocks: blocks.into_iter().filter(|block| !block.is_empty()).collect() }
    }
}

impl Page {
    pub fn html(&self) -> Result<String> {
        let sections =
            || self.sections.iter().filter(|section| !section.blocks.is_empty()).zip(1..);
        let terms = &mut Unexplained::all();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    link rel="icon" href="data:,";
                    title { (self.title) }
                    style { (Html::from_already_escaped_const(include_str!("style.css"))) }
                }
                body {
                    main data-players=(serde_json::to_string(&self.players).map_err(Error::input)?) {
                        (self.opening(terms)?)
                        nav aria-label="Sections" {
                            @for (section, number) in sections() {
                                a href={ "#section-" (number) } { (section.heading) }
                            }
                        }
                        @for (Section { heading, blocks }, number) in sections() {
                            section id={ "section-" (number) } {
                                h2 { (heading) }
                                @for block in blocks { (block.markup()?) (explained(terms, &block.prose())) }
                            }
                        }
                    }
                    script {
                        (Html::from_already_escaped_const(include_str!("saving.js")))
                        (Html::from_already_escaped_const(include_str!("players.js")))
                    }
                }
            }
        };
        Ok(page.into_string())
    }

    fn opening(&self, terms: &mut Unexplained) -> Result<Html> {
        Ok(html! {
            header {
                h1 { (self.title) }
                p.subject { (self.subject) }
                @if let Some((first, rest)) = self.finding.split_first() {
                    p.finding { strong { (first) } @for sentence in rest { " " (sentence) } }
                }
                div.trust {
                    h2 { "How far to trust it" }
                    (Block::List(self.trust.clone()).markup()?)
                }
                (explained(terms, &[&[self.subject.clone()][..], &self.finding, &self.trust].concat().join(" ")))
            }
        })
    }
}

impl Block {
    fn is_empty(&self) -> bool {
        match self {
            Self::Paragraph(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Table(table) => table.header.is_empty(),
            Self::Picture(_) => false,
            Self::Facts(named) | Self::Settings(named) => named.is_empty(),
            Self::Folded(_, blocks) => blocks.iter().all(Self::is_empty),
        }
    }

    fn markup(&self) -> Result<Html> {
        Ok(match self {
            _ if self.is_empty() => html! {},
            Self::Paragraph(text) => html! { p { (text) } },
            Self::List(items) => html! { ul { @for item in items { li { (item) } } } },
            Self::Table(table) => table.markup()?,
            Self::Picture(picture) => picture.markup()?,
            Self::Facts(facts) => html! {
                dl { @for (name, text) in facts { div { dt { (name) } dd { (text) } } } }
            },
            Self::Settings(settings) => html! {
                dl { @for (name, text) in settings { div { dt { (name) } dd { code { (text) } } } } }
            },
            Self::Folded(line, blocks) => html! {
                details { summary { (line) } @for block in blocks { (block.markup()?) } }
            },
        })
    }
}

/// The meanings of the terms that are new in this text.
fn explained(terms: &mut Unexplained, text: &str) -> Html {
    let new = terms.take_from(text);
    html! { @if !new.is_empty() { p.terms { @for (term, meaning) in new { dfn { (term) } " " (meaning) " " } } } }
}

/// A button for each kind of file, given by its ending and its name.
fn save_buttons(title: &str, kinds: [(&str, &str); 2]) -> Html {
    html! {
        span.save {
            @for (ending, name) in kinds {
                button data-save=(ending) aria-label={ "Save as " (name) ": " (title) } { (name) }
            }
        }
    }
}
