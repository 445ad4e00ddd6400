//! Trajectories as PedPy loads them, which is the layout of the public pedestrian experiments: comments that give the frame rate
//! and the unit, and then lines of an id, a frame, x and y.

use super::track::Sample;
use mindseye_motion::PlanTransform;
use mindseye_world::FileError;
use std::path::Path;

const COLUMNS: [&str; 4] = ["an id", "a frame", "a coordinate", "a coordinate"];

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

fn data(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter(|line| !is_comment(line) && !line.trim().is_empty())
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A table would start with a title or a header.
pub fn is_its_layout(source: &str) -> bool {
    data(source).next().is_some_and(|line| line.split_whitespace().map_while(number).count() >= COLUMNS.len())
}

/// Gives `add` each person's id and sample. The file's own unit takes the place of the plan's.
pub fn samples(
    path: &Path,
    source: &str,
    transform: PlanTransform,
    frame_rate: Option<f64>,
    mut add: impl FnMut(&str, Sample),
) -> Result<(), FileError> {
    let comments: Vec<String> = source.lines().filter(|line| is_comment(line)).map(str::to_lowercase).collect();
    let stated_rate =
        comments.iter().find_map(|line| line.split_once("framerate")?.1.split([' ', '\t', ':']).find_map(number));
    let Some(frame_rate) = frame_rate.or(stated_rate).filter(|rate| *rate > 0.0) else {
        return Err(FileError::new(
            path,
            "has no line such as `# framerate: 25`; add one, or give the spawn a `frame_rate`",
        ));
    };
    let Some(metres_per_unit) = comments.iter().find_map(|line| unit(line)) else {
        return Err(FileError::new(
            path,
            "names no unit; add the line `# id frame x/m y/m`, or `# id frame x/cm y/cm`",
        ));
    };
    let transform = PlanTransform { metres_per_unit, ..transform };
    for line in data(source) {
        let mut words = line.split_whitespace();
        let mut numbers = [0.0; COLUMNS.len()];
        for (value, what) in numbers.iter_mut().zip(COLUMNS) {
            let word = words.next().unwrap_or(&line[line.len()..]);
            let offset = word.as_ptr().addr() - source.as_ptr().addr();
            *value = number(word)
                .ok_or_else(|| FileError::new(path, format_args!("needs {what} here")).quoting(source, offset))?;
        }
        let [id, frame, x, y] = numbers;
        add(&id.to_string(), Sample { time: frame / frame_rate, place: transform.to_world([x, y]), heading: f32::NAN });
    }
    Ok(())
}

/// The metres in the unit that a comment names, as in `x/cm` or `in m`.
fn unit(comment: &str) -> Option<f64> {
    let words: Vec<&str> =
        comment.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.windows(2).find_map(|pair| match pair {
        ["x" | "in", "m" | "metres" | "meters"] => Some(1.0),
        ["x" | "in", "cm"] => Some(0.01),
        ["x" | "in", "mm"] => Some(0.001),
        _ => None,
    })
}
