//! What `perceive` writes: a batch of looks as arrays, tables and a contact sheet.

mod sheet;

use crate::error::Error;
use crate::folder::Folder;
use crate::npy::{Element, write_npy};
use crate::table::Table;
use mindseye_perception::{Images, Looks, Sighting, Target};
use std::path::{Path, PathBuf};

/// The files that every look has, and the arrays that only some have.
const FILES: [&str; 8] =
    ["sightings.csv", "visible.csv", "targets.csv", "sheet.png", "color.npy", "depth.npy", "id.npy", "saliency.npy"];
const OPTIONAL_FILES: [&str; 2] = ["normals.npy", "motion.npy"];

/// Makes sure that the files can be written.
pub fn claim(folder: Folder) -> Result<Folder, Error> {
    folder.claim(&FILES)
}

/// Writes all that `looks` holds. The first camera's files go in the folder itself, further ones' in `1/`, `2/` and so on.
///
/// Gives a note on each thing there that may be from an earlier look. An array does not say who wrote it, so none is removed.
pub fn write(mut folder: Folder, looks: &Looks) -> Result<Vec<String>, Error> {
    let no_images = [Images::default()];
    let batches = if looks.is_empty() { &no_images } else { looks.batches() };
    for (number, images) in batches.iter().enumerate() {
        let subfolder = if number == 0 { PathBuf::new() } else { number.to_string().into() };
        write_arrays(&mut folder, &subfolder, images)?;
        write_tables(&mut folder, &subfolder, looks, images.eyes())?;
        folder.write_png(subfolder.join("sheet.png"), &sheet::draw(looks, images.eyes()))?;
    }
    let unasked = OPTIONAL_FILES.into_iter().filter(|name| !folder.has_staged(name)).map(PathBuf::from);
    let further_camera = Path::new(&batches.len().to_string()).join(FILES[0]);
    let leftovers = unasked.chain([further_camera]).map(|name| folder.path().join(name)).filter(|path| path.exists());
    let notes = leftovers.map(|path| format!("{} was there before, and is not of this look", path.display())).collect();
    folder.commit()?;
    Ok(notes)
}

fn write_arrays(folder: &mut Folder, subfolder: &Path, images: &Images) -> Result<(), Error> {
    let eyes = images.eyes().len();
    let height = images.camera().height as usize;
    let width = images.camera().width as usize;
    let path = |name| subfolder.join(name);
    write_array(folder, path("color.npy"), &[eyes, height, width, 3], images.color().as_flattened())?;
    write_array(folder, path("depth.npy"), &[eyes, height, width], images.depth())?;
    write_array(folder, path("id.npy"), &[eyes, height, width], images.id())?;
    write_array(folder, path("saliency.npy"), &[eyes, height, width], images.saliency())?;
    write_array(folder, path("normals.npy"), &[eyes, height, width, 3], images.normals().as_flattened())?;
    write_array(folder, path("motion.npy"), &[eyes, height, width, 2], images.motion().as_flattened())
}

/// An image that was not asked for gets no file. Without eyes, each gets an empty array.
fn write_array(folder: &mut Folder, path: PathBuf, shape: &[usize], values: &[impl Element]) -> Result<(), Error> {
    let is_absent = values.is_empty() && shape[0] > 0;
    if is_absent { Ok(()) } else { write_npy(folder, path, shape, values) }
}

fn write_tables(folder: &mut Folder, subfolder: &Path, looks: &Looks, eyes: &[usize]) -> Result<(), Error> {
    let header = "eye,rank,id,salience,pixels,left,top,right,bottom,distance,x,y,z";
    let mut sightings = Table::start(folder, subfolder.join("sightings.csv"), header)?;
    let mut visible = Table::start(folder, subfolder.join("visible.csv"), "eye,id,pixels")?;
    let mut targets = Table::start(folder, subfolder.join("targets.csv"), "eye,id,pixels,unoccluded,salience,rank")?;
    for &eye in eyes {
        let look = looks.eye(eye);
        for (rank, Sighting { id, salience, pixels, bounds, distance, position, .. }) in (1..).zip(look.sightings()) {
            sightings.row((eye, rank, id, salience, pixels, bounds, distance, position))?;
        }
        for body in look.visible() {
            visible.row((eye, body.id, body.pixels))?;
        }
        for Target { id, pixels, unoccluded, salience, rank, .. } in look.targets() {
            targets.row((eye, id, pixels, unoccluded, salience, rank))?;
        }
    }
    sightings.finish()?;
    visible.finish()?;
    targets.finish()
}
