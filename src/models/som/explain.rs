//! The equations of one SOM step: scaling, competition, cooperation, weight update and decay.

use super::schedule::DecayParameters;
use super::{Decay, NeighborhoodFunction, Scratch, Som};
use crate::explain::{
    DetailLimits, Equation, Explanation, Expr, HighlightId, Phase, PhaseKind, StepTableCell, UnaryFunction,
};
use crate::i18n::Text;
use crate::models::StepRecord;
use crate::models::common::{build_scaling_phase, describe_sample};
use crate::t;

/// The phase that finds the BMU.
pub const COMPETITION_PHASE: PhaseKind = PhaseKind::Forward(0);
/// The phase that evaluates the neighborhood function.
pub const COOPERATION_PHASE: PhaseKind = PhaseKind::Forward(1);

/// Above this unit count, the explanation panel displays one equation per phase, so that it needs no scrolling.
const MAX_FULL_DETAIL_UNITS: usize = 6;

const LN_FUNCTION: UnaryFunction = UnaryFunction { name: "ln", apply: libm::log };
const STEP_FUNCTION: UnaryFunction = UnaryFunction { name: "step", apply: |value| f64::from(value >= 0.0) };

pub fn get_unit_highlight_id(unit: usize) -> HighlightId {
    HighlightId::Unit { layer: 0, unit }
}

pub fn get_weight_highlight_id(unit: usize, input: usize) -> HighlightId {
    HighlightId::Weight { layer: 0, unit, input }
}

struct ExplanationBuilder<'a> {
    model: &'a Som,
    record: &'a StepRecord<'a, Som>,
    scratch: &'a Scratch,
    /// The scaled inputs of the step's sample.
    inputs: &'a [f64],
    detail_limits: DetailLimits,
}

pub(super) fn explain_step(model: &Som, record: &StepRecord<Som>, detail_limits: DetailLimits) -> Explanation {
    let inputs = model.get_scaled_sample(record.sample_or_unit_index);
    let scratch = record.scratch;
    let is_abbreviated = detail_limits == DetailLimits::PANEL && model.grid.count_units() > MAX_FULL_DETAIL_UNITS;
    let detail_limits = if is_abbreviated { DetailLimits { max_equations: 1, max_terms: 3 } } else { detail_limits };
    let builder = ExplanationBuilder { model, record, scratch, inputs, detail_limits };

    // The scaling phase identifies inputs as units of layer 0, but in this model those highlight IDs denote map units.
    let mut scaling_phase =
        build_scaling_phase(&model.data, &model.scaler, record.sample_or_unit_index, inputs, detail_limits);
    if let Some(phase) = &mut scaling_phase {
        phase.equations.iter_mut().for_each(|equation| equation.highlight_id = None);
    }
    let phases = [
        scaling_phase,
        Some(builder.build_competition_phase()),
        builder.build_cooperation_phase(),
        Some(builder.build_update_phase()),
        builder.build_decay_phase(),
    ];
    let bmu_index = scratch.bmu_index;
    let step_table_row = vec![
        (Text::from_math("x"), StepTableCell::Vector(inputs.to_vec())),
        (t!("som.column.winner"), StepTableCell::Number((bmu_index + 1) as f64)),
        (Text::from_math("D"), StepTableCell::Number(scratch.get_distance_squared(bmu_index))),
        (Text::from_math("η"), StepTableCell::Number(scratch.learning_rate)),
        (Text::from_math("σ"), StepTableCell::Number(scratch.radius)),
        (t!("som.column.new_weights"), StepTableCell::Vector(record.state_after.weights.get_unit_weights(bmu_index))),
    ];
    Explanation {
        subject: describe_sample(&model.data, record.sample_or_unit_index),
        phases: phases.into_iter().flatten().collect(),
        step_table_row,
    }
}

impl ExplanationBuilder<'_> {
    fn build_input_expr(&self, input: usize) -> Expr {
        Expr::from_highlightable_value(self.inputs[input], HighlightId::Sample(self.record.sample_or_unit_index))
    }

    /// Builds the weight as it was before the update.
    fn build_weight_expr(&self, unit: usize, input: usize) -> Expr {
        let weight = self.record.state_before.weights.get_weight(unit, input);
        Expr::from_highlightable_value(weight, get_weight_highlight_id(unit, input))
    }

    fn build_difference_expr(&self, unit: usize, input: usize) -> Expr {
        self.build_input_expr(input) - self.build_weight_expr(unit, input)
    }

    /// Returns `units` unchanged if there are at most `max_equations`. Otherwise, moves the `max_equations` units with
    /// the lowest `get_sort_key` to the front, in ascending order.
    fn move_displayed_units_first(&self, mut units: Vec<usize>, get_sort_key: impl Fn(usize) -> f64) -> Vec<usize> {
        let max_equations = self.detail_limits.max_equations;
        if units.len() > max_equations {
            let compare_units = |a: &usize, b: &usize| get_sort_key(*a).total_cmp(&get_sort_key(*b)).then(a.cmp(b));
            let (displayed_units, ..) = units.select_nth_unstable_by(max_equations, compare_units);
            displayed_units.sort_unstable_by(compare_units);
        }
        units
    }

    /// Returns the units with h > 0, ranked by descending h.
    fn list_updated_units(&self) -> Vec<usize> {
        let units = (0..self.model.grid.count_units()).filter(|&unit| self.scratch.get_neighborhood_weight(unit) > 0.0);
        self.move_displayed_units_first(units.collect(), |unit| -self.scratch.get_neighborhood_weight(unit))
    }

    fn build_competition_phase(&self) -> Phase {
        let scratch = self.scratch;
        let grid = self.model.grid;
        let units = self
            .move_displayed_units_first((0..grid.count_units()).collect(), |unit| scratch.get_distance_squared(unit));
        let build_equation = |index: usize| {
            let unit = units[index];
            let symbol = format!("D_{{{}}}", unit + 1);
            let formula = format!("‖x − w_{{{}}}‖^{{2}}", unit + 1);
            let squared_differences =
                (0..self.inputs.len()).map(|input| self.build_difference_expr(unit, input).into_square());
            let expression = Expr::build_sum(squared_differences, self.detail_limits);
            Equation::new(symbol, formula, expression, scratch.get_distance_squared(unit))
                .with_highlight_id(get_unit_highlight_id(unit))
        };
        let bmu_index = scratch.bmu_index;
        let min_distance_squared = scratch.get_distance_squared(bmu_index);
        let is_tie =
            units.iter().any(|&unit| unit != bmu_index && scratch.get_distance_squared(unit) == min_distance_squared);
        let note_key = if is_tie {
            "som.note.tie"
        } else if grid.is_two_dimensional() {
            "som.note.winner_on_sheet"
        } else {
            "som.note.winner"
        };
        let [row, column] = grid.get_row_and_column(bmu_index);
        let note = t!(note_key, unit = bmu_index + 1, row = row + 1, column = column + 1);
        Phase::from_equation_fn(
            t!("som.phase.compete"),
            COMPETITION_PHASE,
            units.len(),
            self.detail_limits,
            build_equation,
        )
        .with_note(note)
    }

    /// Builds h for each updated unit except the BMU. Returns `None` for winner-take-all learning.
    fn build_cooperation_phase(&self) -> Option<Phase> {
        if self.model.is_winner_take_all() {
            return None;
        }
        let Scratch { bmu_index, radius, .. } = *self.scratch;
        let neighbors: Vec<_> = self.list_updated_units().into_iter().filter(|&unit| unit != bmu_index).collect();
        let build_equation = |index: usize| {
            let unit = neighbors[index];
            let highlight_id = get_unit_highlight_id(unit);
            let distance_squared =
                Expr::from_highlightable_value(self.model.grid.compute_distance_squared(bmu_index, unit), highlight_id);
            let radius_squared = Expr::from(radius).into_square();
            let (formula, expression) = match self.model.settings.neighborhood {
                NeighborhoodFunction::Gaussian => {
                    let exponent = -distance_squared / (Expr::from(2.0) * radius_squared);
                    ("exp(−d^{2} / 2σ^{2})", UnaryFunction::EXP.build_call(exponent))
                }
                NeighborhoodFunction::Bubble => {
                    ("step(σ^{2} − d^{2})", STEP_FUNCTION.build_call(radius_squared - distance_squared))
                }
            };
            Equation::new(
                format!("h_{{{}}}", unit + 1),
                formula,
                expression,
                self.scratch.get_neighborhood_weight(unit),
            )
            .with_highlight_id(highlight_id)
        };
        let name = t!("som.phase.cooperate");
        let phase =
            Phase::from_equation_fn(name, COOPERATION_PHASE, neighbors.len(), self.detail_limits, build_equation);
        let note = t!(if neighbors.is_empty() { "som.note.alone" } else { "som.note.neighbours" }, radius = radius);
        Some(phase.with_note(note))
    }

    fn build_update_phase(&self) -> Phase {
        let units = self.list_updated_units();
        let input_count = self.inputs.len();
        let build_equation = |index: usize| {
            let unit = units[index / input_count];
            let input = index % input_count;
            let learning_rate = Expr::from(self.scratch.learning_rate);
            let (formula, effective_rate) = if self.model.is_winner_take_all() {
                ("w + η(x − w)", learning_rate)
            } else {
                let h = Expr::from_highlightable_value(
                    self.scratch.get_neighborhood_weight(unit),
                    get_unit_highlight_id(unit),
                );
                ("w + ηh(x − w)", learning_rate * h)
            };
            let expression =
                self.build_weight_expr(unit, input) + effective_rate * self.build_difference_expr(unit, input);
            let symbol = format!("w_{{{},{}}}", unit + 1, input + 1);
            Equation::new(symbol, formula, expression, self.record.state_after.weights.get_weight(unit, input))
                .with_assignment_arrow()
                .with_highlight_id(get_weight_highlight_id(unit, input))
        };
        let equation_count = units.len() * input_count;
        Phase::from_equation_fn(
            t!("phase.update"),
            PhaseKind::Update,
            equation_count,
            self.detail_limits,
            build_equation,
        )
    }

    /// Builds the learning rate and the radius of the next step. Returns `None` if neither changes.
    fn build_decay_phase(&self) -> Option<Phase> {
        let schedule = &self.model.schedule;
        let [next_rate, next_radius] = schedule.compute_rate_and_radius(self.record.state_after.schedule_position);
        let equations = [
            self.build_decay_equation("η", schedule.learning_rate, self.scratch.learning_rate, next_rate),
            self.build_decay_equation("σ", schedule.radius, self.scratch.radius, next_radius),
        ];
        let phase = Phase::new(t!("som.phase.decay"), PhaseKind::Update, equations.into_iter().flatten());
        (!phase.equations.is_empty()).then_some(phase)
    }

    /// Returns `None` if `next_value` equals `current_value`.
    fn build_decay_equation(
        &self,
        symbol: &str,
        parameters: DecayParameters,
        current_value: f64,
        next_value: f64,
    ) -> Option<Equation> {
        if next_value == current_value {
            return None;
        }
        let schedule = &self.model.schedule;
        let DecayParameters { initial_value, final_value, epoch_factor, .. } = parameters;
        let elapsed_step_count = schedule.count_elapsed_steps(self.record.state_after.schedule_position);
        let elapsed_fraction = Expr::from(elapsed_step_count) / schedule.decay_step_count;
        // In each formula, v is a placeholder for `symbol`.
        let (formula, expression) = match schedule.decay {
            Decay::None | Decay::PerEpoch => ("k v", Expr::from(epoch_factor) * current_value),
            Decay::Linear => {
                let decrease = (Expr::from(initial_value) - final_value) * elapsed_fraction;
                ("v_{0} − (v_{0} − v_{T}) t/T", Expr::from(initial_value) - decrease)
            }
            Decay::Exponential => {
                let exponent = LN_FUNCTION.build_call(Expr::from(final_value) / initial_value) * elapsed_fraction;
                ("v_{0} exp(ln(v_{T}/v_{0}) t/T)", Expr::from(initial_value) * UnaryFunction::EXP.build_call(exponent))
            }
            Decay::Inverse => {
                let denominator = Expr::from(1.0) + (Expr::from(initial_value) / final_value - 1.0) * elapsed_fraction;
                ("v_{0} / (1 + (v_{0}/v_{T} − 1) t/T)", Expr::from(initial_value) / denominator)
            }
        };
        Some(Equation::new(symbol, formula.replace('v', symbol), expression, next_value).with_assignment_arrow())
    }
}
