//! A table whose cells are built lazily, when they become visible.

use std::sync::Arc;

use super::Action;
use crate::error::{Error, Result};
use crate::explain::HighlightId;
use crate::i18n::{Text, number};
use crate::t;

/// The content of one cell of a [`Table`].
#[derive(Clone, Debug, Default)]
pub struct TableCell {
    pub text: Text,
    /// The initial text of the cell's editor. `None` if the cell is read-only.
    pub edit_text: Option<String>,
    /// Marks, cells and equation terms with the same ID are highlighted together with this cell.
    pub highlight_id: Option<HighlightId>,
}

impl TableCell {
    /// Creates a read-only cell.
    pub fn new(text: impl Into<Text>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Creates a cell that displays `value` rounded to 4 decimals and edits it at full precision.
    pub fn from_editable_number(value: f64) -> Self {
        Self { edit_text: Some(number::format_round_trip(value)), ..Self::new(number::format_fixed(value, 4)) }
    }

    pub fn with_highlight_id(self, highlight_id: HighlightId) -> Self {
        Self { highlight_id: Some(highlight_id), ..self }
    }

    /// Parses the text entered in a [`Self::from_editable_number`] cell. Fails unless it is a finite number.
    pub fn parse_number(input_text: &str) -> Result<f64> {
        number::parse_number(input_text).ok_or_else(|| Error::new(t!("error.not_a_number", input_text = input_text)))
    }
}

type CellEditHandler = dyn Fn(usize, usize, &str) -> Result<Vec<Action>> + Send + Sync;

/// The content of a table view. Row and column indices are zero-based.
#[derive(Clone)]
pub struct Table {
    pub column_headers: Vec<Text>,
    pub row_count: usize,
    /// Takes the row index and the column index.
    pub build_cell: Arc<dyn Fn(usize, usize) -> TableCell + Send + Sync>,
    /// Takes the row index, the column index and the input text. Fails if the text is invalid.
    pub on_cell_edit: Arc<CellEditHandler>,
    /// Takes the row index.
    pub on_row_click: Option<Arc<dyn Fn(usize) -> Vec<Action> + Send + Sync>>,
    /// The index of the row that is highlighted and scrolled into view.
    pub current_row: Option<usize>,
    pub caption: Text,
}

impl Table {
    /// Creates a table that ignores edits and clicks.
    pub fn new(
        column_headers: Vec<Text>,
        row_count: usize,
        build_cell: impl Fn(usize, usize) -> TableCell + Send + Sync + 'static,
    ) -> Self {
        Self {
            column_headers,
            row_count,
            build_cell: Arc::new(build_cell),
            on_cell_edit: Arc::new(|_, _, _: &str| Ok(Vec::new())),
            on_row_click: None,
            current_row: None,
            caption: Text::Empty,
        }
    }

    pub fn with_edit_handler(
        self,
        on_cell_edit: impl Fn(usize, usize, &str) -> Result<Vec<Action>> + Send + Sync + 'static,
    ) -> Self {
        Self { on_cell_edit: Arc::new(on_cell_edit), ..self }
    }

    pub fn with_click_handler(self, on_row_click: impl Fn(usize) -> Vec<Action> + Send + Sync + 'static) -> Self {
        Self { on_row_click: Some(Arc::new(on_row_click)), ..self }
    }
}
