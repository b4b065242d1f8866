//! The Hamming network and the self-organizing map.

mod hamming;
mod som;
mod som_quality;
mod views;
