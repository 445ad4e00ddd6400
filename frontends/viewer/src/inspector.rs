//! The right panel: what the selected agent sees, notices, wants and plans.

use crate::snapshot::{AgentSnapshot, Chosen, Memory, Pictures};
use crate::theme::{BLUE, FAINT, GOLD, GREEN, RED, VIOLET, grouped, heading, meter, note, sighting_color, title};
use eframe::egui::{self, Color32, ColorImage, Rect, RichText, Stroke, TextureHandle, TextureOptions, Ui, vec2};
use mindseye::{Explanation, StepStatus, Topic};
use std::sync::Arc;

/// The list of sightings always has this many lines, so that what is below it does not jump about.
const SIGHTING_LINES: usize = 5;
const MAX_MEMORIES: usize = 10;

#[derive(Default)]
pub struct Inspector {
    textures: Option<Textures>,
}

struct Textures {
    /// The view that they were made from.
    source: Arc<ColorImage>,
    view: TextureHandle,
    saliency: TextureHandle,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, agent: Option<&AgentSnapshot>, chosen: Option<&Chosen>) {
        if let Some(chosen) = chosen {
            show_noticers(ui, chosen);
        }
        ui.add_space(8.0);
        let Some(agent) = agent else { return note(ui, "Click an agent to look into its mind.") };
        title(ui, &agent.name);
        if let Some(pictures) = &agent.pictures {
            show_pictures(ui, agent, self.textures(ui, pictures));
            show_sightings(ui, agent);
        }
        show_levels(ui, "Needs", &agent.needs, RED);
        show_levels(ui, "Feelings", &agent.feelings, VIOLET);
        let Some(explanation) = &agent.explanation else {
            heading(ui, "Mind");
            return note(ui, "It has none: its body alone decides how it moves.");
        };
        show_plan(ui, explanation);
        show_memories(ui, &agent.memories);
        show_imagination(ui, explanation);
    }

    /// Uploads the pictures, unless they are those of the last frame.
    fn textures(&mut self, ui: &Ui, pictures: &Pictures) -> &Textures {
        self.textures.take_if(|textures| !Arc::ptr_eq(&textures.source, &pictures.view));
        self.textures.get_or_insert_with(|| Textures {
            source: pictures.view.clone(),
            view: ui.ctx().load_texture("view", pictures.view.clone(), TextureOptions::NEAREST),
            saliency: ui.ctx().load_texture("saliency", pictures.saliency.clone(), TextureOptions::NEAREST),
        })
    }
}

fn show_noticers(ui: &mut Ui, chosen: &Chosen) {
    heading(ui, &format!("{} is noticed by {}", chosen.thing.name, grouped(chosen.count as u64)));
    let names: Vec<&str> = chosen.noticers.iter().take(MAX_MEMORIES).map(|noticer| noticer.name.as_str()).collect();
    ui.add(egui::Label::new(RichText::new(names.join(", ")).color(RED)).truncate());
}

/// The view and its saliency map side by side or, for a wide view, one above the other.
fn show_pictures(ui: &mut Ui, agent: &AgentSnapshot, textures: &Textures) {
    heading(ui, "View and saliency");
    let pixels = textures.view.resolution_vec2();
    let is_wide = pixels.x > 2.0 * pixels.y;
    let half_width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0 - 1.0;
    let width = if is_wide { ui.available_width() } else { half_width };
    let scale = width / pixels.max_elem();
    let show_both = |ui: &mut Ui| {
        let view = ui.image((textures.view.id(), pixels * scale));
        ui.image((textures.saliency.id(), pixels * scale));
        view.rect
    };
    let view = if is_wide { ui.vertical(show_both).inner } else { ui.horizontal(show_both).inner };

    for (rank, (_, sighting)) in agent.sightings.iter().enumerate().take(SIGHTING_LINES).rev() {
        let [left, top, right, bottom] = sighting.bounds.map(|pixel| pixel as f32 * scale);
        let outline = Rect::from_min_max(view.min + vec2(left, top), view.min + vec2(right + scale, bottom + scale));
        let stroke = Stroke::new(1.0, sighting_color(rank));
        ui.painter_at(view).rect_stroke(outline, 0.0, stroke, egui::StrokeKind::Outside);
    }
}

fn show_sightings(ui: &mut Ui, agent: &AgentSnapshot) {
    heading(ui, "Sightings");
    for rank in 0..SIGHTING_LINES {
        if let Some((seen, sighting)) = agent.sightings.get(rank) {
            let value = format!("{:.2} at {:.1} m", sighting.salience, sighting.distance);
            meter(ui, &seen.name, &value, sighting.salience, sighting_color(rank));
        } else {
            meter(ui, "", "", 0.0, BLUE);
        }
    }
}

fn show_levels(ui: &mut Ui, title: &str, levels: &[(String, f32)], color: Color32) {
    if !levels.is_empty() {
        heading(ui, title);
    }
    for (name, level) in levels {
        meter(ui, name, &format!("{level:.2}"), *level, color);
    }
}

fn show_plan(ui: &mut Ui, explanation: &Explanation) {
    heading(ui, "Plan");
    for step in explanation.steps() {
        let text = RichText::new(step.to_string()).monospace();
        ui.label(match step.status {
            StepStatus::Now => text.color(GOLD),
            StepStatus::Done => text.color(FAINT),
            _ => text,
        });
    }
    note(ui, explanation.lines(Topic::Why).join(" "));
}

fn show_memories(ui: &mut Ui, memories: &[Memory]) {
    heading(ui, "Remembers");
    let names: Vec<&str> = memories.iter().take(MAX_MEMORIES).map(|memory| memory.name.as_str()).collect();
    let mut text = if names.is_empty() { "nothing yet".into() } else { names.join(", ") };
    if memories.len() > MAX_MEMORIES {
        text += &format!(" and {} more", memories.len() - MAX_MEMORIES);
    }
    ui.colored_label(GREEN, text);
}

fn show_imagination(ui: &mut Ui, explanation: &Explanation) {
    heading(ui, "Imagines");
    let Some((first, others)) = explanation.lines(Topic::Imagines).split_first() else {
        return note(ui, "Its present goal needs no playouts.");
    };
    ui.colored_label(VIOLET, first);
    for line in others {
        ui.add(egui::Label::new(RichText::new(line).color(FAINT)).truncate());
    }
}
