//! The colours and marker shapes of plots.

/// Of text, and of the whiskers on bars.
pub const INK: &str = "#1c2733";
pub const GREY: &str = "#6b7785";
pub const BLACK: &str = "#000";

/// Okabe and Ito's colours, which people with any common colour blindness can tell apart. Shapes differ as well.
pub const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d3a9b"];

/// For many individuals of two kinds, which stay apart as blues and oranges.
pub const COOL: [&str; 9] =
    ["#0072b2", "#56b4e9", "#1b3a6b", "#2aa7a0", "#6f7fd6", "#0b6b6b", "#8fb3cf", "#3d4fb0", "#5f7d8c"];
pub const WARM: [&str; 9] =
    ["#d55e00", "#e6b400", "#8c2d04", "#f28e72", "#b30f2f", "#a97c1c", "#ff9a1f", "#5c3a1e", "#e8452c"];

/// SVG paths of about unit radius: circle, triangle, square, diamond and inverted triangle.
pub const SHAPES: [&str; 5] = [
    "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
    "M0-1.3L1.2.9H-1.2Z",
    "M-.9-.9H.9V.9H-.9Z",
    "M0-1.3L1.2 0 0 1.3-1.2 0Z",
    "M0 1.3L1.2-.9H-1.2Z",
];
