//! The geometry of the grid: unit coordinates, distances and adjacency.

use super::{SomSettings, Topology};

/// The squared distance between adjacent rows of a hexagonal grid. Squared distances are exact in floating point.
const HEXAGONAL_ROW_SPACING_SQUARED: f64 = 0.75;

/// Units are indexed in row-major order. A chain or a ring has one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub topology: Topology,
    pub row_count: usize,
    pub column_count: usize,
}

impl Grid {
    pub(super) fn from_settings(settings: &SomSettings) -> Self {
        let SomSettings { topology, row_count, column_count, .. } = *settings;
        if topology.is_one_dimensional() {
            Self { topology, row_count: 1, column_count: row_count.saturating_mul(column_count) }
        } else {
            Self { topology, row_count, column_count }
        }
    }

    pub fn count_units(&self) -> usize {
        self.row_count.saturating_mul(self.column_count)
    }

    pub fn is_two_dimensional(&self) -> bool {
        self.row_count > 1 && self.column_count > 1
    }

    pub fn get_row_and_column(&self, unit: usize) -> [usize; 2] {
        [unit / self.column_count, unit % self.column_count]
    }

    /// Returns the rightward shift of `row` in half columns: 1 for the odd rows of a hexagonal grid, and 0 otherwise.
    pub fn get_row_shift(&self, row: usize) -> usize {
        if self.topology == Topology::Hexagonal { row % 2 } else { 0 }
    }

    /// Returns the squared distance along a row. On a ring, the shorter of the two arcs is used.
    pub(super) fn compute_horizontal_distance_squared(&self, column_offset: f64) -> f64 {
        let mut distance = column_offset.abs();
        if self.topology == Topology::Ring {
            distance = distance.min(self.column_count as f64 - distance);
        }
        distance * distance
    }

    /// Returns the squared distance between two rows whose indices differ by `row_offset`.
    pub fn compute_vertical_distance_squared(&self, row_offset: f64) -> f64 {
        let row_spacing_squared =
            if self.topology == Topology::Hexagonal { HEXAGONAL_ROW_SPACING_SQUARED } else { 1.0 };
        row_offset * row_offset * row_spacing_squared
    }

    /// Returns the squared grid distance d² between the units with indices `a` and `b`.
    pub fn compute_distance_squared(&self, a: usize, b: usize) -> f64 {
        let get_coordinates = |unit| {
            let [row, column] = self.get_row_and_column(unit);
            [column as f64 + self.get_row_shift(row) as f64 / 2.0, row as f64]
        };
        let [column_a, row_a] = get_coordinates(a);
        let [column_b, row_b] = get_coordinates(b);
        self.compute_horizontal_distance_squared(column_a - column_b)
            + self.compute_vertical_distance_squared(row_a - row_b)
    }

    /// The adjacency test of the topographic error, which includes diagonal neighbors (d² = 2).
    pub fn are_adjacent(&self, a: usize, b: usize) -> bool {
        self.compute_distance_squared(a, b) <= 2.0
    }

    /// Returns each pair of units at distance 1 once, with the lower index first.
    pub fn iter_edges(self) -> impl Iterator<Item = [usize; 2]> {
        let iter_forward_edges = move |unit: usize| {
            let [row, column] = self.get_row_and_column(unit);
            let right_neighbor = (column + 1 < self.column_count).then_some(unit + 1);
            let candidate_columns = column.saturating_sub(1)..(column + 2).min(self.column_count);
            let lower_neighbors =
                candidate_columns.map(move |column| (row + 1) * self.column_count + column).filter(move |&candidate| {
                    row + 1 < self.row_count && self.compute_distance_squared(unit, candidate) == 1.0
                });
            right_neighbor.into_iter().chain(lower_neighbors).map(move |neighbor| [unit, neighbor])
        };
        let has_wraparound_edge = self.topology == Topology::Ring && self.column_count > 2;
        let wraparound_edge = has_wraparound_edge.then_some([0, self.column_count - 1]);
        (0..self.count_units()).flat_map(iter_forward_edges).chain(wraparound_edge)
    }
}
