//! The color type, and the light and dark palettes.

/// Red, green, blue and alpha channels, not premultiplied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Color(pub [u8; 4]);

impl Color {
    pub const TRANSPARENT: Self = Self([0; 4]);

    /// Creates an opaque color from `0xRRGGBB`.
    pub const fn from_hex(rgb: u32) -> Self {
        Self((rgb << 8 | 0xFF).to_be_bytes())
    }

    /// Multiplies the alpha channel by `opacity`, clamped to [0, 1].
    pub fn multiply_alpha(self, opacity: f64) -> Self {
        let [r, g, b, a] = self.0;
        Self([r, g, b, (f64::from(a) * opacity.clamp(0.0, 1.0) + 0.5) as u8])
    }

    /// Interpolates linearly from `self` to `other`; `fraction` is clamped to [0, 1].
    pub fn lerp_color(self, other: Self, fraction: f64) -> Self {
        let lerp_channel =
            |a: u8, b: u8| (f64::from(a) + (f64::from(b) - f64::from(a)) * fraction.clamp(0.0, 1.0) + 0.5) as u8;
        Self(std::array::from_fn(|channel| lerp_channel(self.0[channel], other.0[channel])))
    }

    pub fn is_transparent(self) -> bool {
        self.0[3] == 0
    }
}

/// The colors of a theme, named by role.
#[derive(Clone, Debug, PartialEq)]
pub struct Palette {
    pub is_dark: bool,
    /// The background of figures.
    pub background: Color,
    pub panel_background: Color,
    pub control_background: Color,
    /// Borders and grid lines.
    pub border: Color,
    pub foreground: Color,
    /// Secondary text and lines.
    pub muted_foreground: Color,
    /// Selection, links and the primary button.
    pub accent: Color,
    /// Misclassified samples and error messages.
    pub error: Color,
    pub success: Color,
    /// The background or outline of the marks and numbers that have the hovered highlight ID.
    pub highlight: Color,
    /// Based on the Okabe–Ito palette. Index 0 denotes positive values and index 1 negative values in every figure.
    class_colors: [Color; 6],
}

impl Palette {
    pub const LIGHT: Self = Self {
        is_dark: false,
        background: Color::from_hex(0xFFFFFF),
        panel_background: Color::from_hex(0xF6F7F9),
        control_background: Color::from_hex(0xE9ECF0),
        border: Color::from_hex(0xDDE1E7),
        foreground: Color::from_hex(0x1B2330),
        muted_foreground: Color::from_hex(0x596373),
        accent: Color::from_hex(0x00639C),
        error: Color::from_hex(0xB8232F),
        success: Color::from_hex(0x006F50),
        highlight: Color::from_hex(0xFFDF6B),
        class_colors: Self::build_class_colors([0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0x56B4E9, 0xD55E00]),
    };

    pub const DARK: Self = Self {
        is_dark: true,
        background: Color::from_hex(0x14181F),
        panel_background: Color::from_hex(0x1C212A),
        control_background: Color::from_hex(0x2A313D),
        border: Color::from_hex(0x323A47),
        foreground: Color::from_hex(0xE8ECF2),
        muted_foreground: Color::from_hex(0xA2ACBB),
        accent: Color::from_hex(0x6BBDF0),
        error: Color::from_hex(0xFF8A8A),
        success: Color::from_hex(0x4FD1A5),
        highlight: Color::from_hex(0x6B5A17),
        class_colors: Self::build_class_colors([0x3D9FE0, 0xE69F00, 0x1FB88C, 0xCC79A7, 0xA5D8F5, 0xE8703A]),
    };

    const fn build_class_colors([a, b, c, d, e, f]: [u32; 6]) -> [Color; 6] {
        [
            Color::from_hex(a),
            Color::from_hex(b),
            Color::from_hex(c),
            Color::from_hex(d),
            Color::from_hex(e),
            Color::from_hex(f),
        ]
    }

    /// Returns the color of a class or a curve. From index 6, the hues repeat, blended toward `foreground`
    /// by another 20% per repetition. Index 24 has the same color as index 0.
    pub fn get_class_color(&self, palette_index: usize) -> Color {
        self.class_colors[palette_index % 6].lerp_color(self.foreground, 0.2 * (palette_index / 6 % 4) as f64)
    }

    pub fn get_positive_color(&self) -> Color {
        self.class_colors[0]
    }

    pub fn get_negative_color(&self) -> Color {
        self.class_colors[1]
    }

    /// Returns the negative color if `value` < 0, and the positive color otherwise.
    pub fn get_sign_color(&self, value: f64) -> Color {
        if value < 0.0 { self.get_negative_color() } else { self.get_positive_color() }
    }

    /// Maps a signed `value` to a color: transparent at 0, opaque at −1 and 1.
    pub fn get_diverging_color(&self, value: f64) -> Color {
        self.get_sign_color(value).multiply_alpha(value.abs())
    }

    /// Maps an unsigned `fraction` to a color: transparent at 0, most opaque at 1.
    pub fn get_sequential_color(&self, fraction: f64) -> Color {
        self.foreground.multiply_alpha(0.8 * fraction)
    }
}
