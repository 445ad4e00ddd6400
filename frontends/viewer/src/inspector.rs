//! The right panel: what the selected agent sees, notices, wants and plans.

use crate::snapshot::Portrait;
use crate::theme::{BLUE, FAINT, GOLD, GREEN, RED, VIOLET, heading, meter, note};
use eframe::egui::{self, ColorImage, Rect, RichText, Stroke, TextureHandle, TextureOptions, Ui, vec2};
use std::sync::Arc;

/// Lists have a fixed number of lines, so that what is below them does not jump about.
const LINES: usize = 5;

#[derive(Default)]
pub struct Inspector {
    textures: Option<(Arc<ColorImage>, [TextureHandle; 2])>,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, portrait: Option<&Portrait>) {
        ui.add_space(8.0);
        let Some(portrait) = portrait else { return note(ui, "Click an agent to look into its mind.") };
        ui.label(RichText::new(&portrait.title).size(20.0).color(GOLD));
        if let Some(pictures) = &portrait.pictures {
            heading(ui, "View and saliency");
            self.pictures(ui, portrait, pictures);
            heading(ui, "Sightings");
            for (rank, (name, sighting)) in portrait.sightings.iter().enumerate().take(LINES) {
                let value = format!("{:.2} at {:.1} m", sighting.salience, sighting.distance);
                meter(ui, name, &value, sighting.salience, if rank == 0 { GOLD } else { BLUE });
            }
            (portrait.sightings.len()..LINES).for_each(|_| meter(ui, "", "", 0.0, BLUE));
        }
        for (title, levels, color) in [("Needs", &portrait.needs, RED), ("Feelings", &portrait.feelings, VIOLET)] {
            if !levels.is_empty() {
                heading(ui, title);
                levels.iter().for_each(|(name, level)| meter(ui, name, &format!("{level:.2}"), *level, color));
            }
        }
        if portrait.why.is_empty() {
            heading(ui, "Mind");
            return note(ui, "It has none: its body alone decides how it moves.");
        }
        heading(ui, "Plan");
        for line in &portrait.plan {
            let text = RichText::new(line).monospace();
            ui.label(if line.ends_with("(now)") {
                text.color(GOLD)
            } else if line.ends_with("(done)") {
                text.color(FAINT)
            } else {
                text
            });
        }
        note(ui, portrait.why.join(" "));
        heading(ui, "Remembers");
        let names: Vec<&str> = portrait.memories.iter().take(2 * LINES).map(|(name, ..)| name.as_str()).collect();
        let more = portrait.memories.len() - names.len();
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        ui.colored_label(GREEN, if names.is_empty() { "nothing yet".into() } else { names.join(", ") + &more });
        heading(ui, "Imagines");
        match portrait.imagines.split_first() {
            None => note(ui, "Its present goal needs no playouts."),
            Some((first, things)) => {
                ui.colored_label(VIOLET, first);
                things
                    .iter()
                    .for_each(|line| _ = ui.add(egui::Label::new(RichText::new(line).color(FAINT)).truncate()));
            }
        }
    }

    fn pictures(&mut self, ui: &mut Ui, portrait: &Portrait, pictures: &[Arc<ColorImage>; 2]) {
        self.textures.take_if(|(source, _)| !Arc::ptr_eq(source, &pictures[0]));
        let load = |picture| ui.ctx().load_texture("eye", picture, TextureOptions::NEAREST);
        let (_, textures) = self.textures.get_or_insert_with(|| (pictures[0].clone(), pictures.clone().map(load)));
        let pixels = textures[0].resolution_vec2();
        let is_wide = pixels.x > 2.0 * pixels.y;
        let width = if is_wide {
            ui.available_width()
        } else {
            (ui.available_width() - ui.spacing().item_spacing.x) / 2.0 - 1.0
        };
        let scale = width / pixels.max_elem();
        let both = |ui: &mut Ui| textures.each_ref().map(|texture| ui.image((texture.id(), pixels * scale)).rect)[0];
        let view = if is_wide { ui.vertical(both) } else { ui.horizontal(both) }.inner;
        for (rank, (_, sighting)) in portrait.sightings.iter().enumerate().take(LINES).rev() {
            let [left, top, right, bottom] = sighting.bounds.map(|pixel| pixel as f32 * scale);
            let outline =
                Rect::from_min_max(view.min + vec2(left, top), view.min + vec2(right + scale, bottom + scale));
            let stroke = Stroke::new(1.0, if rank == 0 { GOLD } else { BLUE });
            ui.painter_at(view).rect_stroke(outline, 0.0, stroke, egui::StrokeKind::Outside);
        }
    }
}
