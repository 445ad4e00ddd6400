//! The left panel: the demos, the scenario's parameters, and how the run is going.

use crate::runner::Source;
use crate::snapshot::{Run, Snapshot};
use crate::theme::{BLUE, GOLD, grouped, heading, meter, note};
use eframe::egui::{self, RichText, Ui};
use std::path::PathBuf;

const FIELD_WIDTH: f32 = 90.0;

#[derive(Default)]
pub struct Sidebar {
    /// The user's own file, which stays in the list while a demo is shown.
    pub file: Option<PathBuf>,
    /// Each parameter's value as it is being typed.
    drafts: Vec<String>,
}

impl Sidebar {
    pub fn reset(&mut self, run: &Run) {
        self.drafts = run.parameters.iter().map(mindseye::Parameter::value).collect();
    }

    /// Gives what to load, if the user has chosen something.
    pub fn show(&mut self, ui: &mut Ui, source: &Source, snapshot: Option<&Snapshot>) -> Option<Source> {
        ui.add_space(8.0);
        ui.label(RichText::new("Mindseye").size(20.0).color(GOLD));
        heading(ui, "Scenarios");
        let mut chosen = None;
        ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for scenario in self.file.iter().cloned().chain(mindseye_demos::all().iter().map(|demo| demo.name().into()))
            {
                if ui
                    .selectable_label(
                        scenario == source.scenario,
                        scenario.file_name().unwrap_or_default().to_string_lossy(),
                    )
                    .clicked()
                {
                    chosen = Some(Source { scenario, settings: Vec::new(), seed: source.seed });
                }
            }
        });
        let Some(snapshot) = snapshot else { return chosen };
        ui.add_space(4.0);
        note(ui, &snapshot.run.description);
        heading(ui, "Parameters");
        let changed = egui::Grid::new("parameters").show(ui, |ui| self.parameters(ui, source, &snapshot.run)).inner;
        if !snapshot.events.is_empty() {
            heading(ui, "Events");
            snapshot.events.iter().for_each(|(name, count)| meter(ui, name, &grouped(*count), 0.0, GOLD));
        }
        heading(ui, "Time per stage");
        let total = snapshot.stages.iter().map(|(_, time)| time).sum::<f32>().max(1e-6);
        snapshot.stages.iter().for_each(|(name, time)| meter(ui, name, &format!("{time:.1} ms"), time / total, BLUE));
        chosen.or(changed)
    }

    fn parameters(&mut self, ui: &mut Ui, source: &Source, run: &Run) -> Option<Source> {
        let mut changed = None;
        for (parameter, draft) in run.parameters.iter().zip(&mut self.drafts) {
            ui.label(parameter.name()).on_hover_text(parameter.help());
            let is_settled = if parameter.choices().is_empty() {
                ui.add_sized([FIELD_WIDTH, 20.0], egui::TextEdit::singleline(draft)).lost_focus()
            } else {
                let list =
                    egui::ComboBox::from_id_salt(parameter.name()).width(FIELD_WIDTH).selected_text(draft.as_str());
                let choose = |ui: &mut Ui| {
                    parameter.choices().iter().any(|it| ui.selectable_value(draft, it.clone(), it).clicked())
                };
                list.show_ui(ui, choose).inner == Some(true)
            };
            if is_settled && *draft != parameter.value() {
                let others = source.settings.iter().filter(|(name, _)| name != parameter.name()).cloned();
                let settings = others.chain([(parameter.name().into(), draft.clone())]).collect();
                changed = Some(Source { settings, ..source.clone() });
            }
            ui.end_row();
        }
        ui.label(format!("seed {}", source.seed));
        if ui.add_sized([FIELD_WIDTH, 20.0], egui::Button::new("Next seed")).clicked() {
            changed = Some(Source { seed: source.seed.wrapping_add(1), ..source.clone() });
        }
        changed
    }
}
