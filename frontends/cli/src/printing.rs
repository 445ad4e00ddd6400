//! Results on standard output; notes and progress on standard error.

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use mindseye::Error;
use std::fmt::Display;
use std::io::{ErrorKind, Write};

/// A command's result, for people and for programs.
pub struct Printout {
    pub text: String,
    pub json: serde_json::Value,
}

impl Printout {
    pub fn print(self, as_json: bool) -> Result<(), Error> {
        let text = if as_json { self.json.to_string() } else { self.text };
        match writeln!(std::io::stdout(), "{}", text.trim_end()) {
            // A reader that has seen enough, such as `head`, is no failure.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::Failed(format!("standard output: {error}")))
            }
            _ => Ok(()),
        }
    }
}

/// A line on standard error. Unlike `eprintln!`, it does not panic when that is closed.
pub fn say(line: impl Display) {
    _ = writeln!(std::io::stderr(), "{line}");
}

/// Something that the user should know, though it is no error.
pub fn note(line: impl Display) {
    say(format_args!("note: {line}"));
}

/// A bar on standard error, shown only on a terminal.
pub fn progress(length: u64, unit: &str) -> ProgressBar {
    let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left {{msg}}");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// A count with its noun, as in "1 eye" and "1,024 eyes".
pub fn counted(count: usize, noun: &str) -> String {
    let plural = noun.strip_suffix("ity").map_or(format!("{noun}s"), |stem| format!("{stem}ities"));
    format!("{} {}", HumanCount(count as u64), if count == 1 { noun } else { &plural })
}

/// Says what the files of a world's meshes have that is not shown.
pub fn note_what_meshes_leave_out(world: &mindseye::perception::World) {
    world.meshes().iter().flat_map(|mesh| mesh.notes()).for_each(note);
}
