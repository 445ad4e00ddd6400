//! The left panel: the demos, the scenario's parameters, and how the run is going.

use crate::snapshot::{RunInfo, Snapshot};
use crate::source::Source;
use crate::theme::{BLUE, GOLD, grouped, heading, meter, note, title};
use eframe::egui::{self, Ui};
use mindseye::{Faculty, Parameter};
use std::path::PathBuf;

const FIELD_SIZE: [f32; 2] = [90.0, 20.0];

pub struct Sidebar {
    /// The user's own file, which stays in the list while a demo is shown, and then the demos.
    scenarios: Vec<PathBuf>,
    /// Each parameter's value as it is being typed.
    drafts: Vec<String>,
}

impl Sidebar {
    pub fn new(first: &Source) -> Self {
        let mut scenarios: Vec<PathBuf> = mindseye_demos::all().iter().map(|demo| demo.name().into()).collect();
        if first.path.is_file() {
            scenarios.insert(0, first.path.clone());
        }
        Self { scenarios, drafts: Vec::new() }
    }

    pub fn reset(&mut self, run: &RunInfo) {
        self.drafts = run.parameters.iter().map(Parameter::value).collect();
    }

    /// Gives what to load, if the user has chosen something or has changed what agents are `without`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        source: &Source,
        without: &mut Vec<Faculty>,
        snapshot: Option<&Snapshot>,
    ) -> Option<Source> {
        ui.add_space(8.0);
        title(ui, "Mindseye");
        heading(ui, "Scenarios");
        let list = egui::Layout::top_down_justified(egui::Align::LEFT);
        let chosen = ui.with_layout(list, |ui| self.show_scenarios(ui, source)).inner;
        let Some(snapshot) = snapshot else { return chosen };
        ui.add_space(4.0);
        note(ui, &snapshot.run.description);
        heading(ui, "Parameters");
        let changed =
            egui::Grid::new("parameters").show(ui, |ui| self.show_parameters(ui, source, &snapshot.run)).inner;
        heading(ui, "Faculties");
        let has_switched = ui.horizontal_wrapped(|ui| show_faculties(ui, without)).inner;
        show_progress(ui, snapshot);
        chosen.or(changed).or_else(|| has_switched.then(|| source.clone()))
    }

    fn show_scenarios(&self, ui: &mut Ui, source: &Source) -> Option<Source> {
        ui.spacing_mut().item_spacing.y = 1.0;
        let mut chosen = None;
        for path in &self.scenarios {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if ui.selectable_label(*path == source.path, name).clicked() {
                chosen = Some(Source { path: path.clone(), settings: Vec::new(), seed: source.seed });
            }
        }
        chosen
    }

    fn show_parameters(&mut self, ui: &mut Ui, source: &Source, run: &RunInfo) -> Option<Source> {
        let mut changed = None;
        for (parameter, draft) in run.parameters.iter().zip(&mut self.drafts) {
            ui.label(parameter.name()).on_hover_text(parameter.help());
            if edit(ui, parameter, draft) && *draft != parameter.value() {
                changed = Some(source.with_setting(parameter.name(), draft));
            }
            ui.end_row();
        }
        ui.label(format!("seed {}", source.seed));
        if ui.add_sized(FIELD_SIZE, egui::Button::new("Next seed")).clicked() {
            changed = Some(Source { seed: source.seed.wrapping_add(1), ..source.clone() });
        }
        changed
    }
}

/// A text field or a list of choices. Gives whether the user has just finished with it.
fn edit(ui: &mut Ui, parameter: &Parameter, draft: &mut String) -> bool {
    if parameter.choices().is_empty() {
        return ui.add_sized(FIELD_SIZE, egui::TextEdit::singleline(draft)).lost_focus();
    }
    let list = egui::ComboBox::from_id_salt(parameter.name()).width(FIELD_SIZE[0]).selected_text(draft.as_str());
    let mut has_chosen = false;
    list.show_ui(ui, |ui| {
        for choice in parameter.choices() {
            has_chosen |= ui.selectable_value(draft, choice.clone(), choice).clicked();
        }
    });
    has_chosen
}

/// Gives whether one has been switched on or off.
fn show_faculties(ui: &mut Ui, without: &mut Vec<Faculty>) -> bool {
    let mut has_switched = false;
    for faculty in Faculty::ALL {
        let mut has_it = !without.contains(faculty);
        if ui.checkbox(&mut has_it, faculty.name()).changed() {
            without.retain(|other| other != faculty);
            without.extend((!has_it).then_some(faculty));
            has_switched = true;
        }
    }
    has_switched
}

fn show_progress(ui: &mut Ui, snapshot: &Snapshot) {
    if !snapshot.events.is_empty() {
        heading(ui, "Events");
    }
    for (name, count) in &snapshot.events {
        meter(ui, name, &grouped(*count), 0.0, GOLD);
    }
    heading(ui, "Time per stage");
    let total = snapshot.stages.iter().map(|(_, milliseconds)| milliseconds).sum::<f32>().max(1e-6);
    for (name, milliseconds) in &snapshot.stages {
        meter(ui, name, &format!("{milliseconds:.1} ms"), milliseconds / total, BLUE);
    }
}
