//! Drives the application with simulated pointer and keyboard input. `egui_kittest` panics on a missing glyph and on
//! a control without an accessible name.

use eframe::egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, Role, pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use neurostep::app::{App, Preferences};
use neurostep::engine::Run;
use neurostep::experiment::{Experiment, Overrides};
use neurostep::i18n::Language;
use neurostep::lesson::Lesson;
use neurostep::models::{ExperimentConfig, ModelKind};

use crate::support::wait_until;

const WINDOW_SIZE: [f32; 2] = [1366.0, 768.0];
pub const WINDOW_CENTER: Pos2 = pos2(WINDOW_SIZE[0] / 2.0, WINDOW_SIZE[1] / 2.0);
/// The number of consecutive frames without background work after which the application is idle.
const MIN_IDLE_FRAME_COUNT: u32 = 3;

/// Every method that sends input returns only when the application is idle again.
pub struct AppHarness(pub Harness<'static, App>);

impl AppHarness {
    pub fn new(create_app: impl FnOnce(&Context) -> App) -> Self {
        let builder = Harness::builder().with_size(WINDOW_SIZE);
        let mut window = Self(builder.build_eframe(|context| create_app(&context.egui_ctx)));
        window.wait_until_idle();
        window
    }

    /// Opens the example or the file path `name` in English.
    pub fn open_experiment(name: &str) -> Self {
        Self::open_with_language(name, Language::En)
    }

    pub fn open_with_language(name: &str, language: Language) -> Self {
        let experiment = Experiment::open_path(name.as_ref(), &Overrides::default()).unwrap();
        Self::new(|context| App::new(context, Some(experiment), Preferences { language, ..Preferences::default() }))
    }

    pub fn wait_until_idle(&mut self) {
        let mut idle_frame_count = 0;
        wait_until("the application is idle", || {
            self.0.step();
            idle_frame_count = if self.0.state_mut().wait_until_idle() { idle_frame_count + 1 } else { 0 };
            idle_frame_count >= MIN_IDLE_FRAME_COUNT
        });
        // Auto-sized panels keep moving for a few frames, which would make the next click miss.
        self.0.run_ok();
    }

    /// Runs frames until a label contains `text`. Use it for the analysis jobs, which
    /// [`Self::wait_until_idle`] does not wait for.
    #[track_caller]
    pub fn wait_for_label(&mut self, text: &str) {
        wait_until(&format!("a label contains {text:?}"), || {
            self.0.step();
            self.has_label(text)
        });
        self.wait_until_idle();
    }

    pub fn get_run(&self) -> &Run {
        self.0.state().get_run()
    }

    pub fn get_config(&self) -> &ExperimentConfig {
        self.get_run().get_config_after_all_edits()
    }

    pub fn count_samples(&self) -> usize {
        self.get_config().data.count_samples()
    }

    /// Whether any label contains `text`.
    pub fn has_label(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    pub fn assert_has_label(&self, text: &str) {
        assert!(self.has_label(text), "expected a label that contains {text:?} in {:#?}", self.0);
    }

    #[track_caller]
    pub fn assert_no_label(&self, text: &str) {
        let node = self.0.query_all_by_label_contains(text).next();
        assert!(node.is_none(), "expected no label that contains {text:?}, found {node:?}");
    }

    pub fn send_event(&mut self, event: Event) {
        self.0.event(event);
        self.wait_until_idle();
    }

    pub fn press_key_with_modifiers(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.wait_until_idle();
    }

    pub fn press_key(&mut self, key: Key) {
        self.press_key_with_modifiers(Modifiers::NONE, key);
    }

    /// Presses `key` with Ctrl, or with Command on macOS.
    pub fn press_shortcut(&mut self, key: Key) {
        self.press_key_with_modifiers(Modifiers::COMMAND, key);
    }

    /// Clicks the first widget whose label is `label`.
    pub fn click_label(&mut self, label: &str) {
        self.0.get_all_by_label(label).next().unwrap().click();
        self.wait_until_idle();
    }

    /// Clicks the item `label` of the Lab menu.
    pub fn click_lab_menu_item(&mut self, label: &str) {
        self.click_label("Lab");
        self.click_label(label);
    }

    /// Replaces the content of the text input `label` with `text`, and presses Enter.
    pub fn enter_text(&mut self, label: &str, text: &str) {
        self.0.get_by_role_and_label(Role::TextInput, label).click();
        self.wait_until_idle();
        self.press_shortcut(Key::A);
        self.0.event(Event::Text(text.into()));
        self.press_key(Key::Enter);
    }

    pub fn start_lesson(&mut self, kind: ModelKind) {
        self.0.state().start_lesson(Lesson::load_built_in_lesson(kind).unwrap());
        self.wait_until_idle();
    }

    /// Converts data coordinates of the `decision` view to screen coordinates.
    pub fn to_screen_position(&self, point: [f64; 2]) -> Pos2 {
        let [x, y] = self.0.state().get_view_transform("decision").unwrap().to_screen(point);
        pos2(x as f32, y as f32)
    }

    /// Presses `button` at the first position of `path` and releases it at the last. One position makes a click.
    pub fn drag_pointer(&mut self, button: PointerButton, path: &[Pos2]) {
        let create_event = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        self.0.hover_at(path[0]);
        self.0.event(create_event(path[0], true));
        for &position in &path[1..] {
            self.0.hover_at(position);
            self.wait_until_idle();
        }
        self.send_event(create_event(path[path.len() - 1], false));
    }

    /// [`Self::drag_pointer`] with the primary button, in data coordinates of the `decision` view.
    pub fn drag_on_canvas(&mut self, path: &[[f64; 2]]) {
        let screen_path: Vec<_> = path.iter().map(|&point| self.to_screen_position(point)).collect();
        self.drag_pointer(PointerButton::Primary, &screen_path);
    }

    pub fn click_on_canvas(&mut self, point: [f64; 2]) {
        self.drag_on_canvas(&[point]);
    }
}
