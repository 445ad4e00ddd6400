//! Colours, and the widgets that the panels share.

use eframe::egui::{self, Color32, RichText, Sense, Ui, vec2};

pub const PAPER: Color32 = Color32::from_rgb(24, 26, 32);
pub const WELL: Color32 = Color32::from_rgb(40, 44, 54);
pub const INK: Color32 = Color32::from_rgb(232, 234, 240);
pub const FAINT: Color32 = Color32::from_rgb(140, 146, 160);
pub const GOLD: Color32 = Color32::from_rgb(255, 214, 64);
pub const BLUE: Color32 = Color32::from_rgb(110, 220, 255);
pub const GREEN: Color32 = Color32::from_rgb(139, 226, 139);
pub const VIOLET: Color32 = Color32::from_rgb(214, 140, 255);
pub const RED: Color32 = Color32::from_rgb(255, 122, 107);

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.visuals.panel_fill = PAPER;
        style.visuals.extreme_bg_color = WELL;
        style.visuals.selection.bg_fill = GOLD.gamma_multiply(0.25);
        style.visuals.selection.stroke.color = GOLD;
        style.visuals.widgets.noninteractive.fg_stroke.color = INK;
        style.visuals.widgets.inactive.weak_bg_fill = WELL;
        style.spacing.item_spacing = vec2(8.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.interaction.selectable_labels = false;
    });
}

/// The best sighting, of rank 0, stands out from the others.
pub fn sighting_color(rank: usize) -> Color32 {
    if rank == 0 { GOLD } else { BLUE }
}

pub fn title(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).size(20.0).color(GOLD));
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(10.0);
    ui.label(RichText::new(text.to_uppercase()).size(11.0).color(FAINT).extra_letter_spacing(0.8));
}

pub fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).color(FAINT));
}

/// A name and a value over a bar that is `share` full.
pub fn meter(ui: &mut Ui, name: &str, value: &str, share: f32, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 18.0), Sense::hover());
    let filled = rect.with_max_x(rect.left() + rect.width() * share.clamp(0.0, 1.0));
    let font = egui::FontId::proportional(12.5);
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 3.0, WELL);
    painter.rect_filled(filled, 3.0, color.gamma_multiply(0.4));
    painter.text(rect.left_center() + vec2(6.0, 0.0), egui::Align2::LEFT_CENTER, name, font.clone(), INK);
    painter.text(rect.right_center() - vec2(6.0, 0.0), egui::Align2::RIGHT_CENTER, value, font, INK);
}

/// A whole number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
