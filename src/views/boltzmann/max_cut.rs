//! The editable max-cut graph, with the current partition beside the result of greedy descent.

use super::get_boltzmann_model;
use crate::explain::HighlightId;
use crate::figure::{Bounds, Figure, MarkerShape, Palette, Shape, Stroke, lerp_point};
use crate::math::random::SeededRng;
use crate::models::boltzmann::{Boltzmann, BoltzmannSettings, Graph, Problem, Solution};
use crate::models::common::recurrent::equations::{get_unit_highlight_id, get_weight_highlight_id};
use crate::settings::SettingValue;
use crate::t;
use crate::views::recurrent::coordinate_map::{self, CoordinateMap};
use crate::views::recurrent::unit_graph::add_active_unit_highlight;
use crate::views::recurrent::weight_editor;
use crate::views::{Action, Control, Gesture, PointerEvent, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View {
    is_available: |context| matches!(get_boltzmann_model(context).problem, Problem::MaxCut(_)),
    build_toolbar: |_| vec![Control::new_label(t!("cut.instructions"))],
    handle_pointer,
    ..View::new("cut", ViewLocation::Canvas, build_max_cut_diagram)
};

/// The index of the node that the next click connects to another node.
const SELECTED_NODE_OPTION: &str = "cut.chosen";
/// Above this edge count, the edges are drawn as one shape, without tooltips or highlighting.
const MAX_INTERACTIVE_EDGES: usize = 500;
/// The minimum node radius, in pixels, at which nodes and weighted edges have labels.
const MIN_LABELED_NODE_RADIUS: f64 = 9.0;

fn get_graph<'a>(context: &ViewContext<'a>) -> &'a Graph {
    static EMPTY_GRAPH: Graph = Graph { node_positions: Vec::new(), edges: Vec::new() };
    if let Problem::MaxCut(graph) = &get_boltzmann_model(context).problem { graph } else { &EMPTY_GRAPH }
}

fn get_selected_node_index(context: &ViewContext) -> Option<usize> {
    context.get_view_option(SELECTED_NODE_OPTION).filter(|&node| node < get_graph(context).node_positions.len())
}

/// Returns the map of the current partition and the smaller map of the greedy descent result.
fn build_coordinate_maps(context: &ViewContext) -> [CoordinateMap; 2] {
    let [width, height] = context.frame_size;
    [[0.02, 0.66], [0.68, 0.99]].map(|x_fractions| {
        let available_bounds = Bounds::new(x_fractions.map(|fraction| fraction * width), [0.0, height - 20.0]);
        CoordinateMap::new(&get_graph(context).node_positions, available_bounds)
    })
}

/// Adds `graph` with its nodes partitioned by `unit_states`. Cut edges are solid.
fn add_partitioned_graph(
    figure: &mut Figure,
    graph: &Graph,
    map: &CoordinateMap,
    unit_states: &[bool],
    node_radius: f64,
    palette: &Palette,
) {
    let has_labels = node_radius >= MIN_LABELED_NODE_RADIUS;
    let compute_endpoints = |nodes: &[usize; 2]| nodes.map(|node| map.to_pixel_position(graph.node_positions[node]));
    for is_cut in [false, true] {
        let stroke = if is_cut {
            Stroke::new(node_radius / 6.0 + 0.4, palette.foreground)
        } else {
            Stroke::new(1.0, palette.muted_foreground).with_dashes()
        };
        let edges = graph.edges.iter().filter(|([a, b], _)| (unit_states[*a] != unit_states[*b]) == is_cut);
        if graph.edges.len() > MAX_INTERACTIVE_EDGES {
            let segments = edges.map(|(nodes, _)| compute_endpoints(nodes)).collect();
            figure.add_shape(Shape::Segments(segments, Stroke::new(0.5, stroke.color.multiply_alpha(0.4))));
            continue;
        }
        for (nodes @ [a, b], weight) in edges {
            figure
                .add_shape(Shape::Polyline(compute_endpoints(nodes).to_vec(), stroke))
                .set_highlight_id(get_weight_highlight_id(*a.min(b), *a.max(b)))
                .set_tooltip(t!("boltzmann.mapping.edge", a = a + 1, b = b + 1, weight = *weight));
        }
    }
    for (nodes, weight) in graph.edges.iter().filter(|(_, weight)| has_labels && *weight != 1.0) {
        let [start, end] = compute_endpoints(nodes);
        let label = Shape::new_label(lerp_point(start, end, 0.42), *weight, palette.muted_foreground);
        figure.add_shape(label.with_font_size(11.0).with_background(palette.panel_background));
    }
    for (node, &data_position) in graph.node_positions.iter().enumerate() {
        let position = map.to_pixel_position(data_position);
        let (marker_shape, fill, text_color) = if unit_states[node] {
            (MarkerShape::Square, palette.get_positive_color(), palette.background)
        } else {
            (MarkerShape::Circle, palette.get_negative_color(), Palette::LIGHT.foreground)
        };
        figure
            .add_shape(Shape::new_marker(position, marker_shape, node_radius, fill))
            .set_highlight_id(get_unit_highlight_id(node))
            .set_tooltip(t!("patterns.unit", unit = node + 1, value = f64::from(unit_states[node])));
        if has_labels {
            figure.add_shape(Shape::new_label(position, node + 1, text_color).with_font_size(11.0));
        }
    }
}

fn build_max_cut_diagram(context: &ViewContext) -> ViewContent {
    let model = get_boltzmann_model(context);
    let graph = get_graph(context);
    let palette = context.palette;
    let [current_map, greedy_map] = build_coordinate_maps(context);
    let current_solution = model.create_solution(&context.get_instance::<Boltzmann>().state.unit_states);
    let nodes_per_side = (graph.node_positions.len().max(1) as f64).sqrt();
    let node_radius = (current_map.pixel_bounds.get_size()[0] / 5.0 / nodes_per_side).clamp(2.0, 11.0);
    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
    figure.add_shape(Shape::new_rectangle(current_map.compute_panel_bounds(), palette.panel_background, Stroke::NONE));
    let active_node = context.get_highlighted_update_index().filter(|_| context.run.get_stop_reason().is_none());
    if let Some(node) = get_selected_node_index(context).or(active_node) {
        let position = current_map.to_pixel_position(graph.node_positions[node]);
        add_active_unit_highlight(&mut figure, position, node_radius + 2.0, palette);
    }
    let mut add_solution = |map: &CoordinateMap, solution: &Solution, node_radius: f64, heading_key: &'static str| {
        add_partitioned_graph(&mut figure, graph, map, &solution.unit_states, node_radius, palette);
        let heading = t!(heading_key, cut = model.problem.compute_score(solution.energy));
        let position = [map.pixel_bounds.get_center()[0], map.pixel_bounds.max[1] + 23.0];
        figure.add_shape(Shape::new_label(position, heading, palette.foreground).with_font_size(13.0));
    };
    add_solution(&current_map, &current_solution, node_radius, "cut.current_partition");
    if !graph.node_positions.is_empty() {
        add_solution(&greedy_map, model.get_greedy_solution(), 0.55 * node_radius, "cut.descent");
    }
    figure.caption = t!("cut.caption");
    figure.into()
}

/// Returns the actions that replace the graph with `new_graph` and clear the node selection.
fn build_replace_graph_actions(context: &ViewContext, new_graph: &Graph) -> Vec<Action> {
    let keys = BoltzmannSettings::KEYS;
    // The setting stores one-based node numbers, and omits a weight of 1.
    let serialize_edge = |&([a, b], weight): &([usize; 2], f64)| {
        [a as f64 + 1.0, b as f64 + 1.0].into_iter().chain((weight != 1.0).then_some(weight)).collect::<SettingValue>()
    };
    let mut actions = Vec::new();
    if new_graph.node_positions.len() != get_graph(context).node_positions.len() {
        actions.extend(weight_editor::build_unset_actions(&[keys.initial_states.name, keys.order.name]));
    }
    let node_positions = coordinate_map::convert_to_setting_value(&new_graph.node_positions);
    let edges: SettingValue = new_graph.edges.iter().map(serialize_edge).collect();
    actions.push(Action::change_setting(keys.node_positions.name, node_positions));
    actions.push(Action::change_setting(keys.edges.name, edges));
    actions.push(Action::set_view_option(SELECTED_NODE_OPTION, SettingValue::Unset));
    actions
}

/// A click adds or selects a node, or toggles the edge to the selected node. A drag moves a node, and a secondary
/// click removes a node or an edge.
fn handle_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    let [map, _] = build_coordinate_maps(context);
    if !map.compute_panel_bounds().contains_point(event.press_position) {
        return Vec::new();
    }
    let mut graph = get_graph(context).clone();
    let is_same_edge = |nodes: [usize; 2], [a, b]: [usize; 2]| nodes == [a, b] || nodes == [b, a];
    let hovered_node = match event.highlight_id {
        Some(HighlightId::Unit { unit, .. }) if unit < graph.node_positions.len() => Some(unit),
        _ => None,
    };
    match (event.gesture, hovered_node, get_selected_node_index(context)) {
        (Gesture::Drag, Some(node), _) => graph.node_positions[node] = map.to_data_position(event.position),
        (Gesture::Click, Some(node), None) => return vec![Action::set_view_option(SELECTED_NODE_OPTION, node)],
        (Gesture::Click, Some(node), Some(selected_node)) => {
            let edge = [selected_node, node];
            if let Some(edge_index) = graph.edges.iter().position(|&(nodes, _)| is_same_edge(nodes, edge)) {
                graph.edges.remove(edge_index);
            } else if node != selected_node {
                graph.edges.push((edge, 1.0));
            }
        }
        (Gesture::Click, None, selected_node) => {
            graph.edges.extend(selected_node.map(|node| ([node, graph.node_positions.len()], 1.0)));
            graph.node_positions.push(map.to_data_position(event.position));
        }
        (Gesture::SecondaryClick, Some(removed_node), _) => {
            graph.node_positions.remove(removed_node);
            graph.edges.retain(|(nodes, _)| !nodes.contains(&removed_node));
            for node in graph.edges.iter_mut().flat_map(|(nodes, _)| nodes) {
                *node -= usize::from(*node > removed_node);
            }
        }
        (Gesture::SecondaryClick, None, _)
            if let Some(HighlightId::Weight { unit, input, .. }) = event.highlight_id =>
        {
            graph.edges.retain(|&(nodes, _)| !is_same_edge(nodes, [unit, input]));
        }
        _ => return Vec::new(),
    }
    build_replace_graph_actions(context, &graph)
}

/// Generates `node_count` nodes on a jittered grid, and connects adjacent nodes with probability `EDGE_PROBABILITY`.
fn generate_random_graph(seed: u64, node_count: usize) -> Graph {
    const EDGE_PROBABILITY: f64 = 0.7;
    let mut rng = SeededRng::from_seed_and_stream(seed, node_count as u64);
    // The ceiling of the square root of `node_count`.
    let grid_size = (node_count - 1).isqrt() + 1;
    let mut sample_coordinate =
        |cell: usize| ((cell as f64 + rng.sample_range(0.2, 0.8)) / grid_size as f64 * 1000.0).round() / 1000.0;
    let node_positions =
        (0..node_count).map(|node| [node % grid_size, node / grid_size].map(&mut sample_coordinate)).collect();
    // Diagonal neighbors are included: they form triangles, so that no cut contains every edge.
    let is_adjacent =
        |a: usize, b: usize| (a % grid_size).abs_diff(b % grid_size) <= 1 && b / grid_size - a / grid_size <= 1;
    let adjacent_pairs = (0..node_count).flat_map(|b| (0..b).map(move |a| [a, b])).filter(|&[a, b]| is_adjacent(a, b));
    let edges =
        adjacent_pairs.filter(|_| rng.sample_unit_interval() < EDGE_PROBABILITY).map(|nodes| (nodes, 1.0)).collect();
    Graph { node_positions, edges }
}

/// Builds the node count input, which generates a random graph, and the clear button.
pub fn build_controls<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let randomize_graph = move |node_count: usize| {
        build_replace_graph_actions(context, &generate_random_graph(context.get_config().get_seed(), node_count))
    };
    vec![
        Control::new_integer_input("cut.nodes", get_graph(context).node_positions.len(), [3, 100], randomize_graph),
        Control::new_row([Control::new_button("cut.clear", || {
            build_replace_graph_actions(context, &Graph::default())
        })]),
    ]
}
