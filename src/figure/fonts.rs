//! The bundled fonts, for the window and for exported figures.

/// Inter, with tabular (equal-width) digits.
pub const TEXT_REGULAR: &[u8] = include_bytes!("../../assets/fonts/text.otf");
/// The bold weight of Inter.
pub const TEXT_BOLD: &[u8] = include_bytes!("../../assets/fonts/strong.otf");
/// Noto Sans Math.
pub const MATH: &[u8] = include_bytes!("../../assets/fonts/math.ttf");
/// Noto Sans CJK SC: all of GB 2312.
pub const CHINESE_REGULAR: &[u8] = include_bytes!("../../assets/fonts/chinese.otf");
/// The bold weight of Noto Sans CJK SC, limited to the 3,755 most frequent characters.
pub const CHINESE_BOLD: &[u8] = include_bytes!("../../assets/fonts/chinese-strong.otf");
